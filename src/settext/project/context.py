"""What a translator cannot see in a unit alone: who says it, and what was said or chosen before.

Both follow every link, whether play can take it or not, so where ways differ all are named. A
line that nothing leads to is taken to start a dialogue, as is one whose starter the settings name.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from settext.bugfables.names import speaker_name
from settext.bugfables.tables import Use
from settext.core.lists import grouped
from settext.core.source import FilePosition, Key, Source, Span
from settext.markup.binding import Binder, BoundCommand
from settext.markup.commands.state import TUTORIAL_LINE
from settext.markup.setup import Setup
from settext.markup.tokens import COMMAND
from settext.markup.values import Role
from settext.project.link_labels import ways_from
from settext.project.words import words_in_line, words_in_markup
from settext.script.links import (
    Access,
    LineLink,
    StateKey,
    accesses,
    calls_in,
    link_graph,
    speaker_named_by,
)
from settext.script.script import COMMON, Script
from settext.script.settings import Settings, Speaker
from settext.translation.catalog import OPTION_FOR, REPLY_TO
from settext.translation.units import Unit, file_name
from settext.yarn import tree

_MOST_WAYS = 4
"""How many questions, options or unnamed starters are listed for one unit."""
_REACH = 32
"""How many lines are searched for words or a speaker, which keeps the cost linear."""
_STARTER, _ANOTHER = "whoever starts ", "another line"
_INSERTING = ("call", "menu", "getfrommap")
_NAMING = ("tail", "next", "blank", "minibubble", "boxstyle", "goto", *_INSERTING)
_PROMPT = re.compile(r"(?i)\|\s*prompt\s*,")
_TATTLE = re.compile(r"(?i)enemytattle:\d+\.(vi|kabbu|leif)#")


class _Turn(NamedTuple):
    """From this offset on, someone speaks: with None, whoever spoke as the line began."""

    offset: int
    speaker: Key | None
    in_bubble: bool = False


class _Way(NamedTuple):
    """How play comes to a line."""

    file: str
    """Whose entities the numbers count."""
    starter: str
    """Such as `Mill:3`."""
    speaker: Key = "caller"
    in_bubble: bool = False


def named(name: str, settings: Settings, key: str = "") -> Speaker:
    """Return a speaker as the settings have them, under a key such as `Mill #3` or their name."""
    known = settings.speakers
    given = known.get(key.lower()) or known.get(name.lower(), Speaker())
    name = given.name or name
    return Speaker(name, given.notes or known.get(name.lower(), Speaker()).notes)


def _either(texts: list[str], further: str) -> str:
    return " or ".join(texts if len(texts) <= _MOST_WAYS else [*texts[:_MOST_WAYS], further])


def _rows(questions: Iterable[str], options: Iterable[str]) -> tuple[str, ...]:
    rows = []
    for label, found in (OPTION_FOR, questions), (REPLY_TO, options):
        if texts := [*dict.fromkeys(found)]:
            rows.append(label + _either(texts, "another"))
    return tuple(rows)


class LineContext:
    """The context of the units of some SetText files."""

    def __init__(self, setups: Sequence[Setup], units: Iterable[Unit]) -> None:
        self._setups = {each.script.path: each for each in setups}
        self._known_turns: dict[tuple[object, ...], list[_Turn]] = {}
        self._said: dict[object, tuple[str, str]] = {}
        self._ways_from, self._sets = cache(ways_from), cache(self._sets_in)
        self._boxes = grouped((it for it in units if not it.depth), lambda it: it.line.position)

    @cached_property
    def _scripts(self) -> list[tuple[Script, Binder]]:
        """Any map may lead to a common line, so those come after all the maps."""
        scripts = {path: (it.script, it.binder) for path, it in self._setups.items()}
        for script, binder in list(scripts.values()):
            for other in script.maps_leading_here():
                scripts.setdefault(other.path, (other, binder))
        return sorted(scripts.values(), key=lambda each: each[0].is_table)

    @cached_property
    def _into(self) -> dict[FilePosition, list[tuple[LineLink, Script, Binder]]]:
        links = ((it, *each) for each in self._scripts for it in link_graph(*each).links)
        return dict(grouped(links, lambda it: it[0].target.position))

    def _turns(self, line: Source, script: Script, binder: Binder, depth: int = 0) -> list[_Turn]:
        if turns := self._known_turns.get(line[:4]):
            return turns
        turns = self._known_turns[line[:4]] = [_Turn(-1, None)]
        for command in COMMAND.finditer(line.text):
            for call, offset in _naming_calls(command[0], binder):
                start, action = command.start() + offset, call.spec.action
                is_bare = action == "boxstyle" and call.arguments["frame"] == -1
                speaker = "null" if is_bare else speaker_named_by(call)
                speaker = turns[-1].speaker if speaker == "this" else speaker
                if action == "minibubble":
                    turns += _Turn(start, speaker, True), _Turn(command.end(), turns[-1].speaker)
                    break
                if (action in _INSERTING or call.arguments.get("then")) and depth < _REACH:
                    # What follows an inserted line goes on with whoever spoke last in that.
                    for link in link_graph(script, binder).out_of(line):
                        if link.span.start == start:
                            inserted = self._turns(link.target, script, binder, depth + 1)
                            speaker = inserted[-1].speaker
                if speaker is not None:
                    turns.append(_Turn(start + 1, speaker))
        return turns

    @cached_property
    def _ways(self) -> dict[FilePosition, dict[_Way, None]]:
        ways: dict[FilePosition, dict[_Way, None]] = defaultdict(dict)
        for script, binder in self._scripts:
            graph, file = link_graph(script, binder), file_name(script)
            known, lines = script.settings.speakers, map(script.source, script)
            # In a circle that nothing enters, the first line starts.
            for start in sorted(
                lines, key=lambda it: (it.position in self._into, not graph.out_of(it))
            ):
                starter = f"{file}:{start.line_id}"
                # A map's line that only other maps insert is still its own map's to start.
                is_reached = any(it.file == file or script.is_table for it in ways[start.position])
                is_label = {it[0].role for it in self._into.get(start.position, ())} == {Role.LABEL}
                is_start = starter.lower() in known or not (is_reached or is_label)
                pending = [(start, _Way(file, starter))] if is_start else []
                if start.line_id == TUTORIAL_LINE and file.lower() == COMMON.lower():
                    pending = [(start, _Way(file, starter, "null"))]  # `giveitem` shows it so.
                while pending:
                    line, way = pending.pop()
                    seen = ways[line.position]
                    if len(seen) > _REACH and way not in seen and way.starter.lower() not in known:
                        way = way._replace(starter=_ANOTHER)
                    if way in seen:
                        continue
                    seen[way] = None
                    for link in (it for it in graph.out_of(line) if it.role is not Role.LABEL):
                        turns = self._turns(line, script, binder)
                        turn = turns[_index(turns, link.span.start)]
                        pending.append((link.target, _after(way, turn)))
        return ways

    def speaker(self, unit: Unit) -> tuple[str, str]:
        """Return the name of who says a unit, if that is sure, and what translators are told."""
        setup, text = self._setups[unit.line.path], unit.shown_in.source
        is_dialogue = unit.shown_in.use is Use.DIALOGUE
        if unit.role is Role.LABEL and (unit.depth or is_dialogue):
            return "", ""
        if is_dialogue and text.text == unit.line.text:
            ways = tuple(self._ways[text.position])
        else:  # Each field of a row is shown alone.
            tattle = _TATTLE.match(unit.id)
            ways = (_Way("", "", tattle[1].capitalize() if tattle else ""),)
        turns = self._turns(text, setup.script, setup.binder)
        (start, end), margin = unit.extent, text.column - unit.line.column
        first, last = _index(turns, start - margin), _index(turns, end - margin - 1)
        # The speaker may change within a box.
        during = turns[first], *[it for it in turns[first + 1 : last + 1] if not it.in_bubble]
        key = text.path, ways, *[it[1:] for it in during]
        if key not in self._said:
            own, settings = unit.id.rpartition(":")[0], setup.script.settings
            said = [[_who(_after(way, it), own, settings) for it in during] for way in ways]
            self._said[key] = _described(said)
        return self._said[key]

    def before(self, unit: Unit) -> tuple[str, ...]:
        """Return an option's question, and the options to which a unit is the first reply."""
        into = self._into.get(unit.line.position, [])
        if not (into or unit.depth):
            return ()
        prompts = [it for it, _, _ in into if it.role is Role.LABEL and _is_prompt(it)]
        is_option = ".option" in unit.id.rpartition("#")[2] if unit.depth else bool(prompts)
        if unit.depth and not is_option:
            return ()
        places = [(it.line, it.span.start) for it in prompts if not unit.depth]
        places = places or [(unit.line, unit.extent[0])]
        questions, options, seen = list[str](), list[str](), set[FilePosition]()
        for line, offset in islice(places, _REACH):
            if box := self._last_box(line, offset):
                questions.append(f"“{words_in_markup(box.text).text}”")
            elif line.position not in seen:
                seen.add(line.position)
                for link, script, binder in self._into.get(line.position, [])[:_REACH]:
                    if link.role is Role.BOX and _is_prompt(link):
                        ways = self._ways_from(link.line, script, binder)
                        options += (
                            it for it, to in ways if it[0] == "“" and to.position == line.position
                        )
                    elif link.role in (Role.BOX, Role.CALL):
                        places.append((link.line, link.span.start))
        return _rows(questions if is_option else (), options)

    def setters(self, unit: Unit, key: StateKey) -> list[str]:
        """Return the commands that last set a value on the ways to a unit."""
        places, found = [(unit.line, unit.extent[1])], []
        for line, offset in islice(places, _REACH):
            sets = self._sets(line.path).get((line.position, key), [])
            if earlier := [it.span.start for it in sets if it.span.start < offset]:
                found += COMMAND.findall(line.text, earlier[-1])[:1]
            else:
                links = self._into.get(line.position, [])[:_REACH]
                places += ((it.line, it.span.start + 1) for it, _, _ in links)
        return [*dict.fromkeys(found)]

    def _sets_in(self, path: str) -> dict[tuple[FilePosition, StateKey], list[Access]]:
        found = accesses(setup.script, setup.binder) if (setup := self._setups.get(path)) else ()
        return grouped((it for it in found if it.sets), lambda it: (it.line.position, it.subject))

    def _last_box(self, line: Source, offset: int) -> Unit | None:
        """Return the last words of a line before an offset, or those of a line that it inserts."""
        boxes, setup = self._boxes.get(line.position, []), self._setups.get(line.path)
        at = bisect_left(boxes, offset, key=lambda it: it.extent[0])
        box = boxes[at - 1] if at else None
        for link in link_graph(setup.script, setup.binder).out_of(line) if setup else ():
            if link.role is Role.CALL and (box.extent[1] if box else 0) <= link.span.start < offset:
                return [box, *self._boxes.get(link.target.position, ())][-1]
        return box


