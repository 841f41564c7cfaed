"""The HTML report, for a translator who has no settext.

The page says what was not checked, explains each kind of problem, and then lists the entries. An
entry is what is wrong at one place, with its text, its source and a picture of its box. The page is
sent to others, so no path in it is whole.
"""

import base64
import io
import os
import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from difflib import SequenceMatcher
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from settext.check.findings import Finding, Rule, Severity
from settext.check.outcome import Outcome
from settext.check.rules import RULES
from settext.check.rules.display import MISSING_GLYPH
from settext.check.rules.translation import MISMATCH, OUTDATED, Undone
from settext.core.errors import (
    FileError,
    SetTextError,
    UsageError,
    count,
    excerpt,
    first_few,
    printable,
)
from settext.core.source import Source
from settext.draw.context import View
from settext.draw.pictures import ImagePainter, draw_view
from settext.draw.theme import Theme
from settext.layout.box import Box
from settext.script.recognition import Reason
from settext.script.settings import FILE_NAME
from settext.translation.files import is_sheet

SENDER = "whoever sent you this report"


def text(words: object) -> str:
    return escape(printable(str(words)))


def sentence(message: str) -> str:
    """Give a message a capital and a full stop, unless it starts with a name such as a file's."""
    is_word = message.partition(" ")[0].isalpha()
    start = message[:1].upper() if is_word else message[:1]
    return start + message[1:] + "." * (not message.endswith((".", "?", "'")))


class FileNames:
    def __init__(self, checked: Sequence[str], sources: Sequence[str] = ()) -> None:
        self._checked = {_absolute(each) for each in checked}
        self._sources = {_absolute(each) for each in sources}
        self._home = _absolute(os.path.expanduser("~"))
        folders = [each if os.path.isdir(each) else each.parent for each in self._checked]
        try:
            self._top: Path | None = Path(os.path.commonpath(folders))
        except ValueError:  # There are none, or they are on several drives.
            self._top = None
        if self._top and self._top in self._home.parents:
            self._top = None
        self._tops = {self._top} if self._top else set(folders)

    @property
    def title(self) -> str:
        """Name what was checked, if one word can."""
        whole = min(self._checked) if len(self._checked) == 1 else self._top
        return whole.name if whole and whole != self._home else ""

    def of(self, path: str | Path) -> str:
        if str(path) in ("<text>", "<stdin>"):
            return "The text"
        file = _absolute(path)
        if file == self._home:
            return "The folder"
        tops = self._sources if self.is_source(path) else self._tops
        for top in file.parents:
            if top in tops or top == self._home:
                return file.relative_to(top).as_posix() if top in tops else file.name
        return file.name

    def is_checked(self, path: str | Path) -> bool:
        """The source may lie inside what is checked, or the other way round: the nearer wins."""
        return _depth(path, self._checked) >= max(_depth(path, self._sources), 1)

    def is_source(self, path: str | Path) -> bool:
        return _depth(path, self._sources) > _depth(path, self._checked)

    def within(self, message: str, path: str) -> str:
        """Shorten the paths in a message about a file, which may name others near it."""
        for folder in Path(path).parents:
            if folder.name and (start := f"{folder}{os.sep}") in message:
                short = self.of(folder / "_").removesuffix("_")
                return message.replace(f" {start}", f" {short}")
        return message


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))


def _depth(path: str | Path, tops: set[Path]) -> int:
    file = _absolute(path)
    return next((len(each.parts) for each in (file, *file.parents) if each in tops), 0)


Range = tuple[int, int]
"""An empty one marks where something is missing."""

_MARKUP = re.compile(r"\|[^|]{0,2000}\||@[A-Z0-9_]+@|\{[0-9]+\}|\[[^\[\]]{1,200}\]")
_PIECE = re.compile(rf"{_MARKUP.pattern}|\{{[^{{|]{{1,200}}\{{|<<.{{0,200}}?>>|[$#\w]{{1,60}}|.")
_TAG = re.compile(r"((?<!\\)\[/?[A-Za-z]\w*(?:(?: \w+)?=[^\[\]]{0,200}| ?/)?\])")
_PARAMETER = re.compile(r"[^,|]+")
_WORD = re.compile(r"\w+|\S")
_MOST_COMPARED = 400
_MOST_MARKED = 600


