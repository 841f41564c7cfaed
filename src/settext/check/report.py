"""The HTML report, for a translator who has no settext.

The page says what was not checked, explains each kind of problem, and then lists the entries. An
entry is what is wrong at one place, with its text, its source and a picture of its box. The page is
sent to others, so no path in it is whole.
"""

import base64
import io
import os
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from settext.check.findings import Finding, Rule, Severity
from settext.check.outcome import Outcome
from settext.check.quotes import prose_html, quotes_html, text
from settext.check.rules import RULES
from settext.check.rules.display import MISSING_GLYPH
from settext.check.rules.translation import MISMATCH, Undone
from settext.core.errors import (
    FileError,
    SetTextError,
    UsageError,
    count,
    excerpt,
    first_few,
)
from settext.core.lists import grouped
from settext.draw.context import View
from settext.draw.pictures import ImagePainter, draw_view
from settext.layout.box import Box
from settext.script.recognition import Reason
from settext.script.settings import FILE_NAME
from settext.translation.files import is_sheet

_SENDER = "whoever sent you this report"


def _sentence(message: str) -> str:
    """Give a message a capital and a full stop, unless it starts with a name such as a file's."""
    is_word = message.partition(" ")[0].isalpha()
    message = message[0].upper() + message[1:] if is_word else message
    return message if message.endswith((".", "?", "'")) else f"{message}."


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


MOST_PICTURE_BYTES = 4_500_000
"""With the page's text, and the third that mail adds, this stays under a limit of 10 MB."""

_SCALE = 0.6
_COLORS = 32
_COLORS_OF_A_THEME = 128


class _ReportEntry(NamedTuple):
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


def _entries_of(outcome: Outcome) -> list[_ReportEntry]:
    def key(finding: Finding) -> object:
        line, box = finding.place._replace(column=None), outcome.boxes.get(finding)
        return line, finding.rule.code, finding.original, id(box)

    return [_ReportEntry(each) for each in grouped(outcome.findings, key).values()]


class _EntryWriter:
    def __init__(self, outcome: Outcome, names: FileNames) -> None:
        self._outcome, self._excerpts, self._names = outcome, outcome.excerpts, names
        self._painters: dict[str | None, ImagePainter] = {}
        self._picture_bytes = self.pictures_left_out = 0

    def row(self, entry: _ReportEntry) -> str:
        first = entry.findings[0]
        if entry.rule.code == MISSING_GLYPH.code:
            letters = dict.fromkeys(each.item for each in entry.findings)
            said = text(", ".join(f"{each} (U+{ord(each):04X})" for each in letters))
        else:
            said = " ".join(map(self._message, entry.findings))
        return f"<li>{self._where(first)} <bdi>{said}</bdi></li>"

    def article(self, entry: _ReportEntry) -> str:
        first, rule = entry.findings[0], entry.rule
        messages = dict.fromkeys(map(self._message, entry.findings))
        hints = dict.fromkeys(prose_html(each.hint) for each in entry.findings if each.hint)
        box = self._outcome.boxes.get(first)
        return "".join(
            [
                f'<article><header>{self._where(first)} <a href="#{rule.code}">',
                f"{text(rule.title)}</a></header><div>",
                *(f"<p>{each}</p>" for each in messages),
                quotes_html(entry.findings, self._excerpts),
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
                self._painters[theme] = ImagePainter.load(theme, _SCALE)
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
        return prose_html(_sentence(self._names.within(finding.message, finding.place.path)))

    def _where(self, finding: Finding) -> str:
        path, line, _, line_id = place = finding.place
        parts = []
        if line and finding.group != Undone.ABSENT:
            noun = "Row" if self._excerpts.is_unit(place) and is_sheet(path) else "Line"
            parts.append(f"<b>{noun} {line}</b>")
        if line_id is not None:
            parts.append(f"id {text(line_id)}")
        return f'<span class="where">{", ".join(parts) or "<b>The whole file</b>"}</span>'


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
        self._writer = _EntryWriter(outcome, names)
        self._entries = _entries_of(outcome)
        self._by_file: dict[tuple[str, str], dict[Severity, list[_ReportEntry]]] = defaultdict(dict)
        self._counts: Counter[str] = Counter()
        for entry in self._entries:
            self._counts[entry.rule.code] += entry.problems
            in_file = self._by_file[self._heading(entry)]
            in_file.setdefault(entry.rule.severity, []).append(entry)
        self._numbers = {name: number for number, name in enumerate(self._by_file, 1)}
        self._bytes = self._unlisted = 0

    def _heading(self, entry: _ReportEntry) -> tuple[str, str]:
        """Return its path, and in a long list for a catalog the file that its id names."""
        place = entry.findings[0].place
        is_split = len(self._entries) > _MOST_IN_ONE_RUN and self._outcome.excerpts.is_unit(place)
        found = _UNIT_ID.match(str(place.line_id)) if is_split else None
        return place.path, found[1] if found else ""

    def _name(self, heading: tuple[str, str]) -> str:
        path, part = heading
        return text(f"{self._names.of(path)}: {part}" if part else self._names.of(path))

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
        verb = "was" if checked == 1 else "were"
        said = [f"{count(checked, noun)} {verb} checked."] if checked else []
        if outcome.failures and self._entries:
            said.append(f"Found so far: {self._tally()}.")
        if outcome.untranslated:
            left = f"{outcome.untranslated} of {outcome.texts} texts{outcome.words_left}"
            said.append(f"Not translated yet: {left}.")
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
                f"Ask {_SENDER} for a new one when you have mended these."
            )

    def _kinds(self) -> Iterator[str]:
        is_catalog = self._outcome.noun == "catalog"
        yield "<h2>What was found</h2>"
        for severity in Severity:
            for code, number in self._counts.most_common():
                if (rule := RULES[code]).severity is severity:
                    remedy = (is_catalog and rule.remedy_in_catalog) or rule.remedy
                    if rule is MISSING_GLYPH:  # Its rows have no room for a hint.
                        hints = (it.hint for it in self._outcome.findings if it.rule is rule)
                        remedy = " ".join([remedy, *filter(None, hints)])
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

    def _in_file(self, entries: list[_ReportEntry]) -> Iterator[str]:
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
_NOT_YOURS = f"There is nothing to change in your files. Ask {_SENDER} to mend it and check again."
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
    errors = outcome.failures
    alike = grouped(errors, lambda path: _explained(path, errors[path], names))
    for (heading, cause, remedy), paths in alike.items():
        is_one = len(paths) == 1
        what = names.of(paths[0]) if is_one else count(len(paths), "file")
        yield f'<section class="failure error"><h2>{text(heading.format(what))}</h2>'
        lines = {path: _line(errors[path]) if cause else "" for path in paths}
        if cause:
            yield f"<p>{text(_sentence(cause + lines[paths[0]] if is_one else cause))}</p>"
        if "{}" in heading and not is_one:
            yield f"<p>{text(', '.join(names.of(path) + lines[path] for path in paths))}</p>"
        if stopped := [names.of(it) for it, why in outcome.stopped.items() if why in lines]:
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
    remedy = f"{_sentence(advice or 'mend or replace it')} Then ask {_SENDER} to check it again."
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
