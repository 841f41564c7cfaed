"""Turns a line's raw text and its values into a speaker, styled runs, pauses and attributes.

Markup is read before values go in, so a value is plain text whatever it holds.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from settext.layout.passage import SPRITE_LETTER, Feed, Run, Style
from settext.markup import limits
from settext.markup.errors import RunawayError
from settext.markup.source import Span
from settext.yarn import markup_meanings as meanings
from settext.yarn.markup_meanings import MeaningError, Value
from settext.yarn.markup_syntax import (
    Closer,
    Colon,
    Letters,
    Marker,
    MarkupError,
    Piece,
    Property,
    RawText,
    Slot,
    pieces_as_written,
    pieces_of,
)
from settext.yarn.tree import Line
from settext.yarn.values import text_of

__all__ = [
    "Attribute",
    "MarkedText",
    "MarkupError",
    "MarkupWarning",
    "RawText",
    "as_written",
    "check_markup",
    "mark_up",
]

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
) -> MarkedText:
    """Return what a line shows, starting from a style. Bad markup is a located `MarkupError`.

    Without `find_speaker`, as for an option's label, `Odo: ` stays in the text.
    """
    raw = RawText.of(line)
    try:
        return _marked(raw, values, language, style, find_speaker)
    except MarkupError:
        if raw.original is None:
            raise
    # A value that a translation has no form for must not end the dialogue.
    return _marked(raw.original, values, language, style, find_speaker)


def _marked(
    raw: RawText, values: Sequence[Value], language: str, style: Style, find_speaker: bool
) -> MarkedText:
    pieces = pieces_of(raw)
    speaker = None
    if find_speaker and raw.original:
        speaker = _Writer(raw.original, values, language, style).speaker(pieces_of(raw.original))
        find_speaker = speaker is not None
    writer = _Writer(raw, values, language, style)
    name = writer.speaker(pieces) if find_speaker else None
    marked = writer.write(pieces, 0 if name is None else speaker_length(pieces))
    if speaker is None:
        return marked._replace(speaker=name)
    return marked._replace(speaker=speaker, speaker_name=None if name == speaker else name)


def as_written(line: Line, values: Sequence[Value], style: Style, find_speaker: bool) -> MarkedText:
    """Return a line with its values and speaker, and its markup as letters."""
    raw = RawText.of(line)
    pieces, writer = pieces_as_written(raw), _Writer(raw, values, "", style)
    name = writer.speaker(pieces) if find_speaker else None
    return writer.write(pieces, 0 if name is None else speaker_length(pieces))._replace(
        speaker=name
    )


def check_markup(line: Line | RawText, language: str = "en") -> None:
    """Raise a `MarkupError` for the first fault that shows without knowing any value."""
    raw = RawText.of(line)
    writer = _Writer(raw, (), language, _PLAIN)
    for piece in pieces_of(raw):
        if isinstance(piece, Marker):
            # A translation is not to blame for a marker that it had to copy.
            is_copied = raw.original and raw.text[piece.start : piece.end] in raw.original.text
            if not is_copied or piece.name in meanings.CHOICES:
                writer.check(piece)


def speaker_in(raw: RawText) -> str | None:
    """Return who says a line, where that depends on no value."""
    return _Writer(raw, (), "en", _PLAIN).speaker(pieces_of(raw))


def speaker_length(pieces: list[Piece]) -> int:
    """Return how many pieces name the speaker: up to a colon, or the end of `[character]`."""
    first = pieces[0] if pieces else None
    if isinstance(first, Marker) and first.name == "character" and "name" in first.properties:
        for count, piece in enumerate(pieces, 1):
            if isinstance(piece, Closer) and first in piece.closed:
                return count
        return 1
    has_name = False
    for count, piece in enumerate(pieces, 1):
        if isinstance(piece, Colon):
            return count if has_name else 0
        has_name |= isinstance(piece, Slot) or (isinstance(piece, Letters) and piece.text != " ")
        has_name |= isinstance(piece, Marker) and piece.name in meanings.CHOICES
    return 0


class _Open(NamedTuple):
    attribute: int
    first_run: int
    changes: dict[str, Any]
    is_reading: bool


class _Writer:
    def __init__(self, raw: RawText, values: Sequence[Value], language: str, style: Style) -> None:
        self.raw, self.values, self.language = raw, values, raw.language or language
        self.base = self.style = style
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
        first = pieces[0]
        if isinstance(first, Marker) and first.name == "character" and "name" in first.properties:
            return self._filled(first.properties["name"])
        writer = _Writer(self.raw, self.values, self.language, self.base)
        return writer.write(pieces[: length - 1], 0).text.strip()

    def write(self, pieces: list[Piece], muted: int) -> MarkedText:
        """The first pieces may be muted: their markup counts, and their letters are left out."""
        self.trims_all = muted > 0
        for index, piece in enumerate(pieces):
            self.is_muted = index < muted
            if isinstance(piece, Marker):
                try:
                    self._begin(piece)
                except MeaningError as error:
                    raise self.raw.error(str(error), piece.start) from None
            elif isinstance(piece, Closer):
                self._close(piece)
            elif isinstance(piece, Slot):
                self._add(text_of(self._value(piece)), self._span(piece).pin())
            else:
                self._add_letters(Letters(":", piece.start) if isinstance(piece, Colon) else piece)
        marked = MarkedText(None, tuple(self.runs), tuple(self.pauses), tuple(self.attributes))
        return marked._replace(faults=tuple(self.faults))

    def check(self, marker: Marker) -> None:
        """Try a marker with 1 for each value, which every property takes."""
        properties = {
            name: 1 if each.slots else self._typed(each) for name, each in marker.properties.items()
        }
        name = marker.name
        try:
            self._meaning(marker, properties)
            if name not in meanings.CHOICES:
                return
            meanings.needed(name, "value", properties)
            forms = {each.casefold() for each in properties}
            if not marker.properties["value"].slots:
                meanings.form_name(name, properties, self.language)
            elif name != "select" and "other" not in forms:
                for category in meanings.categories_of_whole_numbers(name, self.language):
                    if category not in forms:
                        raise MeaningError(f"[{name}] needs {category}= in {self.language}")
        except MeaningError as error:
            raise self.raw.error(str(error), marker.start) from None

    def _meaning(self, marker: Marker, properties: dict[str, Value]) -> dict[str, Any]:
        """Return what a marker changes in the style, having made sure that it makes sense."""
        name = marker.name
        if name in meanings.STAND_ALONE and not marker.closes_itself:
            raise MeaningError(f"[{name}] encloses nothing, so it must end with /]")
        if name in ("icon", "br") and marker.is_in_ruby:
            raise MeaningError(f"[ruby] encloses only letters, and no [{name}]")
        if name == "pause":
            meanings.pause_seconds(properties)
        elif name == "icon":
            meanings.icon(properties)
        elif name == "ruby":
            meanings.needed(name, name, properties)
        return meanings.style_changes(name, properties)

    def _begin(self, marker: Marker) -> None:
        properties = {name: self._typed(each) for name, each in marker.properties.items()}
        name, span, start = marker.name, self._span(marker).pin(), self.length
        try:
            changes = self._meaning(marker, properties)
        except MeaningError as error:
            if name in meanings.CHOICES:
                raise
            # Yarn Spinner leaves these names to the game, so it counts as the host's markup.
            self.faults.append(self.raw.error(str(error), marker.start))
            name, changes = "", {}
        if name in meanings.CHOICES:
            form = marker.properties[meanings.form_name(name, properties, self.language)]
            self._add_form(form, self._filled(marker.properties["value"]))
        elif name == "icon":
            self._add(SPRITE_LETTER, span, sprite=meanings.icon(properties))
        elif name == "br":
            self._add("\n", span, feed=Feed(1.0))
        elif name == "pause":
            self.pauses.append((len(self.attributes), meanings.pause_seconds(properties)))
        if not marker.closes_itself:
            opened = _Open(len(self.attributes), len(self.runs), changes, name == "ruby")
            self.open[marker.start] = opened
            self.style = self.style._replace(**changes)
        if name not in meanings.CHOICES:
            self.attributes.append(Attribute(marker.name, start, self.length, properties))
        # Two spaces would meet where a marker that shows nothing stood between words.
        is_gap = marker.closes_itself and name not in (*meanings.CHOICES, "icon")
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
            if isinstance(part, Letters):
                self._add(part.text, self._span(part))
            else:
                text = text_of(self._value(part)) if isinstance(part, Slot) else chooser
                self._add(text, self.raw.span_at(part.start).pin())

    def _add_letters(self, letters: Letters) -> None:
        text = letters.text
        if self.trims_all:
            text = text.lstrip()
        elif self.trims_one and text[0].isspace():
            text = text[1:]
        self.trims_one = False
        self._add(text, self._span(letters).shifted(len(letters.text) - len(text)))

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

    def _span(self, piece: Piece) -> Span:
        return self.raw.span_at(piece.start)

    def _value(self, slot: Slot) -> Value:
        if slot.number >= len(self.values):
            raise self.raw.error(f"the line has no value {{{slot.number}}}", slot.start)
        return self.values[slot.number]

    def _filled(self, given: Property) -> str:
        texts = [
            text_of(self._value(part))
            if isinstance(part, Slot)
            else part.text
            if isinstance(part, Letters)
            else "%"
            for part in given.parts
        ]
        self._check_length(sum(map(len, texts)), self.raw.span_at(given.start))
        return "".join(texts)

    def _typed(self, given: Property) -> Value:
        text = self._filled(given)
        if given.is_quoted:
            return text
        if number := _NUMBER.fullmatch(text):
            return float(text) if number[1] else int(text)
        return _TRUTHS.get(text.lower(), text)
