"""Finds the units of a script, and words what a translator is told about each."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from settext.bugfables.names import PLACEHOLDER, speaker_name
from settext.bugfables.tables import AREA_PAGE, FIELD_NAMES, PAGED_TABLES, TABLE_PAGE, Use, name_of
from settext.core.errors import FileError, SetTextError, count
from settext.core.source import Key, Place, Source, Span
from settext.core.state import Pending, State
from settext.layout.box import ANY_HEIGHT
from settext.layout.passage import Look
from settext.markup.binding import Binder, BoundCommand
from settext.markup.commands import COMMANDS, LINE_BREAKS
from settext.markup.interpreter import begin, interpret
from settext.markup.setup import Setup
from settext.markup.spec import Category
from settext.markup.tokens import CommandToken, Token, command_name
from settext.markup.values import Nested, Role
from settext.script.links import calls_in, speaker_named_by
from settext.script.script import Script
from settext.script.settings import cast_of
from settext.script.texts import ScriptText, is_settext, table_key, texts_of
from settext.translation.catalog import NAME_PREFIX

_VALUES = Category.VALUE, Category.CALL, Category.PICTURE
"""These must stay in a translation, in any order. Styles and grammar may come and go."""
_LOGIC = Category.STAGING, Category.CHECK, Category.EFFECT
"""These are hidden at a unit's edge, and are numbers inside it."""
VALUES = {name for name, spec in COMMANDS.items() if spec.category in _VALUES}
_CLEARING = ("next", "blank")
_LEAVING = ("goto", "common", "prompt", "numberprompt", "letterprompt", "pickitem")

_OPTIONAL_ID = re.compile(r".*:\d+\.article#1|(?i:areadesc):\d+#(?!1$)\d+")

NUMBERED = re.compile(r"\|\s*(\d{1,6})\s*\|", re.ASCII)
NOTHING = "-"
"""Stands for no article or no further page, since an empty translation is one still to do."""

Extent = tuple[int, int]
"""From one offset of a line to another."""


class BoundToken(NamedTuple):
    """Text, or a command with its category. A faulty command counts as an effect."""

    text: str
    span: Span
    category: Category | None = None
    call: BoundCommand | None = None
    fault: SetTextError | None = None

    @property
    def name(self) -> str:
        return command_name(self.text) if self.category else ""

    @property
    def arguments(self) -> list[str]:
        return self.text[1:-1].split(",")[1:]

    @property
    def extent(self) -> Extent:
        return self.span.start, self.span.start + len(self.text)

    @property
    def is_words(self) -> bool:
        if self.call:
            return self.call.spec.name == "ruby"
        return not (self.category or self.text.isspace())

    @property
    def is_value(self) -> bool:
        # Scribbles stand for words, so their number is the translator's to choose.
        return self.category in _VALUES and self.name != "mothfly"

    @property
    def is_logic(self) -> bool:
        return self.category in _LOGIC

    @property
    def is_lasting_style(self) -> bool:
        """Whether it holds for the words that follow, as a line break does not."""
        return self.category is Category.STYLE and self.name not in LINE_BREAKS

    def comma_before(self, argument: int) -> int:
        return self.span.start + len(",".join(self.text.split(",")[: argument + 1]))

    def nested(self) -> list[Nested]:
        """Return the texts of its bubbles, options and captions."""
        found = self.call.references() if self.call else ()
        return [each for each in found if isinstance(each, Nested) and each.role is not Role.CALL]


def bound(token: Token, binder: Binder) -> BoundToken:
    if not isinstance(token, CommandToken):
        return BoundToken(token.text, token.span)
    try:
        call = binder.bind(token)
    except SetTextError as error:
        return BoundToken(token.text, token.span, Category.EFFECT, None, error)
    return BoundToken(token.text, token.span, call.category, call)


def unit_commands(text: str, binder: Binder) -> list[BoundToken]:
    """Return the commands in a unit's text, without its numbered ones."""
    commands = (each for each in binder.tokenize(text) if isinstance(each, CommandToken))
    return [bound(each, binder) for each in commands if not NUMBERED.fullmatch(each.text)]