def piece_at(line: str, start: int, length: int | None) -> Range:
    """With no length, take the command, marker or word that starts there."""
    if length is None:
        length = len(found[0]) if (found := _PIECE.match(line, start)) else 0
    return min(start, len(line)), min(start + length, len(line))


def markup_lacking(line: str, other: str) -> Iterator[Range]:
    """Yield the commands and values that another text does not have. Line breaks are free."""
    left = Counter(_MARKUP.findall(other))
    for found in _MARKUP.finditer(line):
        left[found[0]] -= 1
        if left[found[0]] < 0 and not found[0].endswith("line|"):
            yield found.span()


def narrowed(ours: str, here: Range, theirs: str, there: Range) -> tuple[list[Range], list[Range]]:
    """Of two forms of one command, mark only the parameters that differ. Labels may."""
    sides = [*_PARAMETER.finditer(ours, *here)], [*_PARAMETER.finditer(theirs, *there)]
    is_command = ours.startswith("|", here[0]) and theirs.startswith("|", there[0])
    if is_command and all(sides) and sides[0][0][0] == sides[1][0][0]:
        marks = _differing(*sides)
        if any(marks):
            return marks[0] or [here], marks[1] or [there]
    return [here], [there]


def _differing(*sides: list[re.Match[str]]) -> tuple[list[Range], list[Range]]:
    ours, theirs = (
        ["@" if each[0].startswith("@") else each[0] for each in side[:_MOST_COMPARED]]
        for side in sides
    )
    marks: tuple[list[Range], list[Range]] = [], []
    for tag, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        for marked, found in zip(marks, (sides[0][a:b], sides[1][c:d]), strict=True):
            if tag != "equal" and found:
                marked.append((found[0].start(), found[-1].end()))
    return marks


def quote_html(line: str, marks: Iterable[Range], reach: int) -> str:
    """Show the marks, and `reach` characters to each side of them."""
    parts, at, is_first = [], 0, True
    direction = _direction(line)
    if direction == "rtl":
        marks = _widened(line, marks)
    for start, end in sorted(set(marks)):
        if end < at or (end == at and start < end):
            continue
        start = max(start, at)
        parts.append(_shortened(line, at, start, 0 if is_first else reach, reach))
        if start == end:
            parts.append('<mark class="gap" title="Something is missing here"></mark>')
        else:
            parts.append(f"<mark>{_shortened(line, start, end, _MOST_MARKED, reach)}</mark>")
        at, is_first = end, False
    parts.append(_shortened(line, at, len(line), reach * (1 + is_first), 0))
    quoted = "".join(parts) if line.strip() else "<i>(empty)</i>"
    return f'<p class="quote" dir="{direction}">{quoted}</p>'


def _direction(line: str) -> str:
    """That of most of the words. A browser would go by the first letter, often a command's."""
    kinds = Counter(map(unicodedata.bidirectional, _MARKUP.sub("", line)))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _widened(line: str, marks: Iterable[Range]) -> Iterator[Range]:
    """Mark whole commands, since the pieces of one would be laid out from right to left."""
    commands = [each.span() for each in _MARKUP.finditer(line)]
    for start, end in marks:
        touched = [each for each in commands if each[0] < end and start < each[1]]
        yield (min(start, touched[0][0]), max(end, touched[-1][1])) if touched else (start, end)


def _shortened(line: str, start: int, end: int, head: int, tail: int) -> str:
    if end - start <= head + tail + 10:
        return _tinted(line, start, end)
    return f"{_tinted(line, start, start + head)}<i>…</i>{_tinted(line, end - tail, end)}"


def prose_html(words: str) -> str:
    return _tinted(words, 0, len(words))


