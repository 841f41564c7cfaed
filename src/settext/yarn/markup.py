"""Turns a line's raw text and its values into a speaker, styled runs, pauses and attributes.

Markup is read before values go in, so a value is plain text whatever it holds.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from settext.core import limits
from settext.core.errors import RunawayError, excerpt
from settext.core.languages import cldr_category
from settext.core.source import Span, as_key, read_decimal
from settext.fonts.font import ACTION_KEYS, Sprite
from settext.layout.passage import SPRITE_LETTER, Feed, Run, Style, read_color
from settext.yarn.line_parser import (
    CHOICES,
    Closer,
    Colon,
    Marker,
    MarkupError,
    Percent,
    Piece,
    PlainText,
    Property,
    RawText,
    Slot,
    pieces_as_written,
    pieces_in_play,
    pieces_of,
)
from settext.yarn.tree import Line, Value
from settext.yarn.values import text_of

Properties = Mapping[str, Value]

_STAND_ALONE = (*CHOICES, "icon", "button", "br", "pause")
"""These enclose nothing."""
EXPRESSION = "expression"
"""The marker that chooses the speaker's portrait."""

_SWITCHES = {
    "b": "bold",
    "bold": "bold",
    "i": "italic",
    "italic": "italic",
    "u": "underline",
    "s": "strike",
    "wavy": "wavy",
    "shaky": "shaky",
    "rainbow": "rainbow",
    "fade": "fade",
    "fadeletter": "fade",
    "center": "centered",
}
STYLE_TAGS = ("<b>", "<i>", "<u>", "<s>", "<color>", "<size>")
_UNITY_COLORS = {
    "black": "#000",
    "white": "#fff",
    "grey": "#808080",
    "gray": "#808080",
    "red": "#f00",
    "green": "#0f0",
    "lime": "#0f0",
    "blue": "#00f",
    "yellow": "#ff0",
    "orange": "#ff8000",
    "cyan": "#0ff",
    "aqua": "#0ff",
    "magenta": "#f0f",
    "fuchsia": "#f0f",
    "purple": "#a020f0",
    "brown": "#a52a2a",
    "maroon": "#800000",
    "olive": "#808000",
    "teal": "#008080",
    "navy": "#000080",
    "darkblue": "#0000a0",
    "lightblue": "#add8e6",
    "silver": "#c0c0c0",
}
_UNITY_SIZE = re.compile(r"([+-]?)([0-9]*\.?[0-9]+) *(%|em|px|)")
_UNITY_POINTS = 36
"""What plain text counts as. It is the size that TextMeshPro starts with."""
STYLES = (*_SWITCHES, "glitchy", "color", "colour", "size", "speed", *STYLE_TAGS)
STANDARD = (*STYLES, *_STAND_ALONE, EXPRESSION, "ruby", "character", "nomarkup")
_LARGEST_SCALE = 100
_SLOWEST = 0.01
_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_TRUTHS = {"true": True, "false": False}
_PLAIN = Style()


class MarkupWarning(UserWarning):
    """A line's markup has a fault, so a marker is left out or the line shows as it is written."""


class Attribute(NamedTuple):
    """A marker, known to us or not, and the range of the text that it encloses."""

    name: str
    start: int
    end: int
    properties: dict[str, Value]


class MarkedText(NamedTuple):
    """Offsets count the code points of `text`, which does not hold the speaker."""

    speaker: str | None
    """As the story's own language has it."""
    runs: tuple[Run, ...]
    pauses: tuple[tuple[int, float], ...] = ()
    """Positions among the attributes, and seconds."""
    attributes: tuple[Attribute, ...] = ()
    speaker_name: str | None = None
    """What a translation calls the speaker, if that differs."""
    faults: tuple[MarkupError, ...] = ()
    """Of the markers that were left without effect."""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


