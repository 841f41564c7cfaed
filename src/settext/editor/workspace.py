"""The files that the editor has open, by language. A page names them by their keys here.

A workspace is a snapshot of the disk, made of one `Project` for each language folder. With the
drafts laid over it, it is what all that is shown or played is worked out from.
"""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from copy import copy
from functools import cache, lru_cache, partial
from pathlib import Path

from settext.bugfables.folders import folder_around, folders_within, names_in
from settext.core.errors import FileError, UsageError, excerpt, first_few
from settext.core.files import file_errors, note_read, real_path
from settext.core.languages import GAME_LANGUAGES, language_tag
from settext.core.source import Place
from settext.editor.editable import DocumentFile, Editable
from settext.project.discovery import doubtful, no_script_error, passed_over_notes
from settext.project.document import document_of
from settext.project.document.interface import Document, DocumentScope
from settext.project.document.settext_files import SetTextDocument
from settext.project.originals import TranslationSource
from settext.project.project import Project
from settext.project.story_files import StoryFiles
from settext.runtime.options import Options
from settext.script.recognition import Reason
from settext.script.script import STORY_SUFFIXES, Script, demo_script
from settext.script.settings import Settings
from settext.script.texts import file_key

PLAYGROUND = "<playground>"
"""Stands for the path of the playground's script."""
_AGAINST_STORY = (
    "--against is not used for a story, which is translated in a catalog; "
    "make one with 'settext extract', and open that with --against"
)


Texts = Mapping[str, Mapping[str, str]]
"""Typed texts, by their file's real path and their id."""
Opener = Callable[[], Document]
"""Opening is put off so that one unreadable file does not stop the others."""
_Files = dict[str, tuple[Path, Opener]]


