"""Which files of a folder are one story, where no project says so."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from settext.markup.errors import FileError
from settext.markup.files import read_text, real_path
from settext.markup.source import Source
from settext.yarn import tree
from settext.yarn.links import terms_of, titles_asked_about
from settext.yarn.parsing import parse


class _Names(NamedTuple):
    """A variable has its `$` here, and an enum a point after it."""

    titles: set[str]
    groups: set[str]
    """The titles that other files may have too."""
    declared: set[str]
    used: set[str]


def with_linked(named: list[Path], beside: Iterable[Path], encoding: str | None) -> list[Path]:
    """Add the files that have what these use, or that name their nodes, and so on from those.

    A file that repeats a title is another story.
    """
    ours = set(map(real_path, named))
    others = [file for file in beside if real_path(file) not in ours]
    if not others:
        return named
    names = {file: _names_in(file, encoding) for file in (*named, *others)}
    having, naming = defaultdict(list), defaultdict(list)
    for file in others:
        for name in names[file].titles | names[file].declared:
            having[name].append(file)
        for name in names[file].used:
            naming[name].append(file)

    titles = {title for file in named for title in names[file].titles}
    groups = {title for file in named for title in names[file].groups}
    declared = {name for file in named for name in names[file].declared}
    taken, seen = list(named), set(named)
    for file in taken:
        wanted = (names[file].used - declared) | names[file].groups
        linked = {other for name in wanted for other in having.pop(name, ())}
        linked |= {other for title in names[file].titles for other in naming.pop(title, ())}
        for other in sorted(linked - seen):
            seen.add(other)
            theirs = names[other]
            if all(it in groups and it in theirs.groups for it in theirs.titles & titles):
                taken.append(other)
                titles |= theirs.titles
                groups |= theirs.groups
                declared |= theirs.declared
    return sorted(taken) if len(taken) > len(named) else named


def _names_in(file: Path, encoding: str | None) -> _Names:
    try:
        draft = parse([Source(read_text(file, encoding), str(file))])
    except FileError:  # Nothing links to it. If it was named, reading the story reports it.
        return _Names(set(), set(), set(), set())
    declared = {f"${declare.variable.name}" for declare in draft.declares}
    declared |= {f"{enum.name}." for enum in draft.enums}
    used = {title for title, _ in titles_asked_about(draft)}
    used.update(_used_by(terms_of(draft)))
    used.update(_used_by(it for node in draft.nodes for it in tree.walk(node.body)))
    titles = {node.title for node in draft.nodes if node.title}
    return _Names(titles, {node.title for node in draft.nodes if node.when}, declared, used)


def _used_by(parts: Iterable[tree.Statement | tree.Expression]) -> Iterator[str]:
    for part in parts:
        match part:
            case tree.Jump(tree.Literal(str(title))):
                yield title
            case tree.Variable(name) | tree.Set(tree.Variable(name)):
                yield f"${name}"
            case tree.Member(str(enum)):
                yield f"{enum}."