def mark_up(
    line: Line | RawText,
    values: Sequence[Value] = (),
    language: str = "en",
    style: Style = _PLAIN,
    find_speaker: bool = True,
    keys: Mapping[str, str] = ACTION_KEYS,
) -> MarkedText:
    """Return what a line shows, starting from a style. Bad markup is a located `MarkupError`.

    Without `find_speaker`, as for an option's label, `Odo: ` stays in the text.
    `keys` has the label of each action's key.
    """
    raw = RawText.of(line)
    try:
        return _marked(_Writer(raw, values, language, style, keys), find_speaker)
    except MarkupError:
        if raw.original is None:
            raise
    # A value that a translation has no form for must not end the dialogue.
    return _marked(_Writer(raw.original, values, language, style, keys), find_speaker)


def _marked(writer: "_Writer", find_speaker: bool) -> MarkedText:
    pieces, original = pieces_of(writer.raw), writer.raw.original
    speaker = None
    if find_speaker and original:
        speaker = _Writer(original, writer.values, writer.language).speaker(pieces_of(original))
        find_speaker = speaker is not None
    marked = writer.write(pieces, find_speaker)
    if speaker in (None, marked.speaker):
        return marked
    return marked._replace(speaker=speaker, speaker_name=marked.speaker)


def as_written(line: Line, values: Sequence[Value], style: Style, find_speaker: bool) -> MarkedText:
    """Return a line with its values and speaker, and its markup as letters."""
    raw = RawText.of(line)
    return _Writer(raw, values, "", style).write(pieces_as_written(raw), find_speaker)


def check_markup(line: Line | RawText, language: str = "en") -> None:
    """Raise a `MarkupError` for the first fault that shows without knowing any value."""
    raw = RawText.of(line)
    writer = _Writer(raw, (), language, _PLAIN)
    for piece in pieces_of(raw):
        if isinstance(piece, Marker):
            # A translation is not to blame for a marker that it had to copy.
            is_copied = raw.original and raw.text[piece.start : piece.end] in raw.original.text
            if not is_copied or piece.name in CHOICES:
                writer.check(piece)


def speaker_in(raw: RawText, values: Sequence[Value] = ()) -> str | None:
    """Return who says a line, where that depends on no value or these are given."""
    return _Writer(raw, values, "en", _PLAIN).speaker(pieces_in_play(raw))


def fixed_properties(marker: Marker, raw: RawText) -> dict[str, Value]:
    """Return those of a marker's properties that depend on no value."""
    writer = _Writer(raw, (), "en")
    return {name: writer._typed(it) for name, it in marker.properties.items() if not it.slots}


def speaker_length(pieces: list[Piece]) -> int:
    """Return how many pieces name the speaker: up to a colon, or the end of `[character]`."""
    if _character(pieces):
        for count, piece in enumerate(pieces, 1):
            if isinstance(piece, Closer) and pieces[0] in piece.closed:
                return count
        return 1
    has_name = False
    for count, piece in enumerate(pieces, 1):
        if isinstance(piece, Colon):
            return count if has_name else 0
        has_name |= isinstance(piece, Slot) or (isinstance(piece, PlainText) and piece.text != " ")
        has_name |= isinstance(piece, Marker) and piece.name in CHOICES
    return 0


def _character(pieces: list[Piece]) -> Property | None:
    match pieces:
        case [Marker("character", {"name": name}), *_]:
            return name
    return None


class _Open(NamedTuple):
    attribute: int
    first_run: int
    changes: dict[str, Any]
    is_reading: bool


