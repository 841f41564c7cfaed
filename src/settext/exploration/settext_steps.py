"""Runs SetText for the search, on the interpreter that plays it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any, cast

from settext.core.errors import MissingLineError
from settext.core.source import Key, Place, Source, Span
from settext.core.state import Change, Pending, State
from settext.exploration.result import StoryText
from settext.exploration.steps import (
    UNKNOWN,
    UNSET,
    HostTurn,
    SearchVariable,
    StepRun,
    UnboundedError,
    ValueUses,
)
from settext.markup.binding import BoundCommand
from settext.markup.interpreter import begin, interpret
from settext.markup.kinds import variable_named
from settext.markup.marks import OpenBubble, PromptKind, Question, StopPoint, Wait
from settext.markup.setup import Setup
from settext.markup.spec import Category
from settext.markup.stage import Guide, Stage, StageCheckpoint
from settext.markup.tokens import Token
from settext.markup.values import Role, VariableRef
from settext.markup.writer import PassageDraft
from settext.project.words import words_in_markup
from settext.runtime.assignments import NAMES_OF_BANKS, word_for
from settext.runtime.autoplay import NEXT, KeyPress
from settext.runtime.settext_player import holding_all
from settext.script.links import accesses, calls_in, implied_by, link_graph, role_of

_JUMPED = StopPoint(Wait.NEXT)
_EMPTY = State()
_MONEY, _BAGS = ("money", None), ("bags", None)
_SHOWING = ("var", "flagvalue", "currency", "language_currency", "plural", "language_plural")
_UNFOLLOWED = ("quests", "crystal_berries")
_CHECKS = ("checkvar", "checktrue", "checkmoney")
_BUBBLES_TOLD_APART, _LONGEST_LIST = 10, 1000


class SetTextStepper:
    is_free = False

    def __init__(self, setup: Setup) -> None:
        script, rules = setup.script, setup.rules._replace(breaks_ahead=False)
        self.setup = holding_all(setup)._replace(script=script.trusting(), rules=rules)
        lines = {key: script.source(key) for key in script}
        self.nodes, self.ids = list(lines), {line.position: key for key, line in lines.items()}
        self.texts = [
            StoryText(key, line.place(), key, words_in_markup(line.text).text)
            for key, line in lines.items()
            if line.text.strip()
        ]
        self.uses, self._actions = ValueUses(), set[str]()
        self._places: dict[Hashable, tuple[StageCheckpoint, Role]] = {}
        for line in link_graph(script, setup.binder).reached_from(lines.values()):
            for call, _ in calls_in(line.text, Span(line), setup.binder):
                self._scan(call)
        self.uses.compare(_BAGS, [0, _EMPTY.max_items, _EMPTY.max_storage])
        self.uses.settle()

    def _scan(self, call: BoundCommand) -> None:
        action, given, uses = call.spec.action, call.arguments, self.uses
        self._actions.add(action)
        read = [_name_of(it) for it in given.values() if isinstance(it, VariableRef)]
        read += [("vars", it) for bank, it, sets in implied_by(call) if bank == "var" and not sets]
        value, target = given.get("value", given.get("amount")), ("vars", given.get("slot"))
        if action in _CHECKS and value is not None:
            other = variable_named(value) if isinstance(value, str) else value
            is_fixed = not isinstance(other, VariableRef) or self._is_only_a_name(value, other)
            for name in read + [_MONEY] * (action == "checkmoney" or other == VariableRef(None)):
                uses.compare(name, [value], exactly=is_fixed)
        elif action == "checkinvqtd":
            uses.compare(_BAGS, [given["count"]])
        elif action in ("setvar", "addvar", "money", "var") and value is not None:
            target = _MONEY if action == "money" else target
            sign = given.get("operation") or ("+" if action in ("addvar", "money") else None)
            if sign in ("+", "add", "-", "sub") and isinstance(value, int):
                uses.count(target, -value if sign in ("-", "sub") else value)
            elif sign:
                uses.flow(target, target, exactly=False)
            for name in read:
                uses.flow(name, target, exactly=not sign)
                if sign == "/":
                    uses.compare(name, [0])
        elif action not in (*_SHOWING, "world"):
            hints = [it for it in given.values() if type(it) is int and action == "checksum"]
            for name in read:
                uses.compare(name, hints + [9501] * (action == "termacadecheck"), exactly=False)
        if call.spec.counts is not None:
            uses.count(("vars", call.spec.counts), 1)
        if action == "checkregional":
            uses.compare(("regional_flags", given["slot"]), ())

    @cached_property
    def _set(self) -> set[str]:
        return {str(it.subject) for it in accesses(self.setup.script, self.setup.binder) if it.sets}

    def _is_only_a_name(self, word: object, variable: VariableRef) -> bool:
        """Say whether a word can only be an item's, since nothing sets a variable of that name."""
        name, settings = f"var.{word}", self.setup.script.settings
        return variable.slot == word and not (name in self._set or settings.is_set_by_host(name))

    def variable(self, bank: str, key: Key | None) -> SearchVariable | None:
        """Return None for a value that cannot matter."""
        if bank in ("vars", "money") and (bank, key) not in self.uses.constants:
            return None
        if bank == "strings":
            return SearchVariable(f"string.{key}", "")
        name, setup = NAMES_OF_BANKS[bank] + ("" if key is None else f".{key}"), self.setup
        if key is None or "prices" in bank or setup.script.settings.is_set_by_host(name):
            return SearchVariable(name, UNSET, HostTurn.WAIT)
        if setup.rules.is_game or setup.script.folder:
            return SearchVariable(name, UNSET, HostTurn.HOLD)
        default = None if bank == "vars" else False
        return (
            SearchVariable(name, UNSET, HostTurn.WAIT)
            if self.is_free
            else SearchVariable(name, default)
        )

    def values_for(self, bank: str, key: Key | None) -> list[Any]:
        """Return those that the host may give."""
        uses, name = self.uses, (bank, key)
        if "flags" in bank:
            return [False, True]
        if "prices" in bank:
            return [0, 1, UNKNOWN]
        if bank == "money":
            return uses.numbers(name, 0, self.setup.rules.most_money, whole=True)
        if bank != "vars":
            sizes = {size - less for size in uses.compared(_BAGS) for less in (0, 1)}
            return [(1,) * size for size in sorted(sizes | {1}) if 0 <= size <= _LONGEST_LIST]
        return self.ids_for(name, -1 << 30 if any(it < 1 for it in uses.compared(name)) else 0)

    def ids_for(self, name: Hashable, low: int) -> list[Any]:
        names = [it for it in self.uses.constants.get(name, ()) if isinstance(it, str)]
        return [*sorted(names), *self.uses.numbers(name, low, whole=True)]

    def begin(self, start: Key, run: StepRun) -> Hashable:
        script = self.setup.script
        run.seen += self.goals_of(source := script.source(start))
        placing = self.setup.placing(role_of(source, script, self.setup.binder))
        return self._place_of(begin(source, self.setup, placing, Pending(State()), 0))

    def goals_of(self, line: Source) -> list[Hashable]:
        key = self.ids.get(line.position)
        return [] if key is None else [key, (key,)]

    def step(self, place: Hashable, run: StepRun) -> Hashable:
        """Run up to a jump, or to the first wait after something was read or chosen."""
        (checkpoint, role), guide = self._places[place], _Guide(self, run)
        draft = PassageDraft()
        stage = Stage.at(checkpoint, self.setup, role, cast(Pending, guide), draft)
        stage.guide = guide
        try:
            while True:
                stop = interpret(stage, stage.stop and guide.answer(stage, stage.stop))
                if stop.wait in (Wait.CLOSE, Wait.FINISHED):
                    return None
                if stop is _JUMPED or run.has_decided or stop.question:
                    stage.stop = None if stop is _JUMPED else stop
                    return self._place_of(stage)
        except MissingLineError:
            # The game's own variables are taken to hold ids that its tables have.
            is_id = stage.call.variables or stage.call.spec.action in ("lore", "pickitem")
            if not (is_id and self.setup.rules.is_game and stage.call.spec.action not in _CHECKS):
                raise
            run.is_guess = True
            return None
        finally:
            for each in draft.and_following():
                bubbles = (it.passages for _, it in each.marks if isinstance(it, OpenBubble))
                for said in [each.passage(), *(it for own in bubbles for it, _ in own)]:
                    self._note_speech(said, run)

    def _note_speech(self, passage: Any, run: StepRun) -> None:
        offset = 0
        for text, _, (source, start, pinned), *_ in passage.runs:
            offset += len(text)
            if text.strip() and not pinned and source.position in self.ids:
                who = passage.look_before(offset - len(text) + len(text.rstrip())).speaker
                run.speech.append(("" if who is None else str(who), source.position, start, text))

    def _place_of(self, stage: Stage) -> Hashable:
        memory, actions, stop = stage.memory, self._actions, stage.stop
        has_bubbles = not actions.isdisjoint(("checkminibubble", "waitminibubble"))
        shown = min(memory.bubbles_shown, _BUBBLES_TOLD_APART) * has_bubbles
        stage.memory = memory = replace(
            memory,
            option=None if actions.isdisjoint(("optiontovar", "removeitemat")) else memory.option,
            open_bubbles=tuple(dict.fromkeys(memory.open_bubbles)) if has_bubbles else (),
            bubbles_shown=shown,
        )
        stage.reader.commands = stage.reader.characters = 0
        place = (
            tuple(tuple(tokens[at:]) for tokens, at in stage.reader.levels),
            stop and (stop.wait, stop.command, stop.question and stop.question.items),
            (stage.role, stage.writer.look.speaker, stage.writer.unread, shown),
            (memory.option, memory.open_bubbles, memory.commands_to_ignore),
            (memory.testing, memory.quest_prompt),
        )
        self._places.setdefault(place, (stage.checkpoint(), stage.role))
        return place

    def locate(self, place: Hashable) -> tuple[Place, Key | None]:
        checkpoint, _ = self._places[place]
        tokens = [*checkpoint.reader.rest(), *checkpoint.reader.tokens]
        token = (checkpoint.stop and checkpoint.stop.command) or next(
            (it for it in tokens if not it.span.pinned), tokens[0] if tokens else None
        )
        span = token.span if token else Span(Source("", self.setup.script.path))
        return span.place, self.ids.get(span.source.position)

    def speech(self, runs: Iterable[StepRun]) -> Iterator[tuple[str, str]]:
        lines: defaultdict[tuple[str, Hashable], dict[int, str]] = defaultdict(dict)
        for speaker, line, offset, text in (it for run in runs for it in run.speech):
            lines[speaker, line][offset] = text
        for (speaker, _), texts in lines.items():
            yield speaker, " ".join(texts.values())


