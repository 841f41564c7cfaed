"""Checks of what a maker gives to a theme or a painter. Each error names its field."""

import io
import math
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image

from settext.draw.placing import LARGEST_SIDE
from settext.markup.errors import FileError
from settext.markup.files import read_bytes
from settext.markup.frozen import located
from settext.markup.refusals import Field, FieldError, of_type, refusal
from settext.markup.source import Place


def table(field: Field, value: Any) -> Mapping[Any, Any]:
    mapping: Mapping[Any, Any] = of_type(field, value, Mapping, "a dict (in TOML, a table)")
    return mapping


def switch(field: Field, value: object) -> None:
    of_type(field, value, bool, "true or false")


def one_of(field: Field, value: object, words: Sequence[str], otherwise: str = "") -> None:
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


def margins(field: Field, value: Any, names: Sequence[str]) -> tuple[int, ...]:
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


def sound(field: Field, value: Any) -> None:
    if isinstance(value, str | os.PathLike):
        if not os.path.isfile(located(value)):
            raise FieldError(field, f"names {os.fspath(value)}, and there is no such file")
    elif not (value is None or value is False or callable(value) or hasattr(value, "play")):
        raise refusal(field, "a sound, its file's path, or a function", value)


def picture(field: Field, value: Any) -> Image.Image:
    """Return a copy in RGBA."""
    pygame = sys.modules.get("pygame")  # Whoever has a surface has imported it.
    if isinstance(value, Image.Image):
        image = value.convert("RGBA")
    elif isinstance(value, str | os.PathLike):
        image = _read_picture(value)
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


def _read_picture(path: str | os.PathLike[str]) -> Image.Image:
    data = read_bytes(located(path))
    try:
        with Image.open(io.BytesIO(data)) as image:
            return image.convert("RGBA")
    except (OSError, Image.DecompressionBombError):
        cause = "cannot read it: it is not a picture that Pillow reads"
        raise FileError(cause, Place(os.fspath(path))) from None


def _is_number(value: object) -> bool:
    is_numeric = isinstance(value, int | float) and not isinstance(value, bool)
    return is_numeric and -math.inf < value < math.inf  # type: ignore[operator]
