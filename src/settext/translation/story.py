"""A Yarn story in a catalog's words.

Each line, option and speaker's name is a unit. A translation is played only if it has no error:
no value or marker of the source may be lost, added or broken. Unity's styles may come and go.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from settext.core.errors import SetTextError, excerpt
from settext.core.lists import unmatched
from settext.core.source import Source, Span
from settext.translation.applying import Errors
from settext.translation.catalog import NAME_PREFIX, Catalog, Entry, is_name_id
from settext.translation.formats.string_table import lock_of
from settext.translation.pairing import PairedCatalog, Partner, Texts, story_partners
from settext.translation.units import NAME_AREA, OPTION_AREA
from settext.yarn.line_ids import lasting_ids, own_tags
from settext.yarn.line_parser import (
    CHOICES,
    TAG,
    UNITY_TAGS,
    Closer,
    Marker,
    MarkupError,
    Percent,
    Piece,
    PlainText,
    Property,
    RawText,
    Slot,
    pieces_of,
    slots_in,
)
from settext.yarn.markup import STYLES, check_markup, speaker_length
from settext.yarn.tags import BUBBLE, tags_of
from settext.yarn.tree import STRING, Line, Story, Variable, option_ids

Names = tuple[tuple[str, str], ...]
"""Each speaker, and what the theme calls them."""

_ESCAPED = re.compile(r"\\(\W)")
_TABLE_LACKS = re.compile(r"\\([\\{}])")
_IN_TABLE = re.compile(r'\\[\[\]:%"]|\\|\{[0-9]{1,6}\}|[{}]')
_COLON = re.compile(r"\\.|:")
_UNITY_STYLES = {f"<{name}>" for name in UNITY_TAGS - {"a", "link", "quad", "sprite"}}
FREE_MARKUP = {*CHOICES, "ruby", "br", "nomarkup", "character", *_UNITY_STYLES}
"""Each language uses these as it needs them."""
_HALF_A_TAG = re.compile(r"(?<!<)<(?!<| ?\d)|(?<![->\s])>(?!>)")


class StoryUnit(NamedTuple):
    id: str
    """`line:shop1`, or `speaker:Odo`."""
    text: str
    line: Line
    """For a speaker, the first that they say."""
    speaker: str = ""
    """The plain name that `text` leaves out, escaped as in the line."""
    is_option: bool = False

    @property
    def is_name(self) -> bool:
        return self.id.startswith(NAME_PREFIX)


@lru_cache(maxsize=4)  # An editor makes a translation of one story at each keystroke.
def story_units(story: Story, splits_speakers: bool, names: Names) -> dict[str, StoryUnit]:
    """Return the units by id, in the files' order. A shadow has none of its own."""
    options = option_ids(story)
    units: dict[str, StoryUnit] = {}
    called = dict(names)
    for line in story.lines.values():
        if line.shadow or not line.text:
            continue
        is_option = line.id in options
        speaker, text = _split(line) if splits_speakers and not is_option else ("", line.text)
        if speaker and (name_id := NAME_PREFIX + speaker) not in units:
            in_theme = as_letters(called.get(_unescaped(speaker), ""))
            units[name_id] = StoryUnit(name_id, in_theme or speaker, line)
        units[f"line:{line.id}"] = StoryUnit(f"line:{line.id}", text, line, speaker, is_option)
    return units


def as_letters(text: str) -> str:
    return re.sub(r"[\\\[\]{}]", r"\\\g<0>", text)


def _unescaped(name: str) -> str:
    return _ESCAPED.sub(r"\1", name)


def _split(line: Line) -> tuple[str, str]:
    """Part a plain name from its words. One with values or markup stays with them."""
    try:
        pieces = pieces_of(RawText.of(line))
    except MarkupError:
        return "", line.text
    length = speaker_length(pieces)
    if length and all(isinstance(piece, PlainText) for piece in pieces[: length - 1]):
        colon = pieces[length - 1].start
        if line.text[colon] == ":" and (words := line.text[colon + 1 :].strip()):
            return line.text[:colon].strip(), words
    return "", line.text


def as_in_table(text: str) -> str:
    """Spell a line as a string table does, where braces and backslashes are not escaped."""
    return _TABLE_LACKS.sub(r"\1", text)


