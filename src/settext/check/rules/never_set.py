"""Flags, variables and strings that are read, and that no file sets."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from settext.check.findings import Finding, Plain, Rule, Severity, suggestion
from settext.core.errors import excerpt
from settext.runtime.setup import Setup
from settext.script.links import ANY, BANKS, Access, LinkGraph, StateKey
from settext.script.texts import is_settext

_HINTS = 100
"""Each hint looks at every name that is set, so only this many names get one."""


def _accesses(setup: Setup) -> Iterable[Access]:
    # A dialect without names has the game's own slots, which the game's code sets.
    is_ours = setup.binder.dialect.names and is_settext(setup.script)
    return LinkGraph([setup.script], setup.binder).accesses() if is_ours else ()


class NeverSet:
    """Judges reads against what all the files together set, whether they are reached or not."""

    def __init__(self, files: Iterable[Setup]) -> None:
        self._sets = {it.subject for setup in files for it in _accesses(setup) if it.sets}
        self._hints: dict[StateKey, str] = {}

    def findings(self, setup: Setup, host_sets: frozenset[str]) -> Iterator[Finding]:
        patterns = [each for each in host_sets if "*" in each]
        reads = ((it.subject, it.span) for it in _accesses(setup) if not (it.sets or it.is_implied))
        for read, span in dict.fromkeys(reads):
            if self._is_set(read) or str(read) in host_sets:
                continue
            if not any(fnmatchcase(str(read), pattern) for pattern in patterns):
                name = f"{BANKS[read.bank]} {excerpt(repr(read.key), 40)}"
                message = f"{name} is read, and set nowhere{self._hint(read, host_sets)}"
                yield Finding(span.place, RULE, message)

    def _is_set(self, read: StateKey) -> bool:
        is_number = isinstance(read.key, int)
        return read in self._sets or (is_number and StateKey(read.bank, ANY) in self._sets)

    def _hint(self, read: StateKey, host_sets: frozenset[str]) -> str:
        if isinstance(read.key, str) and read not in self._hints and len(self._hints) < _HINTS:
            known = (each.partition(".") for each in (*map(str, self._sets), *host_sets))
            names = {name for bank, _, name in known if bank == read.bank} - {ANY}
            self._hints[read] = suggestion(read.key, names)
        return self._hints.get(read, "")


RULE = Rule(
    "never-set",
    Severity.NOTE,
    "Under `fit`: a flag, variable or string is read, and none of the files checked together sets "
    "it. Unless your game sets it, it is always false, 0 or empty. It is a note because the "
    "checker cannot see your game's code.",
    "Correct the name, or list it in host_sets under [check] in settext.toml.",
    "",
    Plain(
        "A value is used but never set",
        "The text asks for a value that none of these files sets. Unless the game itself sets "
        "it, it is always empty, 0 or false.",
        "See that its name is spelt right. If it is, leave it.",
    ),
)
