"""Which files make up a story: one file, all under a folder, or those that a project lists."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from settext.core.errors import FileError
from settext.core.files import file_errors, holds_packages, read_text, real_path
from settext.core.source import Place

_EVERY_STORY = ["**/*.yarn"]
_OLDER_PROJECT = re.compile(r"\s*title:")
_DEFINITIONS = "*.ysls.json"
_AT_ROOT = ("ProjectSettings", "project.godot", ".git", "settext.toml")
"""What the top folder of a game has."""
# Yarn Spinner allows comments and trailing commas in a project's JSON. A string is kept as it is.
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[]}])', re.DOTALL)


class YarnProject(NamedTuple):
    files: list[Path]
    language: str | None = None


def project_at(path: str | os.PathLike[str]) -> YarnProject:
    """Return the files of all the stories at a path."""
    parts = projects_at(Path(path))
    if len(parts) == 1:
        return parts[0]
    languages = {part.language for part in parts}
    files = sorted({file for part in parts for file in part.files})
    return YarnProject(files, languages.pop() if len(languages) == 1 else None)


def projects_at(path: Path) -> list[YarnProject]:
    """Return the stories at a path. Only a folder can have several.

    A folder with one `.yarnproject` at its top stands for that. In any other, each project is a
    story, and so are the files that lie outside the folders of all projects.
    """
    with file_errors(path):
        if not path.is_dir():
            is_project = path.suffix.lower() == ".yarnproject"
            return [_read_project(path) if is_project else YarnProject([path])]
    if len(own := _matching(path, ["*.yarnproject"])) == 1:
        return [_read_project(own[0])]
    found = list(filter(lists_files, _matching(path, ["**/*.yarnproject"])))
    projects, homes = list(map(_read_project, found)), {file.parent for file in found}
    listed = {file for project in projects for file in project.files}
    others = (file for file in stories_under(path) if file not in listed)
    loose = [file for file in others if homes.isdisjoint(file.parents)]
    return [*projects, YarnProject(_some(loose, path))] if loose or not projects else projects


def lists_files(project: Path) -> bool:
    """An older Yarn Spinner's project is a node, and its list of files is kept by Unity."""
    return os.path.isfile(project) and not _OLDER_PROJECT.match(read_text(project))


def files_in(folder: Path) -> list[Path]:
    """Return the `.yarn` files of a folder, without those of its subfolders."""
    return [file for file in _matching(folder, ["*.yarn"]) if os.path.isfile(file)]


def has_stories(folder: Path) -> bool:
    return bool(stories_under(folder) or _matching(folder, ["**/*.yarnproject"]))


def stories_under(folder: Path) -> list[Path]:
    """Return every `.yarn` file at any depth, whichever project it is in."""
    return _matching(folder, _EVERY_STORY)


def language_of_table(table: Path) -> str | None:
    """Return the language that a project near a string table lists it under."""
    table = Path(os.path.abspath(table))
    for depth, folder in enumerate(table.parents):
        is_root = folder.name == "Assets" or os.path.exists(folder / "project.godot")
        below = "**/" if is_root else "*/" if depth < 2 else ""
        for pattern in dict.fromkeys(("*.yarnproject", f"{below}*.yarnproject")):
            with suppress(OSError):
                for project in sorted(folder.glob(pattern)):
                    if language := next(_languages_of(table, project), None):
                        return language
        if is_root:
            break
    return None


def _languages_of(table: Path, project: Path) -> Iterator[str]:
    # A faulty project may be another story's. Whoever loads it is told.
    with suppress(FileError):
        listed = _settings_in(project).get("localisation")
        for language, files in listed.items() if isinstance(listed, dict) else ():
            name = str(files.get("strings") if isinstance(files, dict) else "").replace("\\", "/")
            inside = re.sub(r"^(?:res:/|\$\{UnityProjectRoot\})/", "", name)
            starts = project.parents if inside != name else [project.parent]
            wanted = (os.path.normpath(start / inside).lower() for start in starts)
            if str(table).lower() in wanted:
                yield language