@lru_cache(maxsize=4096)
def _naming_calls(command: str, binder: Binder) -> list[tuple[BoundCommand, int]]:
    """Return a command and those inside it, with their offsets, if it may change the speaker."""
    calls = [(call, span.start) for call, span in calls_in(command, Span(Source(command)), binder)]
    return calls if calls and calls[0][0].spec.action in _NAMING and "," in command else []


def _is_prompt(link: LineLink) -> bool:
    return bool(_PROMPT.match(link.line.text, link.span.start))


def _index(turns: list[_Turn], offset: int) -> int:
    return bisect_right(turns, offset, key=itemgetter(0)) - 1


def _after(way: _Way, turn: _Turn) -> _Way:
    """A bubble keeps its speaker, whomever its text names."""
    if way.in_bubble or (turn.speaker is None and not turn.in_bubble):
        return way
    speaker = way.speaker if turn.speaker is None else turn.speaker
    return _Way(way.file, way.starter, speaker, turn.in_bubble)


def _described(ways: list[list[Speaker]]) -> tuple[str, str]:
    texts = dict.fromkeys(", then ".join({str(it): 0 for it in way if it.name}) for way in ways)
    unnamed = [it for it in texts if it.startswith(_STARTER) and ", then " not in it]
    parts = sorted(texts.keys() - unnamed)
    if unnamed:
        parts.append(_STARTER + _either([it.removeprefix(_STARTER) for it in unnamed], _ANOTHER))
    names = {it.name for way in ways for it in way}
    name = names.pop() if len(names) == 1 else ""
    return "" if name.startswith(("nobody", "look ", _STARTER)) else name, " or ".join(parts)


