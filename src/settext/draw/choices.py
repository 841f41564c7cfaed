"""A prompt: the list of options, or the field that an answer is typed into.

`MenuPlanner` finds its place and shape once, by wrapping its rows to each free space of the screen
and taking the best. `ChoicesPanel` then draws that menu as the player moves through it.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from settext.draw import sprites
from settext.draw.blocks import ONE_LINE, EdgeTag, TextBlock, area_of, block_of, pages_within, plain
from settext.draw.context import DrawContext, View
from settext.draw.geometry import (
    EDGE_EMS,
    LARGEST_SIDE,
    Point,
    Rect,
    fitting,
    free_spaces,
    grown,
    moved_into,
    reflected,
    shared,
    whole_pixels,
    within_margins,
)
from settext.draw.lettering import Blit, Blits, Ink, Motion, Part, Parts, Surface, at_time, blinking
from settext.draw.main_box import MainBox
from settext.fonts.font import graphemes
from settext.layout.box import Area, Box, Direction, layout
from settext.layout.letters import place_letters
from settext.layout.typesetter import directions_in
from settext.markup.marks import PromptKind
from settext.runtime.prompts import Prompt, visible_options

_LINE_EMS = 16  # Labels grow no wider than this or the box, unless height is short.
_NARROWEST_EMS = 6
_STILL_EMS = 20
_LONGEST_EMS = 14
_BLANK_EMS = 0.7
_DISABLED_OPACITY = 0.4
_GLOW_ALPHA = 61
_TICK_EMS = 0.65
_PAGE_SECONDS = 1.5
_LETTERS_A_SECOND = 15


class Comfort(IntEnum):
    CRAMPED = 0
    BEARABLE = 1
    """A whole row shows at a time, or three lines of it."""
    ROOMY = 2


class RowPadding(NamedTuple):
    """Around the label in a row."""

    before: int
    """With the cursor."""
    after: int
    """With the tick."""
    above: int
    inset: Point
    """Between a list's frame and its rows, across and down."""

    @classmethod
    def of(cls, context: DrawContext, prompt: Prompt, *, is_framed: bool) -> "RowPadding":
        em, is_tight = context.em, context.theme.pixel
        side = round(em * (0.1 if is_tight else 0.3))
        cursor = context.cursor()[1][0] + max(round(0.2 * em), 2) if prompt.labels else 0
        tick = 0 if prompt.previous is None else round((_TICK_EMS + 0.25) * em)
        above = 0 if is_tight or not is_framed else round(0.08 * em)
        inset = (context.spacing.inset(0.4)[0], context.spacing.inset(0.65)[1])
        after = tick + (side if is_tight else round(0.5 * em))
        return cls(side + cursor, after, above, inset if is_framed else (0, 0))


class Menu(NamedTuple):
    rect: Rect
    """With the count, if that sticks out."""
    frame: Rect | None
    """None in the main box."""
    rows: Rect
    """Without the scroll bar."""
    bar: int
    """The width of that, with its gap. It is 0 if all is in view."""
    pages: list[list[TextBlock]]
    """Of each label. There is one, unless it is taller than the space."""
    heights: list[int]
    padding: RowPadding
    comfort: Comfort

    @property
    def share_shown(self) -> float:
        whole = sum(self.heights[row] * len(pages) for row, pages in enumerate(self.pages))
        return min(self.rows.height / max(whole, 1), 1)


