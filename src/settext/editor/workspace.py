"""The files that the editor has open, by language. A page names them by their keys here.

A workspace is one `Project` for each language folder, or else one catalog, and the names that the
page has for their files. `Snapshots` has the current one, and opens another when its watch says
that the disk has changed. All that is shown or played of a script is worked out from `Drafted`.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from settext.bugfables.folders import folders_within, names_in
from settext.core.errors import FileError, SetTextError, first_few
from settext.core.files import file_errors, note_read, real_path
from settext.core.languages import GAME_LANGUAGES, language_tag
from settext.core.source import Place
from settext.draw.pictures import ImagePainter
from settext.editor.units import CatalogOpener, Units, hash_of
from settext.fonts.loading import forget_fonts
from settext.project.discovery import doubtful, no_script_error, passed_over_notes
from settext.project.document import ProjectFile, document_of, files_around, files_under
from settext.project.document.interface import Document, DocumentScope, Outline
from settext.project.document.settext_files import SetTextDocument
from settext.project.document.yarn_files import title_in
from settext.project.originals import TranslationSource
from settext.project.project import Project
from settext.project.story_files import StoryFiles
from settext.project.watch import Watch, identity_of, new_name
from settext.runtime.options import DialogueOptions
from settext.script.recognition import Reason
from settext.script.script import Script, demo_script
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


class OpenFile(NamedTuple):
    language: str
    name: str


class ScriptFile:
    """A script as anchors and saving see it. `Units` has the same members for a catalog."""

    trims = False
    """Whether the file drops the spaces at the ends of a text."""

    def __init__(self, document: Document) -> None:
        self.document, self.path, self.syntax = document, document.path, document.syntax
        self.noun, self.can_compare = document.entry_kind, document.can_compare
        self.multiline, self.has_titles = document.multiline, document.has_titles
        self.texts, self.outline, self.followed = document.texts, document.texts, document.followed
        self.fields, self.settings = document.fields, document.settings
        self.objection, self.bytes_with = document.objection, document.bytes_with

    def line_of(self, id: str) -> int | None:
        return self.document.entries[id].line if os.path.isfile(self.path) else None

    def context(self, id: str) -> str:
        """Return what else than the text must not change unseen while it is edited."""
        return ""

    def recalled(self, hashes: Sequence[str], id: str, text: str) -> Outline:
        """Return as much of an outline as a draft of version 1 has kept, or a page knows."""
        if not self.multiline:  # Each line was hashed.
            texts = {hash_of(each): each for each in [*self.texts.values(), text]}
            return {str(at): texts.get(each) for at, each in enumerate(hashes)} | {id: text}
        # Each id was hashed.
        group = (f"{title_in(id)} ({at + 1})" for at in range(len(hashes)))
        ids = {hash_of(each): each for each in [*self.texts, *group, title_in(id), id]}
        return {ids.get(each, each): None for each in hashes} | {id: text}


Editable = ScriptFile | Units


@dataclass
class WorkspaceRequest:
    """How the command line says to open a path. All snapshots share one."""

    options: DialogueOptions = field(default_factory=DialogueOptions)
    against: str | None = None
    encoding: str | None = None
    base: str | None = None
    catalog: CatalogOpener | None = None
    """Given if the path is a catalog."""
    known_names: set[str] = field(default_factory=set)
    """Of the scripts found so far, so that a file stays open when its last command goes."""


class Workspace:
    def __init__(self, path: Path | None, request: WorkspaceRequest) -> None:
        if path:
            note_read(path)
            with file_errors(path):
                os.stat(path)
        self.path, self.request = path, request
        self.title = real_path(path).name if path else "Playground"
        self.is_folder = bool(path and os.path.isdir(path))
        self.project = Project((), request.options, request.encoding, request.base)
        self.settings = self.project.settings(path) if path else Settings()
        self.originals = None
        if request.against:
            note_read(source := Path(request.against))
            if self.project.needs_build(source):
                self.originals = TranslationSource(source, request.encoding)
        self.scripts: dict[str, dict[str, ProjectFile]] = {}
        """Each language folder's by name. Those in no such folder are under ""."""
        self.paths: dict[str, dict[str, str]] = {}
        """For each language, the real path of each open file by name, a catalog too."""
        self.homes = [real_path(path)] if path else []
        """What was opened. Nothing outside these is written to."""
        self.units: Units | None = None
        self._searched: list[Project] = []
        self._roots: dict[str, Path] = {}
        if path is None:
            self.paths[""] = {"Demo": PLAYGROUND}
        elif self.is_folder:
            self._open_folder(path)
        elif not os.path.isfile(path):
            cause = "the preview reads a file again and again, so it needs an ordinary one"
            raise FileError(cause, Place(str(path)))
        elif request.catalog:
            self.units = request.catalog.units(path)
            self.paths[self.units.source.shown.area.language] = {path.name: str(real_path(path))}
        else:
            files, home = files_around(path, self.project, self._search)
            self.homes.append(home)
            self._offer("", files)
        self.default_language = self._first_language()
        self.open_files: dict[str, list[OpenFile]] = {}
        """By real path. A script beside the language folders is a file of each language."""
        for language, paths in self.paths.items():
            for name, real in paths.items():
                self.open_files.setdefault(real, []).append(OpenFile(language, name))
        self.saved: Drafted = Drafted(self, {})
        self._drafted = self.saved
        self._script_file, self.painter = cache(ScriptFile), cache(ImagePainter.load)

    def _offer(self, language: str, files: dict[str, ProjectFile]) -> None:
        self.scripts[language] = files
        self.paths[language] = {name: str(real_path(file.path)) for name, file in files.items()}

    def _open_folder(self, path: Path) -> None:
        roots = self._roots = {each.slot or "": each.path for each in folders_within(path)}
        outside = self._search(path, leaving_out=roots.values())
        # Scripts that stand beside the language folders show in every language.
        is_above = all(real_path(root) not in real_path(path).parents for root in roots.values())
        if not is_above:
            self.homes += map(real_path, roots.values())
        beside = files_under(outside, outside.files, path) if is_above else {}
        for language, root in roots.items():
            project = self._search(root)
            own = files_under(project, project.script_files, root)
            if files := own | {name: each for name, each in beside.items() if name not in own}:
                self._offer(language, files)
        if not roots and beside:
            self._offer("", beside)
        if self.faults and not self.paths:
            raise self.faults[0]
        if not self.paths:
            raise no_script_error(self.passed_over.values(), str(path))

    def _search(self, path: Path, leaving_out: Collection[Path] = ()) -> Project:
        request = self.request
        names = request.known_names.union(self.originals.names if self.originals else ())
        project = Project(
            [path], None, request.encoding, request.base, known_names=names, leaving_out=leaving_out
        )
        request.known_names.update(file_key(str(file)) for file in project.script_files)
        self._searched.append(project)
        return project

    @property
    def faults(self) -> list[FileError]:
        return [fault for project in self._searched for fault in project.faults]

    @property
    def passed_over(self) -> dict[Path, Reason]:
        return {it: why for project in self._searched for it, why in project.passed_over.items()}

    def _first_language(self) -> str:
        """Return the folder that was asked for, else the first that is not the source."""
        for options in (self.request.options, self.settings.options):
            for asked in (options.get("slot"), options.get("language")):
                if asked is not None and language_tag(asked) in self.paths:
                    return language_tag(asked)
        return min(self.paths, key=self._is_source, default="")

    @property
    def layouts(self) -> tuple[str, ...]:
        """The languages that text can be laid out for, where no folders stand for languages."""
        return GAME_LANGUAGES if "" in self.paths else ()

    def _is_source(self, language: str) -> bool:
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
        if self.request.against and (self.story_names(language) or not self.originals):
            notices.append(_AGAINST_STORY)
        asked = self.request.options.get("slot") or self.request.options.get("language")
        if asked and len(self.paths) > 1 and language_tag(asked) not in self.paths:
            shown = self._roots[self.default_language].name
            notices.append(f"there is no folder for '{asked}', so {shown} is shown as that")
        return notices

    def story_names(self, language: str) -> set[str]:
        return {name for name, file in self.scripts.get(language, {}).items() if file.story}

    def _missing_files(self, language: str) -> list[str]:
        root = self._roots.get(language, self.path)
        if not (root and self.originals and self.is_folder):
            return []
        base, root = self.project.settings(root).base, real_path(root)
        present = dict.fromkeys(map(Path, self.paths[language].values()), Script())
        names = [
            file.relative_to(root).as_posix()
            for file, _, _ in self.originals.missing_from(root, present)
            if not (base and file_key(str(file)) in names_in(base))
        ]
        return [f"files of the source are missing: {first_few(names)}"] if names else []

    def editable(self, path: str) -> Editable:
        """Return the open file that has this real path."""
        language, name = self.open_files[path][0]
        return self.units or self._script_file(self.saved.document(name, language))

    def name_of(self, path: str, language: str) -> str | None:
        """Return the key of the open file at a path."""
        names = self.open_files.get(str(real_path(path)), ())
        return next((it.name for it in names if it.language == language), None)

    def with_drafts(self, typed: Texts) -> "Drafted":
        if typed != self._drafted.typed:
            self._drafted = Drafted(self, typed) if typed else self.saved
        return self._drafted