def values_in(text: Source, commands: Iterable[BoundToken]) -> list[BoundToken]:
    """Return what the game replaces as it shows a text: some commands, and each `@PLACEHOLDER@`."""
    found = (BoundToken(it[0], Span(text, it.start())) for it in PLACEHOLDER.finditer(text.text))
    return [*(each for each in commands if each.is_value), *found]


class Unit(NamedTuple):
    id: str
    """Such as `Mill:3#2`, `Mill:3#2.option1` or `Items:5.name#1`. A box has its passage's id."""
    text: str
    """What the translator sees: words, style and values, and `|1|` for any other command."""
    role: Role
    """What it shows as, which gives its text area."""
    shown_in: ScriptText
    """The string that it is part of."""
    line: Source
    extent: Extent
    numbered: tuple[Extent, ...] = ()
    """The commands behind `|1|`, `|2|` and so on."""
    depth: int = 0
    """How many commands' parameters it lies in."""
    reserved: str = ""
    """The characters that mean something to its file or table."""
    separator: str = ""
    """What must go before a translation, in a row that lacks this field."""

    @property
    def place(self) -> Place:
        return self.line.place(self.extent[0])

    @property
    def is_optional(self) -> bool:
        """Whether it may be translated as `NOTHING`."""
        return bool(_OPTIONAL_ID.fullmatch(self.id))


def is_missing_article(unit_id: str, source: str) -> bool:
    """Say whether a unit is only there for languages that need an article where it has none."""
    return source == NOTHING and unit_id.endswith(".article#1")


def file_name(script: Script) -> str:
    """Return what ids call a script's file. A script that is in no file has no name."""
    path = Path(script.path)
    if script.path.startswith("<"):
        return script.path.strip("<>") if script.is_table else ""
    if script.folder and not script.is_table:
        # Maps in further folders, and those named like a table, need more than their own name.
        key = next((key for key, each in script.folder.maps.items() if each == path), "")
        if "/" in key or key in script.folder.tables:
            return "/".join([*path.parts[-key.count("/") - 2 : -1], path.stem])
    return path.stem


def by_file_name(scripts: Iterable[Script]) -> dict[str, Script]:
    """The names are in lower case. Two files of one name would take each other's translations."""
    found: dict[str, Script] = {}
    for script in scripts:
        if (other := found.setdefault(file_name(script).lower(), script)) is not script:
            advice = "rename one, or name a narrower folder"
            cause = f"it would get the same ids as {other.path}; {advice}"
            raise FileError(cause, Place(script.path))
    return found


def units_of(script: Script, binder: Binder) -> Iterator[Unit]:
    """Yield a file's units in reading order. A string with an unpaired bar has none."""
    name = file_name(script)
    for line_id in script:
        yield from units_in_line(script, line_id, binder, name)


def units_in_line(script: Script, line_id: Key, binder: Binder, name: str) -> list[Unit]:
    line, table = script.source(line_id), table_key(script)
    finder, fields = _Finder(binder), FIELD_NAMES.get(table, ())
    prefix = f"{name}:{line_id}" if name else str(line_id)
    # A string comes once for each place where it shows, the tightest first.
    texts = (
        [*texts_of(script, binder, line_id)]
        if is_settext(script)
        else [ScriptText(line, Use.OTHER, Role.LABEL)]
    )
    firsts = {text.source.column: text for text in reversed(texts)}
    for column, text in sorted(firsts.items()):
        start = column - line.column
        extents = [(start, start + len(text.source.text))]
        is_paged = table in PAGED_TABLES and text.use in (Use.OTHER, Use.QUEST)
        if is_paged or (text.use is Use.OTHER and table == "areadesc"):
            pages = (TABLE_PAGE if is_paged else AREA_PAGE).finditer(line.text, *extents[0])
            extents = [page.span(1) for page in pages if page[1]]
        field = f".{fields[line.text.count('@', 0, start)]}" if fields else ""
        special = {"\n": not script.is_toml, "@": fields, "{}": is_paged}
        reserved = "".join([letters for letters in special if special[letters]])
        for first, last in extents:
            words, extent = line.text[first:last], (first, last)
            finder.search(
                Unit(prefix + field, words, text.role, text, line, extent, (), 0, reserved)
            )
    if finder.units and "article" in fields:
        finder.units += _missing_article(line, prefix, len(fields))
    return finder.units


