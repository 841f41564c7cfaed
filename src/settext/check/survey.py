"""Walks every way through a script with the engine's own interpreter, and collects its boxes.

Both sides of every check and every option of every prompt are taken. Nothing is remembered about
the state: inserted values are worst cases. `walker.py` keeps the cost linear.
"""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from settext.bugfables.backtracking import GameHistory, broken, is_faithful, show
from settext.bugfables.tables import Use
from settext.check.walker import (
    BreakerInput,
    Entered,
    LeftBehind,
    Overgrown,
    Unchanging,
    Walker,
    Walks,
)
from settext.core import limits
from settext.core.errors import NotAtHandError, SetTextError
from settext.core.graphs import cycles
from settext.core.source import Key, Place, Source, new_tuple
from settext.core.state import State
from settext.layout.box import NO_LINE, Box, layout
from settext.layout.passage import Passage, Run, Style
from settext.markup.interpreter import begin, interpret
from settext.markup.marks import (
    HistoryLock,
    OpenBubble,
    PromptKind,
    Question,
    SkipRule,
    StopPoint,
    Wait,
)
from settext.markup.setup import Placing, Setup
from settext.markup.stage import Stage
from settext.markup.values import Role
from settext.markup.writer import PassageDraft
from settext.runtime.prompts import Prompt
from settext.runtime.typist import Bubble
from settext.script.links import is_led_to, roles_of
from settext.script.texts import ScriptText, texts_of

_GONE = StopPoint(Wait.FINISHED)
_NEXT, _NO_SKIP = Wait.NEXT, SkipRule.NO_SKIP
_OF_LINES = (Role.BOX, Role.CALL, Role.BUBBLE, Role.LABEL)
_ASIDES = (Role.BUBBLE, Role.LABEL)
_WITHIN_BOX = (Wait.BREAK, Wait.PAGE)
_CAN_GO_BACK = (Wait.NEXT, Wait.CLOSE)


class Unread(NamedTuple):
    """The end of a box that no wait for the player follows, as far as it was walked."""

    runs: list[Run]
    lines: list[Source]
    """Those entered meanwhile."""
    goes_on_in: Source | None
    """The line at which the walk stopped, or left the box's text. None if the box was gone."""
    earlier: PassageDraft | None = None
    """The box's start, if that was too full to take along past a check."""


class Shown(NamedTuple):
    """What is on screen between two clearings."""

    pages: list[Box]
    """One, unless the rules page. None where there are no letters."""
    role: Role
    beside: tuple[Box, ...] = ()
    """The bubbles and labels that show with it."""
    in_history: Box | None = None
    """What the game shows of it when the player goes back, if the player can and it may differ."""
    text: ScriptText | None = None
    """The string that play began at."""
    unread: Unread | None = None
    is_unskippable: bool = False
    reading: BreakerInput | None = None
    """The string that it starts in. None for a bubble or label that a command opens."""

    @property
    def passage(self) -> Passage:
        lines = self.pages[0].lines if self.pages else ()
        return (lines[0] if lines else NO_LINE).passage


class _CountingHistory(GameHistory):
    """A survey shows no earlier entry again, so it need not keep their text."""

    def store(self, setup: Setup, style: Style, wrap_limit: float | None) -> None:
        self.diagstring.append("")
        self.currentdialogue += 1
        self.restart(style)


class Survey:
    """Collects from any number of strings, entering no line twice in the same condition."""

    def __init__(
        self, worst_case: State, lesser_arrivals: int = 4, *, goes_back: bool = True
    ) -> None:
        """Without `goes_back`, no box has its `in_history`, which takes time to work out."""
        self._goes_back = goes_back
        self._state = Unchanging(worst_case)
        self.walks = Walks(lesser_arrivals)
        self._given: Setup | None = None
        self._prepared: dict[tuple[Use, Role, Role], tuple[Setup, Placing]] = {}

    def walk(self, text: ScriptText, setup: Setup) -> Iterator[Shown]:
        if not text.has_text_area:
            return
        roles: list[Role] = [] if text.role is Role.CALL else [text.role]
        is_start = not is_led_to(text.source, setup.script, setup.binder)
        if not is_start and text.role in _OF_LINES:
            uses = roles_of(text.source, setup.script, setup.binder)
            roles += [role for role in _ASIDES if role in uses and role is not text.role]
        for role in roles:
            self._begin(text, *self._prepare(text, setup, role), is_start)
            while self.walks.waiting:
                walker, answer = self.walks.waiting.pop()
                yield from _follow(text, walker, answer)
                del walker.stage

    def walk_line(self, line_id: Key, setup: Setup) -> Iterator[Shown]:
        for text in texts_of(setup.script, setup.binder, line_id):
            yield from self.walk(text, setup)

    def _prepare(self, text: ScriptText, setup: Setup, role: Role) -> tuple[Setup, Placing]:
        """Most strings of a file start alike."""
        if setup is not self._given:
            self._given, self._prepared = setup, {}
        if (key := (text.use, text.role, role)) not in self._prepared:
            setup = setup.for_text(text)._replace(script=setup.script.trusting())
            self._prepared[key] = setup, setup.placing(role)
        return self._prepared[key]

    def _begin(self, text: ScriptText, setup: Setup, placing: Placing, is_start: bool) -> None:
        try:
            stage = begin(text.source, setup, placing, self._state, 0)
        except SetTextError as fault:
            if not isinstance(fault, NotAtHandError):
                self.walks.faults.append(fault.at(text.source.place()))
            return
        # Other histories show a box again as it was.
        if self._goes_back and stage.in_box and setup.rules.history.recorded_commands:
            stage.history = _CountingHistory()
            stage.history.restart(placing.style)
        # A line that leads here may have opened any number of bubbles.
        stage.memory.bubbles_shown = 0 if is_start else limits.COMMANDS
        route = setup.script.path, setup.area, setup.game, text.use
        given = text.source, placing.limit, placing.style.size_x, placing.opening
        reading = new_tuple(BreakerInput, given)
        walker = Walker(self.walks, stage, placing.area, route, reading)
        walker.running = text.source.place()
        # No other walk comes to a start, so it need not be remembered.
        if is_start or walker.admits(text.source, (), clear=True):
            stage.writer.draft.marks.append((0, new_tuple(Entered, (reading, reading))))
            self.walks.waiting.append((walker, None))
        else:
            del walker.stage

    def endless_jumps(self) -> Iterator[Place]:
        """Yield a jump of each cycle that has no check or prompt in it."""
        jumps = self.walks.jumps
        for ring in cycles({line: target for line, (target, _) in jumps.items()}):
            yield jumps[ring[-1]][1]


