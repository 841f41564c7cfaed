"""What keeps a translation out of a story: a value or markup that is lost, added or broken."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from settext.core.errors import SetTextError, excerpt
from settext.core.source import Source, Span
from settext.yarn import markup as meanings
from settext.yarn.line_parser import (
    Letters,
    Marker,
    Percent,
    Piece,
    Property,
    RawText,
    Slot,
    pieces_of,
    slots_in,
)
from settext.yarn.markup import check_markup, speaker_length
from settext.yarn.tree import STRING, Story, Variable
from settext.yarn.units import StoryUnit

_FREE = (*meanings.CHOICES, "ruby", "br", "nomarkup", "character")
"""Each language uses these as it needs them."""


class Slip(NamedTuple):
    offset: int
    message: str


def slips_in(translation: str, unit: StoryUnit, story: Story, language: str) -> list[Slip]:
    source = Source(translation)
    own = RawText(unit.text, unit.line.span)
    raw = RawText(translation, Span(source), original=own)
    try:
        check_markup(raw, language)
    except SetTextError as error:
        return [Slip((error.place and source.offset_of(error.place)) or 0, error.cause)]
    try:
        ours = pieces_of(own)
    except SetTextError:
        return [Slip(0, "the source's own markup is at fault; correct that first")]
    theirs = pieces_of(raw)
    if unit.is_name:
        odd = (piece for piece in theirs if isinstance(piece, Slot | Marker))
        return [Slip(piece.start, "a name takes no values or markup") for piece in odd][:1]
    count = len(unit.line.values)
    if added := [slot for slot in slots_in(theirs) if slot.number >= count]:
        return [Slip(slot.start, f"the source has no {{{slot.number}}}") for slot in added]
    comparison = _Comparison(unit, story, translation, ours, theirs)
    return [*comparison.values(), *comparison.markers(), *comparison.choices()]


class _Comparison:
    def __init__(
        self,
        unit: StoryUnit,
        story: Story,
        translation: str,
        ours: list[Piece],
        theirs: list[Piece],
    ) -> None:
        self._unit, self._story, self._translation = unit, story, translation
        self._ours, self._theirs = ours, theirs

    def _meaning(self, slot: Slot) -> str | int:
        """A variable that a line names twice has two numbers, and either will do."""
        value = self._unit.line.values[slot.number]
        return value.name if isinstance(value, Variable) else slot.number

    def _shown(self, pieces: list[Piece]) -> dict[str | int, Slot]:
        """Return the values that do more than choose a form."""
        slots = []
        for piece in pieces:
            if isinstance(piece, Marker) and piece.name in meanings.CHOICES:
                forms = [each for name, each in piece.properties.items() if name != "value"]
                slots += [slot for form in forms for slot in form.slots]
                if any(isinstance(part, Percent) for form in forms for part in form.parts):
                    slots += _chooser(piece)
            else:
                slots += slots_in([piece])
        return {self._meaning(slot): slot for slot in reversed(slots)}

    def values(self) -> Iterator[Slip]:
        ours, theirs = self._shown(self._ours), self._shown(self._theirs)
        for meaning, slot in reversed(ours.items()):
            if meaning not in theirs:
                yield Slip(0, f"the translation lacks {{{slot.number}}}")
        name = self._ours[: speaker_length(self._ours)] if not self._unit.speaker else []
        if not self._unit.is_option and slots_in(name):
            their_name = self._theirs[: speaker_length(self._theirs)]
            if self._shown(name).keys() != self._shown(their_name).keys():
                yield Slip(0, "the translation must start with its speaker, as the source does")

    def _key(self, marker: Marker) -> tuple[object, ...]:
        def spelling(given: Property) -> tuple[object, ...]:
            letters = "".join(part.text for part in given.parts if isinstance(part, Letters))
            return letters, *map(self._meaning, given.slots)

        named = marker.properties.items()
        given = frozenset((name, spelling(it)) for name, it in named if name != "trimwhitespace")
        return marker.name, marker.closes_itself, given

    def markers(self) -> Iterator[Slip]:
        """A style may be split in two, as words move. The host's markers are counted."""
        ours, theirs = _kept_markers(self._ours), _kept_markers(self._theirs)
        for marker in self._beyond(ours, theirs):
            written = excerpt(self._unit.text[marker.start : marker.end])
            yield Slip(0, f"the translation lacks {written}")
        for marker in self._beyond(theirs, ours):
            written = excerpt(self._translation[marker.start : marker.end])
            yield Slip(marker.start, f"the source has no {written} for this one")

    def _beyond(self, markers: list[Marker], others: list[Marker]) -> Iterator[Marker]:
        left = Counter(map(self._key, others))
        for marker in markers:
            key = self._key(marker)
            if left[key] <= 0:
                yield marker
            left[key] -= not meanings.is_style(marker.name)

    def choices(self) -> Iterator[Slip]:
        known: dict[str | int, set[str]] = {}
        for marker in self._ours:
            if isinstance(marker, Marker) and marker.name == "select":
                for slot in _chooser(marker):
                    known.setdefault(self._meaning(slot), set()).update(_forms(marker))
        for marker in self._theirs:
            if not isinstance(marker, Marker) or marker.name not in meanings.CHOICES:
                continue
            for slot in _chooser(marker):
                meaning, forms = self._meaning(slot), _forms(marker)
                variable = self._story.declarations.get(str(meaning))
                if marker.name != "select":
                    if variable and variable.type == STRING:
                        yield Slip(slot.start, f"{{{slot.number}}} is no number; use [select]")
                elif lacking := "other" not in forms and known.get(meaning, {"other"}) - forms:
                    yield Slip(marker.start, f"[select] needs {excerpt(min(lacking))}=")
                elif known.get(meaning, set()) - forms - {"other"} and (
                    strays := forms - known[meaning] - {"other"}
                ):
                    cause = f"the source has no form {excerpt(min(strays))}=; keep its names"
                    yield Slip(marker.start, cause)


def _kept_markers(pieces: list[Piece]) -> list[Marker]:
    return [each for each in pieces if isinstance(each, Marker) and each.name not in _FREE]


def _chooser(marker: Marker) -> list[Slot]:
    return marker.properties["value"].slots if "value" in marker.properties else []


def _forms(marker: Marker) -> set[str]:
    return {name.casefold() for name in marker.properties} - {"value", "trimwhitespace"}