def _missing_article(row: Source, row_id: str, fields: int) -> Iterator[Unit]:
    """The article is a row's last field, which may be blank or left off."""
    values, end = row.text.split("@"), len(row.text)
    article = "".join(values[fields - 1 :])
    if fields - len(values) in (0, 1) and not article.strip():
        start, separator = end - len(article), "@" if len(values) < fields else ""
        blank = ScriptText(row._replace(text="", column=row.column + start), Use.OTHER, Role.LABEL)
        unit = Unit(f"{row_id}.article#1", NOTHING, Role.LABEL, blank, row, (start, end))
        yield unit._replace(reserved="\n@", separator=separator)


class _Finder:
    """Divides a `whole` field, page or parameter into units, which are like it in all else."""

    def __init__(self, binder: Binder) -> None:
        self.units: list[Unit] = []
        self._binder, self._counts = binder, Counter[str]()

    def _next_id(self, stem: str) -> str:
        self._counts[stem] += 1
        return f"{stem}{self._counts[stem]}"

    def search(self, whole: Unit) -> None:
        try:
            tokens = self._binder.tokenize(whole.text, Span(whole.line, whole.extent[0]))
        except SetTextError:
            return
        first_id = self._next_id(whole.id + "#")
        # Text inside a parameter is nearly always one box, which then needs no number.
        box_id = whole.id if whole.depth else first_id
        box: list[BoundToken] = []
        for piece in (bound(token, self._binder) for token in tokens):
            name = piece.call.spec.name if piece.call else ""
            box.append(piece)
            if name in _CLEARING or name in _LEAVING:
                self._add(box, box_id, whole)
                stem = whole.id + "#" if name in _CLEARING else box_id + "."
                box, box_id = [], self._next_id(stem)
        self._add(box, box_id, whole)

    def _add(self, box: list[BoundToken], box_id: str, whole: Unit) -> None:
        """Add a box's unit, and then those of its bubbles and options."""
        if any(piece.is_words for piece in box):
            self.units.append(_unit(_without_edges(box), box_id, whole))
        for piece in box:
            for part in piece.nested():
                kind = "option" if piece.call and "options" in piece.call.arguments else "caption"
                id = self._next_id(f"{box_id}.{'bubble' if part.role is Role.BUBBLE else kind}")
                start = piece.span.start + part.offset
                inner = whole._replace(id=id, text=part.text, role=part.role, depth=whole.depth + 1)
                self.search(inner._replace(extent=(start, start + len(part.text))))


def _unit(pieces: list[BoundToken], id: str, whole: Unit) -> Unit:
    numbered = tuple(piece.extent for piece in pieces if piece.is_logic)
    numbers = {extent: f"|{number}|" for number, extent in enumerate(numbered, 1)}
    spaced = "".join([numbers.get(piece.extent, piece.text) for piece in pieces])
    start = pieces[0].extent[0] + len(spaced) - len(spaced.lstrip())
    end = pieces[-1].extent[1] - len(spaced) + len(spaced.rstrip())
    return whole._replace(id=id, text=spaced.strip(), extent=(start, end), numbered=numbered)


