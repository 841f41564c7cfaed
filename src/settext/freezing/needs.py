"""What a frozen game needs: the dialogue files that its code names, and settext's optional parts.

Paths are put together in too many ways to follow. So a file is shipped if some string is the
end of its path, as "story.yarn" is, or the ".po" of f"{language}.po".
"""

import glob
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePath
from types import CodeType
from typing import Any

from settext.bugfables.folders import folder_around
from settext.core.errors import SetTextError
from settext.core.files import glimpse, holds_packages, read_text
from settext.draw.theme import Theme
from settext.fonts.bmfont import read_description
from settext.fonts.faces import faces_in, neighbours
from settext.fonts.font import OUTLINE_ENDINGS, is_wide
from settext.fonts.loading import BITMAP_ENDINGS, TABLE_ENDING, load_font
from settext.markup.commands import COMMANDS, RICH_COMMANDS
from settext.project.discovery import ScriptFinder
from settext.script.clips import is_pattern, wildcard
from settext.script.recognition import (
    LINE_FILE_ENDINGS,
    MEDIA_ENDINGS,
    SOUND_ENDINGS,
    has_script_name,
    holds_commands,
    is_backup,
)
from settext.script.script import STORY_SUFFIXES, Loader
from settext.script.settings import FILE_NAME, read_settings
from settext.translation.files import is_catalog, read_catalog
from settext.yarn.projects import project_at

WORDED = {".yarn", ".toml", *filter(None, LINE_FILE_ENDINGS)}
_SURELY_OURS = {*STORY_SUFFIXES, ".po", ".fnt", *OUTLINE_ENDINGS}
_OUTPUT_FOLDERS = ("build", "dist")
_LICENCE = re.compile(r"ofl|licen[cs]e|copying", re.IGNORECASE)
_LONGEST_PATH = 1000


def files_named(strings: Collection[str], home: Path) -> list[Path]:
    """Return the files at or below `home` that settext may read for a game with these strings."""
    names = {each.replace("\\", "/").lower() for each in strings if len(each) < _LONGEST_PATH}
    names = {name.removeprefix("./").lstrip("*").rstrip("/") for name in names}
    clips = [
        wildcard(it.lstrip("./")) for it in names if it.endswith(SOUND_ENDINGS) and is_pattern(it)
    ]
    pending = [
        file
        for file in _files_under(home)
        if _is_named(file, home, names) or any(map(PurePath(str(file).lower()).match, clips))
    ]
    if (home / FILE_NAME).is_file():
        pending.append(home / FILE_NAME)
    found: set[Path] = set()
    while pending:
        file = Path(os.path.normpath(pending.pop()))
        if file not in found and file.is_relative_to(home) and os.path.isfile(file):
            found.add(file)
            # The game reports a faulty file when it opens it, with more to go on than we have.
            with suppress(SetTextError, tomllib.TOMLDecodeError):
                pending += _needed_by(file)
    return sorted(found)


def _files_under(home: Path) -> Iterator[Path]:
    for path, folders, names in os.walk(home):
        here = Path(path)
        folders[:] = [
            name
            for name in folders
            if not (name.startswith(".") or name in _OUTPUT_FOLDERS)
            and not (holds_packages(here / name) or is_backup(here / name))
        ]
        yield from (here / name for name in names if not name.startswith("."))


def _is_named(file: Path, home: Path, names: set[str]) -> bool:
    path, suffix = "/" + file.relative_to(home).as_posix().lower(), file.suffix.lower()
    # "a.po" is no name for "ja.po", but "_ja.po" and ".po" are.
    starts = range(len(path) - len(suffix) + 1) if suffix else ()
    endings = [
        path[at:]
        for at in starts
        if path[at:] in names and (not path[at].isalnum() or path[at - 1] == "/")
    ]
    is_named_in_full = any(len(each) >= len(file.name) for each in endings)
    if suffix in MEDIA_ENDINGS:
        return is_named_in_full
    if suffix in STORY_SUFFIXES:
        folders = file.relative_to(home).parents[:-1]
        if any({each.as_posix().lower(), each.name.lower()} & names for each in folders):
            return True
    if not is_named_in_full and is_backup(file):
        return False
    return bool(endings) and (suffix in _SURELY_OURS or _reads_as_ours(file, names))


def _reads_as_ours(file: Path, names: set[str]) -> bool:
    """A TOML, CSV, XML or text file may as well hold passwords, which must not be handed out."""
    suffix = file.suffix.lower()
    with suppress(SetTextError):
        if _is_script(file, names):
            return True
    with suppress(SetTextError):
        if is_catalog(file):
            return bool(read_catalog(file).entries)
        if suffix in BITMAP_ENDINGS:
            return bool(read_description(str(file)).chars)
        if suffix in (".toml", TABLE_ENDING):
            return bool(Theme.load(file) if suffix == ".toml" else load_font(file))
    return False


def _is_script(file: Path, names: set[str]) -> bool:
    """An editor may guess at a misspelt command. Here a wrong guess would hand out the file."""
    suffix, text = file.suffix.lower(), glimpse(file) or ""
    if suffix == ".toml":
        with suppress(SetTextError, tomllib.TOMLDecodeError):
            lines = tomllib.loads(read_text(file))
            if isinstance(lines.get("start"), str) and has_script_name(file):
                return True
            text = "\n".join(strings_in(lines))
    # Commands that only the game's code declares are among its strings.
    # A capitalised word may be one by chance, so it counts only beside a command of ours.
    words, known = re.findall(r"\|(\w+)", text), {*COMMANDS, *RICH_COMMANDS}
    has_ours = any(word.lower() in known for word in words)
    own = names.intersection(word.lower() for word in words if has_ours or word[0].islower())
    if suffix in WORDED and holds_commands(text, known | own):
        return True
    return not ScriptFinder(Loader(), ()).reason_against(file, folder_around(file), False, text)


