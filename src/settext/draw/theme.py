"""Themes: the colours, frames, portraits and sounds that a game can replace.

A `Theme` checks its fields and opens its pictures when it is made, so that nothing fails when the
story comes to it. `Theme.load` only turns TOML tables into classes and names into paths.
"""

import math
import os
import sys
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, Self, get_args

from PIL import Image, ImageColor

from settext.core.errors import (
    Field,
    FieldError,
    FileError,
    UsageError,
    of_type,
    refusal,
    suggestion,
)
from settext.core.files import located, read_text
from settext.core.languages import for_language, language_tag
from settext.core.source import Key, Place, as_key
from settext.draw.geometry import LARGEST_SIDE
from settext.fonts.bmfont import read_picture
from settext.layout.passage import PALETTE, Look
from settext.markup.kinds import is_name
from settext.script.toml import parse_toml, toml_places

Rgba = tuple[int, int, int, int]
Color = str | Sequence[int]
"""A CSS colour such as `"#fa0"`, or RGB or RGBA numbers."""
Shape = Literal["round", "square", "jagged", "scalloped", "paper", "stone"]
PlateSide = Literal["left", "center", "right"]
ChoicesPlace = Literal["above", "below", "left", "right", "center", "inside"]


class _PygameSurface(Protocol):
    def get_colorkey(self) -> object: ...


Picture = Image.Image | _PygameSurface | str | os.PathLike[str]


class NotInThemeWarning(UserWarning):
    """A misspelt name is no reason to stop a game."""


class UnknownColorWarning(NotInThemeWarning):
    """A script names a colour that the theme lacks, so the text has the plain colour."""


class UnknownExpressionWarning(NotInThemeWarning):
    """A script names an expression that a character lacks, so the default portrait shows."""


class UnknownFrameWarning(NotInThemeWarning):
    """A script names a frame that the theme lacks, so frame 0 shows."""


def rgba(color: Color) -> Rgba:
    try:
        parts = ImageColor.getrgb(color) if isinstance(color, str) else color
        red, green, blue, alpha = bytes([*parts, 255][:4])
    except (ValueError, TypeError):
        raise UsageError(f"{color!r} is not a colour; write one as '#ffaa00'") from None
    return red, green, blue, alpha


def image_of(picture: Picture | bool | None) -> Image.Image:
    """Return a picture of a `Theme`, which has opened them all. It must not be drawn on."""
    assert isinstance(picture, Image.Image)
    return picture


class Frame(NamedTuple):
    """One box style."""

    fill: Color = "#fffaf0"
    border: Color = "#4a3426"
    ink: Color | None = None
    """Replaces colour 0 on this frame."""
    shape: Shape = "round"
    image: Picture | None = None
    """Replaces the drawn frame. Its middle third stretches both ways, and its corners do not."""
    borders: int | Sequence[int] | None = None
    """The pixels of the image that keep their size: one number, or left, top, right, bottom."""
    tiled: bool = False
    """Whether the image's edges and middle repeat instead of stretching."""
    tail: Picture | None = None
    """Replaces the drawn tail. It points down, and its top covers the frame's border."""
    rect: Sequence[int] | None = None
    """Its own place on the screen: x, y, width and height."""
    keeps_lines: bool = False
    """Whether passages stay until it is full. Such a page has no portrait and no tail."""


class Character(NamedTuple):
    """How one speaker shows."""

    name: str | Mapping[str, str] | None = None
    """What to call them, or that by language."""
    color: Color | None = None
    """Of the name."""
    bleep: Any = None
    """A sound, or its path, to play as their letters appear. False is silence."""
    portraits: Mapping[Key, Picture] = {}
    """By expression. The first is the default."""
    side: Literal["left", "right"] = "left"
    """Of the portrait. A right-to-left language swaps them."""


