"""What the markers that we know mean: a style, a pause, a picture, or a choice of words."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from settext.fonts.font import Sprite
from settext.markup.errors import excerpt
from settext.markup.numbers import read_decimal
from settext.markup.source import as_key
from settext.yarn.values import text_of

Value = str | float | bool
Properties = Mapping[str, Value]

CHOICES = ("select", "plural", "ordinal")
STAND_ALONE = (*CHOICES, "icon", "br", "pause")
"""These enclose nothing."""

_SWITCHES = {
    "b": "bold",
    "bold": "bold",
    "i": "italic",
    "italic": "italic",
    "wavy": "wavy",
    "shaky": "shaky",
    "rainbow": "rainbow",
    "fade": "fade",
    "fadeletter": "fade",
    "center": "centered",
}
_HEX_COLOR = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_COLOR_NAME = re.compile(r"[^\W\d][\w.-]*")
_LARGEST_SCALE = 100
_MILLION = 1_000_000


class MeaningError(Exception):
    """A property makes no sense. Whoever knows the marker's place reports it."""


def is_style(name: str) -> bool:
    return name in _SWITCHES or name in ("glitchy", "color", "colour", "size")


def style_changes(name: str, properties: Properties) -> dict[str, Any]:
    """Return the fields of `Style` that a marker sets; none if it is no style."""
    if name in _SWITCHES:
        return {_SWITCHES[name]: True}
    if name == "glitchy":
        return {"glitchy": 2 if properties.get(name) == 2 else 1}
    if name in ("color", "colour"):
        return {"color": _color(needed(name, name, properties))}
    if name == "size":
        scale = _scale(name, needed(name, name, properties))
        return {"size_x": scale, "size_y": scale}
    return {}


def needed(marker: str, name: str, properties: Properties) -> Value:
    if name not in properties:
        raise MeaningError(f"[{marker}] needs {name}= and a value")
    return properties[name]


def pause_seconds(properties: Properties) -> float:
    """A whole number is in milliseconds and one with a point in seconds, as in Yarn Spinner."""
    length = properties.get("pause", 1.0)
    if isinstance(length, str | bool) or not 0 <= length < math.inf:
        raise _mismatch("pause", "milliseconds, as in 500, or seconds, as in 0.5", length)
    return length / 1000 if isinstance(length, int) else length


def icon(properties: Properties) -> Sprite:
    name = properties["name"] if "name" in properties else needed("icon", "icon", properties)
    return Sprite("icon", as_key(text_of(name)), _scale("scale", properties.get("scale", 1.0)))


def form_name(marker: str, properties: Properties, language: str) -> str:
    """Return the property that holds the words for the marker's value. `other` serves the rest."""
    value = needed(marker, "value", properties)
    wanted = text_of(value)
    if marker != "select":
        if (number := read_decimal(wanted)) is None:
            raise _mismatch(f"the value of [{marker}]", "a number", value)
        wanted = _category(marker, number, language)
    forms = {name.casefold(): name for name in properties if name != "value"}
    exact = wanted if wanted in properties and wanted != "value" else None
    if name := exact or forms.get(wanted.casefold()) or forms.get("other"):
        return name
    if marker != "select" and forms.keys() >= {*categories_of_whole_numbers(marker, language)}:
        return [*forms.values()][-1]  # Some languages keep `other` for fractions.
    raise MeaningError(f"[{marker}] has no form for {excerpt(wanted)!r}, and no other=")


@lru_cache(maxsize=64)
def categories_of_whole_numbers(marker: str, language: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_category(marker, number, language) for number in range(200)))


def _category(marker: str, number: float, language: str) -> str:
    size = abs(number)
    if size == int(size):  # No rule looks past the last six digits.
        size = min(int(size), _MILLION + int(size) % _MILLION)
    if marker == "plural":
        return str(_cardinal_rules(language).select(size))
    import icu

    return str(_ordinal_format(language).format([icu.Formattable(float(size))]))


@lru_cache(maxsize=32)
def _cardinal_rules(language: str) -> Any:
    import icu

    return icu.PluralRules.forLocale(icu.Locale(language))


@lru_cache(maxsize=32)
def _ordinal_format(language: str) -> Any:
    """PyICU offers the rules for ordinals only through a message."""
    import icu

    forms = "zero{zero} one{one} two{two} few{few} many{many} other{other}"
    return icu.MessageFormat(f"{{0,selectordinal,{forms}}}", icu.Locale(language))


def _color(value: Value) -> int | str:
    text = text_of(value)
    if _HEX_COLOR.fullmatch(code := text.lower()):
        return code if len(code) > len("#rgba") else "#" + "".join(each * 2 for each in code[1:])
    if re.fullmatch("[0-9]", text):
        return int(text)
    if _COLOR_NAME.fullmatch(text):
        return text
    raise _mismatch("a colour", "a number from 0 to 9, a code such as \\#c0392b, or a name", value)


def _scale(name: str, value: Value) -> float:
    text = text_of(value)
    number = (read_decimal(text.removesuffix("%")) or 0) / (100 if text.endswith("%") else 1)
    if not 0 < number <= _LARGEST_SCALE:
        raise _mismatch(name, f"a factor above 0 and up to {_LARGEST_SCALE}, such as 1.5", value)
    return number


def _mismatch(what: str, expected: str, value: Value) -> MeaningError:
    return MeaningError(f"{what} must be {expected}, not {excerpt(text_of(value))!r}")