def _tinted(line: str, start: int, end: int) -> str:
    """Set commands apart from words, unless a lost bar keeps us from telling which is which."""
    if line.count("|") % 2:
        return text(line[start:end])
    is_inside = line.count("|", 0, start) % 2
    pieces = line[start:end].split("|")
    parts = []
    for index, piece in enumerate(pieces):
        if (index + is_inside) % 2:
            command = "|" * (index > 0) + piece + "|" * (index < len(pieces) - 1)
            parts.append(f"<code>{text(command)}</code>" * bool(command))
        else:
            for at, part in enumerate(_TAG.split(piece)):
                parts.append(f"<code>{text(part)}</code>" if at % 2 else text(part))
    return "".join(parts)


MOST_PICTURE_BYTES = 4_500_000
"""With the page's text, and the third that mail adds, this stays under a limit of 10 MB."""

_SCALE = 0.6
_COLORS = 32
_COLORS_OF_A_THEME = 128
_REACH = 70
_REACH_BESIDE_SOURCE = 200
_OF_COMMANDS = frozenset(("unknown-color", "open-effect"))
"""Lesser findings than errors that are about a command."""


class ReportEntry(NamedTuple):
    """Findings of one kind that are about the same text, and the same box."""

    findings: list[Finding]

    @property
    def rule(self) -> Rule:
        return self.findings[0].rule

    @property
    def problems(self) -> int:
        """The letters that one text needs count as one."""
        return 1 if self.rule.code == MISSING_GLYPH.code else len(self.findings)

    @property
    def is_brief(self) -> bool:
        """Whether it is of a kind that comes by the hundred, and gets one row of a list."""
        return bool(self.findings[0].group) and self.rule.code != MISMATCH.code


def entries_of(outcome: Outcome) -> list[ReportEntry]:
    alike: dict[object, list[Finding]] = defaultdict(list)
    for finding in outcome.findings:
        path, line, _, line_id = finding.place
        box = outcome.boxes.get(finding)
        alike[path, line, line_id, finding.rule.code, finding.original, id(box)].append(finding)
    return [ReportEntry(each) for each in alike.values()]


