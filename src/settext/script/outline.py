"""A file's lines as the matcher takes them, and its lines and name as saves and `read` keep them.

The ids in commands are masked, since inserting a line renumbers them.
"""

import glob
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from settext.bugfables.folders import folder_around
from settext.core.files import real_path
from settext.core.languages import language_fault
from settext.core.matching import MatchItem
from settext.core.source import Key
from settext.markup.binding import Binder
from settext.markup.tokens import COMMAND
from settext.script.links import lines_named_in
from settext.script.script import Script
from settext.script.settings import find_settings

_ID = re.compile(r"[\w.-]+")
_LANGUAGE = re.compile(r"([a-z]{2})(?:[-_][A-Za-z]{2,4})?")


class Reference(NamedTuple):
    """A line that a command names: of the dialogue's own script, of a table, or of a map."""

    id: Key
    table: str | None = None
    map: Key | None = None


@lru_cache(maxsize=4096)
def references_in(command: str, binder: Binder) -> tuple[tuple[int, int, Reference], ...]:
    """Return each line that a command names, after where its id starts and ends in the command."""
    named = []
    for start, line, offset in lines_named_in(command, binder):
        if word := _ID.search(command, start + offset):
            named.append((*word.span(), Reference(line.id, line.table, line.map)))
    return tuple(sorted(named))


def with_ids(command: str, ids: list[tuple[int, int, Key]]) -> str:
    for start, end, line_id in reversed(ids):
        command = f"{command[:start]}{line_id}{command[end:]}"
    return command


def masked(markup: str, binder: Binder) -> str:
    def mask(command: re.Match[str]) -> str:
        places = references_in(command[0], binder)
        return with_ids(command[0], [(start, end, "#") for start, end, _ in places])

    return COMMAND.sub(mask, markup)


def digest(text: str, digits: int = 8) -> str:
    import hashlib  # It is slow to load, and plain play needs none.

    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:digits]


def items_of(script: Script, binder: Binder) -> tuple[MatchItem, ...]:
    return _items(tuple([(each, script.source(each).text) for each in script]), binder)


@lru_cache(maxsize=16)
def _items(lines: tuple[tuple[Key, str], ...], binder: Binder) -> tuple[MatchItem, ...]:
    texts = ((key if isinstance(key, str) else None, masked(text, binder)) for key, text in lines)
    return tuple(MatchItem(digest(text), name, text) for name, text in texts)


def written(items: Iterable[MatchItem]) -> str:
    """Return each line's digest, with `=` and its name if it has one."""
    return " ".join(
        str(key) if name is None else f"{key}={quote(str(name))}" for key, name, *_ in items
    )


def read(outline: str) -> list[MatchItem]:
    rows = (each.partition("=") for each in outline.split())
    return [MatchItem(key, unquote(name) if is_named else None) for key, is_named, name in rows]


def folders_telling_apart(path: str) -> str:
    """Return the folders that lead to a file, such as `town/`. Usually it needs none."""
    return _folders(real_path(Path(path)))


@lru_cache(maxsize=256)
def _folders(file: Path) -> str:
    if language := folder_around(file):
        folders = language.map_key(file).split("/")[:-1]
    else:
        settings = find_settings(file.parent).path
        root = real_path(Path(settings).parent) if settings else file.parent.parent
        folders = list(file.parent.relative_to(root).parts) if file.is_relative_to(root) else []
        # A file and its built translations are the same text.
        folders = [each for each in folders if not _is_language(each)]
        if folders and not _has_namesake(file, root):
            return ""
    return "".join(f"{each}/" for each in folders)


def _has_namesake(file: Path, root: Path) -> bool:
    """Look no deeper than the file lies. Of two at different depths, the deeper one differs."""
    name, depth = glob.escape(file.name), len(file.parent.relative_to(root).parts)
    found = (each for above in range(depth + 1) for each in root.glob("*/" * above + name))
    return any(each != file and not _is_language(each.parent.name) for each in found)


def _is_language(folder: str) -> bool:
    found = _LANGUAGE.fullmatch(folder)
    return bool(found and not language_fault(found[1]))
