"""The main box: its frame, text, portrait, name and marks."""

import math
import warnings
from functools import lru_cache
from typing import Generic, NamedTuple

from PIL import Image

from settext.core.errors import excerpt
from settext.core.source import Key
from settext.draw import sprites
from settext.draw.context import DrawContext
from settext.draw.frames import Tail
from settext.draw.lettering import Clock
from settext.draw.motion import Blits, Parts, Surface, blinking
from settext.draw.placing import Point, Rect
from settext.draw.sizing import BoxPlan
from settext.draw.spacing import Portraits, overshoot
from settext.draw.theme import UnknownExpressionWarning, image_of
from settext.draw.view import View
from settext.layout.box import Box

_HISTORY_OPACITY = 0.55
_TAIL_CLEARANCE_EMS = 1.8


class StillParts(NamedTuple, Generic[Surface]):
    """All of the main box that stands still while its text types."""

    blits: Blits[Surface]
    more_mark: Blits[Surface]
    origin: Point
    text: Rect
    """The room for text, clear of borders, portrait and marks."""
    taken: tuple[Rect, ...]
    """The portrait, name plate, tags and tail, which may stand outside the box."""


class _Status(NamedTuple):
    history_position: tuple[int, int] | None
    arrows: int
    """One says that boxes pass by themselves, and two that they are skipped."""


