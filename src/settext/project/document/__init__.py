"""What a tool needs of a script, whichever language it is written in.

A `Document` is one file: its entries, and their words, findings, links and dialogues. A
`CatalogSource` is all the files that a catalog translates: their units, and what a translation
makes of them. Each has one class for SetText and one for Yarn, and only this module chooses.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from settext.bugfables.folders import folder_around
from settext.core.errors import FileError, SetTextError
from settext.core.files import real_path
from settext.core.languages import language_fault
from settext.core.source import Place
from settext.project.building import File
from settext.project.document.interface import CatalogSource, Document, DocumentScope, SourceRequest
from settext.project.document.settext_files import SetTextDocument, readable_toml
from settext.project.document.settext_source import SetTextSource
from settext.project.document.yarn_files import YarnDocument, repeats_title
from settext.project.document.yarn_source import YarnSource
from settext.project.project import Project
from settext.project.story_files import StoryFiles, name_under, stories_at, with_files_named
from settext.script.settings import find_settings
from settext.translation.catalog import Catalog, CatalogFile, is_name_id


def document_of(project: Project, path: Path, story: StoryFiles | None = None) -> Document:
    """Open a file among a project's others. A Yarn file is read with `story`, or with its own."""
    scope = DocumentScope(
        project.options, partial(_documents, project), partial(_document_at, project)
    )
    story = story or project.story_of.get(path)  # A Yarn project may name a file of any ending.
    if not (story or project.is_story(path)):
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
        names = {it: name_under(home, real_path(it)) for it in (*story.asked, *story.files)}
        return {name: ProjectFile(project, it, story) for it, name in names.items()}, home
    (project := search(path)).require_scripts()
    files, folder = {path.name: ProjectFile(project, path)}, folder_around(path)
    if not (folder and (common := folder.tables.get("commondialogue"))):
        return files, real_path(path)
    project = search(common)
    files |= files_under(project, project.script_files, folder.path)
    return files, real_path(folder.path) / common.name


def project_around(
    search: Callable[..., Project], folders: list[Path], unsaved: Mapping[Path, str], path: Path
) -> Project:
    """Return the saved project that `check` would take a file with, from an editor's folders."""
    alone = search(path)
    if story := alone.is_story(path) and alone.files_of_story(path):
        story.note_folders()
        if story.has_project:
            return search(*story.files)
    settings = find_settings(path.parent)
    tops = [*folders, *([Path(settings.path).parent] if settings.path else [])]
    if not story:
        language = folder_around(path, settings.base)
        if not (top := next(_folders_around(path, [language.path] if language else tops), None)):
            return alone
        return search(top) if path in search(top).script_files else search(top, path)
    new = {} if os.path.lexists(path) else {path: unsaved.get(path, "")}
    # Without a Yarn project, the story is the widest folder in which no title comes twice.
    for folder in _folders_around(path, tops):
        with suppress(SetTextError):
            project = search(folder).with_unsaved(new)
            if (wide := project.story_of.get(path)) and not repeats_title(project, wide):
                return search(folder)
    return alone


def _folders_around(path: Path, tops: list[Path]) -> Iterator[Path]:
    """Return those that may be searched, widest first."""
    home, tops = real_path(os.path.expanduser("~")), list(map(real_path, tops))
    inside = [*takewhile(lambda it: not home.is_relative_to(real_path(it)), path.parents)]
    count = next((at for at, it in enumerate(inside, 1) if real_path(it) in tops), 0)
    return reversed(inside[:count])


def readable_part(path: Path, text: str) -> str:
    """Only TOML cannot be opened with a fault in it."""
    return readable_toml(text) if path.suffix.lower() == ".toml" else text


def ends_at_lone_return(path: Path) -> bool:
    return path.suffix.lower() == ".yarn"


def source_of_catalog(request: SourceRequest, file: CatalogFile) -> CatalogSource:
    """Open what a catalog translates, which is what `build` would take."""
    if not request.options.get("language"):
        if fault := (language := file.catalog.language) and language_fault(language):
            raise FileError(fault, Place(file.path))
        request = request._replace(options={**request.options, "language": file.catalog.locale})
    if (project := request.project()).is_story(request.path):
        return YarnSource(project, request.path, project.files_of_story(request.path), file)
    return SetTextSource.as_built(request, file.catalog)


def source_of_part(
    request: SourceRequest,
    paths: list[Path],
    file: CatalogFile,
    others: Iterable[Catalog],
    scripts: Iterable[tuple[File, bool]],
) -> tuple[CatalogSource, set[str]]:
    """Open what `extract` reads, and name those of its files that the catalog leaves out.

    They are read because they are of the same story, or because `others` translate them.
    `scripts` are only read if the source is SetText, and each says whether it is in the catalog.
    """
    project = request.project()
    if strays := [path for path in paths if not project.is_story(path)]:
        if len(strays) < len(paths):
            raise FileError("it is no Yarn story, as the other paths are", Place(str(strays[0])))
        files = sorted(scripts, key=lambda each: not each[1])
        outside = {file.path.as_posix() for file, is_inside in files if not is_inside}
        return SetTextSource([file for file, _ in files], request.options), outside
    story, *more = stories_at(paths, project.loader)
    if more:
        cause = f"it is of another story than {story.asked[0]}, and a catalog is for one"
        raise FileError(cause, Place(str(more[0].asked[0])))
    if len(paths) > 1 and not story.has_project:
        story = replace(story, home=common_folder(paths))
    for other in others:
        story, _ = with_files_named(story, (each.file for each in other.entries if each.file))
    source = YarnSource(project, request.path, story, file)
    beside = {each.file for each in source.units if not is_name_id(each.id)} - source.asked
    return source, beside and beside - source.covered(source.paired(file.catalog))


def common_folder(paths: Iterable[Path]) -> Path:
    return Path(os.path.commonpath([real_path(it if it.is_dir() else it.parent) for it in paths]))
