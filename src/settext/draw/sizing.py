"""How large the text is, how much of it a box holds, and where on the screen that goes.

`Spacing` and `Portraits` say how many pixels a theme keeps around the text. `Sizer` works out the
rest from those, and from what the game and the screen ask for.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from PIL import Image

from settext.core.errors import FieldError, UsageError
from settext.core.source import Key
from settext.draw.geometry import LARGEST_SIDE, Point, Rect, moved_into, shared, within_margins
from settext.draw.theme import Character, Frame, Theme, image_of
from settext.fonts.grid import SPRITE_AIR, GridFont, on_grid
from settext.layout.box import BUBBLE_SIZE, Area, Box, Inset, OwnFrame
from settext.layout.typesetter import is_rtl_language
from settext.runtime.options import FIT

EM_PIXELS = 36
"""At scale 1."""

TALLEST_FRAME = 200
"""In lines. An area that is taller grows with its text."""

_SHARE_OF_SCREEN = 0.9, 0.3
_LEAST_ROOM_EMS = 5.1  # Even a box of one line must leave the screen space for a prompt.
_MOST_OF_SCREEN_HEIGHT = 0.45
_LONGEST_LINE_EMS = 40
_SHORTEST_LINE_EMS = 14
_NARROWEST_FRAME_EMS = 10
_LINES_IN_A_RECTANGLE = 3
_MOST_FOR_A_PORTRAIT = 0.6
_TIGHTEST_SHARE = 0.87
_TIGHTEST_EMS = 1.15
_SMALLEST_EM = 2
_WIDEST_ICON_ROWS = 2
_PIXEL_ART_EM = 11  # Outlines are hard to read on fewer pixels.
_PIXEL_ART_ROWS = 20  # So many ems make the screen's height.
_NOISE = 1e-6

_PADDING_EMS = 1.0, 0.62
_LEAST_PADDING_EMS = 0.4, 0.2
_PIXEL_PADDING_EMS = 0.5, 0.25
_DRAWN_BORDER_EMS = 0.16

# Of portraits, in shares of the box.
_MOST_OF_WIDTH = 0.33
_MOST_OF_WIDTH_IN_PIXEL_ART = 0.5
_MOST_OF_HEIGHT = 1.6
_FLOATS_BELOW = 0.75


class Spacing:
    """The pixels that a theme keeps around text of one size."""

    def __init__(self, theme: Theme, em: float) -> None:
        self._theme, self._em, pixel = theme, em, theme.pixel
        keys = [key for key, frame in theme.frames.items() if not frame.rect]
        frames = [theme.frame(key) for key in (0, *keys)]
        # An image with no `borders` has its outer thirds drawn an em wide.
        has_thirds = any(frame.image is not None and frame.borders is None for frame in frames)
        least = round(em) if theme.padding is not None and has_thirds else 0
        across, down = (
            max(*each, least) for each in zip(*map(self.border_of, frames), strict=True)
        )
        self.border = across, down
        """That of the thickest frame that shares this place, since a script can change frames."""
        self.overshoot = 0 if pixel else math.ceil(0.1 * em)
        """How far the stroke of a smooth frame lies outside its rectangle."""

        side = max(round(0.62 * em), 1) | pixel  # An odd width has a middle pixel for the tip.
        mark = theme.more_mark
        self.mark = mark.size if isinstance(mark, Image.Image) else (side, side) if mark else (0, 0)
        self.start, self.down = self.inset(1)
        """On the side where lines start, and above and below them."""
        self.end = max(self.start, across + self.mark[0] + 3) if mark else self.start
        """On the other side, where the "more" mark has its column."""
        self.least_down = self.down
        """What `down` may shrink to, so that another line fits a given rectangle."""
        if theme.padding is None and not has_thirds:
            self.least_down = min(self.down, down + max(round(em * (0.1 if pixel else 0.2)), 1))
        self.gap = min(round((0.25 if pixel else 0.4) * em), self.start - across)
        """Between the border and a portrait."""

    def inset(self, share: float) -> Point:
        """Return the border and this share of the padding, across and down."""
        theme, em, sides = self._theme, self._em, []
        for axis, border in enumerate(self.border):
            if isinstance(theme.padding, tuple):
                sides.append(border + round(theme.padding[axis] * share))
            elif theme.pixel:
                sides.append(border + math.ceil(_PIXEL_PADDING_EMS[axis] * share * em))
            else:
                least = border + _LEAST_PADDING_EMS[axis] * share * em
                sides.append(round(max(_PADDING_EMS[axis] * share * em, least)))
        return sides[0], sides[1]

    def border_of(self, frame: Frame) -> Point:
        if isinstance(frame.borders, tuple):
            return max(frame.borders[::2]), max(frame.borders[1::2])
        em = self._em
        side = 2 * line_width(em) if self._theme.pixel else math.ceil(_DRAWN_BORDER_EMS * em)
        return side, side

    def tag_height(self, is_on_grid: bool, frame: Frame | None) -> int:
        """Of a name plate or another small label, which may have a frame of its own."""
        height = round((1.35 if is_on_grid else 0.95) * self._em)
        return height + 2 * (self.border_of(frame)[1] - is_on_grid) if frame else height


def line_width(em: float) -> int:
    """Of the lines of pixel art."""
    return max(int(em / 12), 1)


class Portraits(NamedTuple):
    """One character's pictures. They share one column and one scale, so text never jumps."""

    images: dict[str, Image.Image]
    width: int
    height: int
    is_cut_out: bool
    """A figure on a clear ground may rise above the box. A plain rectangle looks wrong there."""

    @classmethod
    def of(cls, character: Character) -> "Portraits":
        pictures = character.portraits.items()
        images = {str(name): each for name, each in pictures if isinstance(each, Image.Image)}
        widths, heights = zip(*(each.size for each in images.values()), strict=True)
        is_cut_out = any(each.getchannel("A").histogram()[0] for each in images.values())
        return cls(images, max(widths), max(heights), is_cut_out)

    def column(self, text_width: float, inner_height: float, zoom: float | None) -> float:
        """Return their width in smooth art. Only a box that has a `zoom` enlarges them."""
        wanted = 1.0 if zoom is None else max(zoom, inner_height / self.height)
        tallest = inner_height * (_MOST_OF_HEIGHT if self.is_cut_out else 1)
        factor = min(wanted, tallest / self.height)
        return min(self.width * factor, _MOST_OF_WIDTH * text_width)

    def pixel_column(self, text_width: float) -> int:
        """Pixel art keeps its size. If it must shrink, it loses every other pixel, or more."""
        widest = max(_MOST_OF_WIDTH_IN_PIXEL_ART * text_width, 1)
        return max(self.width // math.ceil(self.width / widest), 1)

    def size(self, expression: str, column: int) -> tuple[int, int]:
        sides = self.images[expression].size
        width, height = (max(round(side * column / self.width), 1) for side in sides)
        return width, height

    def top(self, height: int, column: int, ceiling: int, floor: int) -> int:
        """Return where a picture starts: a figure stands on the floor, and the rest is centred."""
        tallest, space = round(self.height * column / self.width), floor - ceiling
        stands = tallest > space or (self.is_cut_out and tallest >= _FLOATS_BELOW * space)
        return floor - height - (0 if stands else (space - tallest) // 2)


@lru_cache(maxsize=4)
def portraits_in(theme: Theme) -> dict[Key, Portraits]:
    characters = theme.characters.items()
    return {speaker: Portraits.of(each) for speaker, each in characters if each.portraits}


_theme_inside = lru_cache(maxsize=16)(Theme.inside)


class BoxPlan(NamedTuple):
    """Where the parts of a box go, from its top left corner."""

    size: Point
    origin: Point
    """Where the lines' own positions count from."""
    text: Rect
    """The text area that the speaker's portrait leaves."""
    portrait: Rect | None
    """Its column, from the box's ceiling to its floor."""


@dataclass(eq=False)
class Sizer:
    """All that the maker and the screen have to say about the box, and what follows from it."""

    theme: Theme
    rect: Rect | None
    text_size: float | None
    scale: float | None
    position: Point | None
    screen: Point | None
    adapts: bool
    """Whether lines may be broken anew. If not, the text is scaled to its area."""

    def __post_init__(self) -> None:
        self._portraits = portraits_in(self.theme)
        self.screen_rect = self.screen and Rect(0, 0, *self.screen)
        self._spacing = lru_cache(maxsize=16)(lambda em: Spacing(self.theme, em))
        self.em = lru_cache(maxsize=16)(self._em)
        self.fitted = lru_cache(maxsize=1)(self._fitted)
        self._plans = lru_cache(maxsize=64)(self._plan)
        self._inside = lru_cache(maxsize=16)(self._sizer_inside)

    # Frames that have a text area of their own.

    def of(self, area: Area) -> "Sizer":
        """Return the sizer of the frame that an area is for."""
        return self._inside(area.own_frame) if area.own_frame else self

    def _sizer_inside(self, frame: OwnFrame) -> "Sizer":
        inner = replace(self, theme=_theme_inside(self.theme, frame.key))
        if frame.rect:
            return replace(inner, rect=Rect(*frame.rect), text_size=frame.text_size)
        return inner

    def _frame_area(self, key: Key, own: Area, main: Area) -> Area | None:
        """Its text is as large as the main box's, or as much smaller as its rectangle needs."""
        frame = self.theme.frame(key)
        if not frame.rect:
            page = main._replace(insets=(), own_frame=OwnFrame(key, keeps_lines=True))
            return page if frame.keeps_lines else None
        em, screen = self.em(main), self.screen_rect
        zoom = 1 if screen else self.scale or 1  # A still picture is scaled as a whole.
        asked = rect = Rect(*(round(each * zoom) for each in frame.rect))
        if screen and shared(rect, screen) != rect:
            space = within_margins(screen, em)
            rect = moved_into(Rect(*rect[:2], *map(min, rect[2:], space[2:])), space)
        if not (self.text_size or self._is_on_grid(own)):
            em = min(em, max(rect.width / _NARROWEST_FRAME_EMS, _PIXEL_ART_EM * zoom))
        sizes = [em, *range(math.ceil(em) - 1, _SMALLEST_EM - 1, -1)]
        for place, size in product((rect, asked), sizes):
            own_frame = OwnFrame(key, frame.keeps_lines, place, size)
            with suppress(UsageError):
                return self._inside(own_frame)._main_area(own, False)._replace(own_frame=own_frame)
        raise FieldError(("frames", key, "rect"), "is too small for a line of text and its padding")

    def _bubble_size(self, area: Area) -> tuple[int, int]:
        """A line's bubble leaves half of the screen to its speaker and its options."""
        if not self.screen:
            return BUBBLE_SIZE
        em, (width, height) = self.em(area), self.screen
        spacing = self._spacing(em)
        ems = int((width - spacing.start - spacing.end) / em) - 2
        lines = int((height / 2 - 2 * spacing.down) / (area.leading * em))
        return max(min(ems, BUBBLE_SIZE[0]), 1), max(min(lines, BUBBLE_SIZE[1]), 1)

    # The size of the text.

    def _em(self, area: Area) -> float:
        rect, screen, adapts = self.rect, self.screen, self.adapts
        asked = self.text_size or (self.scale and EM_PIXELS * self.scale)
        if not adapts and (rect or (screen and self.text_size)):
            space = rect[2:] if rect else screen
            assert space
            return self._shrunk(asked or space[1] / area.leading, area, space)
        if asked:
            return self._crisp(max(asked, _SMALLEST_EM), area)
        if adapts and self._is_on_grid(area) and (native := area.font.native_size):
            return self._crisp(screen[1] / _PIXEL_ART_ROWS if screen and not rect else native, area)
        if rect:
            return self._crisp(self._em_for_rectangle(rect, area), area)
        if self.theme.pixel and (adapts or not screen):
            rows = screen[1] / _PIXEL_ART_ROWS if screen else 0
            return self._crisp(max(rows, _PIXEL_ART_EM), area)
        if not screen:
            return self._crisp(EM_PIXELS, area)
        width, height = self._natural_size(area, EM_PIXELS)
        natural = width, max(height, _LEAST_ROOM_EMS * EM_PIXELS)
        shares = zip(screen, _SHARE_OF_SCREEN, natural, strict=True)
        em = EM_PIXELS * min(pixels * share / size for pixels, share, size in shares)
        return self._shrunk(em, area, screen)

    def _em_for_rectangle(self, rect: Rect, area: Area) -> float:
        """Return the largest size that gives the usual number of lines, none too short."""
        em = max(min(rect.height // _LINES_IN_A_RECTANGLE, rect.width // _SHORTEST_LINE_EMS), 1)
        least = min(_PIXEL_ART_EM, max(rect.height // 2, _SMALLEST_EM))
        area = area._replace(leading=FIT.leading)  # Its own may come from this very size.
        while em > least:
            rows = _LINES_IN_A_RECTANGLE * self._leading(area, em) * em
            around = 2 * self._spacing(em).down + self._headroom(area, em)
            if rows + around <= rect.height:
                break
            em -= 1
        return max(em, least)

    def _shrunk(self, em: float, area: Area, space: tuple[int, ...]) -> float:
        """Return the largest size up to this one at which a whole area fits."""
        while True:
            size = self._crisp(max(em, _SMALLEST_EM), area)
            width, height = self._natural_size(area, size)
            if width <= space[0] and height + self._headroom(area, size) <= space[1]:
                return size
            if em <= _SMALLEST_EM:
                if self.rect:
                    raise _too_small(space, f"the text needs {width} by {height} at its smallest")
                return size
            em *= 0.98

    def _is_on_grid(self, area: Area) -> bool:
        return self.theme.pixel or bool(on_grid(area.font, None).grid)

    def _crisp(self, em: float, area: Area) -> float:
        return area.font.crisp_size(em) if self._is_on_grid(area) else em

    def _leading(self, area: Area, em: float) -> float:
        leading = self.theme.line_spacing or area.leading
        if not self._is_on_grid(area):
            return leading
        own = on_grid(area.font, round(em)).line_height
        return max(round((self.theme.line_spacing or own or leading) * em), 1) / em

    # The text area.

    def _fitted(self, own: Area, has_own_width: bool) -> Area:
        """Return the area to lay text out in, given the one that the dialogue came with."""
        if not self.adapts:
            return own
        main = self._main_area(own, has_own_width)
        frames = tuple((key, self._frame_area(key, own, main)) for key in self.theme.frame_keys)
        frames = frames if any(area for _, area in frames) else ()
        return main._replace(frames=frames, bubble_size=self._bubble_size(main))

    def _main_area(self, own: Area, has_own_width: bool) -> Area:
        rect = self.rect
        is_placed = bool(rect or self.text_size or self._is_on_grid(own))
        # A box that is only scaled keeps its breaks on every screen.
        em = self.em(own) if is_placed else EM_PIXELS
        font = on_grid(own.font, round(em) if self._is_on_grid(own) else None)
        area = own._replace(font=font, leading=self._leading(own, em), insets=())
        spacing = self._spacing(em)
        if rect:
            inner = rect._replace(height=rect.height - self._headroom(own, em))
            area = _filling(self._tightened(area, inner, spacing, em), inner[2:], spacing, em)
            area = area._replace(slack=self._slack(area, inner.height, spacing, em))
        elif is_placed and self.screen:
            area = self._on_screen(area, has_own_width, spacing, em)
        area = area._replace(icon_widths=self._large_icons(area))
        height = rect.height if rect else self._natural_size(area, em)[1]
        unit, insets = font.em / em, []
        for speaker in self._portraits:
            space = self._portrait_width(speaker, area, em, height, None if is_placed else 1.0)
            side = min(space, int(area.width / unit * _MOST_FOR_A_PORTRAIT)) * unit
            if side:
                sides = (0, side) if self._is_right(speaker, own) else (side, 0)
                insets.append(Inset(speaker, *sides))
        return area._replace(insets=tuple(insets))

    def _headroom(self, area: Area, em: float) -> int:
        """Return what a name plate takes of a rectangle that leaves it no space on the screen."""
        theme, rect, screen = self.theme, self.rect, self.screen
        if not (rect and screen and theme.name_plate):
            return 0
        spacing = self._spacing(em)
        plate = spacing.tag_height(self._is_on_grid(area), theme.plate_frame)
        edge = spacing.least_down
        above, below = rect.y + edge, screen[1] - rect.bottom + min(edge, math.ceil(plate / 4))
        lacking = spacing.overshoot + plate + 1 - above
        if lacking <= 0 or below > plate or rect.y < 0:
            return 0
        # One line of text matters more.
        row = math.ceil(self._leading(area, em) * em - _NOISE)
        return lacking if rect.height - lacking - 2 * edge >= row else 0

    def _text_top(self, height: int, text_height: int, spacing: Spacing) -> int:
        return (height - text_height) // 2 if self.theme.padding is None else spacing.down

    def _slack(self, area: Area, height: int, spacing: Spacing, em: float) -> tuple[float, float]:
        """Return what whole lines leave of a rectangle."""
        row, text_height = area.leading * em, text_pixels(area, em, area.height)[1]
        top = self._text_top(height, text_height, spacing)
        below = height - spacing.least_down - top - text_height
        if isinstance(area.font, GridFont):
            below += area.font.blank_below(round(row))
        return max(min((top - spacing.least_down) / row, 1), 0), max(min(below / row, 1), 0)

    def _large_icons(self, area: Area) -> tuple[tuple[Key, float], ...]:
        """Return the widths of icons that are larger than the letters, and still fit a row."""
        if not (self.theme.pixel and (grid := area.font.grid)):
            return ()
        # A row has a blank pixel above or below its letters, which the next row's icon may take.
        row = round(area.leading * grid) + 1
        sizes = {name: image_of(each).size for name, each in self.theme.icons.items()}
        return tuple(
            (name, (width + 2 * SPRITE_AIR) * area.font.em / grid)
            for name, (width, height) in sizes.items()
            if max(width, height) > grid and height <= row and width <= _WIDEST_ICON_ROWS * row
        )

    def _tightened(self, area: Area, rect: Rect, spacing: Spacing, em: float) -> Area:
        """Move lines a little closer if that gains one, unless the theme needs them apart."""
        space, usual = rect.height - 2 * spacing.least_down, area.leading * em
        row = space // (int(space / usual + _NOISE) + 1)
        is_enough = row >= max(_TIGHTEST_SHARE * usual, _TIGHTEST_EMS * em)
        if not is_enough or self.theme.line_spacing:
            return area
        tight = area._replace(leading=row / em)
        return tight if self._large_icons(tight) == self._large_icons(area) else area

    def _on_screen(self, area: Area, has_own_width: bool, spacing: Spacing, em: float) -> Area:
        assert self.screen
        (width, height), edge = self.screen, self._edge(em)
        x, y = self.position or (edge, 0)
        row, sides = area.leading * em, spacing.start + spacing.end
        longest = area.width * em / area.font.em if has_own_width else _LONGEST_LINE_EMS * em
        text_width = math.ceil(max(min(longest, width - max(x, 0) - edge - sides), em))
        space = min(height * _MOST_OF_SCREEN_HEIGHT, height - y) - 2 * spacing.down
        units = text_width * area.font.em / em
        lines = max(min(area.height, int(space / row)), 1)
        return area._replace(width=units, box_width=units, height=lines)

    def _is_right(self, speaker: Key, area: Area) -> bool:
        return (self.theme.characters[speaker].side == "right") != is_rtl_language(area.language)

    def _portrait_width(
        self, speaker: Key, area: Area, em: float, height: int, zoom: float | None
    ) -> int:
        """Return the pixels that a speaker's portrait takes, with the gap beside it."""
        portraits, spacing = self._portraits[speaker], self._spacing(em)
        text_width, gap = area.box_width * em / area.font.em, spacing.gap
        if self.theme.pixel:
            return portraits.pixel_column(text_width) + gap
        inner = height - 2 * (spacing.border[1] + (0 if portraits.is_cut_out else gap))
        return max(int(portraits.column(text_width, max(inner, 1), zoom)), 1) + gap

    # The box around the text.

    def plan(self, box: Box) -> BoxPlan:
        area = box.area
        lines = area.height if area.height <= TALLEST_FRAME else used_lines(box)
        return self._plans(area, box.speaker, min(lines, TALLEST_FRAME))

    def corner(self, size: Point, em: float) -> Point:
        rect, position, screen = self.rect, self.position, self.screen
        if rect or position or not screen:
            return (rect.x, rect.y) if rect else position or (0, 0)
        return screen[0] // 2 - size[0] // 2, screen[1] - self._edge(em) - size[1]

    def _edge(self, em: float) -> int:
        """Between the box and the screen's edge."""
        return round((0.4 if self.theme.pixel else 0.6) * em)

    def _natural_size(self, area: Area, em: float, lines: float | None = None) -> Point:
        if lines is None:
            lines = area.height if area.height <= TALLEST_FRAME else _LINES_IN_A_RECTANGLE
        spacing = self._spacing(em)
        width, height = text_pixels(area, em, lines)
        height += 2 * spacing.down
        beside = max(self._portraits_outside(area, em, height).values(), default=0)
        return width + beside + spacing.start + spacing.end, height

    def _portraits_outside(self, area: Area, em: float, height: int) -> dict[Key, int]:
        """Text that was laid out with no space for a portrait has it beside all its lines."""
        return {
            speaker: self._portrait_width(speaker, area, em, height, em / EM_PIXELS)
            for speaker in self._portraits
            if not any(area.sides_for(speaker))
        }

    def _plan(self, area: Area, speaker: Key | None, lines: float) -> BoxPlan:
        em, rect = self.em(area), self.rect
        spacing = self._spacing(em)
        natural = self._natural_size(area, em, lines)
        width, height = (rect.width, rect.height) if rect else natural
        text_height = text_pixels(area, em, lines)[1]
        headroom = self._headroom(area, em)
        top = headroom + self._text_top(height - headroom, text_height, spacing)
        left, right = spacing.start, spacing.end
        if is_rtl_language(area.language):
            left, right = right, left
        taken = [round(side * em / area.font.em) for side in area.sides_for(speaker)]
        x, portrait = left, None
        if speaker is not None and speaker in self._portraits:
            is_right, gap = self._is_right(speaker, area), spacing.gap
            if not any(taken):
                taken[is_right] = self._portraits_outside(area, em, natural[1])[speaker]
                x += taken[0]
            column, (across, down) = max(taken[is_right] - gap, 1), spacing.border
            start = width - across - gap - column if is_right else across + gap
            portrait = Rect(start, down, column, height - 2 * down)
        above, below = (round(each * area.leading * em) for each in area.slack)
        below = min(below, max(height - spacing.least_down - top - text_height, 0))
        size = width - left - right - sum(taken), above + text_height + below
        text = Rect(left + taken[0], top - above, *size)
        return BoxPlan((width, height), (x, top), text, portrait)


def used_lines(box: Box) -> float:
    return max(box.bottom, 0.7)


def text_pixels(area: Area, em: float, lines: float) -> Point:
    width = min(area.box_width * em / area.font.em, LARGEST_SIDE)
    return math.ceil(width - _NOISE), math.ceil(lines * area.leading * em - _NOISE)


def _filling(area: Area, size: tuple[int, ...], spacing: Spacing, em: float) -> Area:
    sides, row = spacing.start + spacing.end, area.leading * em
    lines = int((size[1] - 2 * spacing.least_down) / row + _NOISE)
    if lines < 1 or size[0] - sides < em:
        least = f"{math.ceil(sides + em)} by {math.ceil(row - _NOISE) + 2 * spacing.least_down}"
        raise _too_small(size, f"one line at a text_size of {em:g} needs {least}")
    width = (size[0] - sides) * area.font.em / em
    return area._replace(width=width, box_width=width, height=min(lines, TALLEST_FRAME))


def _too_small(size: tuple[int, ...], need: str) -> UsageError:
    return UsageError(f"rect is {size[0]} by {size[1]} pixels, and {need}, padding included")
