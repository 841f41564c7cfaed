"""What can be wrong with a story, and which name a misspelt one stands for."""

from collections.abc import Iterable
from functools import cached_property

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
MISSPELT_VARIABLE = "misspelt-variable"
UNKNOWN_TITLE = "unknown-title"

WARNINGS = frozenset({MISSPELT_VARIABLE, UNKNOWN_TITLE})


class StoryError(SetTextError):
    """A fault in a story. Its `code` is one of those above."""

    def __init__(
        self, cause: str, place: Place | None = None, code: str = SYNTAX, unknown: str = ""
    ) -> None:
        super().__init__(cause, place)
        self.code, self.unknown = code, unknown
        """The `$variable` or function of which only the host can tell whether this is a fault."""

    @property
    def is_fatal(self) -> bool:
        """A story that is only unfinished plays, as far as it can."""
        return not (self.code in WARNINGS or self.code == MISSING_NODE or self.unknown)


_LONGEST = 80


class Speller:
    """Knows names that are one typing error away, leaving case and underscores aside."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)

    @cached_property
    def _by_variant(self) -> dict[str, str]:
        # Whole names go in last, so that they win over another's variant.
        variants = {variant: name for name in self._names[::-1] for variant in _variants(name)}
        return variants | {_variants(name)[0]: name for name in self._names[::-1]}

    def nearest(self, name: str) -> str | None:
        found = (self._by_variant.get(variant) for variant in _variants(name))
        return next((other for other in found if other and other != name), None)

    def hint(self, name: str) -> str:
        nearest = self.nearest(name)
        return f"; did you mean '{nearest}'?" if nearest else ""


def _variants(name: str) -> list[str]:
    """Return a name, and it less each letter. Two names that are one error apart share one."""
    plain = name.casefold().replace("_", "")
    if not 3 < len(plain) <= _LONGEST:
        return [plain]
    return [plain, *(plain[:at] + plain[at + 1 :] for at in range(len(plain)))]