def _needed_by(file: Path) -> Iterator[Path]:
    suffix, folder = file.suffix.lower(), file.parent
    if suffix in WORDED or suffix in STORY_SUFFIXES:
        yield from (each / FILE_NAME for each in file.parents)
    if suffix == ".yarnproject":
        yield from project_at(file).files
    elif suffix == ".toml":
        yield from (folder / each for each in strings_in(tomllib.loads(read_text(file))))
        if file.name == FILE_NAME and (voice := read_settings(file).voice):
            yield from map(Path, glob.iglob(wildcard(voice)))
    elif suffix in OUTLINE_ENDINGS + BITMAP_ENDINGS:
        yield from (each for each in folder.iterdir() if _is_font_licence(each))
    if suffix in OUTLINE_ENDINGS:
        for face in faces_in([str(file)])[:1]:
            yield from (Path(each.path) for each in neighbours(face) if each.family == face.family)
    elif suffix in BITMAP_ENDINGS:
        yield from (folder / page for page, _ in read_description(str(file)).pages.values())


def _is_font_licence(file: Path) -> bool:
    return file.suffix.lower() in ("", ".txt", ".md") and bool(_LICENCE.search(file.name))


_CJK_PACKAGE = "noto_cjk_sans_jp_regular"


def extra_modules(strings: Collection[str], files: Collection[Path], has_xlsx: bool) -> list[str]:
    """Return the modules to add, of those that are installed."""
    modules = []
    settings = (read_settings(file) for file in files if file.name == FILE_NAME)
    hyphenates = "hyphenate" in strings or any(each.options.get("hyphenate") for each in settings)
    if hyphenates and find_spec("pyphen"):
        modules.append("pyphen")
    names = (*strings, *(file.name for file in files))
    uses_workbooks = has_xlsx or any(name.lower().endswith(".xlsx") for name in names)
    if uses_workbooks and find_spec("openpyxl"):
        modules.append("settext.translation.formats.xlsx")
    if find_spec(_CJK_PACKAGE) and _lacks_cjk_letters(strings, files):
        modules.append(_CJK_PACKAGE)
    return modules


def _lacks_cjk_letters(strings: Collection[str], files: Collection[Path]) -> bool:
    used = set("".join((*strings, *_texts(files))))
    letters = {letter for letter in used if is_wide(letter) and letter.isalpha()}  # No emoji.
    for file in files:
        if file.suffix.lower() in BITMAP_ENDINGS:
            with suppress(SetTextError):
                drawn = read_description(str(file)).chars
                letters = {letter for letter in letters if ord(letter) not in drawn}
    faces = faces_in(str(file) for file in files if file.suffix.lower() in OUTLINE_ENDINGS)
    return not all(any(face.has(letter) for face in faces) for letter in letters)


def _texts(files: Collection[Path]) -> Iterator[str]:
    for file in files:
        try:
            if is_catalog(file):
                yield from (entry.translation for entry in read_catalog(file).entries)
            elif file.suffix.lower() in WORDED:
                yield read_text(file)
        except SetTextError:
            yield "字"  # In some other encoding, it may well hold such letters.


def _constants(value: object) -> Iterator[object]:
    yield value
    if isinstance(value, CodeType):
        yield from _constants(value.co_consts)
    elif isinstance(value, dict):
        yield from _constants(list(value.values()))
    elif isinstance(value, list | tuple | frozenset):
        for part in value:
            yield from _constants(part)


def strings_in(value: list[CodeType] | dict[str, Any]) -> set[str]:
    """Return those of TOML, or code's literals, fixed parts of f-strings and keywords of calls."""
    return {each for each in _constants(value) if isinstance(each, str)}


def names_in(module: CodeType) -> set[str]:
    """Return the globals, attributes and imports."""
    functions = (each for each in _constants(module) if isinstance(each, CodeType))
    return {part for each in functions for name in each.co_names for part in name.split(".")}


# These import numpy where it happens to be installed, and work without it.
_WORK_WITHOUT_NUMPY = ("pygame", "PIL")
_PYGAME_ARRAYS = {"surfarray", "sndarray"}


def _package(node: Any) -> str:
    return str(node.identifier).partition(".")[0]


def font_packages(graph: Any) -> set[str]:
    """Return those that the game imports of the family that our default font comes in."""
    return {name for name in map(_package, graph.nodes()) if name.startswith("fontpkg_")}


def game_code(graph: Any, folders: Sequence[str]) -> list[CodeType]:
    """Return the scripts, and the modules that are imported from the game's own folders."""

    def is_own(node: Any) -> bool:
        homes = (Path(folder, _package(node)) for folder in folders)
        file = Path(re.sub(r"\.pyw?$", "", node.filename))
        return type(node).__name__ == "Script" or any(map(file.is_relative_to, homes))

    return [node.code for node in graph.nodes() if node.code and is_own(node)]


def drop_unused_numpy(graph: Any) -> None:
    """numpy is 40 MB. It stays if any other module imports it, or uses pygame's arrays."""
    nodes = list(graph.nodes())
    others = (node for node in nodes if _package(node) not in ("pygame", "numpy"))
    if any(node.code and names_in(node.code) & _PYGAME_ARRAYS for node in others):
        return
    for node in nodes:
        if _package(node) in _WORK_WITHOUT_NUMPY:
            for imported in list(graph.outgoing(node)):
                if imported and _package(imported) == "numpy":
                    graph.removeReference(node, imported)
