"""Bubbles: what others say beside the main box, a story's line in place of it, and barks.

A bubble's size and letters do not depend on where it is, so a speaker who walks costs only the
search for a free spot.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from heapq import heappop, heappush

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
    grown,
    sides_of,
    within_margins,
)
from settext.draw.lettering import Blits, Motion, Part, Parts, at_time, shifted
from settext.draw.main_box import HISTORY_OPACITY, MainBox, status_tag
from settext.draw.sizing import TALLEST_FRAME, text_pixels
from settext.layout.box import Box

_BUBBLES_SHOWN = 6
_POSES_KEPT = 16
_NAME_EMS = 10  # A name makes a bubble no wider than this.
_INSET_SHARE = 0.65
_TAIL_FROM_CORNER_EMS = 1.4
_SPEAKER_EMS = 1.5  # The host gives only the top of a head, so the height is a guess.

_Corner = tuple[int, int, bool]
"""A bubble's left and top, and whether its tail points up."""


class BubbleBody:
    """A bubble's size and name, and its text laid out again if the screen is too narrow for it."""

    def __init__(self, context: DrawContext, box: Box, status: Status | None) -> None:
        """A bark does not wait for the player, and so has no `status`."""
        self.context, em, area, screen = context, context.em, box.area, context.screen
        widest = within_margins(screen, em).width if screen else LARGEST_SIDE
        left, top = context.spacing.inset(_INSET_SHARE)
        block = block_of(box, em)
        is_line = box.look.in_bubble
        has_frame = is_line and not context.theme.frame(box.look.frame).rect
        self.frame = context.frame(box.look.frame if has_frame else 0)
        if area.height <= TALLEST_FRAME and not is_line:
            # The game's are of one size, and text may leave them.
            block = TextBlock(box, 0, *text_pixels(area, em, area.height))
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
        self.tail = self.width // 2, 0, round(0.25 * em)
        """Its usual place from the left edge, and its tip from there, across and down."""
        if self.frame.has_tail:
            corner = min(round(_TAIL_FROM_CORNER_EMS * em), self.width // 2)
            self.tail = corner if context.mirrored else self.width - corner, *self.frame.tail_tip
        self.size = self.width, self.tail[2] + self.height + self.overhang
        """With its tail and name."""

    def rect(self, points_up: bool) -> Rect:
        """Return where its frame is, within its size."""
        return Rect(0, self.tail[2] if points_up else self.overhang, self.width, self.height)

    def paint(self, tail_x: int, points_up: bool, has_tail: bool) -> tuple[Blits, int]:
        """List what is around the text, and say how far down in its size both go.

        The name's plate is on the edge that has no tail.
        """
        context, overlap = self.context, 0 if points_up else self.overlap
        rect = Rect(0, -overlap, self.width, self.height)
        blits = self.frame.around(rect, Tail(tail_x, points_up) if has_tail else None)
        inset, y = round(0.4 * context.em), rect.bottom if points_up else rect.y
        if self.status:
            (width, height), tag = self.status
            x = inset if context.mirrored else rect.right - inset - width
            blits += shifted(tag, x, y - height // 2)
        if self.name:
            at = rect.right - inset if context.mirrored else inset, y
            ink = context.frame(self.box.look.frame).plate_ink
            blits += self.name.paint(ink, at, from_right=context.mirrored)
        return blits, self.rect(points_up).y + overlap

    def more_mark(self, motion: Motion | None) -> Parts:
        """From its top left, as its text is."""
        context = self.context
        spacing, (width, height) = context.spacing, context.spacing.mark
        x = spacing.end - width - 1 if context.mirrored else self.width - spacing.end + 1
        y = self.height - self.overlap - self.origin[1] - height
        return context.more_mark((x, y), motion)


def stand_in(main: Rect, size: Point, screen: Rect | None, *, is_placed: bool) -> Rect:
    """Return what counts as the main box, for options to stand by, while a line is a bubble.

    The bubble is there too, unless the host has placed its speaker.
    """
    if screen is None:
        return Rect(0, 0, *size)
    width, height = (main.width, 0) if is_placed else size
    y = main.bottom - height if main.y + main.bottom > screen.height else main.y
    return Rect(main.x + (main.width - width) // 2, y, width, height)


class PlacedBubble:
    """A bubble that finds its place, and keeps its pictures while it moves.

    One of a dialogue must show, so at worst it covers the main box, or else anything.
    A bark has no `main` box. It keeps to its side of an obstacle, or else is left out.
    """

    def __init__(self, body: BubbleBody, bounds: Rect, main: MainBox | None = None) -> None:
        context, em = body.context, body.context.em
        self.body, self._em, self._is_bark = body, round(em), main is None
        self.text: Parts = []
        self.whole: tuple[Sides, ...] = ()
        """What it covers, which is nothing while it finds no space."""
        self.leader: Blits = []
        """Dots from a bark to a speaker whom its tail does not reach."""
        narrow, wide, edge = max(round(0.12 * em), 1), round(0.35 * em), round(EDGE_EMS * em)
        self._gaps = (edge // 2, edge // 2, edge) if main else (narrow, wide, wide)
        """The least from an obstacle, what it needs to jump there, and what it leaves sideways."""
        self._dot, _ = context.pill(Rect(0, 0, narrow + 1, narrow + 1), context.accent)
        self._bounds = sides_of(bounds if main else grown(bounds, -narrow, -narrow))
        self.speaker = -(self._em // 2), self._gaps[0], self._em // 2, round(_SPEAKER_EMS * em)
        """What a speaker covers, from their place."""
        self._home, self._main = self._unplaced(main), main and sides_of(main.rect)
        self._placed_for: object = None
        self._pose = -1, False, False
        """The tail's place, whether it points up, and whether it shows."""
        self._frames = lru_cache(_POSES_KEPT)(body.paint)
        self._written: Blits | None = None

    def _unplaced(self, main: MainBox | None) -> _Corner:
        """Return where it belongs with no speaker to point at."""
        body, (width, height), em = self.body, self.body.size, self.body.context.em
        if main is None:
            first, highest, last, _ = self._bounds
            return (first + last - width) // 2, highest + self._gaps[1], False
        box, gap, inset, up = main.rect, round(1.3 * em), round(em / 2), main.upwards
        if body.box.look.in_bubble:
            return box.x, box.bottom - height, False
        x = box.right - inset - width if body.context.mirrored else box.x + inset
        y = box.y - gap - round(0.3 * em) - body.height if up else box.bottom + gap
        return x, y - body.rect(up).y, up

    @property
    def rect(self) -> Rect:
        """Where it was last drawn, without its tail and name."""
        (x, y, _, _), rect = self.whole[0], self.body.rect(self._pose[1])
        return rect._replace(x=x, y=y + rect.y)

    def blits(self, point: Point | None, obstacles: tuple[Sides, ...], time: float) -> Blits:
        if has_moved := (point, obstacles) != self._placed_for:
            self._move(point, obstacles)
            self._placed_for = point, obstacles
        if not self.whole:
            return []
        text = at_time(self.text, time)
        if has_moved or text != self._written:
            (x, y, _, _), (frame, top) = self.whole[0], self._frames(*self._pose)
            self._written, self._shown = text, shifted(frame + text, x, y + top)
        return self._shown

    def _move(self, point: Point | None, obstacles: tuple[Sides, ...]) -> None:
        body, em, is_bark = self.body, self._em, self._is_bark
        found = self._search(point, obstacles)
        if not (found or is_bark):
            others = tuple(each for each in obstacles if each != self._main)
            found = self._search(point, others) or self._search(point, ())
        self.whole, self.leader = (), []
        if not found:
            return
        (left, top, up), (width, height), (tail_x, lean, _) = found, body.size, body.tail
        self.whole = ((left, top, left + width, top + height),)
        if not point:
            is_narration = body.box.look.in_bubble and body.box.speaker is None
            self._pose = tail_x, up, not (is_bark or is_narration)
            return
        # A bark's tail moves in steps, since each needs a new picture of the frame.
        (x, y), step = point, self._gaps[1] if is_bark else 1
        tail_x += round((x - lean - left - tail_x) / step) * step
        tail_x = em if tail_x < em else width - em if tail_x > width - em else tail_x
        self._pose = tail_x, up, True
        tip_x, tip_y = left + tail_x + lean, top if up else top + height
        across, down = x - tip_x, y + self.speaker[3] * up - tip_y
        if is_bark and (dots := int(math.hypot(across, down) / step)) > 1:
            (first, highest, last, lowest), dot, half = self._bounds, self._dot, self._gaps[0] // 2
            if first <= x <= last and highest <= y <= lowest:
                x, y = tip_x - half, tip_y - half
                for n in range(1, dots):
                    self.leader.append((dot, (x + across * n // dots, y + down * n // dots)))

    def _obstacle(self, x: int, y: int, up: bool, gap: int, among: Sequence[Sides]) -> Sides | None:
        """Return one that is in the way. A tail may come close to what it points at."""
        width, height = self.body.size
        right, bottom = x + width + gap, y + height + (gap if up else self._gaps[0])
        left, top = x - gap, y if up else y - gap
        for other in among:
            if other[1] < bottom and top < other[3] and other[0] < right and left < other[2]:
                return other
        return None

    def _search(self, point: Point | None, obstacles: tuple[Sides, ...]) -> _Corner | None:
        """Try each side of whatever is in the way, cheapest first."""
        (width, height), (usual, lean, _), em = self.body.size, self.body.tail, self._em
        (first, highest, last, lowest), (narrow, wide, aside) = self._bounds, self._gaps
        rightmost, deepest = last - width if last - width > first else first, lowest - height
        if deepest < highest and (obstacles or self._is_bark):
            return None
        if point:
            x, y = point
            home, above, feet = x - lean - usual, y - height, y + self.speaker[3]
            is_inside = first <= home <= rightmost and highest + wide <= above <= deepest
            if is_inside and not self._obstacle(home, above, False, wide, obstacles):
                return home, above, False
            offers = [(home, above, False), (home, feet, True)]
            # Between these, the tail reaches the speaker. One that passes them points at nobody.
            least, most, passing = x - lean + em - width, x - lean - em, 20
        else:  # They line up the way that the text runs.
            offers, (home, above, _) = [self._home], self._home
            least, most = (first, home) if self.body.context.mirrored else (home, last)
            feet, passing = above, 1
        queue: list[tuple[float, int, int, bool, bool]] = []
        seen: set[_Corner] = set()
        was_at, extra, has_shown = None, 0, self._is_bark and bool(self._placed_for)
        if has_shown and self.whole:
            was_at = self.whole[0][0], self.whole[0][1], self._pose[1]
            offers.append(was_at)
        while True:
            for offer in offers:  # Calls of `min` and `max` are too slow here.
                left, top, up = offer
                left = first if left < first else rightmost if left > rightmost else left
                top = deepest if top > deepest else top
                top = highest if top < highest else top
                if offer is was_at:  # Its last place costs extra, or it would lag behind.
                    extra, jumps = em, False
                elif (offer := (left, top, up)) in seen:
                    continue
                else:
                    # A jump takes some gain and spare room, or a bobbing speaker makes it flicker.
                    seen.add(offer)
                    jumps = math.dist(was_at, offer) > em if was_at else has_shown
                    if jumps and not up and top < highest + wide:
                        continue
                    extra = 2 * em if jumps else 0
                short = top - feet if up else above - top
                extra += (short if short > 0 else -passing * short) + (lowest if up else 0)
                extra += 2 * (left - most if left > most else least - left if left < least else 0)
                heappush(queue, (abs(left - home) / 32 + extra, left, top, up, jumps))
            if not queue:
                return None
            _, left, top, up, jumps = heappop(queue)
            if not (other := self._obstacle(left, top, up, wide if jumps else narrow, obstacles)):
                return left, top, up
            a, b, c, d = other
            offers = [(a - aside - width, top, up), (c + aside, top, up)]
            offers += (left, b - (wide if up else narrow) - height, up), (left, d + wide, up)


def draw_bubbles(
    bubbles: Sequence[tuple[PlacedBubble, Point | None, float]], taken: tuple[Sides, ...]
) -> Blits:
    """Each comes with its speaker's place and its time, and keeps clear of those before it."""
    for bubble, point, _ in bubbles:
        if point:
            (x, y), (a, b, c, d) = point, bubble.speaker
            taken += ((x + a, y + b, x + c, y + d),)
    blits: Blits = []
    leaders: Blits = []
    for bubble, point, time in bubbles:
        blits += bubble.blits(point, taken, time)
        leaders += bubble.leader
        taken += bubble.whole
    return leaders + blits


class Bubbles:
    """Those of a dialogue."""

    def __init__(self) -> None:
        self.placed: list[PlacedBubble] = []
        self.body = lru_cache(_BUBBLES_SHOWN)(BubbleBody)

    @property
    def rects(self) -> list[Rect]:
        return [each.rect for each in self.placed]

    def paint(
        self,
        context: DrawContext,
        view: View,
        place_of: Callable[[Key | None], Point | None],
        main: MainBox,
        motion: Motion | None,
        taken: tuple[Sides, ...],
    ) -> Part:
        """Return a part that follows the speakers by itself, from frame to frame."""
        bubbles = view.bubbles[-_BUBBLES_SHOWN:]
        bodies = [self.body(context, bubble.box, view.status) for bubble in bubbles]
        if context.screen:
            bounds = within_margins(context.screen, context.em)
        else:  # A picture grows downwards.
            top = main.rect.y if bodies[-1].box.look.in_bubble else main.rect.bottom
            width = max(main.rect.width, *(body.width for body in bodies))
            bounds = Rect(main.rect.x, top, width, LARGEST_SIDE)
        self.placed = placed = [PlacedBubble(body, bounds, main) for body in bodies]
        for bubble, body, each in zip(bubbles, bodies, placed, strict=True):
            is_line, ink = body.box.look.in_bubble, body.frame.ink
            if is_line and view.history_position:
                ink = ink._replace(opacity=HISTORY_OPACITY)
            each.text = context.text(bubble._replace(box=body.box).typed, ink, body.origin, motion)
            if is_line and view.has_more:
                each.text += body.more_mark(motion)
        return lambda time: draw_bubbles(
            [(each, place_of(each.body.box.speaker), time) for each in placed], taken
        )