class EntryWriter:
    def __init__(self, outcome: Outcome, names: FileNames) -> None:
        self._outcome, self._excerpts, self._names = outcome, outcome.excerpts, names
        self._painters: dict[str | None, ImagePainter] = {}
        self._picture_bytes = self.pictures_left_out = 0

    def row(self, entry: ReportEntry) -> str:
        first = entry.findings[0]
        if entry.rule.code == MISSING_GLYPH.code:
            letters = dict.fromkeys(each.item for each in entry.findings)
            said = text(", ".join(f"{each} (U+{ord(each):04X})" for each in letters))
        else:
            said = " ".join(map(self._message, entry.findings))
        return f"<li>{self._where(first)} <bdi>{said}</bdi></li>"

    def article(self, entry: ReportEntry) -> str:
        first, rule = entry.findings[0], entry.rule
        messages = dict.fromkeys(map(self._message, entry.findings))
        hints = dict.fromkeys(prose_html(each.hint) for each in entry.findings if each.hint)
        box = self._outcome.boxes.get(first)
        return "".join(
            [
                f'<article><header>{self._where(first)} <a href="#{rule.code}">',
                f"{text(rule.title)}</a></header><div>",
                *(f"<p>{each}</p>" for each in messages),
                self._texts(entry),
                *(f"<p><b>What to do:</b> {each}</p>" for each in hints),
                "</div>",
                self._picture(box, first.place.path) if box else "",
                "</article>",
            ]
        )

    def _picture(self, box: Box, path: str) -> str:
        if self._picture_bytes >= MOST_PICTURE_BYTES:
            self.pictures_left_out += 1
            return ""
        # A common file that only a map leads to has the theme of the files around it.
        themes = self._outcome.themes
        theme = themes.get(path, next(iter(themes.values()), None))
        try:
            image = self._draw(box, theme)
        except UsageError:
            return '<p class="quiet">This box is too large to draw.</p>'
        self._picture_bytes += len(image)
        return image

    def _draw(self, box: Box, theme: str | None) -> str:
        try:
            if theme not in self._painters:
                self._painters[theme] = ImagePainter(Theme.load(theme) if theme else None, _SCALE)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Unknown colours and portraits are findings.
                image = draw_view(View(box), self._painters[theme])
        except FileError as error:
            if not theme:
                raise
            warnings.warn(f"{error}; the report's pictures have no theme", stacklevel=1)
            self._painters[theme] = ImagePainter(None, _SCALE)
            return self._draw(box, theme)
        buffer = io.BytesIO()
        colors = _COLORS_OF_A_THEME if theme else _COLORS
        image.convert("RGB").quantize(colors).save(buffer, "PNG")
        data = base64.b64encode(buffer.getvalue()).decode("ascii")
        return (
            f'<img alt="{text(excerpt(box.text, 300))}" width="{image.width}" '
            f'height="{image.height}" src="data:image/png;base64,{data}">'
        )

    def _message(self, finding: Finding) -> str:
        return prose_html(sentence(self._names.within(finding.message, finding.place.path)))

    def _where(self, finding: Finding) -> str:
        path, line, _, line_id = place = finding.place
        parts = []
        if line and finding.group != Undone.ABSENT:
            noun = "Row" if self._excerpts.is_unit(place) and is_sheet(path) else "Line"
            parts.append(f"<b>{noun} {line}</b>")
        if line_id is not None:
            parts.append(f"id {text(line_id)}")
        return f'<span class="where">{", ".join(parts) or "<b>The whole file</b>"}</span>'

    def _texts(self, entry: ReportEntry) -> str:
        first = entry.findings[0]
        if not first.place.line:
            return ""
        panes = list(self._panes(entry, self._excerpts.line(first.place)))
        if not panes[0][0]:
            return quote_html(*panes[0][1:], _REACH)
        return '<div class="sides">{}</div>'.format(
            "".join(
                f"<div><small>{label}</small>{quote_html(line, marks, _REACH_BESIDE_SOURCE)}</div>"
                for label, line, marks in panes
            )
        )

    def _panes(self, entry: ReportEntry, line: str) -> Iterator[tuple[str, str, list[Range]]]:
        """Yield each text to show, with its label and its marks."""
        first = entry.findings[0]
        marks = [piece_at(line, (it.place.column or 1) - 1, it.length) for it in entry.findings]
        unit, source = self._excerpts.entry(first.place), self._excerpts.original(first.place)
        # A broken command is mended by copying the source's, unless that is the same.
        is_of_command = entry.rule.severity is Severity.ERROR or entry.rule.code in _OF_COMMANDS
        if unit and entry.rule.code == OUTDATED.code:
            now = first.original.text if first.original else ""
            words = ([*_WORD.finditer(each)] for each in (unit.source, now))
            removed, added = _differing(*words) if now else ([], [])
            yield "The source as you got it", unit.source, removed
            if now:
                yield "The source now", now, added
            yield "Translation", line, []
        elif unit and entry.rule.code == MISMATCH.code:
            # What a translation lacks has no place in it, and is told at its start.
            marks = [each for each in marks if each[0]]
            yield "Source", unit.source, [*markup_lacking(unit.source, line)]
            yield "Translation", line, [*marks, *markup_lacking(line, unit.source)]
        elif first.original:
            yield from _beside_source(entry, first.original, line, marks)
        elif is_of_command and source and source.text != line:
            yield f"Source, line {source.line}", source.text, [*markup_lacking(source.text, line)]
            yield "Translation", line, marks
        elif unit and entry.rule.code in _OF_COMMANDS:
            yield "Source", unit.source, [*markup_lacking(unit.source, line)]
            yield "Translation", line, marks
        else:
            yield "", line, marks


