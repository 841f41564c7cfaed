"""A prompt: the list of options, or the field that an answer is typed into."""

import math
from bisect import bisect_left
from functools import cache

from settext.draw.blocks import TextBlock, area_of, block_of, plain
from settext.draw.context import DrawContext
from settext.draw.geometry import Rect, reflected, whole_pixels
from settext.draw.lettering import Blits, Ink, Motion, Parts, at_time, blinking
from settext.draw.main_box import MainBox
from settext.draw.menus import Contents, MenuPlanner, RowPadding, scrolled, window
from settext.draw.tags import EdgeTag
from settext.draw.view import View
from settext.fonts.segments import graphemes
from settext.layout.box import Area, Box, Direction, layout
from settext.layout.letters import place_letters
from settext.layout.typesetter import directions_in
from settext.runtime.prompts import Prompt
from settext.runtime.waits import PromptKind

_LONGEST_EMS = 14
_BLANK_EMS = 0.7
_ONE_LINE = 100_000
_DISABLED_OPACITY = 0.4
_GLOW_ALPHA = 61
_PAGE_SECONDS = 1.5
_LETTERS_A_SECOND = 15


class ChoicesPanel:
    """Draws one prompt after another, and keeps how far the list has scrolled."""

    def __init__(self) -> None:
        self.rect: Rect | None = None
        """Where the last prompt was drawn."""
        self.option_rects: dict[int, Rect] = {}
        """Where those of its options are that show and can be chosen, by index."""
        self.entry_rect: Rect | None = None
        """Where its field is, if it takes an entry."""
        self._prompt: Prompt | None = None
        self._planned_for: object = None
        self._answer: object = None

    def clear(self) -> None:
        """Note that no prompt shows."""
        self.rect = self._prompt = None
        self.put_away()

    def put_away(self) -> None:
        """Note that the prompt is out of sight, and will come back as it was."""
        self.option_rects, self.entry_rect = {}, None

    def paint(
        self, context: DrawContext, view: View, main: MainBox, motion: Motion | None, on_left: bool
    ) -> Parts:
        if (prompt := view.prompt) is None:
            self.clear()
            return []
        if prompt is not self._prompt:
            # The list keeps its side, also when the speaker walks.
            self._prompt, self._on_left = prompt, on_left
            self._answer = self._planned_for = None
        # What else is taken changes only with these, or with a tail that the list should not flee.
        plan = context, main.rect, bool(main.taken), main.text_area, main.words_end(view.box)
        if plan != self._planned_for:
            self._plan(context, prompt, view.box, main)
            self._planned_for = plan
        if (answer := (view.selected, view.entry, view.composition)) != self._answer:
            self._answer, self._answer_since = answer, view.time

        menu, shown = self._menu, self._shown
        chosen = shown.index(view.selected) if view.selected in shown else 0
        chosen = chosen if shown else len(menu.heights) - 1  # The field must be in view.
        motion = motion and motion._replace(letter_age=lambda offset: math.inf)
        draw = cache(lambda page: self._draw(context, view, prompt, chosen, page, motion))
        if not shown or len(pages := menu.pages[chosen]) < 2:
            return draw(0)
        # An option that is taller than its place turns its own pages, at a reader's pace.
        seconds = _PAGE_SECONDS + sum(it.length for it in pages[0].box.lines) / _LETTERS_A_SECOND
        since = self._answer_since
        return [lambda time: at_time(draw(int((time - since) / seconds) % len(pages)), time)]

    def _plan(self, context: DrawContext, prompt: Prompt, box: Box, main: MainBox) -> None:
        hidden = prompt.disabled if context.theme.disabled_options == "hide" else ()
        self._shown = shown = [index for index in range(len(prompt.labels)) if index not in hidden]
        """The options that the player sees, by row."""
        if shown:
            count = EdgeTag(context, f"{len(shown)} / {len(shown)}", box.area).size
            contents = Contents(tuple(prompt.labels[index] for index in shown), tag=count)
        else:
            caption = (prompt.caption,) if prompt.caption else ()
            contents = Contents(caption, _field_size(context, prompt, box.area))
        self._menu = MenuPlanner(context, contents, main, main.words_end(box), self._on_left).menu()
        self.rect, self._first = self._menu.rect, 0

    def _in_view(self, prompt: Prompt, chosen: int) -> range:
        menu, shown = self._menu, self._shown
        # The cursor never stands on a grey option, so those beside it come into view with it.
        start, stop = chosen, chosen + 1
        while shown and start and shown[start - 1] in prompt.disabled:
            start -= 1
        while stop < len(shown) and shown[stop] in prompt.disabled:
            stop += 1
        space = menu.rows.height
        self._first = scrolled(menu.heights, self._first, chosen, range(start, stop), space)
        return window(menu.heights, self._first, space)

    def _draw(
        self,
        context: DrawContext,
        view: View,
        prompt: Prompt,
        chosen: int,
        page: int,
        motion: Motion | None,
    ) -> Parts:
        menu, shown = self._menu, self._shown
        number = max(view.box.look.frame, 0) if menu.frame else view.box.look.frame
        padding = RowPadding.of(context, has_cursor=bool(shown), is_framed=bool(menu.frame))
        still = context.frame(number, menu.frame) if menu.frame else []
        moving: Parts = []
        self.put_away()
        rows, y = self._in_view(prompt, chosen), menu.rows.y
        for row in rows:
            band = menu.rows._replace(y=y, height=menu.heights[row])
            width, height = band.width - padding.before - padding.after, band.height
            inner = Rect(
                band.x + padding.before, y + padding.above, width, height - 2 * padding.above
            )
            inner, y = reflected(inner, band) if context.mirrored else inner, band.bottom
            is_grey = bool(shown) and shown[row] in prompt.disabled
            ink = context.ink(context.theme.frame(number), _DISABLED_OPACITY if is_grey else 1.0)
            if row == len(menu.pages):
                field, caret = _paint_field(context, prompt, view, ink, inner)
                still += field
                moving.insert(0, blinking(caret, 0.6, self._answer_since) if motion else caret)
                self.entry_rect = inner
                continue
            if shown and not is_grey:
                self.option_rects[shown[row]] = band
            block = menu.pages[row][page if row == chosen else 0]
            if shown and row == chosen:
                still += _cursor(context, band, padding, block)
            x = inner.right - block.width if context.mirrored else inner.x
            if block.moves:
                moving += block.parts(context, ink, x, inner.y, motion)
            else:
                still += block.paint(context, ink, x, inner.y)
        if menu.bar:
            still += self._marks(context, view, rows, chosen, page)
        return [still, *moving]

    def _marks(
        self, context: DrawContext, view: View, rows: range, chosen: int, page: int
    ) -> Blits:
        """List the scroll bar, and the count if there is space for it."""
        menu, width = self._menu, context.bar_width
        start, end = float(rows.start), float(rows.stop)
        if self._shown and (pages := len(menu.pages[chosen])) > 1:
            start, end = chosen + page / pages, chosen + (page + 1) / pages
        x = menu.rows.x - menu.bar if context.mirrored else menu.rows.right + menu.bar - width
        bar = Rect(x, menu.rows.y, width, menu.rows.height)
        blits = context.scrollbar(bar, start / len(menu.heights), end / len(menu.heights))
        if menu.frame and menu.frame.y > menu.rect.y:
            inset = round(context.em / 2)
            x = menu.frame.x + inset if context.mirrored else menu.frame.right - inset
            frame = context.theme.frame(max(view.box.look.frame, 0))
            count = EdgeTag(context, f"{chosen + 1} / {len(self._shown)}", view.box.area)
            blits += count.paint(frame, (x, menu.frame.y), from_right=not context.mirrored)
        return blits


