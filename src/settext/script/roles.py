"""Works out what a line is shown as, from the commands that lead to it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from settext.commands.binding import Binder
from settext.commands.values import LineRef, Nested, Role
from settext.markup.errors import SetTextError
from settext.markup.source import Source
from settext.markup.tokens import Command, tokenize
from settext.script.script import COMMON, Script

_LineKey = tuple[str, int, int]

_known: WeakKeyDictionary[Script, dict[Binder, dict[_LineKey, set[Role]]]] = WeakKeyDictionary()


def role_of(line: Source, script: Script, binder: Binder) -> Role:
    """Return a line's role: a box, unless it is reached only as a bubble, label or call."""
    if line.path != script.path:
        script = script.table(COMMON) or script
    by_binder = _known.setdefault(script, {})
    if binder not in by_binder:
        by_binder[binder] = _roles(script, binder)
    roles = by_binder[binder].get(_key(line), {Role.BOX})
    return next(role for role in (Role.BOX, Role.CALL, Role.BUBBLE, Role.LABEL) if role in roles)


def _roles(script: Script, binder: Binder) -> dict[_LineKey, set[Role]]:
    # Every map may lead to the common lines; only a map itself leads to its own.
    scripts = [script]
    if script.folder and script is script.table(COMMON):
        for name in script.folder.maps:
            with suppress(SetTextError):
                scripts.append(script.map(name))
    roles: dict[_LineKey, set[Role]] = defaultdict(set)
    for each in scripts:
        for line_id in each:
            for reference in _references(each[line_id], binder, Role.BOX):
                with suppress(SetTextError):
                    roles[_key(each.target(reference))].add(reference.role)
    return roles


def _references(text: str, binder: Binder, role: Role) -> Iterator[LineRef]:
    """Yield the lines that `text` names. Faults are left for whoever plays it to meet."""
    with suppress(SetTextError):
        for token in tokenize(text, literal_bars=binder.dialect.literal_bars):
            if not isinstance(token, Command) or "," not in token.text:
                continue
            with suppress(SetTextError):
                for reference in binder.bind(token).references():
                    if isinstance(reference, Nested):
                        yield from _references(reference.text, binder, reference.role)
                    elif role is Role.BOX or role is Role.CALL:
                        yield reference
                    else:
                        yield reference._replace(role=role)


def _key(line: Source) -> _LineKey:
    return line.path, line.line, line.column
