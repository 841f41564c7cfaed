"""Rollback in the tools' players, where no game hears a command, and so none has to be undone."""

from collections.abc import Container

from settext.core.errors import UsageError
from settext.markup.events import Event
from settext.runtime.answers import Answers
from settext.runtime.controls import Controls
from settext.runtime.dialogue import Dialogue


class _Unheard(Answers):
    def note_command(self, event: Event, reversible: Container[str]) -> None:
        pass


def unhosted(dialogue: Dialogue) -> Dialogue:
    """Let a new dialogue roll back past any command. What its writer forbids stays forbidden."""
    dialogue._player.answers = _Unheard()
    return dialogue


def roll_back(dialogue: Dialogue) -> None:
    """Refuse what cannot be done, or the keys that follow would answer another prompt."""
    if not dialogue.can_rollback:
        reason = "no answer is left to take back, or the script forbids it"
        is_game = dialogue._player.setup.rules.is_game
        raise UsageError(f"cannot roll back: {'the game rules have none' if is_game else reason}")
    dialogue.rollback()


def why_not_back(controls: Controls) -> str | None:
    """As the dialogue's, but the back key may also roll back from the first box."""
    return None if controls._back_rolls_back else controls.dialogue.why_not_back
