"""Says in a writer's words why a line or node leads to each of its targets."""

import re
from collections.abc import Iterator
from contextlib import suppress

from settext.bugfables.names import word
from settext.core.errors import SetTextError
from settext.core.source import Source, Span
from settext.markup.binding import Binder, BoundCommand
from settext.markup.values import Choices, Entity, LineRef, Nested, Role, VariableRef, Word
from settext.project.words import words_in_line, words_in_markup
from settext.script.links import calls_in, line_from_map
from settext.script.script import Script
from settext.yarn import tree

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
_TEST = re.compile(r"(?:<<)?\s*(?:once\s+)?(?:else)?if\b(.*?)>>")
_BY_PARAMETER = {"cancel": "If the player cancels", "beaten": "If the high scores are beaten"}


def ways_from(line: Source, script: Script, binder: Binder) -> list[tuple[str, Source]]:
    """Return each label with its target. A missing line is left for the findings to name."""
    ways: dict[object, tuple[str, Source]] = {}
    for call, _ in calls_in(line.text, Span(line), binder):
        for label, reference in _labelled(call, script):
            with suppress(SetTextError):
                target = script.target(reference)
                ways[label, target.position] = label, target
    return list(ways.values())


def _labelled(call: BoundCommand, script: Script) -> Iterator[tuple[str, LineRef]]:
    if isinstance(choices := call.arguments.get("options"), Choices):
        for number, (line, label) in enumerate(zip(choices.lines, choices.labels, strict=True), 1):
            words = _label_words(label, script)
            yield f"“{words}”" if words else f"Option {number}", line
        for number, label in enumerate(choices.labels, 1):
            if isinstance(label, LineRef):
                yield f"Label of option {number}", label
        return
    if inserted := line_from_map(call):
        yield _BY_ROLE[Role.CALL], inserted
    for parameter, line, _ in call.parts():
        if isinstance(line, LineRef) and call.leads_to(line):
            yield _BY_ROLE.get(line.role) or _BY_PARAMETER.get(parameter.name) or _cause(call), line


def _label_words(label: LineRef | Nested | Word, script: Script) -> str:
    with suppress(SetTextError):
        if isinstance(label, Word):
            return words_in_markup(word(script, label.name).text).start
        shown = script.target(label) if isinstance(label, LineRef) else label
        return words_in_markup(shown.text).start
    return ""


def _cause(call: BoundCommand) -> str:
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
    if isinstance(value, VariableRef):
        return "the money" if value.slot is None else f"variable {value.slot}"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:g}"
    return str(value.name if isinstance(value, Entity) else value)


def jumps_from(block: tree.Block, cause: str = "") -> Iterator[tuple[str, str]]:
    """Yield each title that is named, after the option and conditions that lead there."""
    for statement in block:
        match statement:
            case tree.Jump(tree.Literal(title), is_detour):
                yield cause or ("Makes a detour" if is_detour else "Goes on to"), str(title)
            case tree.Options(items):
                for item in items:
                    yield from jumps_from(item.body, f"“{words_in_line(item.line).start}”")
            case tree.LineGroup(items):
                for item in items:
                    after = f"After “{words_in_line(item.line).start}”"
                    yield from jumps_from(item.body, cause or after)
            case tree.If(clauses):
                for clause in clauses:
                    when = _when(clause.condition)
                    joined = f"{cause}, {when[0].lower()}{when[1:]}" if cause else when
                    yield from jumps_from(clause.body, joined)


def _when(condition: tree.Condition | None) -> str:
    if condition is None:
        return "Otherwise"
    found = _TEST.match(condition.span.source.text, condition.span.start)
    test = found[1].strip() if found else ""
    if condition.once is None:
        return f"If {test}"
    return f"The first time that {test}" if test else "The first time"
