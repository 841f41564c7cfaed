"""Says briefly which files were left alone, on standard error so that JSON stays whole."""

from collections.abc import Mapping
from pathlib import Path

from settext.cli.output import note
from settext.project.discovery import Reason, passed_over_notes


def note_passed_over(reasons: Mapping[Path, Reason]) -> None:
    for each in passed_over_notes(reasons):
        note(each)
