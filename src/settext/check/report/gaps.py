"""What was not checked. It comes first, since silence about a file reads as praise."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from settext.check.findings import count
from settext.check.outcome import Outcome
from settext.check.report.words import SENDER, Names, sentence, text
from settext.core.errors import FileError, SetTextError
from settext.project.discovery import Reason
from settext.script.settings import FILE_NAME
from settext.translation.files import is_sheet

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


def failures_html(outcome: Outcome, names: Names) -> Iterator[str]:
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


def _explained(path: str, error: SetTextError, names: Names) -> _Failure:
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


def caveats(outcome: Outcome, names: Names) -> Iterator[str]:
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
        titles = ", ".join(f"“{text(rule.plain.title)}”" for rule in rules)
        yield f"{'Only these were' if is_kept else 'Not'} looked for: {titles}."


def _listed(files: Sequence[str]) -> str:
    more = len(files) - _NAMES_SHOWN
    return text(", ".join(files[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0))