def _from_table(text: str, line: Line) -> str:
    """Escape a string table's text. A brace is a letter only if the line has one as a letter."""
    has_braces = any(found[1] == "{" for found in _TABLE_LACKS.finditer(line.text))

    def escaped(found: re.Match[str]) -> str:
        piece = found[0]
        if piece == "\\" or (has_braces and piece in ("{", "}")):
            return "\\" + piece
        is_letters = has_braces and piece[0] == "{" and int(piece[1:-1]) >= len(line.values)
        return f"\\{piece[:-1]}\\}}" if is_letters else piece

    return _IN_TABLE.sub(escaped, text)


def translated(
    line: Line,
    story: Story,
    catalog: Catalog | None,
    language: str = "en",
    source_language: str | None = None,
) -> RawText:
    """Return the text to give to `mark_up`, with the line's own values.

    A line whose translation is absent, for review or refused keeps the story's words. Their plurals
    then follow `source_language`, or else the project's, or else English.
    """
    own = RawText.of(line)
    if catalog is None:
        return own
    own = own._replace(language=source_language or story.language or "en")
    text = translation_of(story, catalog, language).text_of(line)
    return own if text is None else RawText(text, line.span.pin(), original=own)


class Translation:
    def __init__(self, story: Story, catalog: Catalog, language: str, names: Names = ()) -> None:
        """`names` are the theme's, which only a check of the entries' sources needs."""
        self._story, self._language = story, language
        self.is_table = catalog.is_table
        self.units = story_units(story, not self.is_table, names)
        self._names = {_unescaped(it.id): it for it in self.units.values() if it.is_name}
        parts = catalog.parts or [catalog]
        ids = self.units.keys() - {each.id for each in self._names.values()}
        own = [it for it in parts if any(each.id in ids for each in it.entries)] or parts
        # The catalog of another story has nothing for this one but names.
        others = (Catalog(it for it in each.entries if is_name_id(it.id)) for each in parts)
        self._catalogs = [*map(self._paired, [*own, *(others if catalog.parts else ())])]
        self.catalog = self._catalogs[0]

    def _paired(self, catalog: Catalog) -> PairedCatalog:
        if isinstance(catalog, PairedCatalog):
            return catalog
        units = [(each.id, source_of(each, self.is_table)) for each in self.units.values()]
        return PairedCatalog(catalog, partners_in(self._story, catalog, units))

    def words(self, entry: Entry, unit: StoryUnit) -> str:
        """Return a translation, escaped as a line is."""
        text = entry.translation.replace("\t", " ").strip()
        if self.is_table:
            return _from_table(text, unit.line)
        return text.removeprefix(f"{unit.speaker}:").lstrip() if unit.speaker else text

    def errors(self, entry: Entry, unit: StoryUnit) -> list[tuple[int, str]]:
        return list(_errors_in(self.words(entry, unit), unit, self._story, self._language))

    def text_of(self, line: Line) -> str | None:
        unit = self.units.get(f"line:{line.shadow or line.id}")
        if unit is None or (words := self._sound_words(unit)) is None:
            return None
        if not unit.speaker:
            return words
        name = self._sound_words(self.units[NAME_PREFIX + unit.speaker]) or unit.speaker
        name = _COLON.sub(lambda found: "\\:" if found[0] == ":" else found[0], name)
        return f"{name}: {words}"

    def name_of(self, speaker: str) -> str | None:
        unit = self._names.get(NAME_PREFIX + speaker)
        words = self._sound_words(unit) if unit else None
        return words and _unescaped(words)

    def _sound_words(self, unit: StoryUnit) -> str | None:
        for entry in filter(None, (each.entry_at(unit.id) for each in self._catalogs)):
            words = "" if entry.needs_review else self.words(entry, unit)
            if words and not self.errors(entry, unit):
                return words
        return self._rejoined(unit)

    def _rejoined(self, unit: StoryUnit) -> str | None:
        """An older catalog has a line such as `It is 10:30.` in halves, the first as a name."""
        head, _, tail = unit.text.partition(":")
        words = self._sound_entries.get((unit.id, tail.strip())) if tail else None
        if not words or unit.speaker or unit.is_option:
            return None
        name = self._sound_entries.get((NAME_PREFIX + head.strip(), head.strip()), head)
        whole = f"{name}:{tail.removesuffix(tail.lstrip())}{words}"
        return None if self.errors(Entry(unit.id, unit.text, whole), unit) else whole

    @cached_property
    def _sound_entries(self) -> dict[tuple[str, str], str]:
        entries = (each for catalog in self._catalogs for each in catalog.entries)
        sound = (it for it in entries if it.translation and not (it.needs_review or it.is_obsolete))
        return {(each.id, each.source): each.translation.strip() for each in sound}