def _beside_source(
    entry: ReportEntry, source: Source, line: str, marks: list[Range]
) -> Iterator[tuple[str, str, list[Range]]]:
    ours: list[Range] = []
    theirs: list[Range] = []
    for finding, here in zip(entry.findings, marks, strict=True):
        start = source.offset_of(finding.counterpart.place) if finding.counterpart else None
        if finding.counterpart and start is not None:
            there = piece_at(source.text, start, finding.counterpart.length)
            mine, wanted = narrowed(line, here, source.text, there)
            ours += mine
            theirs += wanted
        else:
            ours.append(here)
    yield f"Source, line {source.line}", source.text, theirs
    is_lost = ours == [(0, 0)] and theirs == [(0, len(source.text))] and line.strip()
    yield "It belongs above this line" if is_lost else "Translation", line, ours


MOST_BYTES = 2_500_000
"""Of the entries, without their pictures."""

_MOST_IN_ONE_RUN = 30
_UNIT_ID = re.compile(r"([^:]+):.*#\d")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_MEANINGS = {
    Severity.ERROR: "These break the game or the translation. Mend them first.",
    Severity.WARNING: "The game goes on, but players may see something wrong.",
    Severity.NOTE: "Worth a look. They may be as you meant them.",
}


def report_html(outcome: Outcome, names: FileNames) -> str:
    return "\n".join(_Page(outcome, names).parts()) + "\n"


