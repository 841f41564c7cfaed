"""The rules for a Yarn story's structure. Most only name and explain a fault that reading finds."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from settext import yarn
from settext.check.findings import Finding, Rule, Severity
from settext.core.errors import excerpt
from settext.core.graphs import reachable

if TYPE_CHECKING:
    from settext.check.story_checker import CheckedStory

_NODES_NAMED = 10

YARN_SYNTAX = Rule(
    "yarn-syntax",
    Severity.ERROR,
    "In Yarn: a header, line, command or expression cannot be read, or a block is not closed.",
    "Correct it. To show one of # { } [ ] < > / as text, put a backslash before it.",
    title="A line of the story cannot be understood",
    meaning="Something here is not written as Yarn needs it, or a block is not closed. The story "
    "cannot be played.",
    remedy="Correct it as each entry says. To show one of # { } [ ] < > / as text, put a "
    "backslash before it.",
)

YARN_TYPE = Rule(
    "yarn-type",
    Severity.ERROR,
    "In Yarn: a value has the wrong type for its place, or nothing shows which type it has.",
    "Give the variable a first value with <<declare>>, or convert with string() or number().",
    title="A value is of the wrong kind",
    meaning="A number, a text and a true-or-false value are mixed up here, or nothing shows which "
    "of them is meant.",
    remedy="Use a value of the kind that is asked for, or give the variable a first value, as in "
    "<<declare $gold = 0>>.",
)

YARN_DECLARATION = Rule(
    "yarn-declaration",
    Severity.ERROR,
    "In Yarn: a variable or enum is declared twice or wrongly, or a smart variable is set or "
    "depends on itself.",
    "Keep one sound declaration of each variable and enum in the whole story.",
    title="A variable is declared wrongly",
    meaning="A variable or enum is declared twice or wrongly, or is changed though its value is "
    "worked out from others.",
    remedy="Keep one sound declaration of it in the whole story.",
)

YARN_LIMIT = Rule(
    "yarn-limit",
    Severity.ERROR,
    "In Yarn: blocks or expressions are nested too deeply, or a line is too long.",
    "Split it over several nodes, lines or variables.",
    title="A part of the story is too long or too deep",
    meaning="A line is too long, or too many blocks or brackets stand inside one another.",
    remedy="Split it over several nodes, lines or variables.",
)

MISSING_NODE = Rule(
    "missing-node",
    Severity.ERROR,
    "In Yarn: a jump or detour names a title that no node of the story has.",
    "Correct the title. If the node is in another file, name their folder or .yarnproject.",
    title="A jump leads nowhere",
    meaning="No node of the story has this title, so the story cannot go on from here.",
    remedy="Correct the title, or add the node. If it is in another file, tell whoever sent you "
    "this report.",
)

REPEATED_TITLE = Rule(
    "repeated-title",
    Severity.ERROR,
    "In Yarn: two nodes have one title, and are not a node group.",
    "Rename one, or give each a when: header. Check separate stories in separate runs.",
    title="Two nodes have one title",
    meaning="A jump to this title could mean either node.",
    remedy="Rename one of them, or give each a when: header.",
)

REPEATED_ID = Rule(
    "repeated-id",
    Severity.ERROR,
    "In Yarn: two lines have one `#line:` tag, so catalogs and saves cannot tell them apart.",
    "Remove the tag from the copy, or make it a #shadow: of the first.",
    title="Two lines have one id",
    meaning="Two lines end in the same #line: tag, so translations and saved games cannot tell "
    "them apart.",
    remedy="Remove the tag from the line that was copied.",
)

BAD_SHADOW = Rule(
    "bad-shadow",
    Severity.ERROR,
    "In Yarn: a `#shadow:` tag names no line, or its line has other words or has expressions.",
    "Make the two lines the same, or remove the tag.",
    title="A repeated line differs from its original",
    meaning="A #shadow: tag says that this line repeats another. That line is missing or has "
    "other words, or has values in braces.",
    remedy="Make the two lines the same, or remove the tag.",
)

BAD_MARKUP = Rule(
    "bad-markup",
    Severity.ERROR,
    "In Yarn: a marker in square brackets is malformed, is closed without being open, has a value "
    "that we cannot follow, or lacks a property or a plural form that it needs.",
    "Correct the marker. For a plain bracket, write \\[ or \\].",
    title="A marker in square brackets is wrong",
    meaning="A marker such as [b] is misspelt, is closed without being opened, or lacks something "
    "that it needs.",
    remedy="Correct the marker. For a plain bracket, write \\[ or \\].",
)


def _unreached(story: "CheckedStory") -> Iterator[Finding]:
    tree, titles, entries = yarn.tree, story.written.titles, story.script.entry_nodes()
    # A line that cannot be read may be a jump.
    if not entries or any(fault.code == yarn.faults.SYNTAX for fault in story.script.faults):
        return
    reached = _reached(story.written, entries)
    jumps = tree.all_of(tree.Jump, (node for title in reached for node in titles[title]))
    is_computed = any(isinstance(jump.target, tree.Binary | tree.Call) for jump in jumps)
    rule, group = (UNNAMED_NODE, "not named") if is_computed else (UNREACHED_NODE, "not reached")
    for title, (node, *_) in titles.items():
        if title not in reached:
            message = f"the node '{excerpt(title)}' is {group} from any entry node"
            yield Finding(node.span.place, rule, message, group, excerpt(title))


def _reached(story: "yarn.tree.Story", entries: Iterable[str]) -> set[str]:
    """Besides jumps, follow titles that are stored in a variable or handed to the host."""
    titles, speller = story.titles, yarn.faults.Speller(story.titles)

    def named_in(title: str) -> Iterator[str]:
        for statement in yarn.tree.statements_of(titles[title]):
            for word in _mentions(statement):
                if word in titles:
                    yield word
                # A misspelt jump is one fault, and not one for each node behind it.
                elif isinstance(statement, yarn.tree.Jump) and (meant := speller.nearest(word)):
                    yield meant

    declared = story.declarations.values()
    named = {*entries, *(str(it.default) for it in declared)}
    named.update(_strings_in(*(it.formula for it in declared if it.formula)))
    named.update(str(value) for enum in story.enums.values() for value in enum.cases.values())
    return reachable(named & titles.keys(), named_in)


def _mentions(statement: "yarn.tree.Statement") -> Iterator[str]:
    tree = yarn.tree
    if isinstance(statement, tree.Command):
        for text in (part for part in statement.parts if isinstance(part, str)):
            yield from yarn.scanner.NAME.findall(text)
    if isinstance(statement, tree.Command | tree.Jump | tree.Set | tree.Evaluate):
        yield from _strings_in(*tree.expressions_in(statement))


def _strings_in(*expressions: "yarn.tree.Expression") -> Iterator[str]:
    values = map(yarn.tree.constant_of, yarn.tree.terms_in(*expressions))
    return (value for value in values if isinstance(value, str))


def _nodes(group: list[Finding], most_singly: int) -> str | None:
    if len(group) <= most_singly:
        return None
    names = ", ".join(each.item for each in group[:_NODES_NAMED])
    if (more := len(group) - _NODES_NAMED) > 0:
        names += f" and {more:,} more"
    return f"{len(group):,} nodes are {group[0].group}: {names}"


UNREACHED_NODE = Rule(
    "unreached-node",
    Severity.WARNING,
    "In Yarn: nothing leads to this node from those that `entry_nodes` lists.",
    "Jump to it or remove it. If your game starts it, add it to entry_nodes under [check].",
    title="A node is never reached",
    meaning="No way leads to this node from those that the game is known to start, so players "
    "may never see it.",
    remedy="Add a <<jump>> to it, or remove it. If the game starts it, leave it.",
    in_story=_unreached,
    summary=partial(_nodes, most_singly=_NODES_NAMED),
)

UNNAMED_NODE = Rule(
    "unnamed-node",
    Severity.NOTE,
    "In Yarn: no node that `entry_nodes` leads to names this one, but a jump computes its title "
    "and so may reach it.",
    "See that your game or such a jump starts it.",
    title="Nothing in the story leads to a node",
    meaning="No node that is reached names this one. It plays only if the game starts it, or a "
    "jump works out its title.",
    remedy="If that is so, leave it. If not, add a <<jump>> to it, or remove it.",
    summary=partial(_nodes, most_singly=1),
)