def source_of(unit: StoryUnit, is_table: bool) -> str:
    """Return what a catalog holds of a unit's words."""
    return lock_of(as_in_table(unit.text)) if is_table else unit.text


def partners_in(story: Story, catalog: Catalog, units: Texts) -> dict[str, Partner]:
    """Return the entry for each of a story's units that has one."""
    live = (each for each in catalog.entries if not each.is_obsolete)
    lasting = lasting_ids(story, {each.id.removeprefix("line:") for each in live})
    return story_partners(
        catalog, units, *({f"line:{it}" for it in ids} for ids in (lasting, own_tags(story)))
    )


@lru_cache(maxsize=16)
def translation_of(story: Story, catalog: Catalog, language: str) -> Translation:
    return Translation(story, catalog, language)


def _errors_in(translation: str, unit: StoryUnit, story: Story, language: str) -> Errors:
    source, own = Source(translation), RawText(unit.text, unit.line.span)
    if "\\<" in unit.line.span.source.text:  # So that both sides take the same tags for letters.
        own = own._replace(original=own)
    raw = RawText(translation, Span(source), original=own)
    try:
        check_markup(raw, language)
    except SetTextError as error:
        yield (error.place and source.offset_of(error.place)) or 0, error.cause
        return
    try:
        ours, theirs = pieces_of(own), pieces_of(raw)
    except SetTextError:
        yield 0, "the source's own markup is at fault; correct that first"
        return
    if unit.is_name:
        for piece in [each for each in theirs if isinstance(each, Slot | Marker)][:1]:
            yield piece.start, "a name takes no values or markup"
    elif added := [slot for slot in slots_in(theirs) if slot.number >= len(unit.line.values)]:
        yield from ((slot.start, f"the source has no {{{slot.number}}}") for slot in added)
    else:
        comparison = _Comparison(unit, ours, theirs)
        yield from comparison.values()
        yield from comparison.markers(translation)
        yield from comparison.choices(story)


