"""The link graph: which line or node leads to, calls, reads and sets what.

It is read from the text alone, so it has every link, whether play can take it or not. A command
with a fault, or one that names a missing line, makes no link; `check` reports those.

A file's graph is made on first use, and is dropped with its script. It has the file's own
lines and those of other files that play can go on to from there, because the ids in a common line
mean the lines of whichever map led to it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, wraps
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from settext.bugfables.names import LORE_BOOKS_VAR, LORE_LIST, speaker_key
from settext.core.errors import SetTextError
from settext.core.graphs import reachable
from settext.core.lists import grouped
from settext.core.source import FilePosition, Key, Source, Span
from settext.markup.binding import Binder, BoundCommand
from settext.markup.kinds import variable_named
from settext.markup.spec import Category
from settext.markup.values import FlagTest, LineRef, Nested, Role, VariableRef
from settext.script.script import COMMON, Script, StoryScript

_T = TypeVar("_T")

BANKS = {
    "flag": "flag",
    "var": "variable",
    "string": "string",
    "regional": "regional flag",
    "mapflag": "map flag",
}
"""Each kind of parameter that names a value of the state, with what a message calls it."""

STORY_BANK = "$"
ANY = "<any>"
"""The key of a value that a command picks while it runs."""


class LineLink(NamedTuple):
    """A line or node names another."""

    line: Source
    target: Source
    role: Role
    """What the target is shown as. A detour is a call."""
    span: Span
    """Of the command."""
    offset: int = 0
    """From there to the target's id, in SetText."""


class StateKey(NamedTuple):
    """A flag, variable or string."""

    bank: str
    key: Key

    def __str__(self) -> str:
        return f"${self.key}" if self.bank == STORY_BANK else f"{self.bank}.{self.key}"


class Access(NamedTuple):
    """A line or node reads or sets a value of the state."""

    line: Source
    subject: StateKey
    sets: bool
    span: Span
    is_implied: bool = False
    """Whether the command does so by the way, as `giveitem` reads flag 31."""
    offset: int = 0
    """From a SetText command to the argument that names the value, or 0 if none surely does."""


class LinkGraph:
    """The links of one script, in both directions."""

    def __init__(self, links: Iterable[LineLink]) -> None:
        self.links = list(links)
        self._out_of = grouped(self.links, lambda link: link.line.position)
        self._into = grouped(self.links, lambda link: link.target.position)

    def out_of(self, line: Source) -> list[LineLink]:
        return self._out_of.get(line.position, [])

    def into(self, line: Source) -> list[LineLink]:
        return self._into.get(line.position, [])

    def reaching(self, lines: Iterable[Source]) -> list[Source]:
        """Return some lines and all from which play can come to them, by path and position."""
        starts = {line.position: line for line in lines}
        found = reachable(starts, lambda at: [it.line.position for it in self._into.get(at, ())])
        return [starts.get(at) or self._out_of[at][0].line for at in sorted(found)]

    def reached_from(self, lines: Iterable[Source]) -> list[Source]:
        """Return some lines and all that play can go on to from them, by path and position."""
        starts = {line.position: line for line in lines}
        found = reachable(
            starts, lambda at: [it.target.position for it in self._out_of.get(at, ())]
        )
        return [starts.get(at) or self._into[at][0].target for at in sorted(found)]


def _per_script(find: Callable[[Script, Binder], _T]) -> Callable[[Script, Binder], _T]:
    """Keep a result for a script and its unchanged copies. It must not hold the script."""
    known: WeakKeyDictionary[Script, dict[Binder, _T]] = WeakKeyDictionary()

    @wraps(find)
    def cached(script: Script, binder: Binder) -> _T:
        by_binder = known.setdefault(script, {})
        if binder not in by_binder:
            by_binder[binder] = script.derived((find, binder), lambda: find(script, binder))
        return by_binder[binder]

    return cached


# Links


@_per_script
def link_graph(script: Script, binder: Binder) -> LinkGraph:
    if isinstance(script, StoryScript):
        return LinkGraph(
            LineLink(node.source, target.source, Role.CALL if jump.detour else Role.BOX, jump.span)
            for node, title, jump in script.story.jumps()
            for target in script.story.titles.get(title, ())
        )
    lines = list(map(script.source, script))
    seen, links = {line.position for line in lines}, []
    for line in lines:
        for link in _links(line, script, binder):
            links.append(link)
            if link.target.position not in seen:
                seen.add(link.target.position)
                lines.append(link.target)
    return LinkGraph(links)