class MenuPlanner:
    def __init__(
        self, context: DrawContext, prompt: Prompt, box: Box, main: MainBox, on_left: bool
    ) -> None:
        self._context, self._box, self._words = context, main, main.words(box)
        self._prompt, shown = prompt, visible_options(prompt, context.theme)
        self._labels = [prompt.labels[index] for index in shown]
        self._field = None if shown else _field_size(context, prompt, box.area)
        """The size of a last row that takes an entry."""
        self._count = 0, 0
        """The size of the tag that numbers the options of a list that scrolls."""
        if shown:
            self._count = EdgeTag(context, f"{len(shown)} / {len(shown)}", box.area).size
        elif prompt.caption:
            self._labels = [prompt.caption]
        self._natural = [block_of(label, context.em) for label in self._labels]
        self._wrapped: dict[tuple[int, int], list[TextBlock]] = {}
        """By label and width. Many spaces are tried, and most are as wide as another."""
        widths = [block.width for block in self._natural] + [*(self._field or ())][:1]
        self._least_width = min(max(widths), _NARROWEST_EMS * context.em)
        self._edge = round(EDGE_EMS * context.em)
        place = context.theme.choices
        self._place = place if isinstance(place, str | None) else Rect(*place)
        is_sided = place in ("left", "right")
        self._on_left = (place == "left") != context.mirrored if is_sided else on_left

    def menu(self) -> Menu:
        """Return the menu in the first kind of space that is comfortable, or else in the best."""
        place, screen = self._place, self._context.screen
        if place == "inside":
            inside = self._inside()
            if inside and inside.comfort is Comfort.ROOMY:
                return inside
        if screen is None:
            return self._for_a_picture()
        if isinstance(place, Rect) and (menu := self._in_rectangle(place, screen)):
            return menu
        within, best = within_margins(screen, self._context.em), None
        for menu in self._covering_nothing(within):
            if menu.comfort is Comfort.ROOMY:
                return menu
            best = menu if best is None or menu.comfort > best.comfort else best
        if best and best.comfort:
            return best
        # The question matters more than the name, the tail and the portrait.
        beside = self._best_of(free_spaces(within, [self._words])) if self._box.taken else []
        return beside[0] if beside and beside[0].comfort else self._arranged(within)

    def _in_rectangle(self, rect: Rect, screen: Rect) -> Menu | None:
        """A rectangle that is off the screen is moved onto it. One that holds no row is no use."""
        em, stroke = self._context.em, self._context.spacing.overshoot
        screen = grown(screen, -stroke, -stroke)
        if not (space := shared(moved_into(rect, screen), screen)):
            return None
        menu = self._arranged(space, fills=True)
        return menu if menu.rect.height <= space.height and menu.rows.width >= 3 * em else None

    def _covering_nothing(self, within: Rect) -> Iterator[Menu]:
        box, edge = self._box, self._edge
        yield from self._best_of(free_spaces(within, [grown(r, edge, edge) for r in box.taken]))
        if inside := self._inside():
            yield inside
        if box.taken:  # The rest of the main box may be covered.
            others = [rect for rect in box.taken if rect != box.rect]
            yield from self._best_of(free_spaces(within, [self._words, *others]))

    def _best_of(self, spaces: Sequence[Rect]) -> list[Menu]:
        main, place = self._box.rect, self._place

        def merit(menu: Menu) -> tuple[float, ...]:
            rect = menu.rect
            wanted = self._wanted(rect.width, rect.height)
            if place == "center":
                is_as_asked = rect.x == wanted.x
            else:
                is_as_asked = rect.bottom <= main.y if self._is_above else rect.y >= main.bottom
            share = round(menu.share_shown, 1) if menu.bar else 2
            order = (is_as_asked, share) if place else (not menu.bar, is_as_asked, share)
            distance = abs(rect.x - wanted.x) + abs(rect.y - wanted.y)
            return menu.comfort, *order, -distance - rect.height

        context = self._context
        padding = RowPadding.of(context, self._prompt, is_framed=True)
        least = self._least_width + 2 * padding.inset[0] + padding.before + padding.after
        menus = [
            self._arranged(it) for it in spaces if it.width >= least and it.height > context.em
        ]
        return [max(menus, key=merit)] if menus else []

    def _inside(self) -> Menu | None:
        text, screen = self._box.text_area, self._context.screen
        if not self._box.taken:
            return None
        top = self._words.bottom
        below = text._replace(y=top, height=text.bottom - top)
        space = shared(below, screen or below)
        return space and self._arranged(space, is_framed=False, fills=True)

    def _for_a_picture(self) -> Menu:
        """A picture grows around all that is drawn."""
        beside = self._wanted(self._box.rect.width, round(_STILL_EMS * self._context.em))
        return self._arranged(grown(beside, LARGEST_SIDE, 0))

    @property
    def _is_above(self) -> bool:
        return self._place == "above" or (self._place != "below" and self._box.upwards)

    def _wanted(self, width: int, height: int) -> Rect:
        main, screen = self._box.rect, self._context.screen
        if self._place == "center" and screen:
            x, y = screen.x + (screen.width - width) // 2, screen.y + (screen.height - height) // 2
            return Rect(x, y, width, height)
        x = main.x if self._on_left else main.right - width
        x = main.x + (main.width - width) // 2 if self._place == "center" else x
        above = main.y - round(0.75 * self._context.em) - height
        return Rect(x, above if self._is_above else main.bottom + self._edge, width, height)

    def _arranged(self, space: Rect, *, is_framed: bool = True, fills: bool = False) -> Menu:
        """Fit the rows into a space. With `fills`, they start at its top and take all its width."""
        context, field, count = self._context, self._field, self._count
        padding = RowPadding.of(context, self._prompt, is_framed=is_framed)
        across, down = padding.inset
        sides = 2 * across + padding.before + padding.after
        bar = overhang = 0
        top, foot = down, down + (sum(_timer_size(context)) if self._prompt.seconds else 0)
        pages, heights = self._rows(space.width - sides, space.height - top - foot, padding)
        if sum(heights) > space.height - top - foot or any(len(each) > 1 for each in pages):
            bar = context.bar_width + max(round(0.15 * context.em), 1)
            if is_framed and count[0] + context.em <= space.width and 4 * count[1] <= space.height:
                overhang, top = count[1] // 2, max(down, count[1] - count[1] // 2)
            tall = space.height - overhang - top - foot
            pages, heights = self._rows(space.width - sides - bar, tall, padding)
        for_words, tall = space.width - sides - bar, space.height - overhang - top - foot

        windows = [_window(heights, first, tall) for first in range(len(heights))]
        shown = max(sum(heights[rows.start : rows.stop]) for rows in windows)
        widest = max([field[0] if field else 0, *(page.width for each in pages for page in each)])
        width = max(widest + sides + bar, round(count[0] + context.em) if overhang else 0)
        width = space.width if fills else min(width, space.width)
        height = overhang + top + shown + foot
        rect = space._replace(height=height) if fills else self._wanted(width, height)
        rect = moved_into(rect, space)
        frame = rect._replace(y=rect.y + overhang, height=height - overhang)
        x = frame.x + across + bar * context.mirrored
        rows = Rect(x, frame.y + top, width - 2 * across - bar, shown)

        is_narrow = for_words < self._least_width
        paged = [each[0] for each in pages if len(each) > 1]
        if is_narrow or shown > tall or any(page.height < 3 * context.em for page in paged):
            comfort = Comfort.CRAMPED
        elif paged or any(len(each) < 2 and each.stop < len(heights) for each in windows):
            comfort = Comfort.BEARABLE
        else:
            comfort = Comfort.ROOMY
        return Menu(rect, frame if is_framed else None, rows, bar, pages, heights, padding, comfort)

    def _rows(
        self, width: int, height: int, padding: RowPadding
    ) -> tuple[list[list[TextBlock]], list[int]]:
        """Return the pages of each label, and the height of each row."""
        context, labels, field = self._context, self._labels, self._field
        for is_short in (False, True):
            pages = [
                self._pages(index, self._limit(label, width, is_short), height - 2 * padding.above)
                for index, label in enumerate(labels)
            ]
            heights = [max(page.height for page in each) + 2 * padding.above for each in pages]
            heights += [field[1] + 2 * padding.above] if field else []
            if not padding.above and any(len(each[0].box.lines) > 1 for each in pages):
                # Or the player could not tell where an option ends.
                gap = round(0.25 * context.em)
                heights = [max(each, min(each + gap, height)) for each in heights]
            if sum(heights) <= height and all(len(each) == 1 for each in pages):
                break
        return pages, heights

    def _pages(self, index: int, width: int, height: int) -> list[TextBlock]:
        natural = self._natural[index]
        label = natural.box
        # A label of one line is the same in any space that holds it.
        key = index, min(width, natural.width) if len(label.lines) == 1 else width
        if key not in self._wrapped:
            self._wrapped[key] = pages_within(self._context, label, width)
        whole = self._wrapped[key]
        fits = whole[0].height <= height
        return whole if fits else pages_within(self._context, label, width, height)

    def _limit(self, label: Box, width: int, is_short: bool) -> int:
        """Return how wide a label may be. The game's have no limit of their own."""
        context, area = self._context, label.area
        if area.typesetter.can_overflow or (is_short and context.screen):
            return width
        own = math.floor(min(area.width * context.em / area.font.em, LARGEST_SIDE) + 0.01)
        return min(width, max(own, round(_LINE_EMS * context.em)) if context.screen else own)