def definition_files(home: Path) -> list[Path]:
    """Return the `.ysls.json` files that a project names, or else those of the game around it."""
    folders = [home := real_path(home), *home.parents]
    is_root = (any(os.path.exists(it / name) for name in _AT_ROOT) for it in folders)
    root = next(compress(folders, is_root), home)
    patterns = []
    for project in filter(lists_files, _matching(home, ["*.yarnproject"])):
        named = _settings_in(project).get("definitions", [])
        if not _are_patterns(named := [named] if isinstance(named, str) else named):
            raise FileError('"definitions" must be a path or a list of them', Place(str(project)))
        patterns += named
    up = os.path.relpath(root, home)
    found = _matching(home, [it.replace("${workspaceRoot}", up) for it in patterns], _DEFINITIONS)
    places = folders[: folders.index(root) + 1]
    places.append(root / "ProjectSettings/Packages/dev.yarnspinner")
    return found or [file for place in places for file in _matching(place, [_DEFINITIONS])]


def _are_patterns(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(it, str) and it.isprintable() for it in value)


def _settings_in(path: Path) -> dict[str, object]:
    if _OLDER_PROJECT.match(text := read_text(path)):
        cause = "this project is from an older Yarn Spinner, and lists no files; upgrade it"
        raise FileError(f"{cause}, or name the .yarn files themselves", Place(str(path)))
    return read_json(text, path, '{"sourceFiles": ["*.yarn"]}')


def read_json(text: str, path: Path, example: str) -> dict[str, Any]:
    """Return one of Yarn Spinner's files, with its own keys in lower case."""
    place = Place(str(path))
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    try:
        settings = json.loads(text)
    except json.JSONDecodeError as error:
        place = Place(str(path), error.lineno, error.colno)
        raise FileError(f"it is not JSON: {error.msg}", place) from None
    except (RecursionError, ValueError):
        raise FileError("it is nested too deeply, or has a number too long", place) from None
    if not isinstance(settings, dict):
        raise FileError(f"it must be a JSON object, such as {example}", place)
    return lowered(settings)


def lowered(data: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in data.items() if value is not None}


def _read_project(path: Path) -> YarnProject:
    place, settings = Place(str(path)), _settings_in(path)

    def listed(key: str, default: list[str], any_file: str) -> list[Path]:
        patterns = settings.get(key.lower(), default)
        if not _are_patterns(patterns):
            raise FileError(f'"{key}" must be a list of patterns, such as ["*.yarn"]', place)
        return _matching(path.parent, patterns, any_file)

    language = settings.get("baselanguage")
    if not isinstance(language, str | None):
        raise FileError('"baseLanguage" must be a language tag, such as "en"', place)
    excluded = set(listed("excludeFiles", [], "*"))
    included = listed("sourceFiles", _EVERY_STORY, "*.yarn")
    files = [file for file in included if excluded.isdisjoint((file, *file.parents))]
    return YarnProject(_some(files, path), language)


def _matching(folder: Path, patterns: Iterable[str], any_file: str = "*.yarn") -> list[Path]:
    """Return what the patterns match. A `*` passes over hidden files and installed packages."""
    found = set()
    for pattern in patterns:
        # Projects are written on Windows too, where case and the kind of slash do not matter.
        whole = Path(re.sub(r"/\Z", "/**", pattern.replace("\\", "/")))
        parts = [_glob_for(part) for part in whole.parts[bool(whole.anchor) :]]
        if not parts or parts[-1] == "**":
            parts.append("*")
        if parts[-1] in ("*", "*.*"):  # Unity puts a `.meta` file beside each story.
            parts[-1] = _glob_for(any_file)
        start = folder / whole.anchor
        with file_errors(folder):
            for match in start.glob("/".join(parts)):
                steps = (match, *match.parents)[: len(match.relative_to(start).parts)]
                unnamed = (step for step in steps if step.name not in whole.parts)
                if not any(step.name.startswith(".") or holds_packages(step) for step in unnamed):
                    found.add(Path(os.path.normpath(match)))
    return sorted(found)


def _glob_for(part: str) -> str:
    if part == "**":
        return part
    single = re.sub(r"\*+", "*", part)
    escaped = re.sub(r"[\w\[?]", lambda it: f"[{it[0]}{it[0].swapcase()[0]}]", single)
    return f"**/{escaped}" if part.startswith("**.") else escaped


def _some(matches: list[Path], path: Path) -> list[Path]:
    # A broken link stays, for the reader to report.
    files = [file for file in matches if os.path.isfile(file) or not os.path.exists(file)]
    if not files:
        raise FileError("it has no .yarn files", Place(str(path)))
    return files
