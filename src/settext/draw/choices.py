"""A prompt: the list of options, or the field that an answer is typed into."""

import math
from bisect import bisect_left
from typing import Generic, NamedTuple

from settext.draw import sprites
from settext.draw.backlog import (
    Block,
    area_of,
    block_of,
    block_parts,
    paint_block,
    plain,
    whole_pixels,
)
from settext.draw.context import DrawContext, bar_width, paint_scrollbar
from settext.draw.lettering import Clock, Ink
from settext.draw.menus import Contents, Menu, Planner, RowPadding, Scene
from settext.draw.motion import Blits, Parts, Surface, at_time, blinking
from settext.draw.placing import Rect, reflected, scrolled, window
from settext.draw.theme import Theme
from settext.draw.view import View
from settext.fonts.segments import graphemes
from settext.layout.box import Area, Direction, layout
from settext.layout.letters import place_letters
from settext.layout.typesetter import directions_in
from settext.runtime.bubbles_and_prompts import Prompt
from settext.runtime.waits import PromptKind

_LONGEST_EMS = 14
_BLANK_EMS = 0.7
_ONE_LINE = 100_000


class DrawnField(NamedTuple, Generic[Surface]):
    still: Blits[Surface]
    caret: Blits[Surface]


def field_size(context: DrawContext[Surface], prompt: Prompt, like: Area) -> tuple[int, int]:
    """It does not change with the entry, so that the frame stands still."""
    letter_ems = 0.75 if prompt.kind is PromptKind.NUMBER else 1.0
    width = min(prompt.max_length * letter_ems, _LONGEST_EMS) * context.em
    height = whole_pixels(area_of(context, like, 1).leading * context.em)
    return round(width) + 3 * _stroke(context.em), height


def _stroke(em: float) -> int:
    return max(round(em / 16), 1)


