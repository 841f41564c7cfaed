"""Text and file names on their way into the page. It is sent to others, so no path is whole."""

import os
from collections.abc import Sequence
from html import escape
from pathlib import Path

from settext.core.errors import printable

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