Mention = tuple[int, LineRef, int]
"""A command's offset, a line that it names, and the offset of that id in the command."""


def _links(line: Source, script: Script, binder: Binder) -> Iterator[LineLink]:
    for offset, reference, at in lines_named_in(line.text, binder):
        with suppress(SetTextError):
            yield LineLink(line, script.target(reference), reference.role, Span(line, offset), at)


@lru_cache(maxsize=1 << 15)
def lines_named_in(text: str, binder: Binder) -> list[Mention]:
    found = _references(text, binder) if "," in text else []
    if "getfrommap" in text.lower():
        for call, span in calls_in(text, Span(Source(text)), binder):
            if line := line_from_map(call):
                found.append((span.start, line, call.offsets[1]))
    return found


def _references(text: str, binder: Binder) -> list[Mention]:
    """Return the lines that a text names, but for those of other maps."""
    found = []
    for offset, part, at in binder.references_in(text):
        if not isinstance(part, Nested):
            found.append((offset, part, at))
            continue
        for start, inner, inner_at in _references(part.text, binder):
            role = part.role if part.role in _ASIDES else inner.role
            found.append((offset + part.offset + start, inner._replace(role=role), inner_at))
    return found


def line_from_map(call: BoundCommand) -> LineRef | None:
    """Return the line that a command inserts from another map, if it is such a command."""
    if call.spec.action != "getfrommap":
        return None
    return LineRef(call.arguments["line"], Role.CALL, map=call.arguments["map_id"])


def calls_in(text: str, span: Span, binder: Binder) -> Iterator[tuple[BoundCommand, Span]]:
    """Yield each sound command, also inside parameters. Faults are reported in their own right."""
    return ((it, token.span) for token, it in binder.walk(text, span) if type(it) is BoundCommand)


def speaker_named_by(call: BoundCommand) -> Key | None:
    """Return who speaks after a command, or in its bubble, if it says."""
    names_one = call.spec.action in ("tail", "next", "blank", "minibubble")
    if not (names_one and (speaker := call.arguments.get("speaker"))):
        return None
    by = call.spec.presets.get("by")
    return speaker_key(speaker.name, by if isinstance(by, str) else None)


# Roles: what a line is shown as, which follows from the commands that lead to it.

_BOX = Role.BOX
_BY_RANK = (_BOX, Role.CALL, Role.BUBBLE, Role.LABEL)
_ASIDES = (Role.BUBBLE, Role.LABEL)
_Steps = dict[FilePosition, list[tuple[FilePosition, Role]]]


class _Roles(NamedTuple):
    by_line: dict[FilePosition, set[Role]]
    """Of the lines that are not only boxes."""
    led_to: set[FilePosition]


_roles: WeakKeyDictionary[Script, dict[Binder, _Roles]] = WeakKeyDictionary()


def role_of(line: Source, script: Script, binder: Binder) -> Role:
    """Return a line's role: a box, unless it is reached only as a bubble, label or call."""
    roles = _roles_around(line, script, binder).by_line.get(line.position)
    return next(filter(roles.__contains__, _BY_RANK)) if roles else _BOX


def roles_of(line: Source, script: Script, binder: Binder) -> set[Role]:
    """Return every role in which a line is reached."""
    return _roles_around(line, script, binder).by_line.get(line.position, {_BOX})


def is_led_to(line: Source, script: Script, binder: Binder) -> bool:
    return line.position in _roles_around(line, script, binder).led_to


def with_roles_of(original: Script, edited: Script) -> Script:
    """Return `edited`, whose lines name the same lines as before and need not be read again."""
    _roles[edited] = _roles.setdefault(original, {})
    return edited


def _roles_around(line: Source, script: Script, binder: Binder) -> _Roles:
    if line.path != script.path:
        script = script.table(COMMON) or script
    by_binder = _roles.get(script) or _roles.setdefault(script, {})
    if binder not in by_binder:
        steps = dict(_steps(script, binder))
        for other in script.maps_leading_here():
            steps |= _steps(other, binder)
        by_binder[binder] = _spread(steps)
    return by_binder[binder]