def _window(heights: Sequence[int], first: int, space: int) -> range:
    """Return the rows that show whole from the first on. There is always one."""
    return range(first, fitting(range(first, len(heights)), heights.__getitem__, space)[-1] + 1)


def _first_above(heights: Sequence[int], last: int, space: int) -> int:
    """Return the first row of the fullest window that ends with this one."""
    return fitting(range(last, -1, -1), heights.__getitem__, space)[-1]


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
        if not _is_same(prompt, self._prompt):
            # The list keeps its side, also when the speaker walks.
            self._prompt, self._on_left = prompt, on_left
            self._answer = self._planned_for = None
        # What else is taken changes only with these, or with a tail that the list should not flee.
        plan = context, main.rect, bool(main.taken), main.text_area, main.words(view.box)
        if plan != self._planned_for:
            self._menu = MenuPlanner(context, prompt, view.box, main, self._on_left).menu()
            self._context, self._planned_for = context, plan
            self._shown = visible_options(prompt, context.theme)
            self.rect, self._first = self._menu.rect, 0
        if (answer := (view.selected, view.entry, view.composition)) != self._answer:
            self._answer, self._answer_since = answer, view.time

        menu, shown = self._menu, self._shown
        chosen = shown.index(view.selected) if view.selected in shown else 0
        chosen = chosen if shown else len(menu.heights) - 1  # The field must be in view.
        motion = motion and Motion(motion.seed)
        draw = cache(lambda page: self._draw(view, chosen, page, motion))
        if not shown or len(pages := menu.pages[chosen]) < 2:
            return draw(0)
        # An option that is taller than its place turns its own pages, at a reader's pace.
        seconds = _PAGE_SECONDS + sum(it.length for it in pages[0].box.lines) / _LETTERS_A_SECOND
        since = self._answer_since
        return [lambda time: at_time(draw(int((time - since) / seconds) % len(pages)), time)]

    def _in_view(self, prompt: Prompt, chosen: int) -> range:
        """Scroll, only if the chosen row is out of view. Return the rows that show."""
        heights, space, shown = self._menu.heights, self._menu.rows.height, self._shown
        if chosen not in _window(heights, self._first, space):
            # The cursor never stands on a grey option, so those beside it come into view with it.
            start = end = chosen
            while shown and start and shown[start - 1] in prompt.disabled:
                start -= 1
            while end + 1 < len(shown) and shown[end + 1] in prompt.disabled:
                end += 1
            if chosen < self._first:
                first = max(start, _first_above(heights, chosen, space))
            else:
                first = min(_first_above(heights, end, space), chosen)
            self._first = min(first, _first_above(heights, len(heights) - 1, space))
        return _window(heights, self._first, space)

    def _draw(self, view: View, chosen: int, page: int, motion: Motion | None) -> Parts:
        context, menu, shown, prompt = self._context, self._menu, self._shown, view.prompt
        number, padding = view.box.look.frame, menu.padding
        assert prompt
        frame = context.frame(0 if menu.frame and number == -1 else number)
        still = frame.around(menu.frame) if menu.frame else []
        moving: Parts = []
        self.put_away()
        rows, y = self._in_view(prompt, chosen), menu.rows.y
        for row in rows:
            band = menu.rows._replace(y=y, height=menu.heights[row])
            inner = grown(band, 0, -padding.above)._replace(x=band.x + padding.before)
            inner = inner._replace(width=band.width - padding.before - padding.after)
            inner, y = context.directed(inner, band), band.bottom
            is_grey = bool(shown) and shown[row] in prompt.disabled
            ink = frame.ink._replace(opacity=_DISABLED_OPACITY) if is_grey else frame.ink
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
                still += self._cursor(band, block)
            if shown and shown[row] == prompt.previous:
                side = max(round(_TICK_EMS * context.em), 1)
                tick = context.art(sprites.tick, side, ink.plain, context.theme.pixel), (side, side)
                still.append(self._beside(band, block, *tick, block.width + round(context.em / 4)))
            x = inner.right - block.width if context.mirrored else inner.x
            if callable(label := block.part(context, ink, (x, inner.y), motion)):
                moving.append(label)
            else:
                still += label
        if menu.bar:
            still += self._marks(view.box.area, frame.plate_ink, rows, chosen, page)
        if prompt.seconds:
            moving.append(_timer(context, menu.rows, prompt, view.time))
        return [still, *moving]

    def _beside(self, band: Rect, label: TextBlock, mark: Surface, size: Point, x: int) -> Blit:
        """Put a mark level with a label's first line, `x` from where that starts."""
        context, padding = self._context, self._menu.padding
        y = band.y + padding.above + label.middle(context.em) - size[1] // 2
        return mark, context.directed(Rect(band.x + padding.before + x, y, *size), band)[:2]

    def _cursor(self, band: Rect, label: TextBlock) -> Blits:
        context, (mark, size) = self._context, self._context.cursor()
        cursor = self._beside(band, label, mark, size, -size[0] - max(round(0.2 * context.em), 2))
        if context.theme.pixel:  # A glow would add a colour to the game's palette.
            return [cursor]
        glow, roundness = (*context.accent[:3], _GLOW_ALPHA), 0.55 * context.em / band.height
        band = band._replace(width=max(band.width, 1))
        return [context.pill(band, glow, min(roundness, 0.5)), cursor]

    def _marks(self, like: Area, ink: Ink, rows: range, chosen: int, page: int) -> Blits:
        """List the scroll bar, and the count if there is space for it."""
        context, menu, width = self._context, self._menu, self._context.bar_width
        start, end = float(rows.start), float(rows.stop)
        if self._shown and (pages := len(menu.pages[chosen])) > 1:
            start, end = chosen + page / pages, chosen + (page + 1) / pages
        x = menu.rows.x - menu.bar if context.mirrored else menu.rows.right + menu.bar - width
        bar = Rect(x, menu.rows.y, width, menu.rows.height)
        blits = context.scrollbar(bar, start / len(menu.heights), end / len(menu.heights))
        if menu.frame and menu.frame.y > menu.rect.y:
            inset = round(context.em / 2)
            x = menu.frame.x + inset if context.mirrored else menu.frame.right - inset
            count = EdgeTag(context, f"{chosen + 1} / {len(self._shown)}", like)
            blits += count.paint(ink, (x, menu.frame.y), from_right=not context.mirrored)
        return blits


