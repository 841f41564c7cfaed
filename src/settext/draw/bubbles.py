"""Bubbles: what others say beside the main box, or a story's line in place of it.

A bubble's size and letters do not depend on where it is, so a speaker who walks costs only the
search for a free spot.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from typing import NamedTuple

from settext.core.source import Key
from settext.draw.blocks import EdgeTag, TextBlock, block_of, pages_within
from settext.draw.context import DrawContext, Status, View
from settext.draw.frames import Tail
from settext.draw.geometry import (
    EDGE_EMS,
    LARGEST_SIDE,
    Point,
    Rect,
    Sides,
    free_spaces,
    grown,
    moved_into,
    reflected,
    sides_of,
    whole_pixels,
    within_margins,
)
from settext.draw.lettering import Blits, Motion, Part, Parts, at_time, blinking, moved, shifted
from settext.draw.main_box import HISTORY_OPACITY, MORE_MARK_SHARE, MainBox, status_tag
from settext.draw.sizing import TALLEST_FRAME
from settext.layout.box import Box

_BUBBLES_SHOWN = 6
_NAME_EMS = 10  # A name makes a bubble no wider than this.
_INSET_SHARE = 0.65
_TAIL_FROM_CORNER_EMS = 1.4
_SPEAKER_EMS = 1.5  # The host gives only the top of a head, so the height is a guess.

_Corner = tuple[int, int, bool]
"""A bark's left and top, and whether its tail points up."""


