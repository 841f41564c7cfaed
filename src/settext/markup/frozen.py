"""What differs in a game that PyInstaller has frozen: where its files are, and what to advise."""

import os
import sys
from typing import TypeVar

AnyPath = TypeVar("AnyPath", bound=str | os.PathLike[str])


def bundle_folder() -> str | None:
    """Return the folder that holds a frozen game's files; None for a game that is not frozen."""
    return getattr(sys, "_MEIPASS", None)


def located(path: AnyPath) -> AnyPath | str:
    """Return the frozen game's own copy of a relative path that leads to nothing from here."""
    folder = bundle_folder()
    if folder is None or os.path.exists(path):
        return path
    shipped = os.path.join(folder, path)
    return shipped if os.path.exists(shipped) else path


def how_to_get(extra: str, module: str) -> str:
    """Say how to get one of our extras. Whoever runs a frozen game has no pip."""
    if bundle_folder():
        return f"the game was frozen without it; its maker can add --hidden-import {module}"
    return f'in settext\'s folder, run: pip install ".[{extra}]"'


def how_to_ship(path: str) -> str:
    """Return what to add to the message about a file that is not there."""
    folder = bundle_folder()
    if folder is None:
        return ""
    name = os.path.normpath(path).removeprefix(os.path.join(folder, ""))
    if os.path.isabs(name):
        return ""
    option = f'--add-data "{name}:{os.path.dirname(name) or "."}"'
    return f"; the game was frozen without it, and its maker can add {option}"
