"""What a tool needs of a script, whichever language it is written in.

A `Document` is one file: its entries, and their words, findings, links and dialogues. A
`CatalogSource` is all the files that a catalog translates: their units, and what a translation
makes of them. Each has one class for SetText and one for Yarn, and only this module chooses.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from settext.core.errors import FileError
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
    story = story or project.files_of_story(path)
    return YarnDocument.read(path, story, project.loader, scope)


def _documents(project: Project) -> Iterator[Document]:
    for path in project.files:
        with suppress(FileError):  # Whoever asks for that file is told.
            yield document_of(project, path)


def _document_at(project: Project, path: str) -> Document | None:
    return document_of(project, Path(path)) if Path(path) in project.files else None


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
        request = request._replace(options={**request.options, "language": language})
    if Project(base=request.base).is_story(request.path):
        return YarnSource(request, file)
    if files:
        return SetTextSource(files, request.options)
    return SetTextSource.as_built(request, file.catalog)
