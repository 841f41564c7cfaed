"""The page's State box, line by line, so that a bad entry spoils only itself."""

from collections.abc import Callable
from typing import NamedTuple

from settext.markup.errors import UsageError, excerpt
from settext.preview.panes import Json


class Entries(NamedTuple):
    sound: list[str]
    notes: list[Json]
    faults: list[str]


def read_entries(text: str, judge: Callable[[str], str | None]) -> Entries:
    """`judge` raises a `UsageError` for an entry that cannot apply, and may return a remark."""
    entries = Entries([], [], [])
    for line, entry in enumerate(text.split("\n")):
        try:
            if not entry.strip():
                continue
            if remark := judge(entry):
                entries.notes.append({"line": line, "severity": "note", "message": remark})
            entries.sound.append(entry)
        except UsageError as error:
            entries.faults.append(error.cause)
            quoted = f"'{excerpt(entry)}'"  # The page shows the entry itself.
            cause = error.cause.removeprefix(f"in {quoted}, ").removeprefix(f"{quoted} ")
            entries.notes.append({"line": line, "severity": "error", "message": cause})
    return entries
