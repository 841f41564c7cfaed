"""From files or texts to a checked story, and to a `Script` whose lines are its nodes.

Each function takes paths (of a `.yarn` file, a folder or a `.yarnproject`) and texts, as
`Source(text, path)`. Together they are one story. A file that cannot be read raises `FileError`.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from settext.core.errors import MissingLineError, SetTextError, excerpt
from settext.core.files import read_text, real_path
from settext.core.source import Key, Source
from settext.script.script import Loader, Script
from settext.script.settings import Settings
from settext.yarn import tree
from settext.yarn.faults import MISSING_NODE, WARNINGS, StoryError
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


class StoryScript(Script):
    """The text of each line is the node's title, which is all that `Dialogue` needs."""

    is_story = True

    def __init__(
        self, story: Story, path: str = "<story>", settings: Settings | None = None
    ) -> None:
        super().__init__()
        self.story, self.path = story, path
        self.written = story
        """As in its files, where a group's members have no titles of their own."""
        self.sources: Sequence[Source] = ()
        """The whole text of each file."""
        self.faults: Sequence[SetTextError] = ()
        """Warnings too. A `Project` gives a story as far as it can be read."""
        self.asked = frozenset(story.paths)
        """The files that a tool was asked about. The others were only read with them."""
        self.settings = settings or Settings()
        if story.language and "language" not in self.settings.options:
            options = {**self.settings.options, "language": story.language}
            self.settings = self.settings._replace(options=options)
        self._lines = {title: _source(title, nodes[0]) for title, nodes in story.titles.items()}

    def source(self, line_id: Key) -> Source:
        if line_id not in self:
            cause = f"{self.name} has no node {excerpt(repr(line_id))}{self._hint(line_id)}"
            raise MissingLineError(cause)
        return super().source(line_id)

    def playable(self) -> Self:
        """Return this script, or raise the first fault that keeps it from running."""
        for fault in self.faults:
            if fault.code == MISSING_NODE and not fault.cause.endswith("?"):
                hint = "if it is in a file that was not read, name the story's folder or project"
                raise StoryError(f"{fault.cause}; {hint}", fault.place, fault.code)
            if fault.code not in WARNINGS:
                raise fault
        return self

    def jumps(self) -> Iterator[tuple[Source, Source, tree.Jump]]:
        """Yield each node with a target and the jump. One to a node group leads to all of it."""
        for node in self.story.nodes.values():
            for jump in tree.walk(node.body):
                if isinstance(jump, tree.Jump) and isinstance(jump.target, tree.Literal):
                    for target in self.story.titles.get(str(jump.target.value), ()):
                        yield _source(node.title, node), _source(target.title, target), jump

    def variables(self) -> Iterator[tuple[Source, tree.Variable, bool, bool]]:
        """Yield a node, a variable in it, whether that is set, and whether it is read to be set."""
        # A smart variable's formula belongs to no node, so its own row of the file stands for one.
        for declaration in self.story.declarations.values():
            for variable in tree.variables_in(declaration.formula):
                yield declaration.span.source, variable, False, False
        for node in self.story.nodes.values():
            source = _source(node.title, node)
            for variable in tree.variables_in(*(condition.test for condition in node.when)):
                yield source, variable, False, False
            for statement in tree.walk(node.body):
                if isinstance(statement, tree.Set):
                    yield source, statement.variable, True, False
                    if statement.operator:
                        yield source, statement.variable, False, True
                for variable in tree.variables_in(*tree.expressions_in(statement)):
                    yield source, variable, False, False


def _source(title: str, node: tree.Node) -> Source:
    return Source(title, node.span.source.path, node.span.source.line, 1, title)


def open_story(path: Path, loader: Loader) -> StoryScript:
    """Open a `.yarn` file, a `.yarnproject`, or a folder of either."""
    settings = loader.settings_at(path)
    encoding = loader.encoding_under(settings)
    parts = projects_at(path)
    try:
        script = StoryScript(load_story(path, encoding=encoding), os.fspath(path), settings)
    except StoryError as fault:
        if len(parts) > 1:
            fault.cause += f"; {path} holds {len(parts)} stories, so name one's .yarnproject"
        raise
    script.encoding = encoding
    return script
