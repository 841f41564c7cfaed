"""Which lines a line leads to, and from which lines play can reach it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from settext.bugfables.menu_text import word
from settext.core.errors import SetTextError
from settext.core.source import Key, Source, Span
from settext.editor.words import words_in_markup
from settext.markup.binding import Binder, Call
from settext.markup.values import Choices, Entity, LineRef, Nested, Role, Variable, Word
from settext.script.roles import calls_in, leads_in, references
from settext.script.script import Script

_Spot = tuple[str, int, int]

_BY_ROLE = {Role.BUBBLE: "In a bubble", Role.LABEL: "As a label", Role.CALL: "Inserts"}
_BY_NAME = {
    "checkmoney": "If the money is less than {amount}",
    "checkmapflag": "If map flag {slot} is on",
    "checkregional": "If regional flag {slot} is {value}",
    "checksum": "If {first} plus {second} is more than {limit}",
    "checkallquests": "If all quests are completed",
    "checkminibubble": "If a bubble is open",
    "checkpos": "If the player's {axis} is less than {minimum}",
    "checkanim": "If character {entity} is in animation {animation}",
    "battlewon": "If the battle was not won",
    "entityalive": "If character {entity} is present",
    "caravanmedal": "If the caravan has several prize medals",
    "numberprompt": "After the player enters a number",
    "letterprompt": "After the player enters a text",
    "pickitem": "After the player picks from the list",
    "giveitem": "After the gift",
    "termacadecheck": "If the high scores stand",
}
_BY_PARAMETER = {"cancel": "If the player cancels", "beaten": "If the high scores are beaten"}


class Way(NamedTuple):
    label: str
    """What leads there, in a writer's words."""
    target: Source


def ways_from(line: Source, script: Script, binder: Binder) -> list[Way]:
    """A line that is missing has no way to it. That is for the findings to say."""
    ways: dict[tuple[str, _Spot], Way] = {}
    for call, _ in calls_in(line.text, Span(line), binder):
        for label, reference in _labelled(call, script):
            with suppress(SetTextError):
                target = script.target(reference)
                ways[label, _spot(target)] = Way(label, target)
        for target in _from_other_map(call, script):
            ways[_BY_ROLE[Role.CALL], _spot(target)] = Way(_BY_ROLE[Role.CALL], target)
    return list(ways.values())


def lines_before(target: Source, script: Script, binder: Binder) -> list[Source]:
    """Return the lines of a script that name a line, which may be another file's."""
    before = _graph(script, binder).get(_spot(target), ())
    return [line for line in dict.fromkeys(before) if line.path == script.path]


def lines_reaching(targets: Sequence[Source], script: Script, binder: Binder) -> list[Key]:
    """Return the ids in a script from which play can reach any of some lines, in any steps."""
    graph, pending = _graph(script, binder), list(targets)
    reached = {_spot(target): target for target in targets}
    while pending:
        for line in graph.get(_spot(pending.pop()), ()):
            if _spot(line) not in reached:
                reached[_spot(line)] = line
                pending.append(line)
    lines = (line for _, line in sorted(reached.items()) if line.path == script.path)
    return list(dict.fromkeys(map(script.id_of, lines)))


_graphs: WeakKeyDictionary[Script, dict[Binder, dict[_Spot, list[Source]]]] = WeakKeyDictionary()


def _graph(script: Script, binder: Binder) -> dict[_Spot, list[Source]]:
    """Return, for each line that play from a script can come to, the lines that name it."""
    known = _graphs.setdefault(script, {})
    if binder in known:
        return known[binder]
    steps = [(lead.line, lead.target) for lead in leads_in(script, binder)]
    for line in map(script.source, script):
        if "getfrommap" in line.text.lower():
            for call, _ in calls_in(line.text, Span(line), binder):
                steps += ((line, target) for target in _from_other_map(call, script))
    graph: dict[_Spot, list[Source]] = defaultdict(list)
    for line, target in steps:
        # The ids in a common line mean the lines of the map from which it was reached.
        if target.path != script.path and _spot(target) not in graph:
            for reference in references(target.text, binder, Role.BOX):
                with suppress(SetTextError):
                    steps.append((target, script.target(reference)))
        graph[_spot(target)].append(line)
    known[binder] = dict(graph)
    return known[binder]


def _spot(line: Source) -> _Spot:
    return line.path, line.line, line.column


def _from_other_map(call: Call, script: Script) -> Iterator[Source]:
    if call.spec.action == "getfrommap":
        with suppress(SetTextError):
            yield script.map(call.arguments["map_id"]).source(call.arguments["line"])


def _labelled(call: Call, script: Script) -> Iterator[tuple[str, LineRef]]:
    if isinstance(choices := call.arguments.get("options"), Choices):
        for number, (line, label) in enumerate(zip(choices.lines, choices.labels, strict=True), 1):
            words = _label_words(label, script)
            yield f"“{words}”" if words else f"Option {number}", line
        for number, label in enumerate(choices.labels, 1):
            if isinstance(label, LineRef):
                yield f"Label of option {number}", label
        return
    leading = list(call.references())
    for name, value in call.arguments.items():
        for line in value if type(value) is tuple else (value,):
            if isinstance(line, LineRef) and line in leading:
                yield _BY_ROLE.get(line.role) or _BY_PARAMETER.get(name) or _cause(call), line


def _label_words(label: LineRef | Nested | Word, script: Script) -> str:
    with suppress(SetTextError):
        if isinstance(label, Word):
            return words_in_markup(word(script, label.name).text).start
        shown = script.target(label) if isinstance(label, LineRef) else label
        return words_in_markup(shown.text).start
    return ""


def _cause(call: Call) -> str:
    action, given = call.spec.action, call.arguments
    spelt = {name: _spelt(value) for name, value in given.items()}
    if action == "checktrue" and given["flags"]:
        wanted = call.spec.presets["wanted"]
        tests = (f"flag {it.slot} is {_spelt(it.wanted == wanted)}" for it in given["flags"])
        return f"If {' and '.join(tests)}"
    if action in ("checktrue", "checkvar"):
        tests_by_word = {"atleast": "is less than", "moreand": "is at least", None: "is"}
        test = "is not" if action == "checktrue" else tests_by_word[given["test"]]
        return f"If {spelt['actual']} {test} {spelt['value']}"
    if action == "checkinvqtd":
        count, bag = given["count"], "storage" if given["bag"] == 2 else "the bag"
        fill = {None: "is full", 0: "is empty"}.get(count, f"holds {count} or more")
        return f"If {bag} {fill}"
    if words := _BY_NAME.get(call.spec.name):
        return words.format_map(spelt)
    if action in ("goto", "common"):
        return "At random" if given.get("lines") else "Goes on to"
    return f"After {call.spec.name}"


def _spelt(value: object) -> str:
    if isinstance(value, Variable):
        return "the money" if value.slot is None else f"variable {value.slot}"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:g}"
    return str(value.name if isinstance(value, Entity) else value)
