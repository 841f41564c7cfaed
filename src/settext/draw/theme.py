"""The colours and pictures that a game can replace."""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args

from PIL import Image, ImageColor

from settext.commands.kinds import is_name
from settext.layout.passage import PALETTE, Look
from settext.markup.errors import FileError, UsageError
from settext.markup.files import read_bytes, read_text
from settext.markup.source import Key, Place, as_key
from settext.script.formats import parse_toml

Rgba = tuple[int, int, int, int]
Color = str | Sequence[int]
"""A CSS colour such as `"#fa0"`, or RGB or RGBA numbers."""
Shape = Literal["round", "square", "jagged", "scalloped", "paper", "stone"]
Picture = Image.Image | str | os.PathLike[str]


class UnknownColorWarning(UserWarning):
    """A script names a colour that the theme lacks, so the text has the plain colour."""


def rgba(color: Color) -> Rgba:
    try:
        parts = ImageColor.getrgb(color) if isinstance(color, str) else color
        red, green, blue, alpha = bytes([*parts, 255][:4])
    except (ValueError, TypeError):
        raise UsageError(f"{color!r} is not a colour; write one as '#ffaa00'") from None
    return red, green, blue, alpha


def open_picture(picture: Picture) -> Image.Image:
    if isinstance(picture, Image.Image):
        return picture.convert("RGBA")
    data = read_bytes(picture)
    try:
        with Image.open(io.BytesIO(data)) as image:
            return image.convert("RGBA")
    except (OSError, Image.DecompressionBombError):
        cause = "cannot read it: it is not a picture that Pillow reads"
        raise FileError(cause, Place(os.fspath(picture))) from None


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


class Character(NamedTuple):
    """How one speaker shows."""

    name: str | Mapping[str, str] | None = None
    """What to call them, or that by language."""
    color: Color | None = None
    """Of the name."""
    bleep: Any = None
    """A sound, or its path, to play as their letters appear."""
    portraits: Mapping[Key, Picture] = {}
    """By expression. The first is the default."""
    side: Literal["left", "right"] = "left"
    """Of the portrait. A right-to-left language swaps them."""


FRAMES = {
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
    frames: Mapping[int, Frame] = field(default_factory=dict)
    """By the number that `boxstyle` takes."""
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
    name_plate: Literal["left", "center", "right"] | bool = True
    """Where on the top edge the name is. True is where the text starts."""
    tail: bool = True
    choices: Literal["above", "below", "center", "inside"] | Sequence[int] | None = None
    """Where options go, or a rectangle for them. None is the side of the box that has room."""
    disabled_options: Literal["grey", "hide"] = "grey"
    more_mark: Picture | bool = True
    cursor: Picture | None = None
    """Marks the chosen option. It points right."""
    name_frame: Frame | None = None
    """Of the name plate."""

    def __post_init__(self) -> None:
        for key, color in self.colors.items():
            if not (is_name(key) if isinstance(key, str) else key in range(len(PALETTE))):
                raise UsageError(f"colors are numbered 0 to 9 or have a name, so not {key!r}")
            rgba(color)  # Refused now, and not when the story comes to it.
        for key in self.frames.keys() - FRAMES.keys():
            raise UsageError(f"frames are numbered {min(FRAMES)} to {max(FRAMES)}, so not {key!r}")
        for frame in self.frames.values():
            if frame.shape not in get_args(Shape):
                raise UsageError(
                    f"{frame.shape!r} is not a shape; the shapes are {', '.join(get_args(Shape))}"
                )

    def frame(self, number: int) -> Frame:
        return self.frames.get(number) or FRAMES[number]

    def has_color(self, color: int | str) -> bool:
        return isinstance(color, int) or color.startswith("#") or color in self.colors

    def color(self, color: int | str) -> Rgba:
        """Return what a style's colour looks like."""
        return rgba(self.colors.get(color, PALETTE[color] if isinstance(color, int) else color))

    def replace(self, **changes: Any) -> Self:
        """Return a theme that differs in these fields."""
        return replace(self, **changes)

    def character(self, speaker: Key | None) -> Character:
        return _NOBODY if speaker is None else self.characters.get(speaker, _NOBODY)

    def bleep_of(self, speaker: Key | None) -> Any:
        """Return a speaker's sound or its path, or None."""
        own = self.character(speaker).bleep
        return self.bleep if own is None else own

    def name(self, look: Look, language: str = "") -> str | None:
        """Return what to call the speaker on screen."""
        return None if look.speaker is None else self.names.get(look.speaker, look.speaker_name)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Theme":
        """Read a TOML file with the same fields. Pictures are relative to it."""
        data = parse_toml(read_text(path), os.fspath(path))
        folder = Path(path).parent

        def table(name: str) -> dict[Any, Any]:
            return {as_key(key): value for key, value in data.pop(name, {}).items()}

        def frame(fields: dict[str, Any]) -> Frame:
            colors: dict[str, Any] = {
                key: rgba(fields[key]) for key in ("fill", "border", "ink") if key in fields
            }
            image = {"image": open_picture(folder / fields["image"])} if "image" in fields else {}
            loaded: dict[str, Any] = {**fields, **colors, **image}
            return Frame(**loaded)

        try:
            theme = cls(
                {key: rgba(color) for key, color in table("colors").items()},
                {number: frame(fields) for number, fields in table("frames").items()},
                {name: open_picture(folder / file) for name, file in table("icons").items()},
                {speaker: str(name) for speaker, name in table("names").items()},
                rgba(data.pop("accent", cls.accent)),
            )
        except UsageError as error:
            raise FileError(error.cause, Place(os.fspath(path))) from None
        except (TypeError, AttributeError):
            theme = None
        if theme is None or data:
            cause = "a theme has accent and the tables colors, icons, names and frames.N"
            raise FileError(f"{cause} (with {', '.join(Frame._fields)})", Place(os.fspath(path)))
        return theme