class _Body:
    """A bubble's size and name, and its text laid out again if the screen is too narrow for it."""

    def __init__(self, context: DrawContext, box: Box, status: Status | None) -> None:
        """A bark does not wait for the player, and so has no `status`."""
        em, area, screen = context.em, box.area, context.screen
        widest = within_margins(screen, em).width if screen else LARGEST_SIDE
        left, top = context.spacing.inset(_INSET_SHARE)
        block = block_of(box, em)
        is_line = box.look.in_bubble
        has_frame = is_line and not context.theme.frame(box.look.frame).rect
        self.frame = context.frame(box.look.frame if has_frame else 0)
        if area.height <= TALLEST_FRAME and not is_line:
            # The game's are of one size, and text may leave them.
            sizes = area.box_width * em / area.font.em, area.height * area.leading * em
            block = TextBlock(box, 0, *map(whole_pixels, sizes))
        if block.width > widest - 2 * left and not is_line:
            block = pages_within(context, box, widest - 2 * left)[0]
        tag = EdgeTag.of_name(context, box, min(widest - em, max(block.width, _NAME_EMS * em)))
        name_width, name_height = tag.size if tag else (0, 0)
        self.box, self.name = block.box, tag and EdgeTag.of_name(context, block.box, name_width)
        ink, self.status = self.frame.plate_ink, None
        if is_line and status and (shown := status_tag(context, status, area, ink)):
            self.status = (status_width, status_height), _ = shown
            name_width += status_width + round(0.2 * em)
            name_height = max(name_height, status_height)
        self.overhang = name_height - name_height // 2
        """How far the name's plate sticks out."""
        self.overlap = max(name_height // 2 - top, 0)
        """How much of the height is there for the plate to lie on."""
        # In a line that waits, the "more" mark has a column.
        right = max(left, context.spacing.end + round(0.2 * em)) if is_line and status else left
        width = max(block.width + left + right, round(3 * em), name_width + round(0.8 * em))
        self.width = min(width, widest)
        self.height = min(block.height, LARGEST_SIDE) + 2 * top + self.overlap
        x = self.width - left - block.width if context.mirrored else left
        self.origin = x - block.left, top
        """Of its text's area, from its top left. It is as if the name were below."""

    def paint(
        self, context: DrawContext, text: Parts, rect: Rect, tail: Tail, has_tail: bool = True
    ) -> Parts:
        """The name's plate is on the edge that has no tail."""
        top = rect.y if tail.points_up else rect.y + self.overlap
        is_narration = self.box.look.in_bubble and self.box.speaker is None
        frame = self.frame.around(rect, tail if has_tail and not is_narration else None)
        parts = [frame, *(moved(it, rect.x, top) for it in text)]
        inset, y = round(0.4 * context.em), rect.bottom if tail.points_up else rect.y
        if self.status:
            (width, height), blits = self.status
            x = rect.x + inset if context.mirrored else rect.right - inset - width
            parts.append(shifted(blits, x, y - height // 2))
        if self.name:
            at = rect.right - inset if context.mirrored else rect.x + inset, y
            ink = context.frame(self.box.look.frame).plate_ink
            parts.append(self.name.paint(ink, at, from_right=context.mirrored))
        return parts

    def more_mark(self, context: DrawContext, motion: Motion | None) -> Part:
        """From its top left, as its text is."""
        spacing, (width, height) = context.spacing, context.spacing.mark
        x = spacing.end - width - 1 if context.mirrored else self.width - spacing.end + 1
        y = self.height - self.overlap - self.origin[1] - height
        mark = [(context.more_mark(), (x, y))] if width else []
        return blinking(mark, MORE_MARK_SHARE) if motion else mark


def stand_in(main: Rect, size: Point, screen: Rect | None, *, is_placed: bool) -> Rect:
    """Return what counts as the main box, for options to stand by, while a line is a bubble.

    The bubble is there too, unless the host has placed its speaker.
    """
    if screen is None:
        return Rect(0, 0, *size)
    width, height = (main.width, 0) if is_placed else size
    y = main.bottom - height if main.y + main.bottom > screen.height else main.y
    return Rect(main.x + (main.width - width) // 2, y, width, height)


class _Spot(NamedTuple):
    cost: float
    """How far it is from the ideal."""
    rect: Rect
    tail: Tail
    whole: Rect
    """With its tail and name."""


class Bubbles:
    def __init__(self) -> None:
        self.rects: list[Rect] = []
        """Where the last ones were drawn, without their tails."""
        self.taken: list[Sides] = []
        """The same with their tails and names."""
        self._body, self._place = lru_cache(_BUBBLES_SHOWN)(_Body), lru_cache(1)(_place)

    def size(self, context: DrawContext, box: Box, status: Status = (None, 0)) -> Point:
        """With its tail and name."""
        body = self._body(context, box, status)
        return body.width, _tail_of(context, body)[2] + body.height + body.overhang

    def paint(
        self,
        context: DrawContext,
        view: View,
        place_of: Callable[[Key | None], Point | None],
        main: MainBox,
        motion: Motion | None,
        prompt: Rect | None,
    ) -> Part:
        """Return a part that follows the speakers by itself, from frame to frame."""
        bubbles = view.bubbles[-_BUBBLES_SHOWN:]
        speakers = [bubble.box.speaker for bubble in bubbles]
        bodies = tuple(self._body(context, bubble.box, view.status) for bubble in bubbles)
        texts = []
        for bubble, body in zip(bubbles, bodies, strict=True):
            is_line, ink = body.box.look.in_bubble, body.frame.ink
            if is_line and view.history_position:
                ink = ink._replace(opacity=HISTORY_OPACITY)
            text = context.text(bubble._replace(box=body.box).typed, ink, body.origin, motion)
            more = [body.more_mark(context, motion)] if is_line and view.has_more else []
            texts.append(text + more)

        @lru_cache(maxsize=1)
        def parts_at(*points: Point | None) -> Parts:
            spots = self._place(context, bodies, points, main, prompt)
            self.rects = [spot.rect for spot in spots]
            self.taken = [sides_of(spot.whole) for spot in spots]
            return [
                part
                for body, text, spot in zip(bodies, texts, spots, strict=True)
                for part in body.paint(context, text, spot.rect, spot.tail)
            ]

        return lambda time: at_time(parts_at(*map(place_of, speakers)), time)


class BarkBubble:
    """One bubble of a bark. It keeps its pictures while it moves, and its side of an obstacle."""

    def __init__(self, context: DrawContext, box: Box) -> None:
        assert context.screen
        self.context, self.box, self.body = context, box, (body := _Body(context, box, None))
        self.whole: tuple[Sides, ...] = ()
        """What it covers, which is nothing while it finds no space."""
        self.leader: Blits = []
        """Dots from the tail to a speaker whom it does not reach. They go behind all bubbles."""
        self._tail, self._em = _tail_of(context, body), round(context.em)
        self._size = body.width, self._tail[2] + body.height + body.overhang
        self._gaps = gap, _ = max(round(0.12 * context.em), 1), round(0.35 * context.em)
        self._dot, _ = context.pill(Rect(0, 0, gap + 1, gap + 1), context.accent)
        self._bounds = sides_of(grown(context.screen, -gap, -gap))
        self.speaker = -(self._em // 2), gap, self._em // 2, round(_SPEAKER_EMS * context.em)
        """What a speaker covers, from their place."""
        self._placed_for: object = None
        self._pose, self._frame, self._text_top = (-1, False, False), Blits(), 0
        self._shown: tuple[Blits, Blits] | None = None

    def write(self, typed: Box, motion: Motion | None, since: Callable[[], int] | None) -> None:
        self._text = self.context.text(typed, self.body.frame.ink, self.body.origin, motion, since)

    def blits(self, point: Point | None, obstacles: tuple[Sides, ...], time: float) -> Blits:
        if (point, obstacles) != self._placed_for:
            self._move(point, obstacles)
            self._placed_for, self._shown = (point, obstacles), None
        if not self.whole:
            return []
        text, (x, y, _, _) = at_time(self._text, time), self.whole[0]
        if not (self._shown and self._shown[0] == text):
            self._shown = text, shifted(self._frame, x, y) + shifted(text, x, y + self._text_top)
        return self._shown[1]

    def _move(self, point: Point | None, obstacles: tuple[Sides, ...]) -> None:
        """With no speaker to point at, it belongs at the top of the screen."""
        body, (width, height), (usual, lean, reach) = self.body, self._size, self._tail
        (first, highest, last, lowest), (gap, step), em = self._bounds, self._gaps, self._em
        x, y = point or ((first + last - width) // 2 + usual + lean, highest + step + height)
        found, self.whole, self.leader = self._search(x - lean, y, obstacles), (), []
        if not found:
            return
        left, top, points_up = found
        self.whole = ((left, top, left + width, top + height),)
        # The tail moves in steps, since each needs a new picture of the frame.
        tail_x = usual + round((x - lean - left - usual) / step) * step
        tail_x = em if tail_x < em else width - em if tail_x > width - em else tail_x
        if (pose := (tail_x, points_up, bool(point))) != self._pose:
            rect = Rect(0, reach if points_up else body.overhang, width, body.height)
            self._frame = at_time(body.paint(self.context, [], rect, Tail(*pose[:2]), pose[2]))
            self._pose, self._text_top = pose, rect.y + (0 if points_up else body.overlap)
        tip_x, tip_y = left + tail_x + lean, top if points_up else top + height
        across, down = x - tip_x, y + self.speaker[3] * points_up - tip_y
        dots = int(math.hypot(across, down) / step)
        if point and dots > 1 and first <= x <= last and highest <= y <= lowest:
            dot, x, y = self._dot, tip_x - gap // 2, tip_y - gap // 2
            for n in range(1, dots):
                self.leader.append((dot, (x + across * n // dots, y + down * n // dots)))

    def _obstacle(self, x: int, y: int, up: bool, gap: int, among: Sequence[Sides]) -> Sides | None:
        """Return one that is in the way. A tail may come close to what it points at."""
        width, height = self._size
        right, bottom = x + width + gap, y + height + (gap if up else self._gaps[0])
        left, top = x - gap, y if up else y - gap
        for other in among:
            if other[0] < right and left < other[2] and other[1] < bottom and top < other[3]:
                return other
        return None

    def _search(self, x: int, y: int, obstacles: tuple[Sides, ...]) -> _Corner | None:
        """Try each side of whatever is in the way, cheapest first. `x` is the tail's place."""
        (width, height), (first, highest, last, lowest), em = self._size, self._bounds, self._em
        home, feet, (narrow, wide) = x - self._tail[0], y + self.speaker[3], self._gaps
        rightmost, deepest = last - width if last - width > first else first, lowest - height
        above, ceiling = y - height, highest + wide
        is_inside = first <= home <= rightmost and ceiling <= above <= deepest
        if is_inside and not self._obstacle(home, above, False, wide, obstacles):
            return home, above, False
        queue: list[tuple[float, int, int, bool, bool]] = []
        seen: set[object] = set()
        was_at = self.whole[0][:2] + self._pose[1:2] if self.whole else None
        # Its last place costs extra, or it would lag behind its speaker.
        offers = [(*was_at, em)] if was_at else []
        offers += (home, above, False, 0), (home, feet, True, 0)
        least, most = x + em - width, x - em  # Between these, the tail reaches the speaker.
        while deepest >= highest:
            for left, top, up, extra in offers:  # Calls of `min` and `max` are too slow here.
                left = first if left < first else rightmost if left > rightmost else left
                top = highest if top < highest else deepest if top > deepest else top
                if (offer := (left, top, up, extra)) in seen:
                    continue
                seen.add(offer)
                # A jump takes some gain and spare room, or a bobbing speaker makes it flicker.
                jumps = math.dist(was_at, offer[:3]) > em if was_at else bool(self._placed_for)
                if up or not jumps or top >= ceiling:
                    short = top - feet if up else above - top
                    extra += (short if short > 0 else -20 * short) + (lowest if up else 0)
                    over, under = left - most, least - left
                    miss = over if over > under else under
                    extra += (2 * miss if miss > 0 else 0) + (2 * em if jumps else 0)
                    heappush(queue, (abs(left - home) / 32 + extra, left, top, up, jumps))
            if not queue:
                break
            _, left, top, up, jumps = heappop(queue)
            if not (other := self._obstacle(left, top, up, wide if jumps else narrow, obstacles)):
                return left, top, up
            a, b, c, d = other
            offers = [(a - wide - width, top, up, 0), (c + wide, top, up, 0)]
            offers += (left, b - (wide if up else narrow) - height, up, 0), (left, d + wide, up, 0)
        return None


def _place(
    context: DrawContext,
    bodies: Sequence[_Body],
    points: Sequence[Point | None],
    main: MainBox,
    prompt: Rect | None,
) -> list[_Spot]:
    """Each takes the free spot that is nearest to where it belongs, or covers something."""
    if context.screen:
        screen = within_margins(context.screen, context.em)
    else:  # A picture grows downwards.
        top = main.rect.y if bodies[-1].box.look.in_bubble else main.rect.bottom
        screen = main.rect._replace(y=top, height=LARGEST_SIDE)
    taken = (*main.taken, prompt) if prompt else tuple(main.taken)
    # Better over the main box than over the choices or each other.
    important = tuple(set(taken) - {main.rect})
    placed: list[_Spot] = []
    for body, point in zip(bodies, points, strict=True):
        screen = screen if context.screen else screen._replace(width=max(screen.width, body.width))
        others = tuple(each.whole for each in placed)
        for obstacles in (taken + others, important + others, ()):
            spots = [
                spot
                for space in _spaces(screen, obstacles, round(EDGE_EMS * context.em))
                if not obstacles or body.width <= space.width
                for spot in _spots(context, body, point, main, space)
                if not obstacles or spot.whole.height <= space.height
            ]
            if spots:
                placed.append(min(spots, key=lambda spot: spot.cost))
                break
    return placed


@lru_cache(maxsize=16)
def _spaces(screen: Rect, obstacles: tuple[Rect, ...], edge: int) -> list[Rect]:
    return free_spaces(screen, [grown(each, edge, edge // 2) for each in obstacles])


def _tail_of(context: DrawContext, body: _Body) -> tuple[int, int, int]:
    """Return a tail's usual place from the left edge, and its tip from there, across and down."""
    if not body.frame.has_tail:  # Only the bubble's place tells whose it is.
        return body.width // 2, 0, round(0.25 * context.em)
    corner = min(round(_TAIL_FROM_CORNER_EMS * context.em), body.width // 2)
    return corner if context.mirrored else body.width - corner, *body.frame.tail_tip


def _spots(
    context: DrawContext, body: _Body, point: Point | None, main: MainBox, space: Rect
) -> Iterator[_Spot]:
    """Yield the best places in a space."""
    em, width = context.em, body.width
    usual, lean, reach = _tail_of(context, body)
    if body.box.look.in_bubble and not point:
        point = main.rect.x + usual + lean, main.rect.bottom
    height = reach + body.height + body.overhang
    for points_up in (False, True) if point else (main.upwards,):
        above = reach if points_up else body.overhang
        if point:
            y = point[1] if points_up else point[1] - height
            wanted = Rect(point[0] - lean - usual, y, width, height)
        else:
            gap, box = round(1.3 * em), main.rect
            y = box.y - gap - round(0.3 * em) - body.height if points_up else box.bottom + gap
            wanted = Rect(box.x + round(em / 2), y - above, width, height)
            wanted = reflected(wanted, box) if context.mirrored else wanted
        whole = moved_into(wanted, space)
        tail_x, cost = usual, abs(whole.x - wanted.x) + 50.0 * abs(whole.y - wanted.y)
        if point:
            least = min(round(0.9 * em), width // 2)
            tail_x = min(max(point[0] - lean - whole.x, least), width - least)
            across, down = whole.x + tail_x + lean - point[0], whole.y - wanted.y
            # A tail that stops short still points at the speaker. One that passes them does not.
            has_passed = down < 0 if points_up else down > 0
            cost = 2 * abs(across) + abs(down) * (20 if has_passed else 1)
            cost += 2 * height * points_up  # Below the point, it is likely to hide them.
        rect = Rect(whole.x, whole.y + above, width, body.height)
        yield _Spot(cost, rect, Tail(tail_x, points_up), whole)
