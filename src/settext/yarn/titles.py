"""Checks what a story names: titles, the jumps to them, and the ids of lines."""

from collections.abc import Iterator, Mapping

from settext.core.errors import excerpt
from settext.core.source import Span
from settext.yarn import faults, tree
from settext.yarn.faults import Speller
from settext.yarn.library import ABOUT_NODES
from settext.yarn.parser import ParsedStory
from settext.yarn.scanner import NAME
from settext.yarn.type_checker import constant_of

START = "Start"

Titles = Mapping[str, tuple[tree.Node, ...]]


def titles_in(parsed: ParsedStory) -> Titles:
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


def lines_in(parsed: ParsedStory) -> dict[str, tree.Line]:
    lines: dict[str, tree.Line] = {}
    for line in tree.statements_of(parsed.nodes):
        if isinstance(line, tree.Line) and line.id:
            first = lines.setdefault(line.id, line)
            if first is not line:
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


def check_visits(parsed: ParsedStory, titles: Titles) -> None:
    known = {*titles, *(node.name for node in parsed.nodes)}
    speller = Speller(sorted(known))
    for title, span in titles_asked_about(parsed):
        if title not in known:
            cause = f"no node is titled '{excerpt(title)}'{speller.hint(title)}"
            parsed.report(cause, span, faults.UNKNOWN_TITLE)


def check_jumps(parsed: ParsedStory, titles: Titles) -> None:
    speller = Speller(titles)
    meant = set()
    for jump in (it for it in tree.statements_of(parsed.nodes) if isinstance(it, tree.Jump)):
        if isinstance(title := constant_of(jump.target), str) and title not in titles:
            cause = f"no node is titled '{excerpt(title)}'{speller.hint(title)}"
            parsed.report(cause, jump.target.span, faults.MISSING_NODE)
            meant.add(speller.nearest(title) or title)
    # With no `Start`, the host starts where it likes, and any node may be such a place.
    if START in titles:
        reached = _reached(titles, {START, *meant, *parsed.unread, *_declared_strings(parsed)})
        for title in (each for each in titles if each not in reached):
            cause = f"nothing leads from {START} to the node '{excerpt(title)}'"
            parsed.report(cause, titles[title][0].span, faults.UNREACHED_NODE)


def unnamed_nodes(story: tree.Story) -> list[tree.Node]:
    """Where reach cannot be checked, return the nodes that no other names.

    That is so with no `Start`, or with a jump that computes its title.
    """
    titles = story.titles
    statements = [(node.title, it) for node in story.nodes.values() for it in tree.walk(node.body)]
    if START in titles and not any(_is_computed(statement) for _, statement in statements):
        return []
    named = {word for title, it in statements for word in _mentions(it) if word != title}
    named.update(it.default for it in story.declarations.values() if isinstance(it.default, str))
    named.update(str(value) for enum in story.enums.values() for value in enum.cases.values())
    strays = [group[0] for title, group in titles.items() if title not in named and title != START]
    # A story has to begin somewhere.
    return strays if START in titles or len(strays) > 1 else []


def _declared_strings(parsed: ParsedStory) -> Iterator[str]:
    values = [declare.value for declare in parsed.declares]
    values += (case.value for enum in parsed.enums for case in enum.cases if case.value)
    return _strings_in(*values)


def _strings_in(*expressions: tree.Expression) -> Iterator[str]:
    for term in tree.terms_in(*expressions):
        if isinstance(term, tree.Literal) and isinstance(term.value, str):
            yield term.value


def _reached(titles: Titles, named: set[str]) -> set[str]:
    """Follow jumps, and also titles that are stored in a variable or handed to the host."""
    waiting = [title for title in named if title in titles]
    while waiting:
        for statement in tree.statements_of(titles[waiting.pop()]):
            if _is_computed(statement):
                return set(titles)
            for word in _mentions(statement):
                if word in titles and word not in named:
                    named.add(word)
                    waiting.append(word)
    return named


def _is_computed(jump: tree.Statement) -> bool:
    return isinstance(jump, tree.Jump) and isinstance(jump.target, tree.Binary | tree.Call)


def _mentions(statement: tree.Statement) -> Iterator[str]:
    if isinstance(statement, tree.Command):
        for part in statement.parts:
            yield from NAME.findall(part) if isinstance(part, str) else _strings_in(part)
    elif isinstance(statement, tree.Jump | tree.Set | tree.Evaluate):
        yield from _strings_in(*tree.expressions_in(statement))