def _without_edges(box: list[BoundToken]) -> list[BoundToken]:
    """Drop the commands around the words. A style stays if it pairs with one among them."""
    shown = (*_VALUES, Category.GRAMMAR)
    kept = [at for at, each in enumerate(box) if each.is_words or each.category in shown]
    first, last = kept[0], kept[-1]
    styles = {at: each.name for at, each in enumerate(box) if each.is_lasting_style}
    inside = {name for at, name in styles.items() if first <= at < last}
    paired = [at for at, name in styles.items() if name in inside]
    return box[min([first, *paired]) : max([last, *paired]) + 1]


NAME_AREA = "a speaker's name"


class Name(NamedTuple):
    id: str
    """Such as `speaker:Mira`."""
    text: str
    """What the theme calls the speaker, or else the script."""
    place: Place
    """Where it is first used."""


def names_in(scripts: Iterable[tuple[Script, Binder]]) -> dict[str, Name]:
    """Return them by id. A number or the caller has a name only if the theme gives one."""
    names: dict[str, Name] = {}
    for script, binder in scripts:
        in_theme = cast_of(script.settings).names
        for speaker, place in _speakers(script, binder).items():
            is_named = isinstance(speaker, str) and speaker not in ("null", "this")
            if text := in_theme.get(str(speaker), speaker_name(speaker) if is_named else None):
                name = Name(f"{NAME_PREFIX}{speaker}", text, place)
                names.setdefault(name.id, name)
    return names


def _speakers(script: Script, binder: Binder) -> dict[Key, Place]:
    speakers: dict[Key, Place] = {}
    for line in map(script.source, script):
        if not speakers:
            speakers["caller"] = line.place()
        for call, span in calls_in(line.text, Span(line), binder):
            if (speaker := speaker_named_by(call)) is not None and speaker not in speakers:
                speakers[speaker] = span.place
    return speakers


OPTION_AREA = "option, one short line"

_ORDINARY_TEXT = "We went down to the old mill, and found that it had stopped. "
_WIDE_TEXTS = {
    "ja": "古い水車が止まっていた。",
    "ko": "오래된 물레방아가 멈춰 있었다. ",
    "zh": "古老的水車已停止了。",
}
"""For the languages whose letters take about twice the width."""


def unit_area(unit: Unit, area_of: Callable[[Role], str]) -> str:
    """`area_of` words the text area of a role, which is the same for all units of a file."""
    if unit.role is not Role.LABEL:
        return area_of(unit.role)
    if unit.is_optional:
        return f"{'article' if '.article' in unit.id else 'further page'}; write {NOTHING} for none"
    if not unit.shown_in.has_text_area and not unit.depth:
        return "name or menu text, of unknown room; stay near the source's length"
    return "caption, one short line" if ".caption" in unit.id.rpartition("#")[2] else OPTION_AREA


def role_area(role: Role, setup: Setup, *, in_bubble: bool = False) -> str:
    if role is Role.CALL:
        return "inserted into other text, whose room it shares"
    area = setup.area_for(role).for_look(Look(in_bubble=in_bubble))
    size = _size_at_start(role, setup) if area.font.scalable else 1
    sample = _WIDE_TEXTS.get(area.language.partition("-")[0].lower(), _ORDINARY_TEXT)
    letter = sum(area.font.advances(sample)) / len(sample) * size
    lines = "lines" if area.height == ANY_HEIGHT else count(area.height, "line")
    name = "bubble" if in_bubble else name_of(role)
    note = f"{name}, {lines} of about {round(area.width / (letter or 1))} letters"
    return f"{note}; more takes a further box" if role.is_main_box else note


def _size_at_start(role: Role, setup: Setup) -> float:
    """Play a letter, since some slots open their boxes with a size command."""
    placing = setup.placing(role)
    stage = begin(Source("x"), setup, placing, Pending(State()), 0)
    interpret(stage)
    return stage.writer.style.size_x


def placeholders(unit: Unit, binder: Binder) -> tuple[str, ...]:
    numbers = [f"|{number}|" for number in range(1, len(unit.numbered) + 1)]
    values = values_in(Source(unit.text), unit_commands(unit.text, binder))
    return tuple(dict.fromkeys([*numbers, *(each.text for each in values)]))