class _Page:
    def __init__(self, outcome: Outcome, names: FileNames) -> None:
        self._outcome, self._names = outcome, names
        self._writer = EntryWriter(outcome, names)
        self._entries = entries_of(outcome)
        self._by_file: dict[tuple[str, str], dict[Severity, list[ReportEntry]]] = defaultdict(dict)
        self._counts: Counter[str] = Counter()
        for entry in self._entries:
            self._counts[entry.rule.code] += entry.problems
            in_file = self._by_file[self._heading(entry)]
            in_file.setdefault(entry.rule.severity, []).append(entry)
        self._numbers = {name: number for number, name in enumerate(self._by_file, 1)}
        self._bytes = self._unlisted = 0

    def _heading(self, entry: ReportEntry) -> tuple[str, str]:
        """Return its path, and in a long list for a catalog the file that its id names."""
        place = entry.findings[0].place
        is_split = len(self._entries) > _MOST_IN_ONE_RUN and self._outcome.excerpts.is_unit(place)
        found = _UNIT_ID.match(str(place.line_id)) if is_split else None
        return place.path, found[1] if found else ""

    def _name(self, heading: tuple[str, str]) -> str:
        path, part = heading
        return text(self._names.of(path) + f": {part}" * bool(part))

    def parts(self) -> Iterator[str]:
        outcome, names = self._outcome, self._names
        listing = list(self._listing())  # It decides what there is no room for.
        title = text(f"Dialogue check: {names.title}" if names.title else "Dialogue check")
        style = files(__package__).joinpath("report.css").read_text("utf-8")
        yield '<!doctype html><html lang="en"><meta charset="utf-8">'
        yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
        yield f"<title>{title}</title><style>{style}</style>"
        yield f'<p class="quiet">{title} · {datetime.now().astimezone():%Y-%m-%d %H:%M %Z}</p>'
        gaps = [*_caveats(outcome, names), *self._left_out()]
        yield f"<h1>{self._verdict(bool(gaps))}</h1>"
        yield from _failures_html(outcome, names)
        yield f"<p>{self._extent()}</p>"
        if gaps:
            yield '<section class="gaps"><h2>What this report leaves out</h2><ul>'
            yield from (f"<li>{each}</li>" for each in gaps)
            yield "</ul></section>"
        if self._entries:
            yield from self._kinds()
            yield from self._contents()
            yield from listing
        yield "</html>"

    def _verdict(self, has_gaps: bool) -> str:
        if self._outcome.failures:
            is_begun = self._outcome.checked or self._entries
            return "The check is not complete" if is_begun else "Nothing could be checked"
        if self._entries:
            return self._tally()
        if self._outcome.accepted:
            return "No new problems"
        return "No problems in what was checked" if has_gaps else "No problems found"

    def _tally(self) -> str:
        counts = Counter(RULES[code].severity for code in self._counts.elements())
        *others, last = (count(counts[each], each) for each in Severity if counts[each])
        return f"{', '.join(others)} and {last}" if others else last

    def _extent(self) -> str:
        outcome = self._outcome
        checked = len(outcome.checked)
        noun = f"other {outcome.noun}" if outcome.failures else outcome.noun
        said = [f"{count(checked, noun)} {'was' if checked == 1 else 'were'} checked."]
        said *= bool(checked)
        if outcome.failures and self._entries:
            said.append(f"Found so far: {self._tally()}.")
        if outcome.untranslated:
            said.append(f"Not translated yet: {outcome.untranslated} of {outcome.texts} texts.")
            if same := sum(each.group == Undone.SAME for each in outcome.findings):
                verb = "is" if same == 1 else "are"
                said.append(
                    f"Of those, {same} {verb} the same as in the source, which may be right."
                )
        return " ".join(said)

    def _left_out(self) -> Iterator[str]:
        why = "to keep this file small enough to mail"
        if pictures := self._writer.pictures_left_out:
            yield f"The last {count(pictures, 'picture')}, {why}."
        if self._unlisted:
            yield (
                f"The last {count(self._unlisted, 'problem')}, {why}. They are counted below. "
                f"Ask {SENDER} for a new one when you have mended these."
            )

    def _kinds(self) -> Iterator[str]:
        is_catalog = self._outcome.noun == "catalog"
        yield "<h2>What was found</h2>"
        for severity in Severity:
            for code, number in self._counts.most_common():
                if (rule := RULES[code]).severity is severity:
                    remedy = (is_catalog and rule.remedy_in_catalog) or rule.remedy
                    yield (
                        f'<section class="kind {severity}" id="{code}"><h3>{text(rule.title)} '
                        f'<span class="count">{count(number, severity)}</span></h3>'
                        f"<p>{prose_html(rule.meaning)}</p>"
                        f"<p><b>What to do:</b> {prose_html(remedy)}</p></section>"
                    )

    def _contents(self) -> Iterator[str]:
        urgency = list(Severity).index
        yield '<h2 id="contents">Contents</h2><ul class="contents">'
        for heading in sorted(self._by_file, key=lambda it: min(map(urgency, self._by_file[it]))):
            links = [
                f'<a class="{each}" href="#{each}-{self._numbers[heading]}">'
                f"{count(sum(it.problems for it in entries), each)}</a>"
                for each in Severity
                if (entries := self._by_file[heading].get(each))
            ]
            yield f"<li><span>{self._name(heading)}</span> {' '.join(links)}</li>"
        if self._outcome.noun == "catalog":
            how = "To find a text in your catalog, search for its id."
        else:
            how = "“Line” is the line number that your editor shows. The id is the game's name "
            how += "for a text; in a .txt file, ids count from 0."
        yield f'</ul><p class="quiet">{how}</p>'

    def _listing(self) -> Iterator[str]:
        for severity, meaning in _MEANINGS.items():
            headings = [heading for heading, each in self._by_file.items() if severity in each]
            if not headings:
                continue
            yield f'<section class="{severity}"><h2>{severity.capitalize()}s</h2><p>{meaning}</p>'
            for heading in headings:
                yield (
                    f'<h3 class="file" id="{severity}-{self._numbers[heading]}">'
                    f'{self._name(heading)} <a href="#contents">Contents</a></h3>'
                )
                yield from self._in_file(self._by_file[heading][severity])
            yield "</section>"

    def _in_file(self, entries: list[ReportEntry]) -> Iterator[str]:
        unlisted = self._unlisted
        rows: dict[str, list[str]] = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: entry.is_brief):
            if self._bytes >= MOST_BYTES:
                self._unlisted += entry.problems
            elif entry.is_brief:
                rows[entry.rule.code].append(row := self._writer.row(entry))
                self._bytes += len(row.encode("utf-8", "replace"))
            else:
                article = self._writer.article(entry)
                self._bytes += len(article.partition("<img")[0].encode("utf-8", "replace"))
                yield article
        for code, listed in rows.items():
            title = f'<a href="#{code}">{text(RULES[code].title)}</a>'
            yield f'<div class="list"><p>{title}</p><ul>{"".join(listed)}</ul></div>'
        if more := self._unlisted - unlisted:
            yield f'<p class="quiet">There was no room for {count(more, "further problem")}.</p>'