class MainBox(Generic[Surface]):
    def __init__(self, context: DrawContext[Surface], portraits: dict[Key, Portraits]) -> None:
        self._context, self._portraits = context, portraits
        self._cached = lru_cache(maxsize=32)(self._draw_still_parts)
        self._warned: set[tuple[Key, str]] = set()

    def still_parts(
        self, view: View, main: Rect, plan: BoxPlan, speaker_at: tuple[int, int | None] | None
    ) -> StillParts[Surface]:
        """`speaker_at` is on the screen, and may lack its y."""
        context, box = self._context, view.box
        x, y = speaker_at or (None, None)
        points_up = context.upwards if y is None or main.y <= y <= main.bottom else y < main.y
        # In steps, so that a walking speaker does not redraw the frame for every pixel.
        step = 1 if context.theme.pixel and context.em < 24 else context.em / 2
        if x is not None:
            x = round(round(min(max(x - main.x, 0), main.width) / step) * step)
        status = _Status(view.history_position, view.arrows)
        empty = Box((), box.area, box.look)
        return self._cached(empty, main, plan, x, points_up, status, context.screen)

    def paint(self, view: View, still: StillParts[Surface], clock: Clock | None) -> Parts[Surface]:
        box = view.box
        self._warn_of_unknown_expression(box)
        ink = self._context.ink(box.look.frame, _HISTORY_OPACITY if view.history_position else 1.0)
        parts = [still.blits, *self._context.text(box, ink, still.origin, clock)]
        if view.has_more:
            parts.append(blinking(still.more_mark, 0.7) if clock else still.more_mark)
        return parts

    def _draw_still_parts(
        self,
        box: Box,
        main: Rect,
        plan: BoxPlan,
        tail_x: int | None,
        points_up: bool,
        status: _Status,
        screen: Rect | None,
    ) -> StillParts[Surface]:
        """The screen is the draw context's, and is given to tell cached results apart."""
        context, number = self._context, box.look.frame
        text = _within(main, plan.text)
        portrait, taken = self._portrait(box, main, plan)
        # What stands on an edge keeps to the stretch that the portrait leaves free.
        free = (text.x, text.right) if plan.portrait else (main.x, main.right)
        name = self._name_rect(box, main, text)
        tail = None
        has_tail = context.theme.tail and context.has_tail(number) and main.width > 4 * context.em
        if screen:  # Off the screen, it would only leave a gap in the border.
            has_tail &= main.y > screen.y if points_up else main.bottom < screen.bottom
        # A portrait shows who speaks, and a tail beside it would point at nobody.
        if has_tail and box.speaker is not None and not (portrait and tail_x is None):
            is_covered = any(each.y < main.y for each in taken) and points_up
            tail = self._tail(main, free if is_covered else None, tail_x, points_up, name)
            taken.append(context.tail_rect(number, main, tail))
        blits = context.frame(number, main, tail) + portrait
        if name:
            name = _clear_of(taken[-1:] if tail else [], name, free)
            at = name.x, name.y + name.height // 2
            blits += context.name_tag(box, at, widest=_widest_name(text))
            taken.append(name)
        blits += self._status(box, main, text, status, taken)
        origin = main.x + plan.origin[0], main.y + plan.origin[1]
        return StillParts(blits, self._more_mark(main, text, plan), origin, text, tuple(taken))

    def _tail(
        self,
        main: Rect,
        span: tuple[int, int] | None,
        x: int | None,
        points_up: bool,
        name: Rect | None,
    ) -> Tail:
        context, clearance = self._context, _TAIL_CLEARANCE_EMS * self._context.em
        least, most = round(clearance), main.width - round(clearance)
        if span:
            least = max(least, span[0] - main.x + round(context.em / 2))
            most = min(most, span[1] - main.x - round(context.em / 2))
        if x is None:
            share, half = 0.42 if points_up else 0.16, round(context.em)
            x = min(
                max(round(main.width * (1 - share if context.mirrored else share)), least), most
            )
            if name and (name.y < main.y) == points_up:  # With no one to point at, it gives way.
                spot = Rect(main.x + x - half, name.y, 2 * half, 1)
                room = main.x + least - half, main.x + most + half
                x = _clear_of([name], spot, room).x + half - main.x
        return Tail(min(max(x, least), most), points_up)

    def _name_rect(self, box: Box, main: Rect, text: Rect) -> Rect | None:
        context = self._context
        if not (size := context.name_size(box, _widest_name(text))):
            return None
        side, spare = context.theme.name_plate, text.width - size[0]
        x = spare // 2 if side == "center" else spare * ((side == "right") != context.mirrored)
        return Rect(text.x + x, self._edge_y(main, text, size[1]), *size)

    def _edge_y(self, main: Rect, text: Rect, height: int) -> int:
        """Return the top of a plate on the box's top edge, or its bottom one if the screen ends."""
        context = self._context
        reach = math.ceil(height * (0.25 if context.theme.pixel else 0.5))
        y = min(main.y + reach, text.y - 1) - height
        if context.screen and y < context.screen.y:
            below = max(main.bottom - reach, text.bottom + 1)
            inside = min(
                context.screen.y + overshoot(context.theme, context.em), text.y - 1 - height
            )
            return below if below + height <= context.screen.bottom else inside
        return y

    def _status(
        self, box: Box, main: Rect, text: Rect, status: _Status, taken: list[Rect]
    ) -> Blits[Surface]:
        """List the tag that says where in the history the box is, or how boxes pass."""
        context, frame = self._context, self._context.theme.frame(box.look.frame)
        side = max(round(0.5 * context.em), 3) | context.theme.pixel
        step, edge = round(0.75 * side), max(round(0.22 * context.em), 2)
        if status.history_position:
            place = " / ".join(map(str, status.history_position))
            size = context.tag_size(place, box.area)
        elif status.arrows:
            size = side + step * (status.arrows - 1) + 4 * edge, side + 2 * edge
        else:
            return []
        is_left = (context.theme.name_plate == "right") != context.mirrored
        x = text.x if is_left else text.right - size[0]
        rect = Rect(x, self._edge_y(main, text, size[1]), *size)
        rect = _clear_of(taken, rect, (main.x, main.right))
        taken.append(rect)
        if status.history_position:
            return context.tag(place, box.area, frame, (rect.x, rect.y + rect.height // 2))
        blits, ink = context.plate(rect, frame)
        arrow = context.art(
            sprites.pointer, side, ink.plain, 2 * context.mirrored, context.theme.pixel
        )
        places = [(rect.x + 2 * edge + step * each, rect.y + edge) for each in range(status.arrows)]
        return blits + [(arrow, at) for at in places]

    def _more_mark(self, main: Rect, text: Rect, plan: BoxPlan) -> Blits[Surface]:
        context, (width, height) = self._context, plan.spacing.mark
        if not width:
            return []
        if isinstance(context.theme.more_mark, bool):
            mark = context.art(sprites.pointer, width, context.accent, 1, context.theme.pixel)
        else:
            mark = context.art(self._own_more_mark)
        x = text.x - width - 1 if context.mirrored else text.right + 1
        below = plan.spacing.border[1] + max(round(0.12 * context.em), 1)
        return [(mark, (x, main.bottom - below - height))]

    def _own_more_mark(self) -> Image.Image:
        return image_of(self._context.theme.more_mark)

    def _portrait(self, box: Box, main: Rect, plan: BoxPlan) -> tuple[Blits[Surface], list[Rect]]:
        if plan.portrait is None or box.speaker is None:
            return [], []
        context, portraits = self._context, self._portraits[box.speaker]
        column, expression = _within(main, plan.portrait), box.look.expression
        if expression not in portraits.images:
            expression = next(iter(portraits.images))
        width, height = portraits.size(expression, column.width)
        above, below = context.border(box.look.frame)
        y = portraits.top(height, column.width, main.y + above, main.bottom - below)
        if context.screen and y < context.screen.y <= main.y:  # It sinks, so that the face shows.
            y, height = context.screen.y, max(y + height - context.screen.y, 1)
        rect = Rect(column.x + (column.width - width) // 2, y, width, height)
        surface = context.art(self._portrait_image, box.speaker, expression, column.width, height)
        return [(surface, rect[:2])], [rect]

    def _portrait_image(
        self, speaker: Key, expression: str, column: int, height: int
    ) -> Image.Image:
        whole = self._portraits[speaker].image(expression, column, self._context.theme.pixel)
        return whole.crop((0, 0, whole.width, height))

    def _warn_of_unknown_expression(self, box: Box) -> None:
        speaker, expression = box.speaker, box.look.expression
        if speaker is None or expression is None or speaker not in self._portraits:
            return
        if expression in self._portraits[speaker].images or (speaker, expression) in self._warned:
            return
        # The last letter that shows was said with this expression, so its place is near.
        if runs := [run for line in box.lines for run in line.typed_runs]:
            self._warned.add((speaker, expression))
            names = (excerpt(str(each), 40) for each in (speaker, expression))
            cause = "{} has no portrait '{}', so the default one shows".format(*names)
            warnings.warn(f"{runs[-1].span.place}: {cause}", UnknownExpressionWarning, stacklevel=2)


def _within(main: Rect, part: Rect) -> Rect:
    return part._replace(x=main.x + part.x, y=main.y + part.y)


def _widest_name(text: Rect) -> int:
    """The rest of the edge is for the tail and a tag."""
    return round(0.7 * text.width)


def _clear_of(others: list[Rect], rect: Rect, span: tuple[int, int]) -> Rect:
    """Move a rectangle sideways, as little as will do. If nothing does, it stays."""
    level = [each for each in others if each.y < rect.bottom and rect.y < each.bottom]
    places = [x for each in level for x in (each.x - rect.width - 1, each.right + 1)]
    places = [rect.x, *(x for x in places if span[0] <= x <= span[1] - rect.width)]
    clear = (x for x in places if all(x + rect.width <= it.x or it.right <= x for it in level))
    return rect._replace(x=min(clear, key=lambda x: abs(x - rect.x), default=rect.x))
