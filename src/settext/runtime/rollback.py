"""Taking an answer back: when that may be done, and what the dialogue is like afterwards.

A checkpoint is kept at each answered prompt. A rollback undoes the changes of state that were noted
since, and resumes a new player from that checkpoint. Only the clock and the host's settings go on.
"""

from typing import Any

from settext.core.errors import SetTextError
from settext.core.state import State
from settext.markup.events import Event, StoryCall
from settext.markup.marks import BACKTRACK_LOCK, CONFIRMABLE, Wait
from settext.runtime.answers import Answer
from settext.runtime.checkpoint import Differences, events_in
from settext.runtime.history import ReadHistory
from settext.runtime.player import Player
from settext.runtime.saves import save_file


def keep_answer(player: Player[Any], answer: object) -> None:
    """Call it before an answer is given. The game's rules have no rollback."""
    if isinstance(history := player.history, ReadHistory):
        begun = len(history.passages) + bool(player.live_passage)
        value = answer[0] if isinstance(answer, tuple) else answer
        player.answers.append(Answer(value, player.checkpoint(), history.size, begun))


def is_possible(player: Player[Any]) -> bool:
    answers, state = player.answers, player.state
    if not answers or player.progress.locked_by == BACKTRACK_LOCK.reason:
        return False
    last = answers[-1]
    if not last.can_undo(state, player.setup.reversible):
        return False
    if not last.is_sure:
        try:
            trial = _resumed(player, last, last.undo(state.plain_copy()))
            last.is_sure = trial.wait_to_keep is Wait.PROMPT
        except SetTextError:  # An edit has taken the prompt away, or broken it.
            answers.clear()
    return last.is_sure


def back_passes_answer(player: Player[Any]) -> bool:
    """Say whether a step back in the history would leave what has come since the last answer."""
    history, answers = player.history, player.answers
    if not answers or not (history.position or player.wait in (*CONFIRMABLE, Wait.PROMPT)):
        return False
    assert isinstance(history, ReadHistory)
    return history.passage_before < answers[-1].passages_begun


def take_back(later: Player[Any]) -> tuple[Player[Any], list[Event]]:
    """Return a player at the last prompt, and the commands for the host to undo, last first."""
    answer, state = later.answers.pop(), later.state
    strings = dict(answer.undo(state).strings)
    player = _resumed(later, answer, state)
    player.answers = later.answers
    if strings != state.strings:
        player.answers.note_rewording(strings, state.strings)

    progress, now = player.progress, later.progress.now
    progress.bubbles = {
        number: (bubble, since + now - progress.now)
        for number, (bubble, since) in progress.bubbles.items()
    }
    progress.now = progress.due = now
    progress.time_used, progress.letters_typed = 0.0, later.progress.letters_typed
    progress.previous_answer = answer.value if isinstance(answer.value, int | str) else None
    player.text_speed, player.prompts_asked = later.text_speed, later.prompts_asked
    player.ask()

    # What the host has yet to collect is dropped. The latest events are the last in both.
    player.log, commands = list(events_in(later.log)), list(answer.commands)
    for at in reversed(range(len(commands))):
        if player.log and not isinstance(commands[at], StoryCall):
            del player.log[-1], commands[at]
    return player, commands[::-1]


def _resumed(player: Player[Any], answer: Answer, state: State) -> Player[Any]:
    setup = player.setup
    if then := answer.checkpoint:
        return player.resume(then, setup, state, Differences.between(then.setup, setup))
    assert answer.saved and isinstance(player.history, ReadHistory)
    history = player.history.up_to(*answer.history_size)
    return save_file.resume(answer.saved, setup, state, history)
