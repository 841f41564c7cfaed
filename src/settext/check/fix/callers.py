"""Finds the strings of other files from which play can reach a file."""

from collections import defaultdict
from weakref import WeakKeyDictionary

from settext.commands.binding import Binder
from settext.markup.source import Key
from settext.script.roles import leads_in
from settext.script.script import Script

_ANY_MAP = None
_known: WeakKeyDictionary[Script, dict[object, list[Key]]] = WeakKeyDictionary()


def lines_leading_to(target: Script, other: Script, binder: Binder) -> list[Key]:
    if other not in _known:
        _known[other] = _callers_in(other, binder)
    callers = _known[other]
    pending = list(callers.get(target.path if target.is_table else _ANY_MAP, ()))
    reached: set[Key] = set()
    while pending:
        if (line_id := pending.pop()) not in reached:
            reached.add(line_id)
            pending += callers.get((line_id,), ())
    return sorted(reached)


def _callers_in(script: Script, binder: Binder) -> dict[object, list[Key]]:
    """Return the lines that lead to each other file, by its path, and to each line, by `(id,)`."""
    callers: dict[object, list[Key]] = defaultdict(list)
    callers[_ANY_MAP] = [key for key in script if "getfrommap" in script.source(key).text.lower()]
    for line, target, _ in leads_in(script, binder):
        is_here = target.path == script.path
        callers[(script.id_of(target),) if is_here else target.path].append(script.id_of(line))
    return callers
