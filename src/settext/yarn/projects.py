"""Which files make up a story: one file, all under a folder, or those that a project lists."""

import glob
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from settext.markup.errors import FileError
from settext.markup.files import file_errors, read_text
from settext.markup.source import Place

_EVERY_STORY = ["**/*.yarn"]


class Project(NamedTuple):
    files: list[Path]
    language: str | None = None


def project_at(path: str | os.PathLike[str]) -> Project:
    """A folder with one `.yarnproject` in it stands for that project."""
    path = Path(path)
    with file_errors(path):
        if path.is_dir():
            projects = _matching(path, ["*.yarnproject"])
            if len(projects) != 1:
                return Project(_some(_matching(path, _EVERY_STORY), path))
            path = projects[0]
    return _read_project(path) if path.suffix.lower() == ".yarnproject" else Project([path])


def story_files(path: str | os.PathLike[str]) -> list[Path]:
    return project_at(path).files


def _read_project(path: Path) -> Project:
    place = Place(str(path))
    try:
        settings = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        place = Place(str(path), error.lineno, error.colno)
        raise FileError(f"it is not JSON: {error.msg}", place) from None
    except (RecursionError, ValueError):
        raise FileError("it is nested too deeply, or has a number too long", place) from None
    if not isinstance(settings, dict):
        raise FileError('a project is a JSON object, such as {"sourceFiles": ["*.yarn"]}', place)

    def listed(key: str, default: list[str]) -> list[Path]:
        patterns = default if settings.get(key) is None else settings[key]
        if not isinstance(patterns, list) or not all(
            isinstance(pattern, str) and pattern.isprintable() for pattern in patterns
        ):
            raise FileError(f'"{key}" must be a list of patterns, such as ["*.yarn"]', place)
        return _matching(path.parent, patterns)

    language = settings.get("baseLanguage")
    if not isinstance(language, str | None):
        raise FileError('"baseLanguage" must be a language tag, such as "en"', place)
    excluded = set(listed("excludeFiles", []))
    files = [file for file in listed("sourceFiles", _EVERY_STORY) if file not in excluded]
    return Project(_some(files, path), language)


def _matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    found = set()
    for pattern in patterns:
        # Projects are written on Windows too, where case and the kind of slash do not matter.
        pattern = pattern.replace("\\", "/").replace("**.", "**/*.")
        pattern = glob.escape(pattern).replace("[*]", "*").replace(".yarn", ".[yY][aA][rR][nN]")
        for name in glob.iglob(pattern, root_dir=folder, recursive=True):
            found.add(Path(os.path.normpath(folder / name)))
    return sorted(file for file in found if file.is_file() or not file.exists())


def _some(files: list[Path], path: Path) -> list[Path]:
    if not files:
        raise FileError("it has no .yarn files", Place(str(path)))
    return files
