"""What a tool needs of a script, whichever language it is written in.

A `Document` is one file: its entries, and their words, findings, links and dialogues. A
`CatalogSource` is all the files that a catalog translates: their units, and what a translation
makes of them. Each has one class for SetText and one for Yarn, and only this module chooses.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from settext.bugfables.folders import folder_around
from settext.core.errors import FileError
from settext.core.files import real_path
from settext.core.languages import language_fault
from settext.core.source import Place
from settext.project.building import File
from settext.project.document.interface import CatalogSource, Document, DocumentScope, SourceRequest
from settext.project.document.settext_files import SetTextDocument, SetTextSource
from settext.project.document.yarn_files import YarnDocument, YarnSource
from settext.project.project import Project
from settext.project.story_files import StoryFiles
from settext.translation.catalog import CatalogFile


def document_of(project: Project, path: Path, story: StoryFiles | None = None) -> Document:
    """Open a file among a project's others. A Yarn file is read with `story`, or with its own."""
    scope = DocumentScope(
        project.options, partial(_documents, project), partial(_document_at, project)
    )
    if not project.is_story(path):
        return SetTextDocument(project.script(path), scope)
    return YarnDocument(project, path, story or project.files_of_story(path), scope)


def _documents(project: Project) -> Iterator[Document]:
    for path in project.files:
        with suppress(FileError):  # Whoever asks for that file is told.
            yield document_of(project, path)


def _document_at(project: Project, path: str) -> Document | None:
    return document_of(project, Path(path)) if Path(path) in project.files else None


class ProjectFile(NamedTuple):
    """The arguments of `document_of`. Opening is put off, so that a bad file stops no other."""

    project: Project
    path: Path
    story: StoryFiles | None = None


def files_under(project: Project, paths: Iterable[Path], root: Path) -> dict[str, ProjectFile]:
    """Name files from a folder. A link to a file elsewhere is not part of it."""
    home = real_path(root)
    return {
        path.relative_to(root).as_posix(): ProjectFile(project, path, project.story_of.get(path))
        for path in paths
        if real_path(path).is_relative_to(home)
    }


def files_around(
    path: Path, project: Project, search: Callable[[Path], Project]
) -> tuple[dict[str, ProjectFile], Path]:
    """Name a file and those that its jumps may lead to, and return where the others are.

    They are the rest of its story, or the common lines of its game.
    """
    if project.is_story(path):
        story = project.files_of_story(path)
        story.note_folders()
        home = real_path(story.home)
        return {
            Path(os.path.relpath(real_path(file), home)).as_posix(): ProjectFile(
                project, file, story
            )
            for file in (*story.asked, *story.files)
        }, home
    (project := search(path)).require_scripts()
    files, folder = {path.name: ProjectFile(project, path)}, folder_around(path)
    if not (folder and (common := folder.tables.get("commondialogue"))):
        return files, real_path(path)
    project = search(common)
    files |= files_under(project, project.script_files, folder.path)
    return files, real_path(folder.path) / common.name


def source_of_catalog(
    request: SourceRequest, file: CatalogFile, files: Iterable[tuple[str, File]] | None = None
) -> CatalogSource:
    """Open what a catalog translates.

    By default that is what `build` would take. `extract` names `files` itself, which are only read
    if the source is SetText, and it takes a catalog in any language.
    """
    if files is None and not request.options.get("language"):
        if fault := (language := file.catalog.language) and language_fault(language):
            raise FileError(fault, Place(file.path))
        request = request._replace(options={**request.options, "language": file.catalog.locale})
    if Project(base=request.base).is_story(request.path):
        return YarnSource(request, file)
    if files:
        return SetTextSource(files, request.options)
    return SetTextSource.as_built(request, file.catalog)