def _follow(text: ScriptText, walker: Walker, answer: object) -> Iterator[Shown]:
    stage = walker.stage
    while True:
        stop = walker.attempt(interpret, answer) or _GONE
        answer = None
        while walker.unshown.following:
            yield from _show(text, walker, walker.unshown, _GONE)
            walker.unshown = walker.unshown.following
        walker.is_unskippable = False
        if stop.wait in _WITHIN_BOX:
            continue
        yield from _show(text, walker, walker.unshown, stop, walker.stopped_at)
        walker.began_unskippable = False
        if stop.question:
            _offer_answers(walker, stop.question)
        if stop.wait is not _NEXT:
            return
        walker.unshown = stage.writer.draft = PassageDraft()


def _show(
    text: ScriptText,
    walker: Walker,
    draft: PassageDraft,
    stop: StopPoint,
    goes_on_in: Source | None = None,
) -> Iterator[Shown]:
    stage, beside = walker.stage, []
    reading = None
    for _, mark in draft.marks:
        if type(mark) is Entered:
            reading, walker.unshown_reading = reading or mark.left, mark.reading
        elif type(mark) is OpenBubble:
            bubble = Bubble.of(mark, stage.setup.area_for(Role.BUBBLE))
            beside.append(bubble.box)
            yield from (Shown([box], Role.BUBBLE, text=text) for box in bubble.boxes)
        elif type(mark) is HistoryLock:
            walker.is_locked = True
        elif mark is _NO_SKIP:
            walker.began_unskippable = True
    if stop.question:
        labels = Prompt.of(stop.question, stage.setup.area_for(Role.LABEL)).labels
        beside[:0] = labels
        yield from (Shown([label], Role.LABEL, text=text) for label in labels)
    if not (draft.runs or draft.marks):
        return
    passage = draft.passage()
    unread = _unread(passage, goes_on_in) if stop.wait is _GONE.wait else None
    if not draft.look:
        if unread and (unread.lines or unread.earlier):
            yield Shown([], stage.role, text=text, unread=unread)
        return

    pages = layout(passage, walker.area)
    first_box, walker.first_box = walker.first_box, None
    entry = stop.wait in _CAN_GO_BACK and not walker.is_locked and stage.history.live_entry()
    if entry and stage.history.why_not_back(stop.wait):
        walker.first_box, entry = (pages[0], passage, entry), ""
    in_history = walker.attempt(_in_history, entry, passage) if entry else None
    rest = unread, walker.began_unskippable, reading or walker.unshown_reading
    yield new_tuple(Shown, (pages, stage.role, tuple(beside), in_history, text, *rest))
    if entry and first_box:
        box, passage, entry = first_box
        yield Shown([box], stage.role, (), walker.attempt(_in_history, entry, passage), text)


def _in_history(stage: Stage, entry: str, live: Passage) -> Box | None:
    stored = broken(entry, stage.setup, stage.memory.wrap_limit)
    return None if is_faithful(stored, live) else show(stored, stage.setup, stage.writer.look)


def _unread(passage: Passage, goes_on_in: Source | None) -> Unread:
    start, earlier = 0, None
    lines: list[Source] = []
    for offset, mark in passage.marks:
        if type(mark) is Wait:
            start, lines, earlier = offset, [], None
        elif type(mark) is Entered:
            lines.append(mark.reading.line)
        elif type(mark) is Overgrown:
            goes_on_in = mark.line
        elif type(mark) is LeftBehind:
            earlier = mark.draft
    runs = list(passage.runs_between(start, len(passage.content)))
    return Unread(runs, lines, goes_on_in, earlier)


def _offer_answers(walker: Walker, question: Question) -> None:
    answers: dict[PromptKind, list[object]] = {
        PromptKind.CHOICE: [*range(len(question.labels))],
        PromptKind.NUMBER: ["1", None],
        PromptKind.LETTERS: ["a"],
        PromptKind.ITEM: [(None, 0), None],
    }
    walker.running, walker.stage.writer.draft = None, PassageDraft()
    for answer in answers[question.kind]:
        other = walker.fork()
        other.stage.reader = copy(walker.stage.reader)
        walker.walks.waiting.append((other, answer))