class _Writer:
    def __init__(
        self,
        raw: RawText,
        values: Sequence[Value],
        language: str,
        style: Style = _PLAIN,
        keys: Mapping[str, str] = ACTION_KEYS,
    ) -> None:
        self.raw, self.values, self.language = raw, values, raw.language or language
        self.base = self.style = style
        self.keys = keys
        self.runs: list[Run] = []
        self.length = 0
        self.pauses: list[tuple[int, float]] = []
        self.attributes: list[Attribute] = []
        self.faults: list[MarkupError] = []
        self.open: dict[int, _Open] = {}
        """By where each marker starts, in the order of opening."""
        self.is_muted = False
        self.trims_one = self.trims_all = False

    def speaker(self, pieces: list[Piece]) -> str | None:
        if not (length := speaker_length(pieces)):
            return None
        if name := _character(pieces):
            return self._filled(name)
        writer = _Writer(self.raw, self.values, self.language, self.base)
        return writer.write(pieces[: length - 1], find_speaker=False).text.strip()

    def write(self, pieces: list[Piece], find_speaker: bool) -> MarkedText:
        """The speaker's pieces are muted: their markup counts, and their letters are left out."""
        name = self.speaker(pieces) if find_speaker else None
        muted = 0 if name is None else speaker_length(pieces)
        self.trims_all = muted > 0
        for index, piece in enumerate(pieces):
            self.is_muted = index < muted
            if isinstance(piece, Marker):
                self._begin(piece)
            elif isinstance(piece, Closer):
                self._close(piece)
            elif isinstance(piece, Slot):
                self._add(self._text(piece), self.raw.span_at(piece.start).pin())
            else:
                self._add_letters(":" if isinstance(piece, Colon) else piece.text, piece.start)
        runs, pauses, attributes = tuple(self.runs), tuple(self.pauses), tuple(self.attributes)
        return MarkedText(name, runs, pauses, attributes, faults=tuple(self.faults))

    def check(self, marker: Marker) -> None:
        """Try a marker with 1 for each value, which every property takes."""
        properties = {
            name: 1 if each.slots else self._typed(each) for name, each in marker.properties.items()
        }
        name = marker.name
        try:
            self._meaning(marker, properties)
            if name not in CHOICES:
                return
            _needed(name, "value", properties)
            forms = {each.casefold() for each in properties}
            if not marker.properties["value"].slots:
                form_name(name, properties, self.language)
            elif name != "select" and "other" not in forms:
                for category in categories_of_whole_numbers(name, self.language):
                    if category not in forms:
                        raise MarkupError(f"[{name}] needs {category}= in {self.language}")
        except MarkupError as error:
            raise error.at(self.raw.span_at(marker.start).place) from None

    def _meaning(self, marker: Marker, properties: dict[str, Value]) -> dict[str, Any]:
        """Return what a marker changes in the style, having made sure that it makes sense."""
        name = marker.name
        if name in _STAND_ALONE and not marker.closes_itself:
            raise MarkupError(f"[{name}] encloses nothing, so it must end with /]")
        if name in ("icon", "button", "br") and marker.is_in_ruby:
            raise MarkupError(f"[ruby] encloses only letters, and no [{name}]")
        if name == "pause":
            _pause_seconds(properties)
        elif name == "icon":
            icon(properties)
        elif name == "ruby":
            _needed(name, name, properties)
        elif name == "button" and (action := _needed(name, name, properties)) not in self.keys:
            if self.values or not marker.properties[name].slots:
                raise _mismatch(name, f"one of {', '.join(self.keys)}", action)
        elif name == "speed":
            factor = _scale(name, _needed(name, name, properties))
            return {"seconds_per_letter": self.base.seconds_per_letter / max(factor, _SLOWEST)}
        elif name in STYLE_TAGS:
            return tag_changes(name, text_of(properties.get(name, "")))
        elif name == "glitchy":
            return {"glitchy": 2 if properties.get(name) == 2 else 1}
        elif name in ("color", "colour"):
            return {"color": _color(_needed(name, name, properties))}
        elif name == "size":
            scale = _scale(name, _needed(name, name, properties))
            return {"size_x": scale, "size_y": scale}
        return {_SWITCHES[name]: True} if name in _SWITCHES else {}

    def _begin(self, marker: Marker) -> None:
        properties = {name: self._typed(each) for name, each in marker.properties.items()}
        name, span, start = marker.name, self.raw.span_at(marker.start).pin(), self.length
        try:
            changes = self._meaning(marker, properties)
            if name in CHOICES:
                form = marker.properties[form_name(name, properties, self.language)]
                self._add_form(form, self._filled(marker.properties["value"]))
        except MarkupError as error:
            error.at(self.raw.span_at(marker.start).place)
            if name in CHOICES:
                raise
            # Yarn Spinner leaves these names to the game, so it counts as the host's markup.
            self.faults.append(error)
            name, changes = "", {}
        if name == "icon":
            self._add(SPRITE_LETTER, span, sprite=icon(properties))
        elif name == "button":
            label = self.keys[text_of(properties[name])]
            self._add(SPRITE_LETTER, span, sprite=Sprite("button", label))
        elif name == "br":
            self._add("\n", span, feed=Feed(1.0))
        elif name == "pause":
            self.pauses.append((len(self.attributes), _pause_seconds(properties)))
        if not marker.closes_itself:
            opened = _Open(len(self.attributes), len(self.runs), changes, name == "ruby")
            self.open[marker.start] = opened
            self.style = self.style._replace(**changes)
        if name not in CHOICES:
            self.attributes.append(Attribute(marker.name, start, self.length, properties))
        # Two spaces would meet where a marker that shows nothing stood between words.
        is_gap = name not in (*CHOICES, "icon", "button")
        follows_space = not self.runs or self.runs[-1].text[-1].isspace()
        if marker.closes_itself:
            self.trims_one = properties.get("trimwhitespace", is_gap and follows_space) is True

    def _close(self, closer: Closer) -> None:
        for marker in closer.closed:
            opened = self.open.pop(marker.start)
            attribute = self.attributes[opened.attribute]._replace(end=self.length)
            self.attributes[opened.attribute] = attribute
            if opened.is_reading:
                self._give_reading(opened.first_run, marker)
            self.trims_one |= attribute.properties.get("trimwhitespace") is True
        self.style = self.base
        for opened in self.open.values():
            self.style = self.style._replace(**opened.changes)

    def _give_reading(self, first_run: int, marker: Marker) -> None:
        """A reading stands over one run, so the letters under it take the style of the first."""
        if not (base := self.runs[first_run:]):
            return
        reading = " ".join(self._filled(marker.properties["ruby"]).split())
        span = base[0].span if len(base) == 1 else base[0].span.pin()
        text = "".join(run.text for run in base)
        self.runs[first_run:] = [Run(text, base[0].style, span, ruby=reading)]

    def _add_form(self, form: Property, chooser: str) -> None:
        for part in form.parts:
            text, span = self._text(part, chooser), self.raw.span_at(part.start)
            self._add(text, span if isinstance(part, PlainText) else span.pin())

    def _add_letters(self, letters: str, start: int) -> None:
        text = letters
        if self.trims_all:
            text = text.lstrip()
        elif self.trims_one and text[0].isspace():
            text = text[1:]
        self.trims_one = False
        self._add(text, self.raw.span_at(start).shifted(len(letters) - len(text)))

    def _add(self, text: str, span: Span, **details: Any) -> None:
        if text and not self.is_muted:
            self.trims_one = self.trims_all = False
            self.runs.append(Run(text, self.style, span, **details))
            self.length += len(text)
            self._check_length(self.length, span)

    def _check_length(self, length: int, span: Span) -> None:
        if length > limits.CHARACTERS:
            cause = f"with its values, the line has over {limits.CHARACTERS:,} characters"
            raise RunawayError(cause, span.place)

    def _text(self, part: PlainText | Slot | Percent, percent: str = "") -> str:
        if not isinstance(part, Slot):
            return part.text if isinstance(part, PlainText) else percent
        if part.number >= len(self.values):
            raise self.raw.error(f"the line has no value {{{part.number}}}", part.start)
        return text_of(self.values[part.number])

    def _filled(self, given: Property) -> str:
        texts = [self._text(part, "%") for part in given.parts]
        self._check_length(sum(map(len, texts)), self.raw.span_at(given.start))
        return "".join(texts)

    def _typed(self, given: Property) -> Value:
        text = self._filled(given)
        if given.is_quoted:
            return text
        if number := _NUMBER.fullmatch(text):
            return float(text) if number[1] else int(text)
        return _TRUTHS.get(text.lower(), text)


