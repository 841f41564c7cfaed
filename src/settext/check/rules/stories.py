"""The rules for Yarn stories. Most only name and explain a fault that reading a story finds."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from settext.check.findings import Finding, Rule, Severity
from settext.core.errors import excerpt
from settext.core.source import Span
from settext.script.settings import Settings

# Yarn is imported where it is needed, to keep it out of the start of a check of SetText.
if TYPE_CHECKING:
    from settext.yarn.tree import Story

_NODES_NAMED = 10


def _nodes(group: list[Finding], most_singly: int) -> str | None:
    if len(group) <= most_singly:
        return None
    names = ", ".join(each.item for each in group[:_NODES_NAMED])
    if (more := len(group) - _NODES_NAMED) > 0:
        names += f" and {more:,} more"
    return f"{len(group):,} nodes are {group[0].group}: {names}"


def _misspelt_keywords(story: "Story", settings: Settings) -> Iterator[Finding]:
    """A near name is no proof, since a game may have `<<bump>>`. What follows it must fit too."""
    from settext.yarn import tree
    from settext.yarn.faults import Speller
    from settext.yarn.library import ABOUT_NODES

    before_title, about_nodes = Speller(["jump", "detour"]), Speller(ABOUT_NODES)
    before_variable = Speller(["set", "declare", "if", "elseif"])
    declared = {name.lower() for name in settings.options.get("commands", ())}
    for statement in tree.statements_of(story.nodes.values()):
        if isinstance(statement, tree.Command):
            text = "".join(part if isinstance(part, str) else "{}" for part in statement.parts)
            name, first, *_ = [*text.split(maxsplit=1), "", ""]
            meant = None
            if first.strip() in story.titles:
                meant = before_title.nearest(name)
            elif first.startswith("$"):
                meant = before_variable.nearest(name)
            if meant and name.lower() not in declared:
                yield _misspelt(statement.span, "command", name, meant)
        for term in tree.terms_in(*tree.expressions_in(statement)):
            match term:
                case tree.Call(name, (tree.Literal(str(title)),)) if title in story.titles:
                    if name in story.functions and (meant := about_nodes.nearest(name)):
                        yield _misspelt(term.span, "function", name, meant)


def _misspelt(span: Span, kind: str, name: str, meant: str) -> Finding:
    message = f"'{excerpt(name)}' is taken as a {kind} of your game; did you mean '{meant}'?"
    return Finding(span.place, MISSPELT_KEYWORD, message)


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

UNREACHED_NODE = Rule(
    "unreached-node",
    Severity.WARNING,
    "In Yarn: nothing leads to this node from those that `entry_nodes` lists.",
    "Jump to it or remove it. If your game starts it, add it to entry_nodes under [check].",
    title="A node is never reached",
    meaning="No way leads to this node from those that the game is known to start, so players "
    "may never see it.",
    remedy="Add a <<jump>> to it, or remove it. If the game starts it, leave it.",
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

MISSPELT_KEYWORD = Rule(
    "misspelt-keyword",
    Severity.WARNING,
    "In Yarn: a command or function that would go to your game looks like one of Yarn's own, as in "
    "`<<Jump Shop>>`.",
    "Correct it; Yarn's words are in lower case. If the command is yours, declare it.",
    title="One of Yarn's words looks misspelt",
    meaning="This looks like one of Yarn's own words, such as jump or set. As it is written, it "
    "is handed to the game instead.",
    remedy="Correct the spelling, in lower case. If it is a command of this game's, leave it.",
    in_story=_misspelt_keywords,
)

MISSPELT_VARIABLE = Rule(
    "misspelt-variable",
    Severity.WARNING,
    "In Yarn: a variable is not declared, and its name is close to another's.",
    "Correct the name, or <<declare>> it.",
    title="A variable's name looks misspelt",
    meaning="This variable is not declared, and its name is close to another's. It has a value of "
    "its own.",
    remedy="Correct the name. If it is meant to be another variable, <<declare>> it.",
)

UNKNOWN_TITLE = Rule(
    "unknown-title",
    Severity.WARNING,
    "In Yarn: `visited`, `visited_count` or `has_any_content` asks about a node that the story "
    "lacks, so its answer never changes.",
    "Correct the title. If the node is in another file, name their folder or .yarnproject.",
    title="A condition asks about a missing node",
    meaning="No node of the story has this title, so the condition always gives the same answer.",
    remedy="Correct the title. If the node is in another file, tell whoever sent you this report.",
)
