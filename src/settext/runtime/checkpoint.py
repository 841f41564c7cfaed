"""A dialogue apart from its layout, and the way back from that to one that plays.

`configure` and saving both go through here. A snapshot stands at the last command that must not
run twice. What follows is interpreted again, so it comes from today's script and options.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from settext.layout.passage import Passage, Run
from settext.markup.events import Event
from settext.markup.interpreter import perform
from settext.markup.jumps import organised
from settext.markup.stage import BY_STATE, Bookmark, Guide, Stage
from settext.markup.tokens import FEED
from settext.markup.values import Role
from settext.runtime.history import History
from settext.runtime.journal import Journal
from settext.runtime.settext_player import HORIZON, run_through
from settext.runtime.setup import Setup
from settext.runtime.state import Pending, State
from settext.runtime.typist import Progress, Typist
from settext.runtime.waits import Wait
from settext.runtime.writer import Draft

ONLY_TO_RETELL = -1
"""As a bookmark's `marks`: effects after it have run, so no snapshot may stand there."""


class Snapshot(NamedTuple):
    role: Role
    place: Bookmark
    """Where the interpreter goes on. Its stop needs no `question`: that is asked again."""
    passages: tuple[Passage, ...]
    """The live passage up to `place`, with only the marks that typing has yet to reach.

    Only a save of format 1 can have such marks, or further passages after the live one.
    """
    opening: Bookmark | None
    """Before the live passage's first letter, from where it can be told again."""
    progress: Progress
    """Its offset may lie beyond `place`."""
    history: History
    has_begun: bool
    is_waiting: bool
    events: tuple[Event, ...] = ()
    """Reached, and not yet handed to the host."""
    text_speed: float = 1.0
    journal: Journal | None = None
    """A dialogue from a save of format 1 has none."""


def take(
    stage: Stage, typist: Typist
) -> tuple[Bookmark, tuple[Passage, ...], Bookmark | None, History]:
    """Return a snapshot's `place`, `passages`, `opening` and `history`."""
    live, offset = typist.draft, typist.progress.offset
    passed = [
        each
        for each in live.bookmarks
        if each.offset <= offset and each.marks <= typist.marks_passed
    ]
    drafts = [live]
    while not drafts[-1].bookmarks and drafts[-1].following:
        drafts.append(drafts[-1].following)
    place: Bookmark = next(
        each for each in (*passed[-1:], *drafts[-1].bookmarks) if each.marks != ONLY_TO_RETELL
    )
    passages = [draft.passage() for draft in drafts]
    passages[-1] = _up_to(passages[-1], place)
    passages[0] = passages[0]._replace(marks=passages[0].marks[typist.marks_passed :])
    openings = [each for each in passed if not each.runs and not each.stop]
    # At its stop, the game's history also holds what the player has done there.
    is_current = place.stop and place.stop is stage.stop
    history = stage.history if is_current else stage.history.rewound(place.history)
    return place, tuple(passages), openings[-1] if openings else None, history


def _up_to(passage: Passage, bookmark: Bookmark) -> Passage:
    content = passage.content[: bookmark.offset]
    return passage._replace(
        content=content,
        runs=passage.runs[: bookmark.runs],
        look=passage.look_before(len(content.rstrip())),
        earlier_looks=tuple(each for each in passage.earlier_looks if each[0] < len(content)),
        marks=passage.marks[: bookmark.marks],
        origin=passage.origin if content else "",
    )


def restore(
    snapshot: Snapshot, setup: Setup, state: State, *, breaks_anew: bool, is_edited: bool = False
) -> tuple[Stage, Draft, Progress]:
    """Return a stage at the snapshot's place, the live passage, and how far that is typed.

    `breaks_anew` says that the game's breaks no longer hold; `is_edited`, that words may differ.
    """
    role, place, passages, opening = snapshot[:4]
    progress = replace(snapshot.progress, bubbles=dict(snapshot.progress.bubbles))
    progress.effects = dict(progress.effects)
    if breaks_anew:
        place = _broken_anew(place, setup, role, state)
        opening = opening and _broken_anew(opening, setup, role, state)
    told = passages[0]
    place = place._replace(offset=len(told.content))
    if opening and told.runs and (retold := _retold(opening, place, setup, role, state)):
        passage, there = _with_values_of(told, retold[0]), retold[1]
        if passage and (is_edited or passage.content == told.content):
            old, new = len(told.content), len(passage.content)

            def moved(offset: int) -> int:
                return offset + new - old if offset >= old else min(offset, new)

            progress.offset = moved(progress.offset)
            passages = (passage._replace(marks=tuple((moved(at), it) for at, it in told.marks)),)
            place = place._replace(style=there.style)
            if breaks_anew:  # Only from the start of the box do the game's breaks come out right.
                reader = copy(there.reader)
                if reader.outer and place.reader.outer:  # Keep the value being inserted.
                    reader.tokens, reader.index = place.reader.tokens, place.reader.index
                place = place._replace(reader=reader)
            if is_edited:  # The speaker may have been mended too.
                progress.look = there.look if progress.look == place.look else progress.look
                place = place._replace(look=there.look)

    drafts = [Draft.of(passage) for passage in passages]
    for draft, following in pairwise(drafts):
        draft.following = following
    stage = Stage.at(place, setup, role, Pending(state), drafts[-1])
    stop = place.stop
    if stop and stop.wait is Wait.PROMPT and stop.command and not stop.question:
        # On a stage of its own, since what its labels do has been done.
        scratch = Stage.at(place, setup, role, Pending(state), Draft())
        perform(scratch, stop.command)
        stage.stop = scratch.stop
    if opening:
        drafts[0].bookmarks.append(opening._replace(offset=0, runs=0, marks=ONLY_TO_RETELL))
    return stage, drafts[0], progress