def expression_changes(
    attributes: Sequence[Attribute], first: str | None
) -> list[tuple[int, int, str | None]]:
    """Return, in order, each change's offset, the position of its marker, and the expression.

    A marker that encloses words holds only for those. Its end has the position -1.
    """
    changes: list[tuple[int, int, str | None]] = []
    enclosing: list[tuple[int, str | None]] = []
    """Each with its end, and the expression to go back to."""

    def close(offset: float) -> None:
        while enclosing and enclosing[-1][0] <= offset:
            end, before = enclosing.pop()
            changes.append((max(end, changes[-1][0]), -1, before))

    for position, marker in enumerate(attributes):
        if marker.name == EXPRESSION:
            close(marker.start)
            if marker.end > marker.start:
                enclosing.append((marker.end, changes[-1][2] if changes else first))
            # A marker that names none goes back to the usual portrait.
            named = text_of(marker.properties.get(EXPRESSION, "")) or None
            changes.append((marker.start, position, named))
    close(float("inf"))
    return changes


def tag_changes(name: str, value: str) -> dict[str, Any]:
    """Return the fields of `Style` that one of `STYLE_TAGS` sets; none if its value is unusable."""
    name, value = name.strip("<>"), value.lower()
    if name == "color":
        code = _UNITY_COLORS.get(value, value)
        return {"color": color} if code.startswith("#") and (color := read_color(code)) else {}
    if name != "size":
        return {_SWITCHES[name]: True}
    if not (size := _UNITY_SIZE.fullmatch(value[:_LARGEST_SCALE])):
        return {}
    sign, digits, unit = size.groups()
    scale = float(sign + digits) / {"%": 100, "em": 1}.get(unit, _UNITY_POINTS) + (1 if sign else 0)
    return {"size_x": scale, "size_y": scale} if 0 < scale <= _LARGEST_SCALE else {}


