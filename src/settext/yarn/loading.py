"""From files or texts to a checked story, and the checks of its titles, jumps and line ids.

Loading takes paths (of a `.yarn` file, a folder or a `.yarnproject`) and texts, as
`Source(text, path)`. Together they are one story. A file that cannot be read raises `FileError`.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from settext.core.errors import excerpt
from settext.core.files import read_text, real_path
from settext.core.source import Source, Span
from settext.yarn import faults, tree
from settext.yarn.definitions import Definition
from settext.yarn.faults import Speller, StoryError
from settext.yarn.library import ABOUT_NODES
from settext.yarn.parser import ParsedStory, parse
from settext.yarn.projects import project_at, projects_at
from settext.yarn.tree import Story
from settext.yarn.type_checker import Declarations

Origin = str | os.PathLike[str] | Source


def load_story(*origins: Origin, encoding: str | None = None) -> Story:
    """Return the story, or raise its first fatal fault."""
    story, found = read_story(*origins, encoding=encoding)
    for fault in found:
        if fault.is_fatal:
            raise fault
    return story


def read_story(
    *origins: Origin, encoding: str | None = None, functions: Mapping[str, Definition] | None = None
) -> tuple[Story, list[StoryError]]:
    """Return the story as far as it can be read, and its faults.

    A fatal one keeps it from running. Calls are checked against the host's `functions`.
    """
    sources, language = _sources(origins, encoding)
    parsed = parse(sources)
    titles, variables = _titles_in(parsed), Declarations(parsed, functions or {})
    jumps = ((it.title, it.target.span) for it in tree.all_of(tree.Jump, parsed.nodes))
    _require_nodes(jumps, titles, parsed, faults.MISSING_NODE)
    names = dict.fromkeys(sorted([*titles, *(node.name for node in parsed.nodes)]))
    _require_nodes(titles_asked_about(parsed), names, parsed, faults.UNKNOWN_TITLE)
    kept = {id(node) for group in titles.values() for node in group}
    story = Story(
        nodes={node.name: node for node in parsed.nodes if id(node) in kept},
        titles=titles,
        declarations=variables.declarations(),
        enums=variables.types.enums,
        lines=_lines_in(parsed),
        functions=variables.types.functions,
        members=variables.types.members,
        paths=tuple(source.path for source in sources),
        language=language,
    )
    ranks = {path: rank for rank, path in enumerate(story.paths)}

    def position(fault: StoryError) -> tuple[int, int, int]:
        assert fault.place
        return ranks[fault.place.path], fault.place.line or 0, fault.place.column or 0

    return story, sorted(parsed.faults, key=position)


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


# What a story names


def _titles_in(parsed: ParsedStory) -> dict[str, tuple[tree.Node, ...]]:
    titles: dict[str, list[tree.Node]] = {}
    names: dict[str, tree.Node] = {}
    for node in parsed.nodes:
        if not node.title:
            continue
        group = titles.setdefault(node.title, [])
        twin, title = names.setdefault(node.name, node), excerpt(node.title)
        if group and not (node.when and group[0].when):
            cause = f"the node at {group[0].span.place} is titled '{title}' too"
            if node.when or group[0].when:
                cause += "; in a node group, every node needs a 'when:' header"
            parsed.report(cause, node.span, faults.REPEATED_TITLE)
        elif twin is not node:
            cause = f"the node at {twin.span.place} has the same title and subtitle"
            parsed.report(cause, node.span, faults.REPEATED_TITLE)
        else:
            group.append(node)
    return {title: tuple(group) for title, group in titles.items()}


def _lines_in(parsed: ParsedStory) -> dict[str, tree.Line]:
    lines: dict[str, tree.Line] = {}
    for line in tree.all_of(tree.Line, parsed.nodes):
        if line.id and (first := lines.setdefault(line.id, line)) is not line:
            cause = f"the line at {first.span.place} has the id '{excerpt(line.id)}' too"
            at = line.span.source.text.rfind(f"line:{line.id}", 0, line.end.start) - 1
            parsed.report(cause, line.span._replace(start=at), faults.REPEATED_ID)
    for line in lines.values():
        if line.shadow and (cause := _shadow_fault(line, lines.get(line.shadow))):
            parsed.report(cause, line.span, faults.SHADOW)
    return lines


def _shadow_fault(shadow: tree.Line, original: tree.Line | None) -> str:
    if not original or not original.tagged:
        return f"this shadows #line:{excerpt(shadow.shadow or '')}, but no line has that tag"
    if shadow.values:
        return "a shadow line cannot have expressions"
    if shadow.text != original.text:
        return f"a shadow must have the same text as its line, at {original.span.place}"
    return ""


def terms_of(parsed: ParsedStory) -> Iterator[tree.Expression]:
    """Yield every expression of a story, and all inside each."""
    expressions = [declare.value for declare in parsed.declares]
    expressions += (each for node in parsed.nodes for each in tree.expressions_of(node))
    return tree.terms_in(*expressions)


def titles_asked_about(parsed: ParsedStory) -> Iterator[tuple[str, Span]]:
    for term in terms_of(parsed):
        match term:
            case tree.Call(function, (tree.Literal(str(title), span),)) if function in ABOUT_NODES:
                yield title, span


def _require_nodes(
    named: Iterable[tuple[str | None, Span]], known: Collection[str], parsed: ParsedStory, code: str
) -> None:
    speller = Speller(known)
    for title, span in named:
        if title is not None and title not in known:
            parsed.report(f"no node is titled '{excerpt(title)}'{speller.hint(title)}", span, code)
