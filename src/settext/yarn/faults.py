"""What can be wrong with a story."""

from settext.core.errors import SetTextError
from settext.core.source import Place

SYNTAX = "yarn-syntax"
TYPE = "yarn-type"
DECLARATION = "yarn-declaration"
MISSING_NODE = "missing-node"
REPEATED_TITLE = "repeated-title"
REPEATED_ID = "repeated-id"
SHADOW = "bad-shadow"
LIMIT = "yarn-limit"
UNREACHED_NODE = "unreached-node"
MISSPELT_VARIABLE = "misspelt-variable"
UNKNOWN_TITLE = "unknown-title"

WARNINGS = frozenset({UNREACHED_NODE, MISSPELT_VARIABLE, UNKNOWN_TITLE})
"""The faults with which a story still loads."""


class StoryError(SetTextError):
    """A fault in a story. Its `code` is one of those above."""

    def __init__(self, cause: str, place: Place | None = None, code: str = SYNTAX) -> None:
        super().__init__(cause, place)
        self.code = code