class _Comparison:
    def __init__(self, unit: StoryUnit, ours: list[Piece], theirs: list[Piece]) -> None:
        self._unit, self._ours, self._theirs = unit, ours, theirs
        self._empty = {id(marker) for side in (ours, theirs) for marker in _empty_ranges(side)}

    def _meaning(self, slot: Slot) -> str | int:
        """A variable that a line names twice has two numbers, and either will do."""
        value = self._unit.line.values[slot.number]
        return value.name if isinstance(value, Variable) else slot.number

    def _shown(self, pieces: list[Piece]) -> dict[str | int, Slot]:
        """Return the values that do more than choose a form."""
        slots = []
        for piece in pieces:
            if isinstance(piece, Marker) and piece.name in CHOICES:
                forms = [each for name, each in piece.properties.items() if name != "value"]
                slots += [slot for form in forms for slot in form.slots]
                if any(isinstance(part, Percent) for form in forms for part in form.parts):
                    slots += _chooser(piece)
            else:
                slots += slots_in([piece])
        return {self._meaning(slot): slot for slot in reversed(slots)}

    def values(self) -> Errors:
        ours, theirs = self._shown(self._ours), self._shown(self._theirs)
        for meaning, slot in reversed(ours.items()):
            if meaning not in theirs:
                yield 0, f"the translation lacks {{{slot.number}}}"
        name = self._ours[: speaker_length(self._ours)] if not self._unit.speaker else []
        if not self._unit.is_option and slots_in(name):
            their_name = self._theirs[: speaker_length(self._theirs)]
            if self._shown(name).keys() != self._shown(their_name).keys():
                yield 0, "the translation must start with its speaker, as the source does"

    def _key(self, marker: Marker) -> tuple[object, ...]:
        def spelling(given: Property) -> tuple[object, ...]:
            signs = {Slot: "\0", Percent: "%"}
            letters = "".join(
                it.text if isinstance(it, PlainText) else signs[type(it)] for it in given.parts
            )
            return letters, *map(self._meaning, given.slots)

        named = marker.properties.items()
        given = frozenset((name, spelling(it)) for name, it in named if name != "trimwhitespace")
        # A marker that encloses nothing may be an event, however it is written.
        return marker.name, marker.closes_itself or id(marker) in self._empty, given

    def markers(self, translation: str) -> Errors:
        """A style may be split in two, as words move. The host's markers are counted."""
        ours, theirs = _kept_markers(self._ours), _kept_markers(self._theirs)
        for marker in self._beyond(ours, theirs):
            written = excerpt(self._unit.text[marker.start : marker.end])
            yield 0, f"the translation lacks {written}"
        for marker in self._beyond(theirs, ours):
            written = excerpt(translation[marker.start : marker.end])
            yield marker.start, f"the source has no {written} for this one"
        broken = _stray_brackets(translation, self._theirs)
        allowed = len(_stray_brackets(self._unit.text, self._ours))
        if len(broken) > allowed and TAG.search(self._unit.text):
            yield broken[allowed], "this is no whole tag of Unity's, so it would show as letters"

    def _beyond(self, markers: list[Marker], others: list[Marker]) -> Iterator[Marker]:
        return unmatched(markers, others, self._key, lambda marker: marker.name in STYLES)

    def choices(self, story: Story) -> Errors:
        known: dict[str | int, set[str]] = {}
        for marker, slot in _choices(self._ours):
            if marker.name == "select":
                known.setdefault(self._meaning(slot), set()).update(_forms(marker))
        for marker, slot in _choices(self._theirs):
            meaning, forms = self._meaning(slot), _forms(marker)
            wanted = known.get(meaning, {"other"})
            if marker.name != "select":
                variable = story.declarations.get(str(meaning))
                if variable and variable.type == STRING:
                    yield slot.start, f"{{{slot.number}}} is no number; use [select]"
            elif "other" not in forms and wanted - forms:
                yield marker.start, f"[select] needs {excerpt(min(wanted - forms))}="
            elif wanted - forms - {"other"} and (strays := forms - wanted - {"other"}):
                stray = excerpt(min(strays))
                yield marker.start, f"the source has no form {stray}=; keep its names"


def _choices(pieces: list[Piece]) -> list[tuple[Marker, Slot]]:
    """Return each marker that chooses a form, with the value that it chooses by."""
    markers = (each for each in pieces if isinstance(each, Marker) and each.name in CHOICES)
    return [(marker, slot) for marker in markers for slot in _chooser(marker)]


def _empty_ranges(pieces: list[Piece]) -> Iterator[Marker]:
    shown = -1
    for piece in pieces:
        if isinstance(piece, Closer):
            yield from (it for it in piece.closed if it.start > shown and it.name not in STYLES)
        elif not isinstance(piece, Marker) or piece.name in (*CHOICES, "icon", "button", "br"):
            shown = piece.start


def _stray_brackets(text: str, pieces: list[Piece]) -> list[int]:
    starts = {each.start for each in pieces if isinstance(each, Marker | Closer)}
    letters = TAG.sub(lambda tag: " " * len(tag[0]) if tag.start() in starts else tag[0], text)
    return [found.start() for found in _HALF_A_TAG.finditer(letters)]


def _kept_markers(pieces: list[Piece]) -> list[Marker]:
    return [each for each in pieces if isinstance(each, Marker) and each.name not in FREE_MARKUP]


def _chooser(marker: Marker) -> list[Slot]:
    return marker.properties["value"].slots if "value" in marker.properties else []


def _forms(marker: Marker) -> set[str]:
    return {name.casefold() for name in marker.properties} - {"value", "trimwhitespace"}


def line_area(unit: StoryUnit, story: Story, area_of: Callable[[bool], str]) -> str:
    """`area_of` words the text area of a bubble or the box, which is the same for all lines."""
    if unit.is_name or unit.is_option:
        return NAME_AREA if unit.is_name else OPTION_AREA
    frame, in_bubble = tags_of(unit.line, story).frame, BUBBLE in unit.line.tags
    if frame and not in_bubble:
        return f"frame '{frame}', whose size the game's theme sets; more takes a further box"
    return area_of(in_bubble)