class Drafted:
    """A workspace's scripts, with what was typed laid over them."""

    def __init__(self, workspace: Workspace, typed: Texts) -> None:
        self.workspace, self.typed = workspace, typed
        texts = {}
        for path, edits in typed.items():
            language, name = workspace.open_files[path][0]
            texts[Path(path)] = workspace.saved.document(name, language).text_with(edits)
        self._overlaid: Callable[[Project], Project] = cache(
            lambda project: project.with_unsaved(texts) if texts else project
        )
        self.document: Callable[[str, str], Document] = cache(self._open)

    def _open(self, name: str, language: str) -> Document:
        workspace = self.workspace
        edits = self.typed.get(workspace.paths[language][name], {})
        if not workspace.path:
            return _playground(edits)
        project, path, story = workspace.scripts[language][name]
        if story and not story.has_project and self._relinked and path in self._relinked.files:
            story = self._relinked
        document = document_of(self._overlaid(project), path, story)
        if not edits:
            return document
        return document.as_typed(workspace.saved.document(name, language), edits)

    @cached_property
    def _relinked(self) -> StoryFiles | None:
        """Which files go with a loose one depends on what they all name, which drafts change."""
        workspace = self.workspace
        if not self.typed or not workspace.path or workspace.is_folder:
            return None
        return self._overlaid(workspace.project).files_of_story(workspace.path)

    def documents(self, language: str) -> Iterator[tuple[str, Document]]:
        """Yield those that can be read, by name. The fault of another shows when it is picked."""
        for name in self.workspace.paths[language]:
            with suppress(SetTextError):
                yield name, self.document(name, language)