def _broken_anew(bookmark: Bookmark, setup: Setup, role: Role, state: State) -> Bookmark:
    """Put what is left of the current line through the game's breaker again."""
    stage = Stage.at(bookmark, setup, role, Pending(state), Draft())
    (tokens, index), *inner = bookmark.reader.levels
    line = organised(stage, [token for token in tokens[index:] if token is not FEED])
    reader = copy(bookmark.reader)
    if inner:
        reader.outer = ((tokens[:index] + line, index), *inner[:-1])
    else:
        reader.tokens = tokens[:index] + line
    return bookmark._replace(reader=reader)


class _Straight(Guide):
    """Takes no branch: a check may have failed then, and pass now for what the passage has set."""

    def branch(self, stage: Stage, taken: bool, action: Callable[[Stage], None]) -> bool:
        return False


def _retold(
    opening: Bookmark, place: Bookmark, setup: Setup, role: Role, state: State
) -> tuple[Passage, Bookmark] | None:
    """Run from the start of a passage to a place in it, with no effect on anything."""
    wanted = _whereabouts(place)
    for guide in (BY_STATE, _Straight()):
        draft = Draft()
        stage = Stage.at(opening, setup, role, Pending(state), draft)
        stage.keeps_bookmarks, stage.guide = True, guide
        run_through(stage, 2 * (place.offset + place.marks) + HORIZON)
        if found := [each for each in draft.bookmarks if _whereabouts(each) == wanted]:
            there: Bookmark = min(found, key=lambda each: abs(each.offset - place.offset))
            return _up_to(draft.passage(), there), there
    return None


def _whereabouts(bookmark: Bookmark) -> tuple[object, ...]:
    """Return what is equal for two bookmarks at the same place, however the line was broken."""
    ahead: list[object] = []
    for tokens, start in bookmark.reader.levels:
        left = (tokens[index] for index in range(start, len(tokens)))
        if token := next((each for each in left if each is not FEED), None):
            source, offset, pinned = token.span
            ahead.append(type(token) if pinned else (source.text, offset))
        elif (last := next((it for it in reversed(tokens) if it is not FEED), None)) and (
            not last.span.pinned
        ):
            ahead.append(last.span.source.text)
    return bookmark.stop and bookmark.stop.wait, *ahead


def is_inserted(run: Run) -> bool:
    return run.span.pinned and bool(run.text) and not run.feed and not run.sprite


def _with_values_of(told: Passage, retold: Passage) -> Passage | None:
    """Put back the inserted text that showed, which the state as it is now may no longer give."""
    values, now = ([run.text for run in each.runs if is_inserted(run)] for each in (told, retold))
    if "".join(values) == "".join(now):
        return retold
    if len(values) != len(now) or retold.earlier_looks:
        return None
    texts = iter(values)
    runs = tuple(run._replace(text=next(texts)) if is_inserted(run) else run for run in retold.runs)
    return retold._replace(content="".join([run.text for run in runs]), runs=runs)


def with_wrap_limit(snapshot: Snapshot, old: float | None, new: float | None) -> Snapshot:
    """Return a snapshot for a box of another width, unless its script has set a limit itself."""

    def changed(bookmark: Bookmark) -> Bookmark:
        memory = copy(bookmark.memory)
        memory.wrap_limit = new if memory.wrap_limit == old else memory.wrap_limit
        return bookmark._replace(memory=memory)

    opening = snapshot.opening and changed(snapshot.opening)
    return snapshot._replace(place=changed(snapshot.place), opening=opening)