def _cursor(context: DrawContext, band: Rect, padding: RowPadding, label: TextBlock) -> Blits:
    mark, (width, height) = context.cursor()
    x = band.x + padding.before - width - max(round(0.2 * context.em), 2)
    rect = Rect(x, band.y + padding.above + label.middle(context.em) - height // 2, width, height)
    blits = [(mark, (reflected(rect, band) if context.mirrored else rect)[:2])]
    if context.theme.pixel:  # A glow would add a colour to the game's palette.
        return blits
    glow, roundness = (*context.accent[:3], _GLOW_ALPHA), min(0.55 * context.em / band.height, 0.5)
    return [context.pill(band._replace(width=max(band.width, 1)), glow, roundness), *blits]


# The field.


def _field_size(context: DrawContext, prompt: Prompt, like: Area) -> tuple[int, int]:
    """It does not change with the entry, so that the frame stands still."""
    letter_ems = 0.75 if prompt.kind is PromptKind.NUMBER else 1.0
    width = min(prompt.max_length * letter_ems, _LONGEST_EMS) * context.em
    height = whole_pixels(area_of(context, like, 1).leading * context.em)
    return round(width) + 3 * _stroke(context.em), height


def _stroke(em: float) -> int:
    return max(round(em / 16), 1)


def _paint_field(
    context: DrawContext, prompt: Prompt, view: View, ink: Ink, rect: Rect
) -> tuple[Blits, Blits]:
    """Draw the entry, what an input method is composing after it, and a blank for each letter left.

    An entry that is too long for the field shows its end. The caret is returned apart.
    """
    em, stroke, area = context.em, _stroke(context.em), area_of(context, view.box.area, _ONE_LINE)
    unit, entry, composition = em / area.font.em, view.entry, view.composition

    def width_of(text: str) -> int:
        return whole_pixels(sum(area.font.advances(text)) * unit) if text else 0

    letters = graphemes(entry + composition)
    space = rect.width - 2 * stroke
    first = bisect_left(
        range(len(letters)), True, key=lambda start: width_of("".join(letters[start:])) <= space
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
    blits: Blits = []
    for line in lines:
        block = block_of(box._replace(lines=lines), em)
        x = placed(width_of(text[: line.start]), 0, block.width, 0).x
        blits += block.paint(context, ink, x, rect.y)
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
    caret = placed(width, top, stroke, base + stroke - top)
    return blits, context.filled(caret, context.accent)
