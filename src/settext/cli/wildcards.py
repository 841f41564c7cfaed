"""Expands `*` and `?` in paths, since the shells of Windows do not."""

import glob
import os

from settext.markup.errors import FileError, UsageError
from settext.markup.source import Place


def matching_paths(pattern: str) -> list[str]:
    """Return the paths that an argument stands for. A file of that very name comes first."""
    if not pattern:  # As from a shell variable that is not set. `Path` would read it as ".".
        raise UsageError("a path is empty; write . for the working folder")
    if os.path.lexists(pattern) or not {"*", "?"} & set(pattern):
        return [pattern]
    # Brackets are common in the names of folders, and no wildcard on Windows.
    found = sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True))
    if not found:
        raise FileError("no file matches this", Place(pattern))
    return found


def one_path(pattern: str) -> str:
    first, *others = matching_paths(pattern)
    if others:
        raise FileError(f"{len(others) + 1} files match this; name one", Place(pattern))
    return first