def _playground(edits: Mapping[str, str]) -> Document:
    """It is in no file, so no project has it."""
    demo = demo_script()
    lines = [edits.get(str(id), demo.source(id).text) for id in demo]
    return SetTextDocument(demo.with_lines(lines), DocumentScope({}))


class Snapshots:
    """The workspace as the disk has it now, or the reason why there is none."""

    def __init__(self, opened: Path | None, request: WorkspaceRequest) -> None:
        self.opened, self.watch = opened, Watch()
        forget_fonts()  # Only a font that is read from now on is watched.
        with self.watch.listening():
            self.last = Workspace(opened, request)
            """The last that could be opened."""
        self.fault: SetTextError | None = None
        self.number = 0
        self._identity = identity_of(opened or "")

    @property
    def files(self) -> Mapping[str, list[OpenFile]]:
        return {} if self.fault else self.last.open_files

    def refresh(self, *, was_written: bool = False) -> None:
        """Take a new snapshot if the disk has changed. Call it while the watch listens."""
        if not (self.watch.has_changed() or was_written):
            return
        self.number += 1
        try:
            with file_errors(self.opened or ""):  # A file may vanish while it is being opened.
                self.last = Workspace(self._renamed() or self.opened, self.last.request)
        except SetTextError as error:
            self.fault = error
        else:
            self.fault = None
            self._identity = identity_of(self.last.path or "") or self._identity

    def _renamed(self) -> Path | None:
        """Return what a file that was opened alone is called now, if it has been renamed."""
        path = self.last.path
        if not path or self.last.is_folder or os.path.exists(self.opened or ""):
            return None
        return path if os.path.exists(path) else new_name(path, self._identity)
