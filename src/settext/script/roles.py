"""Works out what a line is shown as, from the commands that lead to it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from settext.bugfables.names import speaker_key
from settext.core.errors import SetTextError
from settext.core.source import Key, Source, Span
from settext.markup.binding import Binder, Call
from settext.markup.tokens import Command
from settext.markup.values import LineRef, Nested, Role
from settext.script.script import COMMON, Script

_LineKey = tuple[str, int, int]

_BY_RANK = (Role.BOX, Role.CALL, Role.BUBBLE, Role.LABEL)
_ASIDES = (Role.BUBBLE, Role.LABEL)


class _Graph(NamedTuple):
    roles: dict[_LineKey, set[Role]]
    led_to: set[_LineKey]


class Lead(NamedTuple):
    """A line names another."""

    line: Source
    target: Source
    role: Role


class _Known(NamedTuple):
    leads: dict[Binder, list[Lead]]
    graphs: dict[Binder, _Graph]


_known: WeakKeyDictionary[Script, _Known] = WeakKeyDictionary()


def _known_of(script: Script) -> _Known:
    return _known.get(script) or _known.setdefault(script, _Known({}, {}))


def with_roles_of(original: Script, edited: Script) -> Script:
    """Return `edited`, whose lines name the same lines as before and need not be read again."""
    _known[edited] = _known_of(original)
    return edited


def leads_in(script: Script, binder: Binder) -> list[Lead]:
    known = _known_of(script).leads
    if binder not in known:
        leads = []
        for line in map(script.source, script):
            for reference in references(line.text, binder, Role.BOX):
                with suppress(SetTextError):
                    leads.append(Lead(line, script.target(reference), reference.role))
        known[binder] = leads
    return known[binder]


def role_of(line: Source, script: Script, binder: Binder) -> Role:
    """Return a line's role: a box, unless it is reached only as a bubble, label or call."""
    roles = roles_of(line, script, binder)
    return next(filter(roles.__contains__, _BY_RANK))


def roles_of(line: Source, script: Script, binder: Binder) -> set[Role]:
    """Return every role in which a line is reached."""
    return _graph(line, script, binder).roles.get(_key(line), {Role.BOX})


def is_led_to(line: Source, script: Script, binder: Binder) -> bool:
    return _key(line) in _graph(line, script, binder).led_to


def _graph(line: Source, script: Script, binder: Binder) -> _Graph:
    if line.path != script.path:
        script = script.table(COMMON) or script
    by_binder = _known_of(script).graphs
    if binder not in by_binder:
        by_binder[binder] = _roles(script, binder)
    return by_binder[binder]


def _roles(script: Script, binder: Binder) -> _Graph:
    # Every map may lead to the common lines; only a map itself leads to its own.
    scripts = [script]
    if script.folder and script is script.table(COMMON):
        for name in script.folder.maps:
            with suppress(SetTextError):
                scripts.append(script.map(name))
    leads: dict[_LineKey, list[tuple[_LineKey, Role]]] = defaultdict(list)
    for each in scripts:
        for line, target, role in leads_in(each, binder):
            leads[_key(line)].append((_key(target), role))
    return _spread(leads)


def _spread(leads: dict[_LineKey, list[tuple[_LineKey, Role]]]) -> _Graph:
    """Start as a box at each line that nothing leads to, then in each circle not yet reached."""
    led_to = {target for targets in leads.values() for target, _ in targets}
    jumped_to = {target for each in leads.values() for target, role in each if role is Role.BOX}
    roles: dict[_LineKey, set[Role]] = defaultdict(set)
    for start in sorted(leads, key=lambda line: (line in led_to, line not in jumped_to)):
        pending = [] if start in roles else [(start, Role.BOX)]
        while pending:
            line, role = pending.pop()
            if role not in roles[line]:
                roles[line].add(role)
                # A jump or call inside a bubble or label stays inside it.
                pending += [
                    (target, role if role in _ASIDES and wanted not in _ASIDES else wanted)
                    for target, wanted in leads.get(line, ())
                ]
    return _Graph(roles, led_to)


def references(text: str, binder: Binder, role: Role) -> Iterator[LineRef]:
    """Yield the lines that `text` names. Faults are left for whoever plays it to meet."""
    for reference in binder.references_in(text):
        if isinstance(reference, Nested):
            yield from references(reference.text, binder, reference.role)
        else:
            yield reference._replace(role=role) if role in _ASIDES else reference


def _key(line: Source) -> _LineKey:
    return line.path, line.line, line.column


def calls_in(text: str, span: Span, binder: Binder) -> Iterator[tuple[Call, Span]]:
    """Yield each sound command, also inside parameters. Faults are reported in their own right."""
    try:
        tokens = binder.tokenize(text, span)
    except SetTextError:
        return
    for token in tokens:
        if not isinstance(token, Command):
            continue
        try:
            call = binder.bind(token)
        except SetTextError:
            continue
        yield call, token.span
        for part in call.references():
            if isinstance(part, Nested):
                yield from calls_in(part.text, token.span.shifted(part.offset), binder)


def speaker_named_by(call: Call) -> Key | None:
    """Return who speaks after a command, or in its bubble, if it says."""
    names_one = call.spec.action in ("tail", "next", "blank", "minibubble")
    if not (names_one and (speaker := call.arguments.get("speaker"))):
        return None
    by = call.spec.presets.get("by")
    return speaker_key(speaker.name, by if isinstance(by, str) else None)
