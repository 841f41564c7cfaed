"""From files or texts to a checked story.

Each function takes paths (of a `.yarn` file, a folder or a `.yarnproject`) and texts, as
`Source(text, path)`. Together they are one story. A file that cannot be read raises `FileError`.
"""

import os
from pathlib import Path

from settext.core.errors import SetTextError
from settext.core.files import read_text, real_path
from settext.core.source import Source
from settext.yarn.faults import WARNINGS, StoryError
from settext.yarn.parser import parse
from settext.yarn.projects import project_at, projects_at
from settext.yarn.titles import check_jumps, check_visits, lines_in, titles_in
from settext.yarn.tree import Story
from settext.yarn.type_checker import Declarations, enums_in

Origin = str | os.PathLike[str] | Source


def load_story(*origins: Origin, encoding: str | None = None) -> Story:
    """Return the story, or raise its first fault that is no mere warning."""
    story, found = read_story(*origins, encoding=encoding)
    for fault in found:
        if fault.code not in WARNINGS:
            raise fault
    return story


def read_story(*origins: Origin, encoding: str | None = None) -> tuple[Story, list[SetTextError]]:
    """Return the story as far as it can be read, and its faults. With errors, it cannot be run."""
    sources, language = _sources(origins, encoding)
    draft = parse(sources)
    titles, enums = titles_in(draft), enums_in(draft)
    variables = Declarations(draft, enums)
    check_jumps(draft, titles)
    check_visits(draft, titles)
    kept = {id(node) for group in titles.values() for node in group}
    story = Story(
        nodes={node.name: node for node in draft.nodes if id(node) in kept},
        titles=titles,
        declarations=variables.declarations(),
        enums=enums,
        lines=lines_in(draft),
        functions=variables.types.functions,
        members=variables.types.members,
        paths=tuple(source.path for source in sources),
        language=language,
    )
    ranks = {path: rank for rank, path in enumerate(story.paths)}

    def position(fault: SetTextError) -> tuple[int, int, int]:
        assert fault.place
        return ranks[fault.place.path], fault.place.line or 0, fault.place.column or 0

    return story, sorted(draft.faults, key=position)


def _sources(origins: tuple[Origin, ...], encoding: str | None) -> tuple[list[Source], str | None]:
    sources = []
    seen: set[Path] = set()
    language = None
    for origin in origins:
        if isinstance(origin, Source):
            sources.append(origin)
            continue
        project = project_at(origin)
        language = language or project.language
        for file in project.files:
            if (real := real_path(file)) not in seen:
                seen.add(real)
                sources.append(Source(read_text(file, encoding), str(file)))
    return sources, language


def open_story(path: Path, encoding: str | None) -> Story:
    """Load a `.yarn` file, a `.yarnproject`, or a folder of either."""
    try:
        return load_story(path, encoding=encoding)
    except StoryError as fault:
        if (count := len(projects_at(path))) > 1:
            fault.cause += f"; {path} holds {count} stories, so name one's .yarnproject"
        raise