class Workspace:
    def __init__(
        self,
        path: Path | None,
        against: str | None,
        encoding: str | None,
        options: Options,
        known_names: set[str],
        base: str | None,
    ) -> None:
        """Snapshots share `known_names`, so that a file stays open when its last command goes."""
        if path:
            note_read(path)
            with file_errors(path):
                os.stat(path)
        if against:
            note_read(against)
        self.path, self.options = path, options
        self.title = real_path(path).name if path else "Playground"
        self.is_folder = bool(path and os.path.isdir(path))
        self._project = project = Project((), options, encoding, base)
        self.settings = project.settings(path) if path else Settings()
        self.originals = None
        if against and not project.is_story(Path(against)):
            self.originals = TranslationSource(Path(against), encoding)
        self.by_language: dict[str, dict[str, Opener]] = {}
        """Each language folder's scripts by name. Those in no such folder are under ""."""
        self.paths: dict[str, dict[str, str]] = {}
        """For each language, the real path of each open file by name, catalogs too."""
        self.homes = [real_path(path)] if path else []
        """What was opened. Nothing outside these is written to."""
        self.passed_over: dict[Path, Reason] = {}
        self._searched: list[Project] = []
        self._roots: dict[str, Path] = {}
        self._editables: dict[str, Editable] = {}
        self._against, self._encoding, self._base = against, encoding, base
        self._known_names = known_names
        if path is None:
            demo = SetTextDocument(demo_script(), DocumentScope({}))
            self.by_language[""] = {"Demo": lambda: demo}
            self.paths[""] = {"Demo": PLAYGROUND}
        elif self.is_folder:
            self._open_folder(path)
        elif not os.path.isfile(path):
            cause = "the preview reads a file again and again, so it needs an ordinary one"
            raise FileError(cause, Place(str(path)))
        elif path.suffix.lower() in STORY_SUFFIXES:
            self._open_story(path)
        else:
            self._open_file(path)
        self.default_language = self._first_language()
        self.saved = self
        """The snapshot without drafts."""
        self._typed: Texts = {}
        self._joined: dict[tuple[str, str], Document] = {}

    def at(self, path: Path) -> "Workspace":
        """Return a snapshot of another path, opened in the same way."""
        return Workspace(
            path, self._against, self._encoding, self.options, self._known_names, self._base
        )

    def _offer(self, language: str, files: _Files) -> None:
        self.by_language[language] = {name: opener for name, (_, opener) in files.items()}
        self.paths[language] = {name: str(real_path(path)) for name, (path, _) in files.items()}

    def _open_file(self, path: Path) -> None:
        project = self._search(path)
        project.require_scripts()
        files: _Files = {path.name: (path, _opener(project, path))}
        folder = folder_around(path)
        if folder and (common := folder.tables.get("commondialogue")):
            files |= self._named(self._search(common), folder.path)
            self.homes.append(real_path(folder.path) / common.name)
        self._offer("", files)

    def _open_story(self, path: Path) -> None:
        """Open a file with the rest of its project, so that jumps can be followed."""
        story = self._project.files_of_story(path)
        _note_story(story)
        home = real_path(story.home)
        self.homes.append(home)
        files: _Files = {}
        for file in dict.fromkeys([*story.asked, *story.files]):
            name = Path(os.path.relpath(real_path(file), home)).as_posix()
            files[name] = file, _opener(self._project, file, story)
        self._offer("", files)

    def _named(self, project: Project, root: Path, *, with_stories: bool = False) -> _Files:
        files = project.files if with_stories else project.script_files
        # A link to a file elsewhere is not part of the opened script.
        home = real_path(root)
        return {
            path.relative_to(root).as_posix(): (path, _opener(project, path))
            for path in files
            if real_path(path).is_relative_to(home)
        }

    def _open_folder(self, path: Path) -> None:
        roots = self._roots = {each.slot or "": each.path for each in folders_within(path)}
        outside = self._search(path, leaving_out=roots.values())
        # Scripts that stand beside the language folders show in every language.
        is_above = all(real_path(root) not in real_path(path).parents for root in roots.values())
        if not is_above:
            self.homes += map(real_path, roots.values())
        beside = self._named(outside, path, with_stories=True) if is_above else {}
        for language, root in roots.items():
            own = self._named(self._search(root), root)
            if files := own | {name: each for name, each in beside.items() if name not in own}:
                self._offer(language, files)
        if not roots and beside:
            self._offer("", beside)
        if self.faults and not self.by_language:
            raise self.faults[0]
        if not self.by_language:
            raise no_script_error(self.passed_over.values(), str(path))

    def _search(self, path: Path, leaving_out: Collection[Path] = ()) -> Project:
        names = self._known_names.union(self.originals.names if self.originals else ())
        project = Project(
            [path], None, self._encoding, self._base, known_names=names, leaving_out=leaving_out
        )
        self._known_names.update(file_key(str(file)) for file in project.script_files)
        self.passed_over |= project.passed_over
        self._searched.append(project)
        return project

    @property
    def faults(self) -> list[FileError]:
        return [fault for project in self._searched for fault in project.faults]

    def _first_language(self) -> str:
        """Return the folder that was asked for, else the first that is not the source."""
        for options in (self.options, self.settings.options):
            for asked in (options.get("slot"), options.get("language")):
                if asked is not None and language_tag(asked) in self.by_language:
                    return language_tag(asked)
        return min(self.by_language, key=self.is_source, default="")

    @property
    def layouts(self) -> tuple[str, ...]:
        """The languages that text can be laid out for, where no folders stand for languages."""
        return GAME_LANGUAGES if "" in self.by_language else ()

    def is_source(self, language: str) -> bool:
        """Say whether a language's folder is the one that `--against` names."""
        root = self._roots.get(language)
        return bool(root and self.originals and real_path(root) == real_path(self.originals.root))

    def notices(self, language: str) -> list[str]:
        """Say what could not be opened, what was left alone, and what a translation lacks."""
        notices = list(dict.fromkeys(map(str, self.faults)))
        left = doubtful(self.passed_over, ()).items()
        notices += passed_over_notes(
            {Path(os.path.relpath(it, self.path)): why for it, why in left}
        )
        with suppress(FileError):  # A source that cannot be read says so beside its translation.
            notices += self._missing_files(language)
        has_story = any(name.lower().endswith(".yarn") for name in self.paths[language])
        if self._against and (has_story or not self.originals):
            notices.append(_AGAINST_STORY)
        asked = self.options.get("slot") or self.options.get("language")
        if asked and len(self.paths) > 1 and language_tag(asked) not in self.paths:
            shown = self._roots[self.default_language].name
            notices.append(f"there is no folder for '{asked}', so {shown} is shown as that")
        return notices

    def _missing_files(self, language: str) -> list[str]:
        root = self._roots.get(language, self.path)
        if not (root and self.originals and self.is_folder):
            return []
        base, root = self._project.settings(root).base, real_path(root)
        present = dict.fromkeys(map(Path, self.paths[language].values()), Script())
        names = [
            file.relative_to(root).as_posix()
            for file, _, _ in self.originals.missing_from(root, present)
            if not (base and file_key(str(file)) in names_in(base))
        ]
        return [f"files of the source are missing: {first_few(names)}"] if names else []

    def files(self, language: str) -> dict[str, Opener]:
        return self.by_language.get(language) or self.by_language.get(self.default_language, {})

    def editable(self, name: str, language: str) -> Editable:
        path = self.paths[language][name]
        if path not in self._editables:
            self._editables[path] = DocumentFile(self.saved.document(name, language))
        return self._editables[path]

    def with_drafts(self, typed: Texts) -> "Workspace":
        """Files without drafts keep their documents, and so what was worked out from them."""
        other = copy(self)
        other._typed, other._joined = typed, {}
        other.by_language = {language: dict(it) for language, it in self.saved.by_language.items()}
        for language, files in other.by_language.items():
            for name, opener in files.items():
                if texts := other.drafts_in(name, language):
                    files[name] = partial(_with_texts, opener, tuple(texts.items()))
        return other

    def drafts_in(self, name: str, language: str) -> Mapping[str, str]:
        return self._typed.get(self.paths[language][name], {})

    def document(self, name: str, language: str) -> Document:
        """Return a file so that it also reads the drafts of the files that it jumps to."""
        language = language if language in self.by_language else self.default_language
        files = self.files(language)
        if name not in files:
            raise UsageError(f"'{excerpt(name)}' is not one of the open files")
        if (name, language) not in self._joined:
            document = files[name]()
            others = [files[it]() for it in files if it != name and self.drafts_in(it, language)]
            self._joined[name, language] = document.beside(others) if others else document
        return self._joined[name, language]

    def name_of(self, path: str, language: str) -> str | None:
        """Return the key of the open file at a path."""
        paths = self.paths.get(language) or self.paths[self.default_language]
        wanted = str(real_path(path))
        return next((name for name, each in paths.items() if each == wanted), None)


def _opener(project: Project, path: Path, story: StoryFiles | None = None) -> Opener:
    return cache(partial(document_of, project, path, story))


@lru_cache(maxsize=256)
def _with_texts(opener: Opener, typed: tuple[tuple[str, str], ...]) -> Document:
    return opener().with_edits(dict(typed))


def _note_story(story: StoryFiles) -> None:
    """Have the folders watched in which a new file would join a story."""
    for folder in {story.home, *(file.parent for file in story.files)}:
        note_read(folder)
    for below, inner, _ in os.walk(story.home) if story.has_project else ():
        note_read(below)
        inner[:] = [name for name in inner if not name.startswith(".")]