def paint_field(
    context: DrawContext[Surface],
    prompt: Prompt,
    entry: str,
    composition: str,
    like: Area,
    ink: Ink,
    rect: Rect,
) -> DrawnField[Surface]:
    """Draw the entry, what an input method is composing after it, and a blank for each letter left.

    An entry that is too long for the field shows its end.
    """
    em, stroke, area = context.em, _stroke(context.em), area_of(context, like, _ONE_LINE)
    unit = em / area.font.em

    def width_of(text: str) -> int:
        return whole_pixels(sum(area.font.advances(text)) * unit) if text else 0

    letters = graphemes(entry + composition)
    room = rect.width - 2 * stroke
    first = bisect_left(
        range(len(letters)), True, key=lambda start: width_of("".join(letters[start:])) <= room
    )
    text = "".join(letters[first:])
    width = width_of(text)

    # Digits run from the left in every language.
    directions = directions_in(text)
    is_rtl = "rtl" in directions if len(directions) == 1 else context.mirrored
    is_rtl &= prompt.kind is not PromptKind.NUMBER

    def placed(start: int, y: int, width: int, height: int) -> Rect:
        part = Rect(rect.x + start, y, width, height)
        return reflected(part, rect) if is_rtl else part

    box = layout(plain(text), area)[0]
    direction: Direction = "rtl" if is_rtl else "ltr"
    lines = tuple(line._replace(x=0.0, direction=direction) for line in box.lines[:1])
    base = min(rect.y + round(0.5 * rect.height + 0.5 * em), rect.bottom - stroke)
    blits: Blits[Surface] = []
    for line in lines:
        block = block_of(box._replace(lines=lines), em)
        x = placed(width_of(text[: line.start]), 0, block.width, 0).x
        blits += paint_block(context, block, ink, x, rect.y)
        composed_from = len(text) - len(composition) - line.start
        for letter in place_letters(line, area) if composition else ():
            if letter.offset >= composed_from:
                left, right = (round(each * unit) for each in (letter.x, letter.x + letter.width))
                blits += context.filled(Rect(x + left, base, right - left, stroke), context.accent)

    step, gap = max(round(_BLANK_EMS * em), 3), 2 * stroke
    blanks = min(prompt.max_length - len(letters), (rect.width - width) // step)
    for start in range(width, width + blanks * step, step):
        blits += context.filled(placed(start + gap, base, step - gap, stroke), ink.plain)
    top = max(base - round(em), rect.y)
    return DrawnField(
        blits, context.filled(placed(width, top, stroke, base + stroke - top), context.accent)
    )


_DISABLED_OPACITY = 0.4
_GLOW_ALPHA = 61
_PAGE_SECONDS = 1.5
_LETTERS_A_SECOND = 15


def shown_options(prompt: Prompt, theme: Theme) -> list[int]:
    """Return the positions of the options that the player sees."""
    hidden = prompt.disabled if theme.disabled_options == "hide" else ()
    return [index for index in range(len(prompt.labels)) if index not in hidden]


class _Drawn(NamedTuple, Generic[Surface]):
    still: Blits[Surface]
    moving: list[tuple[Block, Ink, int, int]]
    caret: Blits[Surface]


class Choices(Generic[Surface]):
    """Draws one prompt after another, and keeps how far the list has scrolled."""

    def __init__(self) -> None:
        self.rect: Rect | None = None
        """Where the last prompt was drawn."""
        self.option_rects: dict[int, Rect] = {}
        """Where those of its options are that show and can be chosen, by index."""
        self.entry_rect: Rect | None = None
        """Where its field is, if it takes an entry."""
        self._prompt: Prompt | None = None
        self._on_left = False
        self._planned_for: object = None
        self._drawn_for: object = None
        self._menu: Menu
        self._shown: list[int] = []
        self._drawn: _Drawn[Surface] = _Drawn([], [], [])
        self._first = 0
        self._answer: object = None
        self._answer_since = 0.0

    def clear(self) -> None:
        """Note that no prompt shows."""
        self.rect = self._prompt = None
        self.put_away()

    def put_away(self) -> None:
        """Note that the prompt is out of sight, and will come back as it was."""
        self.option_rects, self.entry_rect, self._drawn_for = {}, None, None

    def paint(
        self,
        context: DrawContext[Surface],
        view: View,
        scene: Scene,
        clock: Clock | None,
        on_left: bool,
    ) -> Parts[Surface]:
        prompt = view.prompt
        if prompt is None:
            self.clear()
            return []
        if prompt is not self._prompt:
            # The list keeps its side, also when the speaker walks.
            self._prompt, self._on_left, self._first, self._answer = prompt, on_left, 0, None
            self._planned_for = None
        # What else is taken changes only with these, or with a tail that the list should not flee.
        plan = context, context.screen, context.mirrored, scene.main, scene.text, scene.words_end
        if plan != self._planned_for:
            self._plan(context, view, prompt, scene)
            self._planned_for, self._drawn_for = plan, None
        answer = view.selected, view.entry, view.composition
        if answer != self._answer:
            self._answer, self._answer_since = answer, view.time
        clock = clock and clock._replace(letter_age=_long_ago)

        def parts_at(time: float) -> Parts[Surface]:
            page = self._page(view, time - self._answer_since)
            if (state := (answer, page, view.box.look.frame)) != self._drawn_for:
                self._drawn, self._drawn_for = self._draw(context, view, prompt, page), state
            still, moving, caret = self._drawn
            parts: Parts[Surface] = [still]
            if caret:
                parts.append(blinking(caret, 0.6, self._answer_since) if clock else caret)
            return parts + [part for each in moving for part in block_parts(context, *each, clock)]

        if len(self._pages(view)) > 1:
            return [lambda time: at_time(parts_at(time), time)]
        return parts_at(view.time)

    def _plan(
        self, context: DrawContext[Surface], view: View, prompt: Prompt, scene: Scene
    ) -> None:
        self._shown = shown = shown_options(prompt, context.theme)
        if shown:
            count = context.tag_size(f"{len(shown)} / {len(shown)}", view.box.area)
            contents = Contents(tuple(prompt.labels[index] for index in shown), tag=count)
        else:
            caption = (prompt.caption,) if prompt.caption else ()
            contents = Contents(caption, field_size(context, prompt, view.box.area))
        self._menu = Planner(context, contents, scene, self._on_left).menu()
        self.rect, self._first = self._menu.rect, 0

    def _chosen(self, view: View) -> int:
        """Return the row that must be in view."""
        shown = self._shown
        if not shown:
            return len(self._menu.heights) - 1
        return shown.index(view.selected) if view.selected in shown else 0

    def _pages(self, view: View) -> list[Block]:
        return self._menu.pages[self._chosen(view)] if self._menu.bar and self._shown else []

    def _page(self, view: View, seconds: float) -> int:
        """An option that is taller than its room turns its own pages, at a reader's pace."""
        if len(pages := self._pages(view)) < 2:
            return 0
        letters = sum(line.length for line in pages[0].box.lines)
        return int(seconds / (_PAGE_SECONDS + letters / _LETTERS_A_SECOND)) % len(pages)

    def _in_view(self, prompt: Prompt, chosen: int) -> range:
        menu, shown = self._menu, self._shown
        # The cursor never stands on a grey option, so those beside it come into view with it.
        start, stop = chosen, chosen + 1
        while shown and start and shown[start - 1] in prompt.disabled:
            start -= 1
        while stop < len(shown) and shown[stop] in prompt.disabled:
            stop += 1
        room = menu.rows.height
        self._first = scrolled(menu.heights, self._first, chosen, range(start, stop), room)
        return window(menu.heights, self._first, room)

    def _draw(
        self, context: DrawContext[Surface], view: View, prompt: Prompt, page: int
    ) -> _Drawn[Surface]:
        menu, shown, chosen = self._menu, self._shown, self._chosen(view)
        number = max(view.box.look.frame, 0) if menu.frame else view.box.look.frame
        padding = RowPadding.of(context, has_cursor=bool(shown), is_framed=bool(menu.frame))
        drawn = _Drawn(context.frame(number, menu.frame) if menu.frame else [], [], [])
        self.option_rects, self.entry_rect = {}, None
        rows, y = self._in_view(prompt, chosen), menu.rows.y
        for row in rows:
            band = menu.rows._replace(y=y, height=menu.heights[row])
            room = Rect(
                band.x + padding.before,
                y + padding.above,
                band.width - padding.before - padding.after,
                band.height - 2 * padding.above,
            )
            room, y = reflected(room, band) if context.mirrored else room, band.bottom
            is_grey = bool(shown) and shown[row] in prompt.disabled
            ink = context.ink(number, _DISABLED_OPACITY if is_grey else 1.0)
            if row == len(menu.pages):
                typed = view.entry, view.composition
                field = paint_field(context, prompt, *typed, view.box.area, ink, room)
                drawn.still.extend(field.still)
                drawn.caret.extend(field.caret)
                self.entry_rect = room
                continue
            if shown and not is_grey:
                self.option_rects[shown[row]] = band
            block = menu.pages[row][page if row == chosen else 0]
            if shown and row == chosen:
                drawn.still.extend(_cursor(context, band, padding, block))
            x = room.right - block.width if context.mirrored else room.x
            if block.moves:
                drawn.moving.append((block, ink, x, room.y))
            else:
                drawn.still.extend(paint_block(context, block, ink, x, room.y))
        if menu.bar:
            drawn.still.extend(self._marks(context, view, rows, chosen, page))
        return drawn

    def _marks(
        self, context: DrawContext[Surface], view: View, rows: range, chosen: int, page: int
    ) -> Blits[Surface]:
        """List the scroll bar, and the count if there is room for it."""
        menu, width = self._menu, bar_width(context.em)
        start, end = float(rows.start), float(rows.stop)
        if self._shown and (pages := len(menu.pages[chosen])) > 1:
            start, end = chosen + page / pages, chosen + (page + 1) / pages
        x = menu.rows.x - menu.bar if context.mirrored else menu.rows.right + menu.bar - width
        bar = Rect(x, menu.rows.y, width, menu.rows.height)
        blits = paint_scrollbar(context, bar, start / len(menu.heights), end / len(menu.heights))
        if menu.frame and menu.frame.y > menu.rect.y:
            inset = round(context.em / 2)
            at = (
                menu.frame.x + inset if context.mirrored else menu.frame.right - inset,
                menu.frame.y,
            )
            frame = context.theme.frame(max(view.box.look.frame, 0))
            count = f"{chosen + 1} / {len(self._shown)}"
            blits += context.tag(count, view.box.area, frame, at, from_right=not context.mirrored)
        return blits


def _cursor(
    context: DrawContext[Surface], band: Rect, padding: RowPadding, label: Block
) -> Blits[Surface]:
    mark, (width, height) = context.cursor()
    x = band.x + padding.before - width - max(round(0.2 * context.em), 2)
    rect = Rect(x, band.y + padding.above + label.middle(context.em) - height // 2, width, height)
    blits = [(mark, (reflected(rect, band) if context.mirrored else rect)[:2])]
    if context.theme.pixel:  # A glow would add a colour to the game's palette.
        return blits
    glow, roundness = (*context.accent[:3], _GLOW_ALPHA), min(0.55 * context.em / band.height, 0.5)
    return [
        (context.art(sprites.pill, max(band.width, 1), band.height, glow, roundness), band[:2]),
        *blits,
    ]


def _long_ago(offset: int) -> float:
    return math.inf
