"""Flags, variables and strings that are read, and that no file sets."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from settext.check.findings import Finding, Plain, Rule, Severity, suggestion
from settext.core.errors import excerpt
from settext.core.source import Key, Span
from settext.markup.binding import Binder, Call
from settext.markup.values import FlagTest, Variable
from settext.script.roles import calls_in
from settext.script.script import Script
from settext.script.texts import texts_of

BANKS = {
    "flag": "flag",
    "var": "variable",
    "string": "string",
    "regional": "regional flag",
    "mapflag": "map flag",
}
"""Each kind of parameter that names a slot, with what a message calls it."""

_READERS = ("string", "flagvalue", "checkregional", "checkmapflag")
_HINTS = 100
"""Each hint looks at every name that is set, so only this many names get one."""


class Slot(NamedTuple):
    bank: str
    key: Key

    def __str__(self) -> str:
        return f"{self.bank}.{self.key}"


_ANY_NUMBER = "<any number>"
_PICK = (Slot("var", 0), Slot("var", 10), Slot("string", 0))
_SET_BY_THE_WAY = {
    "pickitem": _PICK,
    "additemtoss": (*_PICK, Slot("var", 1)),
    "giveitem": (*_PICK, Slot("string", 1), Slot("var", 14), Slot("flag", 31)),
    "lore": (Slot("string", 0),),
    "librarybook": (Slot("var", 15),),
    "completequest": (Slot("var", 47),),
    "activateselectedquest": (Slot("flag", 2),),
    "questprompt": (Slot("flag", 2), Slot("flag", 64)),
}


class SlotUses:
    """What the commands of some scripts read and set, whether they are reached or not."""

    def __init__(self) -> None:
        self.reads: list[tuple[Slot, Span]] = []
        self.sets: set[Slot] = set()

    @classmethod
    def of(cls, script: Script, binder: Binder, only: Key | None = None) -> "SlotUses":
        uses = cls()
        # A dialect without names has the game's own slots, which the game's code sets.
        for text in texts_of(script, binder, only) if binder.dialect.names else ():
            for call, span in calls_in(text.source.text, Span(text.source), binder):
                uses.add(call, span)
        return uses

    def add(self, call: Call, span: Span) -> None:
        spec, arguments = call
        self.sets.update(_SET_BY_THE_WAY.get(spec.action, ()))
        banks = {each.name: each.kind for form in spec.forms for each in form if each.kind in BANKS}
        for name, value in arguments.items():
            for part in value if type(value) is tuple else (value,):
                if isinstance(part, FlagTest):
                    self.reads.append((Slot("flag", part.slot), span))
                elif isinstance(part, Variable) and part.slot is not None:
                    self.reads.append((Slot("var", part.slot), span))
                    if name in banks and spec.action == "setflag":
                        self.sets.add(Slot(banks[name], _ANY_NUMBER))
                elif name in banks and isinstance(part, int | str):
                    if _only_reads(call, name):
                        self.reads.append((Slot(banks[name], part), span))
                    else:
                        self.sets.add(Slot(banks[name], part))


def _only_reads(call: Call, parameter: str) -> bool:
    if call.spec.action == "var":
        return call.arguments["value"] is None
    if call.spec.action == "clonestring":
        return parameter == "source"
    return call.spec.action in _READERS


class NeverSet:
    """Judges reads against what all the files together set."""

    def __init__(self, files: Iterable[SlotUses]) -> None:
        self._sets = {slot for uses in files for slot in uses.sets}
        self._hints: dict[Slot, str] = {}

    def findings(self, uses: SlotUses, host_sets: frozenset[str]) -> Iterator[Finding]:
        patterns = [each for each in host_sets if "*" in each]
        for slot, span in dict.fromkeys(uses.reads):
            if self._is_set(slot) or str(slot) in host_sets:
                continue
            if not any(fnmatchcase(str(slot), pattern) for pattern in patterns):
                name = f"{BANKS[slot.bank]} {excerpt(repr(slot.key), 40)}"
                message = f"{name} is read, and set nowhere{self._hint(slot, host_sets)}"
                yield Finding(span.place, RULE, message)

    def _is_set(self, slot: Slot) -> bool:
        is_number = isinstance(slot.key, int)
        return slot in self._sets or (is_number and Slot(slot.bank, _ANY_NUMBER) in self._sets)

    def _hint(self, slot: Slot, host_sets: frozenset[str]) -> str:
        if isinstance(slot.key, str) and slot not in self._hints and len(self._hints) < _HINTS:
            known = (each.partition(".") for each in (*map(str, self._sets), *host_sets))
            names = {name for bank, _, name in known if bank == slot.bank} - {_ANY_NUMBER}
            self._hints[slot] = suggestion(slot.key, names)
        return self._hints.get(slot, "")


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