FRAMES: dict[Key, Frame] = {
    -1: Frame("#ffffff00", "#00000000"),
    0: Frame(),
    1: Frame(shape="jagged"),
    2: Frame(shape="scalloped"),
    3: Frame("#ecd5a7", "#8a6437", shape="paper"),
    4: Frame("#d9dbe0dc", "#4b4f5a", shape="square"),
    5: Frame("#c3c6c0", "#565b58", shape="stone"),
    6: Frame("#292d35", "#45e0ee", "#f4f6fa", "scalloped"),
    7: Frame("#292d35", "#f0484a", "#f4f6fa", "scalloped"),
}

_NOBODY = Character()


@dataclass(frozen=True, eq=False)
class Theme:
    """Whatever is left out keeps its default."""

    colors: Mapping[Any, Color] = field(default_factory=dict)
    """By the number or name that `color` takes."""
    frames: Mapping[Key, Frame] = field(default_factory=dict)
    """By the number or name that `boxstyle` and `#frame` take."""
    icons: Mapping[Key, Picture] = field(default_factory=dict)
    """By the id that `icon` takes, or by a key's label for `button`."""
    names: Mapping[Key, str] = field(default_factory=dict)
    """What to call each speaker."""
    accent: Color = "#e8872b"
    """Of the "more" mark and the chosen option."""
    characters: Mapping[Key, Character] = field(default_factory=dict)
    """By speaker."""
    bleep: Any = None
    """For speakers who have none of their own."""
    pixel: bool = False
    """Whole pixels, and no smoothing anywhere."""
    padding: int | Sequence[int] | None = None
    """Pixels between the frame's borders and the text: one number, or across and down."""
    line_spacing: float | None = None
    """From one line to the next, in ems."""
    name_plate: PlateSide | bool = True
    """Where on the top edge the name is. True is where the text starts."""
    tail: bool = True
    """Of the main box. Bubbles keep theirs."""
    choices: ChoicesPlace | Sequence[int] | None = None
    """Where options go, or a rectangle for them. None is the side of the box that has room."""
    disabled_options: Literal["grey", "hide"] = "grey"
    more_mark: Picture | bool = True
    cursor: Picture | None = None
    """Marks the chosen option. It points right."""
    name_frame: Frame | None = None
    """Of the name plate."""

    def __post_init__(self) -> None:
        """Refuse now what would fail when the story comes to it, and open the pictures."""
        self._check_colors_and_names()
        self._check_layout()
        _sound(("bleep",), self.bleep)
        opened: dict[str, object] = {}
        tables = {"frames": _checked_frame, "icons": _picture, "characters": _checked_character}
        for name, check in tables.items():
            given = _table((name,), getattr(self, name))
            opened[name] = {key: check((name, key), each) for key, each in given.items()}
        for key in self.frames.keys() - FRAMES.keys():
            if not (isinstance(key, str) and is_name(key)):
                fault = "is no frame: they are numbered -1 to 7 or have a name"
                raise FieldError(("frames", key), fault)
        if not isinstance(self.more_mark, bool):
            opened["more_mark"] = _picture(("more_mark",), self.more_mark)
        if self.cursor is not None:
            opened["cursor"] = _picture(("cursor",), self.cursor)
        if self.name_frame is not None:
            opened["name_frame"] = _checked_frame(("name_frame",), self.name_frame)
        if self.padding is not None:
            opened["padding"] = _margins(("padding",), self.padding, ("across", "down"))
        if not isinstance(self.choices, str | None):
            opened["choices"] = rectangle(("choices",), self.choices)
        for name, value in opened.items():
            object.__setattr__(self, name, value)

    def _check_colors_and_names(self) -> None:
        for key, color in _table(("colors",), self.colors).items():
            if not (is_name(key) if isinstance(key, str) else key in range(len(PALETTE))):
                fault = "is no colour: they are numbered 0 to 9 or have a name"
                raise FieldError(("colors", key), fault)
            _check_color(("colors", key), color)
        _check_color(("accent",), self.accent)
        for speaker, name in _table(("names",), self.names).items():
            of_type(("names", speaker), name, str | None, "a string")

    def _check_layout(self) -> None:
        _switch(("pixel",), self.pixel)
        of_type(("tail",), self.tail, bool, "true or false (a picture goes in a frame)")
        _one_of(("disabled_options",), self.disabled_options, ("grey", "hide"))
        if self.line_spacing is not None:
            number(("line_spacing",), self.line_spacing, 0.5, 5)
        if not isinstance(self.name_plate, bool):
            _one_of(("name_plate",), self.name_plate, get_args(PlateSide), ", or false")
        if isinstance(self.choices, str):
            _one_of(("choices",), self.choices, get_args(ChoicesPlace), ", or a rectangle")

    def frame(self, key: Key) -> Frame:
        return self._frames.get(key, self._frames[0])

    @property
    def frame_keys(self) -> Collection[Key]:
        return self._frames.keys()

    def inside(self, key: Key) -> Self:
        """Return the theme as it is while a frame with a text area of its own shows."""
        other, frame = copy(self), self.frame(key)
        vars(other)["frames"] = {**self.frames, key: frame._replace(rect=None)}
        if frame.keeps_lines:
            characters = {who: it._replace(portraits={}) for who, it in self.characters.items()}
            vars(other).update(characters=characters, tail=False)
        return other

    @cached_property
    def _frames(self) -> dict[Key, Frame]:
        return FRAMES | {number: self._completed(each) for number, each in self.frames.items()}

    @cached_property
    def plate_frame(self) -> Frame | None:
        """`name_frame`, as it is drawn."""
        return self.name_frame and self._completed(self.name_frame)

    def _completed(self, frame: Frame) -> Frame:
        """Give a nine-slice the borders and colours that it leaves out, as its image has them."""
        image = frame.image
        if not isinstance(image, Image.Image) or (frame.borders is None and not self.pixel):
            return frame
        if frame.borders is None:
            frame = frame._replace(borders=(image.width // 3, image.height // 3) * 2)
        column = [
            rgba(image.crop((image.width // 2, y, image.width // 2 + 1, y + 1)).tobytes())
            for y in range(image.height // 2 + 1)
        ]
        if frame.fill == FRAMES[0].fill and column[-1][3]:
            frame = frame._replace(fill=column[-1])
            if frame.ink is None and 0 not in self.colors and sum(column[-1][:3]) < 300:
                frame = frame._replace(ink="#ffffff")
        if frame.border == FRAMES[0].border:
            edges = (each for each in column if each[3] == 255 and each != column[-1])
            frame = frame._replace(border=next(edges, frame.border))
        return frame

    def has_color(self, color: int | str) -> bool:
        return isinstance(color, int) or color.startswith("#") or color in self.colors

    def color(self, color: int | str) -> Rgba:
        """Return what a style's colour looks like."""
        return rgba(self.colors.get(color, PALETTE[color] if isinstance(color, int) else color))

    def replace(self, **changes: Any) -> Self:
        """Return a theme that differs in these fields."""
        for name in changes.keys() - self.__dataclass_fields__.keys():
            raise FieldError((name,), "is not a field of a theme")
        return replace(self, **changes)

    def character(self, speaker: Key | None) -> Character:
        return _NOBODY if speaker is None else self.characters.get(speaker, _NOBODY)

    def name_color(self, speaker: Key | None) -> Rgba | None:
        color = self.character(speaker).color
        return None if color is None else rgba(color)

    def bleep_of(self, speaker: Key | None) -> Any:
        """Return a speaker's sound or its path, or None."""
        own = self.character(speaker).bleep
        sound = self.bleep if own is None else own
        return None if sound is False else sound

    def name(self, look: Look, language: str = "") -> str | None:
        """Return what to call the speaker on screen."""
        if look.speaker is None:
            return None
        if look.is_name_translated:
            return look.speaker_name
        own = self.character(look.speaker).name
        if isinstance(own, Mapping):
            own = for_language(own, language)
        return self.names.get(look.speaker, look.speaker_name) if own is None else own

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Theme":
        """Read a TOML file with the same fields. Pictures and sounds are relative to it."""
        path = located(path)
        text, name = read_text(path), os.fspath(path)
        try:
            return _theme_from(parse_toml(text, name), Path(path).parent)
        except FieldError as error:
            line, column = toml_places(text).get(error.field, (None, None))
            raise FileError(error.cause, Place(name, line, column)) from None


# Checks. Each takes the path of a field, and raises an error that names it.


def _table(field: Field, value: Any) -> Mapping[Any, Any]:
    mapping: Mapping[Any, Any] = of_type(field, value, Mapping, "a dict (in TOML, a table)")
    return mapping


def _switch(field: Field, value: object) -> None:
    of_type(field, value, bool, "true or false")


def _one_of(field: Field, value: object, words: Sequence[str], otherwise: str = "") -> None:
    if not isinstance(value, str) or value not in words:
        raise refusal(field, f"one of {', '.join(map(repr, words))}{otherwise}", value)


def number(field: Field, value: Any, least: float, most: float) -> float:
    if not _is_number(value) or not least <= value <= most:
        raise refusal(field, f"a number from {least:g} to {most:g}", value)
    return float(value)


def numbers(field: Field, value: Any, count: int, wanted: str) -> tuple[int, ...]:
    """Round a tuple, a list, or a framework's own point or rectangle to whole pixels."""
    try:
        parts = () if isinstance(value, bytes | Mapping) or len(value) != count else tuple(value)
    except TypeError:
        parts = ()
    if not parts or not all(map(_is_number, parts)):
        raise refusal(field, wanted, value)
    return tuple(map(round, parts))


def _margins(field: Field, value: Any, names: Sequence[str]) -> tuple[int, ...]:
    """Return a number of pixels for each name. One number stands for all."""
    wanted = f"a number of pixels from 0 to {LARGEST_SIDE:,}, or ({', '.join(names)})"
    sides = (round(value),) * len(names) if _is_number(value) else None
    sides = sides or numbers(field, value, len(names), wanted)
    if min(sides) < 0 or max(sides) > LARGEST_SIDE:
        raise refusal(field, wanted, value)
    return sides


def rectangle(field: Field, value: Any) -> tuple[int, ...]:
    wanted = f"(x, y, width, height) in pixels, with sides from 1 to {LARGEST_SIDE:,}"
    parts = numbers(field, value, 4, wanted)
    if min(parts[2:]) < 1 or max(parts[2:]) > LARGEST_SIDE:
        raise refusal(field, wanted, value)
    return parts


def _sound(field: Field, value: Any) -> None:
    if isinstance(value, str | os.PathLike):
        if not os.path.isfile(located(value)):
            raise FieldError(field, f"names {os.fspath(value)}, and there is no such file")
    elif not (value is None or value is False or callable(value) or hasattr(value, "play")):
        raise refusal(field, "a sound, its file's path, or a function", value)


def _picture(field: Field, value: Any) -> Image.Image:
    """Return a copy in RGBA."""
    pygame = sys.modules.get("pygame")  # Whoever has a surface has imported it.
    if isinstance(value, Image.Image):
        image = value.convert("RGBA")
    elif isinstance(value, str | os.PathLike):
        image = read_picture(located(value))
    elif pygame and isinstance(value, pygame.Surface):
        # A blit resolves palettes, colour keys and a surface's own alpha.
        clear = pygame.Surface(value.get_size(), pygame.SRCALPHA, 32)
        clear.blit(value, (0, 0))
        image = Image.frombytes("RGBA", clear.get_size(), pygame.image.tobytes(clear, "RGBA"))
    else:
        raise refusal(field, "a picture: a file's path, a pygame surface or a Pillow image", value)
    if not image.width or not image.height:
        raise FieldError(field, "is a picture with no pixels")
    return image


def _is_number(value: object) -> bool:
    is_numeric = isinstance(value, int | float) and not isinstance(value, bool)
    return is_numeric and -math.inf < value < math.inf  # type: ignore[operator]


def _check_color(at: Field, color: Any) -> None:
    try:
        rgba(color)
    except UsageError:
        raise refusal(at, "a colour, such as '#ffaa00'", color) from None


def _checked_frame(at: Field, given: object) -> Frame:
    frame: Frame = of_type(at, given, Frame, "a Frame")
    for name in ("fill", "border", *(() if frame.ink is None else ("ink",))):
        _check_color((*at, name), getattr(frame, name))
    _one_of((*at, "shape"), frame.shape, get_args(Shape))
    _switch((*at, "tiled"), frame.tiled)
    _switch((*at, "keeps_lines"), frame.keeps_lines)
    if frame.rect is not None:
        frame = frame._replace(rect=rectangle((*at, "rect"), frame.rect))
    if frame.tail is not None:
        frame = frame._replace(tail=_picture((*at, "tail"), frame.tail))
    if frame.image is None:
        if frame.borders is not None or frame.tiled:
            name = "tiled" if frame.tiled else "borders"
            raise FieldError((*at, name), "is for an image, and this frame has none")
        return frame
    image, borders = _picture((*at, "image"), frame.image), frame.borders
    if borders is None and frame.tiled:
        borders = (image.width // 3, image.height // 3) * 2
    if borders is not None:
        borders = _margins((*at, "borders"), borders, ("left", "top", "right", "bottom"))
        if sum(borders[::2]) >= image.width or sum(borders[1::2]) >= image.height:
            fault = f"leave no middle in an image of {image.width} by {image.height} pixels"
            raise FieldError((*at, "borders"), fault)
    return frame._replace(image=image, borders=borders)


def _checked_character(at: Field, given: object) -> Character:
    character: Character = of_type(at, given, Character, "a Character")
    name = character.name
    of_type((*at, "name"), name, str | Mapping | None, "a string, or a dict by language")
    if isinstance(name, Mapping):
        name = {
            language_tag(str(tag)): of_type((*at, "name", tag), each, str, "a string")
            for tag, each in name.items()
        }
    if character.color is not None:
        _check_color((*at, "color"), character.color)
    _sound((*at, "bleep"), character.bleep)
    _one_of((*at, "side"), character.side, ("left", "right"))
    portraits: dict[Key, Picture] = {
        str(expression): _picture((*at, "portraits", expression), each)
        for expression, each in _table((*at, "portraits"), character.portraits).items()
    }
    return character._replace(name=name, portraits=portraits)


# Reading a file.


def _theme_from(data: dict[str, Any], folder: Path) -> Theme:
    def file(value: object) -> object:
        return folder / value if isinstance(value, str) else value

    def record(at: Field, data: object, known: Collection[str], *files: str) -> dict[str, Any]:
        for key in (given := _table(at, data)):
            if key not in known:
                hint = suggestion(key, known, f"there are {', '.join(known)}")
                raise FieldError((*at, key), f"is not a field of a theme{hint}")
        return {key: file(each) if key in files else each for key, each in given.items()}

    def frame(at: Field, data: object) -> Frame:
        return Frame(**record(at, data, Frame._fields, "image", "tail"))

    def character(at: Field, data: object) -> Character:
        given = record(at, data, Character._fields, "bleep")
        portraits = _table((*at, "portraits"), given.get("portraits", {}))
        given["portraits"] = {key: file(each) for key, each in portraits.items()}
        return Character(**given)

    given = record((), data, list(Theme.__dataclass_fields__), "bleep", "more_mark", "cursor")
    for name in ("colors", "frames", "icons", "names", "characters"):
        given[name] = {as_key(key): it for key, it in _table((name,), given.get(name, {})).items()}
    given["icons"] = {key: file(each) for key, each in given["icons"].items()}
    given["names"] = {key: str(each) for key, each in given["names"].items()}
    for name, read in (("frames", frame), ("characters", character)):
        given[name] = {key: read((name, key), each) for key, each in given[name].items()}
    if "name_frame" in given:
        given["name_frame"] = frame(("name_frame",), given["name_frame"])
    return Theme(**given)
