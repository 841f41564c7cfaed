"""Minibubbles: what others say beside the main box."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from PIL import Image, ImageOps

from settext.draw.blocks import EdgeTag, block_of, pages_within
from settext.draw.context import DrawContext
from settext.draw.frames import Tail, frame_image, margin
from settext.draw.geometry import (
    EDGE_EMS,
    LARGEST_SIDE,
    Point,
    Rect,
    free_spaces,
    grown,
    moved_into,
    reflected,
    whole_pixels,
    within_margins,
)
from settext.draw.lettering import Blits, Motion, Parts
from settext.draw.main_box import MainBox
from settext.draw.sizing import TALLEST_FRAME
from settext.draw.theme import Theme
from settext.layout.box import Box
from settext.runtime.typist import Bubble

_BUBBLES_SHOWN = 6
_NAME_EMS = 10  # A name makes a bubble no wider than this.
_INSET_SHARE = 0.65
_TAIL_FROM_CORNER_EMS = 1.4
_SHADOW_ALPHA = 80


class _Body(NamedTuple):
    box: Box
    """Laid out again, if the screen is too narrow for it."""
    width: int
    height: int
    origin: Point
    """Of its text's area, from its top left. It is as if the name were below."""
    name: Point
    """The size of its name's plate."""
    overlap: int
    """How much of its height is there for the plate to lie on."""


class _PlacedBubble(NamedTuple):
    shape: _Body
    rect: Rect
    tail: Tail
    whole: Rect
    """With its tail and name."""


class Bubbles:
    """Places bubbles anew only when they, their speakers or the screen have changed."""

    def __init__(self) -> None:
        self._placed_for: object = None
        self._placed: list[_PlacedBubble] = []

    @property
    def rects(self) -> list[Rect]:
        """Where the last ones were drawn, without their tails."""
        return [placed.rect for placed in self._placed]

    def paint(
        self,
        context: DrawContext,
        bubbles: Sequence[tuple[Bubble, Point | None]],
        main: MainBox,
        motion: Motion | None,
        prompt: Rect | None,
    ) -> Parts:
        """Each bubble comes with the place of its speaker."""
        bubbles = bubbles[-_BUBBLES_SHOWN:]
        speakers = [(bubble.box, point) for bubble, point in bubbles]
        taken = [*main.taken, prompt] if prompt else main.taken
        if (key := (context, main.rect, taken, speakers)) != self._placed_for:
            self._placed_for, self._placed = key, _place(context, speakers, main, taken)
            self._art = [
                (context.frame(0, it.rect, it.tail), _name(context, it)) for it in self._placed
            ]
        parts: Parts = []
        ink = context.ink(context.theme.frame(0))
        for (bubble, _), placed, (frame, name) in zip(
            bubbles, self._placed, self._art, strict=True
        ):
            shape, rect, tail, _ = placed
            left, top = shape.origin
            origin = rect.x + left, rect.y + top + (0 if tail.points_up else shape.overlap)
            text = context.text(bubble._replace(box=shape.box).typed, ink, origin, motion)
            parts += frame, *text, name
        return parts


def _name(context: DrawContext, placed: _PlacedBubble) -> Blits:
    """The plate is on the edge that has no tail."""
    shape, rect, tail, _ = placed
    if not (tag := EdgeTag.of_name(context, shape.box, shape.name[0])):
        return []
    inset = round(0.4 * context.em)
    x = rect.right - inset if context.mirrored else rect.x + inset
    at = x, rect.bottom if tail.points_up else rect.y
    return tag.paint(context.theme.frame(shape.box.look.frame), at, from_right=context.mirrored)


