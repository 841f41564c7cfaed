"""The faults of Yarn stories. Reading a story finds them, so these only name and explain them."""

from settext.check.findings import Rule, Severity


def _rule(code: str, explanation: str, advice: str, severity: Severity = Severity.ERROR) -> Rule:
    return Rule(code, severity, f"In Yarn: {explanation}", advice, "")


UNNAMED_NODE = _rule(
    "unnamed-node",
    "no other node names this one, in a story where `unreached-node` cannot be checked: it has no "
    "`Start`, or a jump computes its title.",
    "See that your game or such a jump starts it.",
    Severity.NOTE,
)

MISSPELT_KEYWORD = _rule(
    "misspelt-keyword",
    "a command or function that would go to your game looks like one of Yarn's own, as in "
    "`<<Jump Shop>>`.",
    "Correct it; Yarn's words are in lower case. If the command is yours, declare it.",
    Severity.WARNING,
)

FAULTS = (
    _rule(
        "yarn-syntax",
        "a header, line, command or expression cannot be read, or a block is not closed.",
        "Correct it. To show one of # { } [ ] < > / as text, put a backslash before it.",
    ),
    _rule(
        "yarn-type",
        "a value has the wrong type for its place, or nothing shows which type it has.",
        "Give the variable a first value with <<declare>>, or convert with string() or number().",
    ),
    _rule(
        "yarn-declaration",
        "a variable or enum is declared twice or wrongly, or a smart variable is set or depends "
        "on itself.",
        "Keep one sound declaration of each variable and enum in the whole story.",
    ),
    _rule(
        "yarn-limit",
        "blocks or expressions are nested too deeply, or a line is too long.",
        "Split it over several nodes, lines or variables.",
    ),
    _rule(
        "missing-node",
        "a jump or detour names a title that no node of the story has.",
        "Correct the title. If the node is in another file, name their folder or .yarnproject.",
    ),
    _rule(
        "repeated-title",
        "two nodes have one title, and are not a node group.",
        "Rename one, or give each a when: header. Check separate stories in separate runs.",
    ),
    _rule(
        "repeated-id",
        "two lines have one `#line:` tag, so catalogues and saves cannot tell them apart.",
        "Remove the tag from the copy, or make it a #shadow: of the first.",
    ),
    _rule(
        "bad-shadow",
        "a `#shadow:` tag names no line, or its line has other words or has expressions.",
        "Make the two lines the same, or remove the tag.",
    ),
    _rule(
        "bad-markup",
        "a marker in square brackets is malformed, is closed without being open, or lacks a "
        "property or a plural form that it needs.",
        "Correct the marker. For a plain bracket, write \\[ or \\].",
    ),
    _rule(
        "unreached-node",
        "the story has a `Start`, and nothing leads from there to this node.",
        "Jump to it or remove it. If your game starts it, accept this in a baseline.",
        Severity.WARNING,
    ),
    UNNAMED_NODE,
    MISSPELT_KEYWORD,
    _rule(
        "misspelt-variable",
        "a variable is not declared, and its name is close to another's.",
        "Correct the name, or <<declare>> it.",
        Severity.WARNING,
    ),
    _rule(
        "unknown-title",
        "`visited`, `visited_count` or `has_any_content` asks about a node that the story lacks, "
        "so its answer never changes.",
        "Correct the title. If the node is in another file, name their folder or .yarnproject.",
        Severity.WARNING,
    ),
)

BAD_ARGUMENT_ADVICE = "Correct the arguments, or the command's declaration in settext.toml."