def _name_of(variable: VariableRef) -> tuple[str, Key | None]:
    return _MONEY if variable.slot is None else ("vars", variable.slot)


class _Bank:
    """One of the state's dicts."""

    def __init__(self, guide: "_Guide", name: str) -> None:
        self._guide, self._name = guide, name

    def get(self, key: Key, default: object = None) -> Any:
        return default if (value := self._guide.read(self._name, key)) is None else value

    def __contains__(self, key: Key) -> bool:
        return self.get(key) is not None

    def __len__(self) -> int:
        return 0

    def items(self) -> list[tuple[Key, bool]]:
        """Only `resetregion` asks, to clear them."""
        names = [it for it in self._guide.stepper.uses.constants if isinstance(it, tuple)]
        return [(key, True) for bank, key in names if bank == self._name]


class _Guide(Guide):
    """Is the state too. After an unknown value, checks go both ways and numbers are unknown."""

    enters_asides = True

    def __init__(self, stepper: SetTextStepper, run: StepRun) -> None:
        self.stepper, self._run, self._is_unsure = stepper, run, False
        self.handlers = dict.fromkeys((*_SHOWING, "setflag"), self._perform)

    def _perform(self, stage: Stage, /, **arguments: object) -> None:
        call, action = stage.call, stage.call.spec.action
        if action == "setflag" and call.variables and self._is_unsure:
            raise UnboundedError
        if action == "setflag" or call.category is Category.EFFECT:
            call.spec.run(stage, **arguments)
        else:
            stage.writer.write("0", stage.token.span.pin())

    def value(self, stage: Stage, variable: VariableRef) -> Key:
        action = stage.call.spec.action
        is_shown = action == "world" or (action in _SHOWING and action != "var")
        return 1 if is_shown else super().value(stage, variable)

    def _known(self, value: Any) -> Any:
        self._is_unsure |= value is UNKNOWN
        return self._run.pick([1, 0]) if value is UNKNOWN else value

    def read(self, bank: str, key: Key | None) -> Any:
        if (variable := self.stepper.variable(bank, key)) is None:
            return 0
        if (value := self._run.read(variable)) is UNSET:
            value = self._run.writes[variable] = self._run.pick(self.stepper.values_for(bank, key))
            word = " ".join(map(str, value)) if type(value) is tuple else word_for(value)
            self._run.keys.append(KeyPress("set", f"{variable.name}={word}"))
        if value is UNKNOWN and not (bank in ("vars", "money") or "prices" in bank):
            raise UnboundedError
        if type(value) is tuple and None in value:
            # Only its length was chosen, so a change may have made it any other.
            if self._run.pick([None, UNKNOWN]) is UNKNOWN:
                return self._run.pick(self.stepper.values_for(bank, key))
            return value[:-1]
        return self._known(value)

    def __getattr__(self, bank: str) -> Any:
        empty = getattr(_EMPTY, bank)
        if bank == "quests":
            self._known(self._run.pick([None, UNKNOWN]))
        if bank in (*_UNFOLLOWED, "area", "max_items", "max_storage"):
            return empty
        if isinstance(empty, dict):
            return _Bank(self, bank)
        return list(self.read(bank, None)) if isinstance(empty, list) else self.read(bank, None)

    def apply(self, change: Change) -> None:
        operation, bank, key, value = change
        key = key if operation in ("set", "add") else None
        if bank in _UNFOLLOWED or not (variable := self.stepper.variable(bank, key)):
            return
        if operation == "add":
            value += self.read(bank, key) or 0
        elif operation != "set":
            change.apply(cast(State, state := SimpleNamespace(**{bank: getattr(self, bank)})))
            value = state.money if bank == "money" else (*getattr(state, bank), None)
        if bank == "strings":  # Only its commands can matter.
            value = value if "|" in value and self.stepper.setup.rules.is_markup(value) else ""
        elif bank in ("vars", "money"):
            value = UNKNOWN if self._is_unsure else self.stepper.uses.capped((bank, key), value)
        self._run.writes[variable] = value

    def tokens(self, stage: Stage, source: Source) -> list[Token]:
        self._run.seen += self.stepper.goals_of(source)
        return super().tokens(stage, source)

    def branch(self, stage: Stage, taken: bool, action: Callable[[Stage], None]) -> bool:
        taken = self._run.pick([False, True]) if self._is_unsure else taken
        return super().branch(stage, taken, action)

    def enters(self, stage: Stage, tokens: list[Token], clear: bool) -> bool:
        stage.stop = None if stage.reader.depth else _JUMPED
        return True

    def draw(self, drawn: int, count: int) -> int:
        drawn = self._run.pick(range(count))
        self._run.keys.append(KeyPress("answer", str(drawn)))
        return drawn

    def answer(self, stage: Stage, stop: StopPoint) -> object:
        """Pass a wait, and return what the player or the host says at it."""
        run, command = self._run, stop.command
        call = command and stage.setup.binder.bind(command)
        if stop.question and call:
            key, answer = self._reply(stop.question, ("vars", call.arguments.get("slot") or 0))
            run.wait(key)
            return answer
        asks = stop.wait is Wait.HOST and call and call.spec.action not in ("world", "giveitem")
        answer = run.pick([None, True, False]) if asks else None
        key = NEXT if answer is None else KeyPress("resume", word_for(answer))
        run.wait(key, HostTurn.HOLD if stop.wait is Wait.HOST else HostTurn.WAIT)
        return answer

    def _reply(self, question: Question, slot: Hashable) -> tuple[KeyPress, object]:
        run, kind, items = self._run, question.kind, question.items
        if kind is PromptKind.CHOICE:  # To cancel is to take one of the options.
            index = run.pick(range(len(question.labels)))
            return KeyPress("choose", str(index)), index
        if kind is PromptKind.LETTERS:
            return KeyPress("enter", "a"), "a"
        if kind is PromptKind.NUMBER:
            values = self.stepper.uses.numbers(slot, 0, 10**question.max_length - 1, whole=True)
        else:
            values = list(dict.fromkeys([*self.stepper.ids_for(slot, 0), *items]))
        if (value := self._known(run.pick([*values, None]))) is None:
            return KeyPress("cancel"), None
        picked = items.index(value) if value in items else None, value
        return KeyPress("enter", str(value)), str(value) if kind is PromptKind.NUMBER else picked