def _who(way: _Way, own_file: str, settings: Settings) -> Speaker:
    name = "nobody" if way.speaker == "null" else speaker_name(way.speaker)
    if name is None:
        return named(way.starter and _STARTER + way.starter, settings, way.starter)
    key = f"{way.file or own_file} {name}"
    is_foreign = name.startswith("#") and way.file not in ("", own_file)
    return named(key if is_foreign else name, settings, key)


_Before = tuple[tuple[bool, str], ...]
"""The lines that may have come last: whether each is an option, and its id."""


class StoryContext:
    """The context of a story's lines."""

    def __init__(self, story: tree.Story) -> None:
        self._story, self._before = story, dict[str, _Before]()
        self._into: dict[str, _Before] = defaultdict(tuple)
        for _ in range(_REACH):
            known = dict(self._into)
            for node in story.nodes.values():
                self._follow(node.body, self._into[node.title])
            if known == self._into:
                break

    def _follow(self, block: tree.Block, last: _Before) -> _Before:
        for statement in block:
            match statement:
                case tree.Line(id, condition=condition):
                    self._before[id] = last
                    last = _joined(((False, id),), last if condition else ())
                case tree.Options(items) | tree.LineGroup(items):
                    self._before |= {it.line.id: last for it in items}
                    is_chosen = isinstance(statement, tree.Options)
                    ends = [self._follow(it.body, ((is_chosen, it.line.id),)) for it in items]
                    last = _joined(*ends, last if all(it.line.condition for it in items) else ())
                case tree.If(clauses):
                    ends = [self._follow(it.body, last) for it in clauses]
                    last = _joined(*ends, last if all(it.condition for it in clauses) else ())
                case tree.Jump(tree.Literal(title)):
                    self._into[str(title)], last = _joined(self._into[str(title)], last), ()
                case tree.Jump() | tree.Stop() | tree.Return():
                    last = ()
        return last

    def before(self, line: tree.Line, is_option: bool) -> tuple[str, ...]:
        def quoted(chosen: bool) -> Iterator[str]:
            lines = (self._story.lines[id] for it, id in self._before[line.id] if it == chosen)
            return (f"“{words_in_line(each).text}”" for each in lines)

        return _rows(quoted(False) if is_option else (), quoted(True))


def _joined(*ways: _Before) -> _Before:
    return tuple(islice(dict.fromkeys(it for each in ways for it in each), _REACH))
