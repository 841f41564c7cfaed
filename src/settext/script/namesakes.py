"""Tells apart the files of one name in a project's folders. Their passages have the same ids."""

import glob
import re
from functools import lru_cache
from pathlib import Path

from settext.languages import language_fault
from settext.markup.files import real_path
from settext.script.folders import folder_around
from settext.script.settings import find_settings

_LANGUAGE = re.compile(r"([a-z]{2})(?:[-_][A-Za-z]{2,4})?")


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
