"""The main box: its frame, text, portrait, name and marks."""

import math
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from PIL import Image

from settext.core.errors import excerpt
from settext.core.source import Key
from settext.draw.blocks import EdgeTag
from settext.draw.context import DrawContext, Status, View
from settext.draw.frames import Tail
from settext.draw.geometry import Point, Rect, whole_pixels
from settext.draw.lettering import Blits, Ink, Motion, Parts, shifted
from settext.draw.sizing import BoxPlan, portraits_in
from settext.draw.theme import Theme, UnknownExpressionWarning
from settext.layout.box import Area, Box

HISTORY_OPACITY = 0.55
_TAIL_CLEARANCE_EMS = 1.8
_WIDEST_NAME = 0.7  # The rest of the edge is for the tail and a tag.


class Aim(NamedTuple):
    """Where the speaker is, as far as the host says."""

    x: int | None
    """From the box's left edge."""
    is_above: bool | None

    @classmethod
    def at(cls, x: int | None, y: int | None, main: Rect, context: DrawContext) -> "Aim":
        if x is not None:
            # In steps, so that a walking speaker does not redraw the frame for every pixel.
            step = 1 if context.theme.pixel and context.em < 24 else context.em / 2
            x = round(round(min(max(x - main.x, 0), main.width) / step) * step)
        return cls(x, None if y is None or main.y <= y <= main.bottom else y < main.y)


