"""The scripts that an editor has open, each in the project that `check` would take it with."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile
from pathlib import Path

from settext.bugfables.folders import folder_around
from settext.core.errors import FileError, SetTextError
from settext.core.files import real_path
from settext.project.document import document_of
from settext.project.document.interface import Document
from settext.project.project import Project, is_script
from settext.project.story_files import StoryFiles
from settext.project.watch import Watch
from settext.script.settings import find_settings
from settext.script.toml import named_lines
from settext.yarn.parser import parse

_STATEMENT = re.compile(
    r"[^#=\r\n]*=[ \t]*(\"{3}|'{3})(?:(?!\1|\r?\n(?:[\w.-]+ *=|\[[\w.-]+\]\s))[\s\S])*[^\r\n]*"
    r"|[^\r\n]+"
)
"""A row of TOML, or a string of several rows. One that is not closed ends before the next key."""


class OpenFiles:
    def __init__(self) -> None:
        self.texts: dict[Path, str] = {}
        """Of the open scripts. One stays a script until it is closed, whatever is typed."""
        self._folders: list[Path] = []
        self._forget_disk()

    def _forget_disk(self) -> None:
        self.watch = Watch()
        self._search: Callable[..., Project] = cache(lambda *paths: Project(paths))
        self._saved = cache(self._project_for)
        self._forget_texts()

    def _forget_texts(self) -> None:
        self._edited = cache(partial(Project.with_unsaved, texts=self.texts))
        self.document = cache(lambda path: document_of(self.project(path), path))
        """Raises a `SetTextError` if the file or its settings cannot be read."""

    def put(self, path: Path, text: str | None) -> bool:
        """Take a file's text in the editor, or None once it is closed. Say if it is a script."""
        with self.watch.listening():
            if not (path in self.texts or (text is not None and is_script(path, text))):
                return False
        if text is None:
            del self.texts[path]
        else:
            self.texts[path] = text
        self._forget_texts()
        return True

    def refresh(self, folders: list[Path]) -> bool:
        """Forget all that was read if the disk or the editor's folders have changed, and say so."""
        if has_changed := self.watch.has_changed() or folders != self._folders:
            self._folders = folders
            self._forget_disk()
        return has_changed

    def project(self, path: Path) -> Project:
        """Return a file's project, with the open texts laid over it."""
        return self._edited(self._saved(path))

    def readable(self, path: Path) -> Document:
        """Return an open script. Of TOML that does not parse, return as much as does."""
        with suppress(FileError):
            return self.document(path)
        texts = {path: _readable_toml(self.texts[path])} if path.suffix.lower() == ".toml" else {}
        return document_of(self.project(path).with_unsaved(texts), path)

    def _project_for(self, path: Path) -> Project:
        alone = self._search(path)
        if not alone.is_story(path):
            top = next(self._folders_around(path), None)
            if not top:
                return alone
            project = self._search(top)
            return project if path in project.script_files else self._search(top, path)
        (story := alone.files_of_story(path)).note_folders()
        if story.has_project:
            return self._search(*story.files)
        new = {} if os.path.lexists(path) else {path: self.texts.get(path, "")}
        # Without a Yarn project, the story is the widest folder in which no title comes twice.
        for folder in self._folders_around(path):
            with suppress(SetTextError):
                project = self._search(folder).with_unsaved(new)
                if (wide := project.story_of.get(path)) and not _repeats_title(project, wide):
                    return self._search(folder)
        return alone

    def _folders_around(self, path: Path) -> Iterator[Path]:
        """Return those that may be searched, widest first."""
        settings = find_settings(path.parent)
        if path.suffix.lower() != ".yarn" and (language := folder_around(path, settings.base)):
            tops = [language.path]
        else:
            tops = [*self._folders, *([Path(settings.path).parent] if settings.path else [])]
        home, tops = real_path(os.path.expanduser("~")), list(map(real_path, tops))
        inside = [*takewhile(lambda it: not home.is_relative_to(real_path(it)), path.parents)]
        count = next((at for at, it in enumerate(inside, 1) if real_path(it) in tops), 0)
        return reversed(inside[:count])


def _readable_toml(text: str) -> str:
    """Close each open string, and blank what else is faulty. Nothing that stays is moved."""
    table, seen = "", set[tuple[object, ...]]()

    def readable(statement: re.Match[str]) -> str:
        nonlocal table
        for closed in (statement[0] + it for it in ("", '"', "'", '"""', "'''")):
            with suppress(FileError):
                names = named_lines(closed, "")
                table = closed if closed.lstrip().startswith("[") else table
                if not names or (table, *names) not in seen:
                    seen.add((table, *names))
                    return closed
        return re.sub(r"[^\r\n]+", "", statement[0])

    return _STATEMENT.sub(readable, text)


def _repeats_title(project: Project, story: StoryFiles) -> bool:
    files: dict[str, str] = {}
    nodes = (it for each in story.sources(project.loader) for it in parse([each]).nodes)
    places = ((it.title, it.span.source.path) for it in nodes if it.title and not it.when)
    return any(files.setdefault(title, path) != path for title, path in places)