def _needed(marker: str, name: str, properties: Properties) -> Value:
    if name not in properties:
        raise MarkupError(f"[{marker}] needs {name}= and a value")
    return properties[name]


def _pause_seconds(properties: Properties) -> float:
    """A whole number is in milliseconds and one with a point in seconds, as in Yarn Spinner."""
    length = properties.get("pause", 1.0)
    if isinstance(length, str | bool) or not 0 <= length < math.inf:
        raise _mismatch("pause", "milliseconds, as in 500, or seconds, as in 0.5", length)
    return length / 1000 if isinstance(length, int) else length


def icon(properties: Properties) -> Sprite:
    name = properties["name"] if "name" in properties else _needed("icon", "icon", properties)
    return Sprite("icon", as_key(text_of(name)), _scale("scale", properties.get("scale", 1.0)))


def form_name(marker: str, properties: Properties, language: str) -> str:
    """Return the property that holds the words for the marker's value. `other` serves the rest."""
    value = _needed(marker, "value", properties)
    wanted = text_of(value)
    if marker != "select":
        if (number := read_decimal(wanted)) is None:
            raise _mismatch(f"the value of [{marker}]", "a number", value)
        wanted = cldr_category(number, language, is_ordinal=marker == "ordinal")
    forms = {name.casefold(): name for name in properties if name != "value"}
    exact = wanted if wanted in properties and wanted != "value" else None
    if name := exact or forms.get(wanted.casefold()) or forms.get("other"):
        return name
    if marker != "select" and forms.keys() >= {*categories_of_whole_numbers(marker, language)}:
        return [*forms.values()][-1]  # Some languages keep `other` for fractions.
    raise MarkupError(f"[{marker}] has no form for {excerpt(wanted)!r}, and no other=")


@lru_cache(maxsize=64)
def categories_of_whole_numbers(marker: str, language: str) -> tuple[str, ...]:
    found = (cldr_category(it, language, is_ordinal=marker == "ordinal") for it in range(200))
    return tuple(dict.fromkeys(found))


def _color(value: Value) -> int | str:
    if (color := read_color(text_of(value))) is not None:
        return color
    raise _mismatch("a colour", "a number from 0 to 9, a code such as \\#c0392b, or a name", value)


def _scale(name: str, value: Value) -> float:
    text = text_of(value)
    number = (read_decimal(text.removesuffix("%")) or 0) / (100 if text.endswith("%") else 1)
    if not 0 < number <= _LARGEST_SCALE:
        raise _mismatch(name, f"a factor above 0 and up to {_LARGEST_SCALE}, such as 1.5", value)
    return number


def _mismatch(what: str, expected: str, value: Value) -> MarkupError:
    return MarkupError(f"{what} must be {expected}, not {excerpt(text_of(value))!r}")
