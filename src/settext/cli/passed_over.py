"""Says briefly which files were left alone, on standard error so that JSON stays whole."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from settext.check.targets import Reason
from settext.cli.output import note

_NAMES_SHOWN = 5
_EXPLANATIONS = {
    Reason.BACKUP: "backups",
    Reason.OTHER_KIND: "other kinds of file",
    Reason.NO_COMMANDS: "no SetText commands; name a script, or list it in settext.toml",
    Reason.OUTLYING_FOLDER: "folders that are links or that the game does not read; name them",
}


def note_passed_over(reasons: Mapping[Path, Reason]) -> None:
    for reason, explanation in _EXPLANATIONS.items():
        if names := [str(path) for path, each in reasons.items() if each is reason]:
            note(f"passed over {first_few(names)} ({explanation})")


def first_few(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)