@_per_script
def _steps(script: Script, binder: Binder) -> _Steps:
    """Return the links of a file's own lines. One that another map inserts keeps its role."""
    steps: _Steps = {}
    for line in map(script.source, script):
        for _, reference, _ in _references(line.text, binder) if "," in line.text else ():
            try:
                target = script.target(reference)
            except SetTextError:
                continue
            steps.setdefault(line.position, []).append((target.position, reference.role))
    return steps


def _spread(steps: _Steps) -> _Roles:
    """Start as a box at each line that nothing leads to, then in each circle not yet reached."""
    led_to = {target for targets in steps.values() for target, _ in targets}
    jumped_to = {target for each in steps.values() for target, role in each if role is _BOX}
    roles: dict[FilePosition, set[Role]] = defaultdict(set)
    for start in sorted(steps, key=lambda line: (line in led_to, line not in jumped_to)):
        pending = [] if start in roles else [(start, _BOX)]
        while pending:
            line, role = pending.pop()
            if role not in roles[line]:
                roles[line].add(role)
                # A jump or call inside a bubble or label stays inside it.
                for target, wanted in steps.get(line, ()):
                    stays = role in _ASIDES and wanted not in _ASIDES
                    pending.append((target, role if stays else wanted))
    return _Roles({line: each for line, each in roles.items() if each != {_BOX}}, led_to)


# Reading and setting the state


@_per_script
def accesses(script: Script, binder: Binder) -> list[Access]:
    """Return every read and change of the state in a script."""
    if isinstance(script, StoryScript):
        return [
            Access(node, StateKey(STORY_BANK, variable.name), sets, variable.span, is_implied)
            for node, variable, sets, is_implied in script.story.variables()
        ]
    return [it for line in map(script.source, script) for it in _accesses_in(line, binder)]


def _accesses_in(line: Source, binder: Binder) -> Iterator[Access]:
    for call, span in calls_in(line.text, Span(line), binder):
        for bank, key, sets, offset in _named(call):
            yield Access(line, StateKey(bank, key), sets, span, offset=offset)
        for bank, key, sets in implied_by(call):
            yield Access(line, StateKey(bank, key), sets, span, is_implied=True)


def _named(call: BoundCommand) -> Iterator[tuple[str, Key, bool, int]]:
    """Yield the bank and key of each value that the arguments name, if it is set, and where."""
    for parameter, part, offset in call.parts():
        if isinstance(part, FlagTest):
            yield "flag", part.slot, False, offset
        elif isinstance(part, VariableRef) and part.slot is not None:
            yield "var", part.slot, False, offset
            if call.spec.action == "setflag":
                yield call.spec.name, ANY, True, 0
        elif parameter.kind in BANKS and part is not None:
            yield parameter.kind, part, not _only_reads(call, parameter.name), offset


def _only_reads(call: BoundCommand, parameter: str) -> bool:
    if call.spec.action == "clonestring":
        return parameter == "source"
    return call.category in (Category.VALUE, Category.CHECK)


def implied_by(call: BoundCommand) -> Iterator[tuple[str, Key, bool]]:
    """Yield the bank and key of each value that a command uses by the way, and if it is set."""
    action, arguments = call.spec.action, call.arguments
    for names, sets in (call.spec.sets, True), (call.spec.reads, False):
        for bank, _, key in (name.partition(".") for name in names.split()):
            yield bank, int(key), sets
    if call.spec.counts is not None:
        yield "var", call.spec.counts, True
    if action == "flagvalue" and isinstance(arguments["slot"], VariableRef):
        yield "flag", ANY, False
    elif action == "pickitem":
        if arguments["slot"] is None:
            yield "var", 0, True
        if arguments["sell"]:
            yield "var", 10, True
        if arguments["listing"] == LORE_LIST:
            yield "var", LORE_BOOKS_VAR, False
    elif action in ("checkvar", "checktrue") and isinstance(arguments["value"], str):
        slot = variable_named(arguments["value"]).slot
        if slot is not None:
            yield "var", slot, False
