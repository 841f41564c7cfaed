"""The faults of Yarn stories. Reading a story finds them, so these only name and explain them."""

from settext.check.findings import Plain, Rule, Severity


def _rule(
    code: str, explanation: str, advice: str, plain: Plain, severity: Severity = Severity.ERROR
) -> Rule:
    return Rule(code, severity, f"In Yarn: {explanation}", advice, "", plain)


UNNAMED_NODE = _rule(
    "unnamed-node",
    "no other node names this one, in a story where `unreached-node` cannot be checked: it has no "
    "`Start`, or a jump computes its title.",
    "See that your game or such a jump starts it.",
    Plain(
        "Nothing in the story leads to a node",
        "No other node names this one. It plays only if the game starts it, or a jump works out "
        "its title.",
        "If that is so, leave it. If not, add a <<jump>> to it, or remove it.",
    ),
    Severity.NOTE,
)

MISSPELT_KEYWORD = _rule(
    "misspelt-keyword",
    "a command or function that would go to your game looks like one of Yarn's own, as in "
    "`<<Jump Shop>>`.",
    "Correct it; Yarn's words are in lower case. If the command is yours, declare it.",
    Plain(
        "One of Yarn's words looks misspelt",
        "This looks like one of Yarn's own words, such as jump or set. As it is written, it is "
        "handed to the game instead.",
        "Correct the spelling, in lower case. If it is a command of this game's, leave it.",
    ),
    Severity.WARNING,
)

FAULTS = (
    _rule(
        "yarn-syntax",
        "a header, line, command or expression cannot be read, or a block is not closed.",
        "Correct it. To show one of # { } [ ] < > / as text, put a backslash before it.",
        Plain(
            "A line of the story cannot be understood",
            "Something here is not written as Yarn needs it, or a block is not closed. The story "
            "cannot be played.",
            "Correct it as each entry says. To show one of # { } [ ] < > / as text, put a "
            "backslash before it.",
        ),
    ),
    _rule(
        "yarn-type",
        "a value has the wrong type for its place, or nothing shows which type it has.",
        "Give the variable a first value with <<declare>>, or convert with string() or number().",
        Plain(
            "A value is of the wrong kind",
            "A number, a text and a true-or-false value are mixed up here, or nothing shows "
            "which of them is meant.",
            "Use a value of the kind that is asked for, or give the variable a first value, as "
            "in <<declare $gold = 0>>.",
        ),
    ),
    _rule(
        "yarn-declaration",
        "a variable or enum is declared twice or wrongly, or a smart variable is set or depends "
        "on itself.",
        "Keep one sound declaration of each variable and enum in the whole story.",
        Plain(
            "A variable is declared wrongly",
            "A variable or enum is declared twice or wrongly, or is changed though its value is "
            "worked out from others.",
            "Keep one sound declaration of it in the whole story.",
        ),
    ),
    _rule(
        "yarn-limit",
        "blocks or expressions are nested too deeply, or a line is too long.",
        "Split it over several nodes, lines or variables.",
        Plain(
            "A part of the story is too long or too deep",
            "A line is too long, or too many blocks or brackets stand inside one another.",
            "Split it over several nodes, lines or variables.",
        ),
    ),
    _rule(
        "missing-node",
        "a jump or detour names a title that no node of the story has.",
        "Correct the title. If the node is in another file, name their folder or .yarnproject.",
        Plain(
            "A jump leads nowhere",
            "No node of the story has this title, so the story cannot go on from here.",
            "Correct the title, or add the node. If it is in another file, tell whoever sent you "
            "this report.",
        ),
    ),
    _rule(
        "repeated-title",
        "two nodes have one title, and are not a node group.",
        "Rename one, or give each a when: header. Check separate stories in separate runs.",
        Plain(
            "Two nodes have one title",
            "A jump to this title could mean either node.",
            "Rename one of them, or give each a when: header.",
        ),
    ),
    _rule(
        "repeated-id",
        "two lines have one `#line:` tag, so catalogues and saves cannot tell them apart.",
        "Remove the tag from the copy, or make it a #shadow: of the first.",
        Plain(
            "Two lines have one id",
            "Two lines end in the same #line: tag, so translations and saved games cannot tell "
            "them apart.",
            "Remove the tag from the line that was copied.",
        ),
    ),
    _rule(
        "bad-shadow",
        "a `#shadow:` tag names no line, or its line has other words or has expressions.",
        "Make the two lines the same, or remove the tag.",
        Plain(
            "A repeated line differs from its original",
            "A #shadow: tag says that this line repeats another. That line is missing or has "
            "other words, or has values in braces.",
            "Make the two lines the same, or remove the tag.",
        ),
    ),
    _rule(
        "bad-markup",
        "a marker in square brackets is malformed, is closed without being open, has a value "
        "that we cannot follow, or lacks a property or a plural form that it needs.",
        "Correct the marker. For a plain bracket, write \\[ or \\].",
        Plain(
            "A marker in square brackets is wrong",
            "A marker such as [b] is misspelt, is closed without being opened, or lacks "
            "something that it needs.",
            "Correct the marker. For a plain bracket, write \\[ or \\].",
        ),
    ),
    _rule(
        "unreached-node",
        "the story has a `Start`, and nothing leads from there to this node.",
        "Jump to it or remove it. If your game starts it, accept this in a baseline.",
        Plain(
            "A node is never reached",
            "No way leads from Start to this node, so players do not see it unless the game "
            "starts it.",
            "Add a <<jump>> to it, or remove it. If the game starts it, leave it.",
        ),
        Severity.WARNING,
    ),
    UNNAMED_NODE,
    MISSPELT_KEYWORD,
    _rule(
        "misspelt-variable",
        "a variable is not declared, and its name is close to another's.",
        "Correct the name, or <<declare>> it.",
        Plain(
            "A variable's name looks misspelt",
            "This variable is not declared, and its name is close to another's. It has a value "
            "of its own.",
            "Correct the name. If it is meant to be another variable, <<declare>> it.",
        ),
        Severity.WARNING,
    ),
    _rule(
        "unknown-title",
        "`visited`, `visited_count` or `has_any_content` asks about a node that the story lacks, "
        "so its answer never changes.",
        "Correct the title. If the node is in another file, name their folder or .yarnproject.",
        Plain(
            "A condition asks about a missing node",
            "No node of the story has this title, so the condition always gives the same answer.",
            "Correct the title. If the node is in another file, tell whoever sent you this report.",
        ),
        Severity.WARNING,
    ),
)

BAD_ARGUMENT_ADVICE = "Correct the arguments, or the command's declaration in settext.toml."