def _is_same(prompt: Prompt, other: Prompt | None) -> bool:
    """A timed choice is a new tuple at each look, with the same labels."""
    if other and other.seconds and prompt.seconds:
        return prompt.labels[0] is other.labels[0]
    return prompt is other


# The bar of a timed choice.


def _timer_size(context: DrawContext) -> tuple[int, int]:
    """Return the gap above it, and its height."""
    return max(round(0.25 * context.em), 1), max(round(0.24 * context.em), 3)


def _timer(context: DrawContext, rows: Rect, prompt: Prompt, now: float) -> Part:
    """Two round ends, and two overlapping pieces a power of two wide, make a bar of any length."""
    gap, height = _timer_size(context)
    track, accent = Rect(rows.x, rows.bottom + gap, max(rows.width, 1), height), context.accent
    if context.theme.pixel:
        ground = context.filled(track._replace(y=track.y + height // 2, height=1), accent)
    else:
        ground = [context.pill(track, (*accent[:3], _GLOW_ALPHA))]
    opaque, powers = (*accent[:3], 255), range(track.width.bit_length())
    pieces = [context.filled(Rect(0, 0, 1 << power, height), opaque)[0][0] for power in powers]
    cap = context.pill(track._replace(width=height), opaque)[0]
    end, seconds = now + (prompt.seconds_left or 0.0), prompt.seconds or math.inf

    def at(time: float) -> Blits:
        width = min(round(track.width * (end - time) / seconds), track.width)
        if width < height:
            return ground
        x, inset = track.right - width if context.mirrored else track.x, height // 2
        power = (width - 2 * inset or 1).bit_length() - 1
        ends = (cap, x), (cap, x + width - height)
        body = (pieces[power], x + inset), (pieces[power], x + width - inset - (1 << power))
        return ground + [(piece, (left, track.y)) for piece, left in (*ends, *body)]

    return at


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
    em, stroke, area = context.em, _stroke(context.em), area_of(context, view.box.area, ONE_LINE)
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