def status_tag(
    context: DrawContext, status: Status, like: Area, ink: Ink
) -> tuple[Point, Blits] | None:
    """Return size and pictures of the tag that shows the history's position, or how boxes pass."""
    position, arrows = status
    if position:
        tag = EdgeTag(context, " / ".join(map(str, position)), like)
        return tag.size, tag.paint(ink, (0, tag.size[1] // 2))
    if not arrows:
        return None
    side = max(round(0.5 * context.em), 3) | context.theme.pixel
    step, edge = round(0.75 * side), max(round(0.22 * context.em), 2)
    size = side + step * (arrows - 1) + 4 * edge, side + 2 * edge
    arrow = context.pointer(side, 2 * context.mirrored, ink.plain)
    marks = [(arrow, (2 * edge + step * each, edge)) for each in range(arrows)]
    return size, [context.plate(Rect(0, 0, *size), ink.ground), *marks]


class MainBox:
    """All of the box that stands still while its text types. Prompts and bubbles go around it."""

    def __init__(
        self, context: DrawContext, box: Box, status: Status, rect: Rect, plan: BoxPlan, aim: Aim
    ) -> None:
        """`box` is without its text."""
        self._context, self._box, self._plan = context, box, plan
        self._frame = context.frame(box.look.frame)
        opacity = HISTORY_OPACITY if status[0] else 1.0
        self._ink = self._frame.ink._replace(opacity=opacity)
        self.rect, screen = rect, context.screen
        self.text_area = self._on_screen(plan.text)
        self.upwards = bool(screen and rect.y + rect.height // 2 > screen.height // 2)
        """Whether the tail, bubbles and prompts go above the box instead of below."""
        self.taken: list[Rect] = []
        """The box if it shows, and all that sticks out of it."""
        self._names = cache(EdgeTag.of_name)
        self._still = [] if box.hidden else self._draw(aim, status)

    def paint(self, view: View, motion: Motion | None) -> Parts:
        if view.box.hidden:
            return []
        self._warn_of_unknown_expression(view.box)
        origin = self.rect.x + self._plan.origin[0], self.rect.y + self._plan.origin[1]
        text = self._context.text(view.box, self._ink, origin, motion, view.typed_since)
        parts = [self._still, *self._page(view.box, origin, motion), *text]
        if view.has_more:
            parts += self._more_mark(motion)
        return parts

    def words(self, box: Box) -> Rect:
        """Return the box down to a text's last line, without the earlier passages of a page."""
        y, row = self.text_area.y, box.area.leading * self._context.em
        top = y + whole_pixels(box.kept[-1].bottom * row) if box.kept and box.lines else self.rect.y
        return self.rect._replace(y=top, height=y + whole_pixels(box.bottom * row) - top)

    def _page(self, box: Box, origin: Point, motion: Motion | None) -> Parts:
        """List the earlier passages, and a name wherever the speaker changes."""
        context, text, parts = self._context, self.text_area, Parts()
        settled = motion and Motion(motion.seed)
        row = box.area.leading * context.em
        for before, after in pairwise((*box.kept, box)):
            parts += context.text(before, self._ink, origin, settled)
            if not after.lines or after.first_look.speaker == before.first_look.speaker:
                continue
            if name := self._names(context, Box((), box.area, after.first_look), text.width):
                y = origin[1] + round((before.bottom + 0.5) * row)
                at = text.right if context.mirrored else text.x, y
                if name.size[1] < 0.9 * row:
                    parts.append(name.paint(self._frame.plate_ink, at, from_right=context.mirrored))
                else:  # A plate would touch the lines.
                    parts.append(name.letters(self._ink, at, from_right=context.mirrored))
        return parts

    def _draw(self, aim: Aim, status: Status) -> Blits:
        context, box, main, text = self._context, self._box, self.rect, self.text_area
        portrait, ink = self._portrait(), self._frame.plate_ink
        # What stands on an edge keeps to the stretch that the portrait leaves free.
        free = (text.x, text.right) if portrait else (main.x, main.right)
        name = EdgeTag.of_name(context, box, round(_WIDEST_NAME * text.width))
        name_rect = self._on_edge(name.size, context.theme.name_plate) if name else None
        if tail := self._tail(aim, name_rect):
            self.taken.append(self._frame.tail_rect(main, tail))
        blits = self._frame.around(main, tail) + portrait
        if name and name_rect:
            name_rect = _clear_of(self.taken[-1:] if tail else [], name_rect, free)
            blits += name.paint(ink, (name_rect.x, name_rect.y + name_rect.height // 2))
            self.taken.append(name_rect)
        if tag := status_tag(context, status, box.area, ink):
            wanted = self._on_edge(
                tag[0], "left" if context.theme.name_plate == "right" else "right"
            )
            self.taken.append(_clear_of(self.taken, wanted, (main.x, main.right)))
            blits += shifted(tag[1], *self.taken[-1][:2])
        self.taken.insert(0, main)
        return blits

    def _on_screen(self, part: Rect) -> Rect:
        return part._replace(x=self.rect.x + part.x, y=self.rect.y + part.y)

    def _tail(self, aim: Aim, name: Rect | None) -> Tail | None:
        context, main, text, em = self._context, self.rect, self.text_area, self._context.em
        x, points_up = aim.x, self.upwards if aim.is_above is None else aim.is_above
        has_tail = context.theme.tail and self._frame.has_tail
        if screen := context.screen:  # Off the screen, it would only leave a gap in the border.
            has_tail &= main.y > screen.y if points_up else main.bottom < screen.bottom
        # A portrait shows who speaks, and a tail beside it would point at nobody.
        has_target = self._box.speaker is not None and not (self._plan.portrait and x is None)
        if not (has_tail and has_target and main.width > 4 * em):
            return None
        least = round(_TAIL_CLEARANCE_EMS * em)
        most = main.width - least
        if points_up and any(portrait.y < main.y for portrait in self.taken):
            least = max(least, text.x - main.x + round(em / 2))
            most = min(most, text.right - main.x - round(em / 2))
        if x is None:
            share, half = 0.42 if points_up else 0.16, round(em)
            x = round(main.width * (1 - share if context.mirrored else share))
            x = min(max(x, least), most)
            if name and (name.y < main.y) == points_up:  # With no one to point at, it gives way.
                spot = Rect(main.x + x - half, name.y, 2 * half, 1)
                span = main.x + least - half, main.x + most + half
                x = _clear_of([name], spot, span).x + half - main.x
        return Tail(min(max(x, least), most), points_up)

    def _on_edge(self, size: Point, side: str | bool) -> Rect:
        """Put a plate on the box's top edge, or on its bottom one if the screen ends."""
        context, main, text, (width, height) = self._context, self.rect, self.text_area, size
        spare, is_right = text.width - width, (side == "right") != context.mirrored
        x = text.x + (spare // 2 if side == "center" else spare * is_right)
        reach = math.ceil(height * (0.25 if context.theme.pixel else 0.5))
        y = min(main.y + reach, text.y - 1) - height
        if (screen := context.screen) and y < screen.y:
            below = max(main.bottom - reach, text.bottom + 1)
            inside = min(screen.y + context.spacing.overshoot, text.y - 1 - height)
            y = below if below + height <= screen.bottom else inside
        return Rect(x, y, width, height)

    def _more_mark(self, motion: Motion | None) -> Parts:
        context, text, (width, height) = self._context, self.text_area, self._context.spacing.mark
        x = text.x - width - 1 if context.mirrored else text.right + 1
        below = context.spacing.border[1] + max(round(0.12 * context.em), 1)
        return context.more_mark((x, self.rect.bottom - below - height), motion)

    def _portrait(self) -> Blits:
        context, main, look = self._context, self.rect, self._box.look
        if self._plan.portrait is None or look.speaker is None:
            return []
        portraits, expression = portraits_in(context.theme)[look.speaker], look.expression
        if expression not in portraits.images:
            expression = next(iter(portraits.images))
        column, frame = self._on_screen(self._plan.portrait), self._frame
        width, height = portraits.size(expression, column.width)
        y = portraits.top(height, column.width, main.y + frame.above, main.bottom - frame.below)
        if context.screen and y < context.screen.y <= main.y:  # It sinks, so that the face shows.
            y, height = context.screen.y, max(y + height - context.screen.y, 1)
        rect = Rect(column.x + (column.width - width) // 2, y, width, height)
        self.taken.append(rect)
        which = context.theme, look.speaker, expression
        return [(context.art(_portrait_image, *which, column.width, height), rect[:2])]

    def _warn_of_unknown_expression(self, box: Box) -> None:
        known = self._context.theme.character(box.speaker).portraits
        if not known or box.look.expression in (None, *known):
            return
        # The last letter that shows was said with this expression, so its place is near.
        if runs := [run for line in box.lines for run in line.typed_runs]:
            names = (excerpt(str(each), 40) for each in (box.speaker, box.look.expression))
            cause = "{} has no portrait '{}', so the default one shows".format(*names)
            self._context.lettering.warn(UnknownExpressionWarning, runs[-1], cause)


def _portrait_image(
    theme: Theme, speaker: Key, expression: str, column: int, height: int
) -> Image.Image:
    portraits = portraits_in(theme)[speaker]
    resampling = Image.Resampling.NEAREST if theme.pixel else Image.Resampling.LANCZOS
    whole = portraits.images[expression].resize(portraits.size(expression, column), resampling)
    return whole.crop((0, 0, whole.width, height))


def _clear_of(others: list[Rect], rect: Rect, span: tuple[int, int]) -> Rect:
    """Move a rectangle sideways, as little as will do. If nothing does, it stays."""
    level = [each for each in others if each.y < rect.bottom and rect.y < each.bottom]
    places = [x for each in level for x in (each.x - rect.width - 1, each.right + 1)]
    places = [rect.x, *(x for x in places if span[0] <= x <= span[1] - rect.width)]
    clear = (x for x in places if all(x + rect.width <= it.x or it.right <= x for it in level))
    return rect._replace(x=min(clear, key=lambda x: abs(x - rect.x), default=rect.x))