# What was not checked comes first, since silence about a file reads as praise.

_NAMES_SHOWN = 30
_NOT_YOURS = f"There is nothing to change in your files. Ask {SENDER} to mend it and check again."
_PASSED_OVER = {
    Reason.BACKUP: "Taken for backups",
    Reason.OTHER_KIND: "Not taken for dialogue",
    Reason.NO_COMMANDS: "Not taken for dialogue, having no commands",
    Reason.OUTLYING_FOLDER: "Folders that are links, or that the game does not read",
}


class _Failure(NamedTuple):
    """What the report says of any number of files that failed in the same way."""

    heading: str
    """With a gap for a file's name, or for how many there are."""
    cause: str = ""
    remedy: str = _NOT_YOURS


def _failures_html(outcome: Outcome, names: FileNames) -> Iterator[str]:
    alike: dict[_Failure, dict[str, SetTextError]] = defaultdict(dict)
    for path, error in outcome.failures.items():
        alike[_explained(path, error, names)][path] = error
    for (heading, cause, remedy), errors in alike.items():
        is_one = len(errors) == 1
        what = names.of(min(errors)) if is_one else count(len(errors), "file")
        yield f'<section class="failure error"><h2>{text(heading.format(what))}</h2>'
        lines = {path: _line(error) * bool(cause) for path, error in errors.items()}
        if cause:
            yield f"<p>{text(sentence(cause + lines[min(errors)] * is_one))}</p>"
        if "{}" in heading and not is_one:
            yield f"<p>{text(', '.join(names.of(path) + lines[path] for path in errors))}</p>"
        if stopped := [names.of(it) for it, why in outcome.stopped.items() if why in errors]:
            yield f"<p>Because of that, these were not fully checked: {_listed(stopped)}.</p>"
        yield f"<p><b>What to do:</b> {text(remedy)}</p></section>"


def _explained(path: str, error: SetTextError, names: FileNames) -> _Failure:
    """Only the sender can mend the set-up, and has its causes in the terminal."""
    if os.path.basename(path) == FILE_NAME:
        return _Failure("The project's settings could not be read")
    if not path or not isinstance(error, FileError):
        return _Failure("The check could not be run")
    if names.is_source(path):
        return _Failure("The source could not be read: {}")
    if not names.is_checked(path) and not path.startswith("<"):
        return _Failure("{}, which the check needs, could not be read")
    cause, _, advice = names.within(error.plain, path).partition("; ")
    remedy = f"{sentence(advice or 'mend or replace it')} Then ask {SENDER} to check it again."
    return _Failure("{} could not be read", cause, remedy)


def _line(error: SetTextError) -> str:
    if not (error.place and error.place.line):
        return ""
    return f" ({'row' if is_sheet(error.place.path) else 'line'} {error.place.line})"


def _caveats(outcome: Outcome, names: FileNames) -> Iterator[str]:
    """Yield, as HTML, each further reason why there may be more problems than are listed."""
    for reason, why in _PASSED_OVER.items():
        if passed := [names.of(it) for it, each in outcome.passed_over.items() if each is reason]:
            yield f"{why}, and so not checked: {_listed(passed)}."
    if lone := [names.of(path) for path in outcome.without_source]:
        yield f"Not compared, since the source has no file of the same name: {_listed(lone)}."
    if outcome.of_other_files:
        others = count(outcome.of_other_files, "translation")
        yield f"Not checked: {others} of files that were not at hand."
    if outcome.accepted:
        yield f"Not listed: {count(outcome.accepted, 'known problem')}, accepted earlier."
    if outcome.left_out:
        is_kept, rules = outcome.kinds_to_name()
        titles = ", ".join(f"“{text(rule.title)}”" for rule in rules)
        yield f"{'Only these were' if is_kept else 'Not'} looked for: {titles}."


def _listed(files: Sequence[str]) -> str:
    return text(first_few(files, _NAMES_SHOWN))
