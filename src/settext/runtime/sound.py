"""What a dialogue gives the ear: text for a screen reader, and the bleeps of letters."""

import os
from collections.abc import Callable
from typing import Any, Protocol

from settext.core.errors import refusal
from settext.core.files import located
from settext.core.source import Key
from settext.layout.box import Box
from settext.layout.passage import Look, Run
from settext.runtime.dialogue import Dialogue
from settext.runtime.prompts import PromptInput, visible_options
from settext.runtime.typist import Log


class ThemeLike(Protocol):
    """What the controls need of a `Theme`."""

    def name(self, look: Look, language: str = "") -> str | None: ...

    def bleep_of(self, speaker: Key | None) -> Any: ...


def text_of(dialogue: Dialogue, given: PromptInput, theme: ThemeLike | None) -> str:
    prompt = dialogue.prompt
    bubbles = dialogue._shown_bubbles
    parts = [spoken(dialogue.box, theme), *(spoken(each.box, theme) for each in bubbles)]
    if prompt and prompt.labels:
        shown = visible_options(prompt, theme)
        label = spoken(prompt.labels[given.selected], theme)
        parts.append(f"{label} ({shown.index(given.selected) + 1} / {len(shown)})")
    elif prompt:
        parts.append(f"{prompt.caption.text if prompt.caption else ''} {given.entry}".strip(" "))
    return "\n".join(filter(None, parts))


def spoken(box: Box, theme: ThemeLike | None) -> str:
    words, look = box.prose(_spoken_run), box.look
    name = theme.name(look, box.area.language) if theme else look.speaker_name
    return f"{name}: {words}" if name and words and look.speaker is not None else words


def _spoken_run(run: Run) -> str:
    return f"[{run.sprite.name or run.sprite.kind}]" * len(run.text) if run.sprite else run.text


class Announcer:
    """Has each box of one dialogue said once it is whole, also one that passes without a wait."""

    def __init__(self) -> None:
        self._said: tuple[object, str] = None, ""
        self._has_said_all = False

    def news(
        self, dialogue: Dialogue, log: Log, theme: ThemeLike | None, text: Callable[[], str]
    ) -> list[str]:
        if self._has_said_all:
            return []
        self._has_said_all, news = dialogue.finished, []
        gone = [entry for entry in log if isinstance(entry, Box)]
        for box in [*gone, dialogue._player.typist.box_as_read] if dialogue.finished else gone:
            if _identity(box) != self._said[0] and not box.is_empty:
                self._said = _identity(box), ""
                news.append(spoken(box, theme))
        if dialogue.wait and (showing := text()):
            said, self._said = self._said, (_identity(dialogue._box_or_bubble), showing)
            news += [showing] * (said != self._said)
        return news


def _identity(box: Box) -> tuple[object, ...]:
    """Tell apart boxes that say the same in two places of the script."""
    return tuple((line.passage.origin, line.start, line.text) for line in box.lines)


class Bleeper:
    def __init__(self, letters_typed: int = 0) -> None:
        self._bleeped_at = letters_typed

    def is_due(self, dialogue: Dialogue) -> bool:
        """Say yes at every other letter, and once a frame at most."""
        if dialogue._player.progress.letters_typed <= self._bleeped_at + 1:
            return False
        self._bleeped_at = dialogue._player.progress.letters_typed
        return True


def play(bleep: Any, play_file: Callable[[str], object] | None) -> None:
    if isinstance(bleep, str | os.PathLike):
        if play_file:
            play_file(os.fspath(located(bleep)))
    elif hasattr(bleep, "play"):
        bleep.play()
    elif callable(bleep):
        bleep()
    elif bleep is not False:
        wanted = "a sound's path, a function, or something with play()"
        raise refusal(("a bleep",), wanted, bleep)