def _shape(context: DrawContext, box: Box, widest: int) -> _Body:
    em, area = context.em, box.area
    left, top = context.inset(_INSET_SHARE)
    block = block_of(box, em)
    if area.height <= TALLEST_FRAME:  # The game's are of one size, and text may leave them.
        sizes = area.box_width * em / area.font.em, area.height * area.leading * em
        block = block._replace(left=0, width=whole_pixels(sizes[0]), height=whole_pixels(sizes[1]))
    if block.width > widest - 2 * left:
        block = pages_within(context, box, widest - 2 * left)[0]
    tag = EdgeTag.of_name(context, box, min(widest - em, max(block.width, _NAME_EMS * em)))
    name = tag.size if tag else (0, 0)
    overlap = max(name[1] // 2 - top, 0)
    width = min(max(block.width + 2 * left, round(3 * em), name[0] + round(0.8 * em)), widest)
    x = width - left - block.width if context.mirrored else left
    height = min(block.height, LARGEST_SIDE) + 2 * top + overlap
    return _Body(block.box, width, height, (x - block.left, top), name, overlap)


def _place(
    context: DrawContext,
    speakers: Sequence[tuple[Box, Point | None]],
    main: MainBox,
    taken: Sequence[Rect],
) -> list[_PlacedBubble]:
    """Each takes the free spot that is nearest to where it belongs, or covers something."""
    edge = round(EDGE_EMS * context.em)
    if context.screen:
        screen = within_margins(context.screen, context.em)
    else:  # A picture grows downwards.
        screen = main.rect._replace(y=main.rect.bottom, height=LARGEST_SIDE)
    placed: list[_PlacedBubble] = []
    for box, point in speakers:
        shape = _shape(context, box, screen.width if context.screen else LARGEST_SIDE)
        screen = screen if context.screen else screen._replace(width=max(screen.width, shape.width))
        others = [each.whole for each in placed]
        # Better over the main box than over the choices or each other.
        for obstacles in ([*taken, *others], [*(set(taken) - {main.rect}), *others], []):
            spaces = free_spaces(screen, [grown(each, edge, edge // 2) for each in obstacles])
            spots = [
                (cost, spot)
                for space in spaces
                for cost, spot in _spots(context, shape, point, main, space)
                if not obstacles
                or (shape.width <= space.width and spot.whole.height <= space.height)
            ]
            if spots:
                placed.append(min(spots, key=lambda each: each[0])[1])
                break
    return placed


def _spots(
    context: DrawContext, shape: _Body, point: Point | None, main: MainBox, space: Rect
) -> Iterator[tuple[float, _PlacedBubble]]:
    """Yield the best places in a space, each with how far it is from the ideal."""
    em, width = context.em, shape.width
    corner = min(round(_TAIL_FROM_CORNER_EMS * em), width // 2)
    if context.has_tail(0):
        usual = corner if context.mirrored else width - corner
        lean, reach = _tail_tip(context.theme, em, context.mirrored, context.border(0)[1])
    else:  # Only its place tells whose it is.
        usual, lean, reach = width // 2, 0, round(0.25 * em)
    plate = shape.name[1] - shape.name[1] // 2
    height = reach + shape.height + plate
    for points_up in (False, True) if point else (main.upwards,):
        above = reach if points_up else plate
        if point:
            y = point[1] if points_up else point[1] - height
            wanted = Rect(point[0] - lean - usual, y, width, height)
        else:
            gap, box = round(1.3 * em), main.rect
            y = box.y - gap - round(0.3 * em) - shape.height if points_up else box.bottom + gap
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
        rect = Rect(whole.x, whole.y + above, width, shape.height)
        yield cost, _PlacedBubble(shape, rect, Tail(tail_x, points_up), whole)


@lru_cache(maxsize=8)
def _tail_tip(theme: Theme, em: float, mirrored: bool, border: int) -> Point:
    """Return how far to the right of a tail's place its tip is, and how far from the frame.

    A theme may bring a tail of any shape, so this looks at the picture.
    """
    frame, side = theme.frame(0), round(2 * em)
    if isinstance(image := frame.tail, Image.Image):
        image, root = ImageOps.mirror(image) if mirrored else image, (image.width // 2, border)
    else:
        image = frame_image(frame, theme, (2 * side, side), em, Tail(side, False), mirrored)
        root = margin(em) + side, margin(em) + side
    inked = image.getchannel("A").point(lambda alpha: 255 * (alpha > _SHADOW_ALPHA))
    bottom = (inked.getbbox() or (0, 0, *root))[3]
    left, _, right, _ = inked.crop((0, bottom - 1, image.width, bottom)).getbbox() or root * 2
    return (left + right) // 2 - root[0], max(bottom - root[1], 0)
