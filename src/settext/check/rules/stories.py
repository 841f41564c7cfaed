"""The rules for Yarn stories. Most only name and explain a fault that reading a story finds."""

from functools import partial

from settext.check.findings import Finding, Rule, Severity

_NODES_NAMED = 10


def _nodes(group: list[Finding], most_singly: int) -> str | None:
    if len(group) <= most_singly:
        return None
    names = ", ".join(each.item for each in group[:_NODES_NAMED])
    if (more := len(group) - _NODES_NAMED) > 0:
        names += f" and {more:,} more"
    return f"{len(group):,} nodes are {group[0].group}: {names}"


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
)

MISSPELT_NAME = Rule(
    "misspelt-name",
    Severity.WARNING,
    "In Yarn: a marker, command, function or speaker is one slip away from a known one, or is rare "
    "and one slip away from a common one, as `Mria` is from `Mira`.",
    "Correct it. If it is meant, declare it under [commands] or in a .ysls.json, or give the "
    "speaker a name in the theme.",
    title="A name looks misspelt",
    meaning="This name is very like another. As it is written, the game takes it for a new one.",
    remedy="Correct the spelling. If it is meant to be another name, leave it.",
)

BAD_TAG = Rule(
    "bad-tag",
    Severity.WARNING,
    "In Yarn: `#timeout`, `#default`, `#fallback`, `#input` or `#maxlength` has a wrong value, or "
    "stands where it has no effect; one of settext's tags is misspelt; or a declared command's "
    "marker encloses words or is in an option, where it sends no event.",
    "Correct the tag. #timeout goes on the line before the options.",
    title="A tag has no effect",
    meaning="This tag or marker is misspelt, has a value that cannot be used, or stands in the "
    "wrong place.",
    remedy="Correct it as each entry says, or remove it.",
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
