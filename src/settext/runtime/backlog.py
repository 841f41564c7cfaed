"""What was said and answered, across conversations, and where the player has scrolled to."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import overload

from settext.core.errors import require
from settext.layout.box import Box
from settext.layout.passage import Passage
from settext.runtime.dialogue import Dialogue, Listener
from settext.runtime.player import Conversation, Said, passage_up_to
from settext.runtime.typist import ends_passage, typed_end
from settext.runtime.voice import Voice

DEFAULT_SIZE = 1000

_Identity = tuple[int, str]
"""A seed and the first passage's id, which are equal for a dialogue and what its saves load as."""


class Backlog(Sequence[Said], Listener):
    """The newest `size` entries, oldest first. The live passage is in it as far as it is typed."""

    def __init__(
        self, size: int, on_box_cleared: Callable[[Box, Dialogue], None], voice: Voice
    ) -> None:
        self._on_box_cleared, self._voice = on_box_cleared, voice
        self.selected: int | None = None
        """The index of the entry whose clip the confirm key would play."""
        self._voiced: list[int] = []
        self.is_open = False
        self.scroll = 0
        """How many lines the view is above the newest."""
        self.page = 8
        """How many lines are in view. Whatever draws the backlog sets it."""
        self._kept: deque[tuple[_Identity, Said]] = deque()
        """Those of one conversation share the very same identity."""
        self._answers: deque[Said] = deque()
        """They follow the live passage."""
        self._dialogue: Dialogue | None = None
        self._conversation: _Identity | None = None
        self._live: tuple[Passage, int, Said] | None = None
        self.size = size

    @property
    def size(self) -> int:
        return self._size

    @size.setter
    def size(self, size: int) -> None:
        require("backlog_size", size, isinstance(size, int) and size >= 0, "a whole number from 0")
        self._size = size
        self._kept, self._answers = deque(self._kept, size), deque(self._answers, size)

    # The view.

    def open(self) -> None:
        self.is_open, self.scroll, self.selected, self._voiced = True, 0, None, []

    def close(self) -> None:
        self.is_open = False
        self._voice.end_replay()

    def scroll_by(self, lines_up: int) -> None:
        self.scroll = max(self.scroll + lines_up, 0)

    def stop_at(self, lines: int) -> None:
        """Hear from what draws the backlog that it can be scrolled no further than this."""
        self.scroll = max(min(self.scroll, lines), 0)

    # Voice.

    def has_clip(self, index: int) -> bool:
        return self._voice.path_of(self[index]) is not None

    def replay(self, index: int) -> None:
        """Play an entry's clip, if it has one, in place of any other."""
        self._voice.play(self._voice.path_of(self[index]), is_replay=True)

    def _note_in_view(self, entries: Iterable[int]) -> list[int]:
        """Hear from what draws the backlog which entries show. Return those that have a clip."""
        self._voiced = list(filter(self.has_clip, entries))
        last = len(self) if self.selected is None else self.selected
        self.selected = min(self._voiced, key=lambda index: abs(index - last), default=None)
        return self._voiced

    def _step(self, down: int) -> None:
        """Select the next entry in view that has a clip, or else scroll."""
        at = self._voiced.index(self.selected) + down if self.selected in self._voiced else -1
        if 0 <= at < len(self._voiced):
            self.selected = self._voiced[at]
        else:
            self.scroll_by(-down)

    # The entries.

    def __len__(self) -> int:
        return min(len(self._kept) + len(self._typed()) + len(self._answers), self._size)

    @overload
    def __getitem__(self, index: int) -> Said: ...
    @overload
    def __getitem__(self, index: slice) -> list[Said]: ...
    def __getitem__(self, index: int | slice) -> Said | list[Said]:
        if isinstance(index, slice):
            return list(self)[index]
        from_end = range(-len(self), 0)[index]
        for newest in (self._answers, self._typed()):
            if -from_end <= len(newest):
                return newest[from_end]
            from_end += len(newest)
        return self._kept[from_end][1]

    def __iter__(self) -> Iterator[Said]:
        return iter(list(reversed(self))[::-1])

    def __reversed__(self) -> Iterator[Said]:
        kept = (entry for _, entry in reversed(self._kept))
        entries = chain(reversed(self._answers), self._typed(), kept)
        return islice(entries, self._size)

    def starts_conversation(self, index: int) -> bool:
        """Return whether the entry before this one belongs to an earlier conversation."""
        live, from_end = len(self._typed()) + len(self._answers), range(-len(self), 0)[index]
        if from_end == -len(self):
            return False
        before, own = (
            self._conversation if -at <= live else self._kept[at + live][0]
            for at in (from_end - 1, from_end)
        )
        return before is not own  # A conversation that is played again is equal to the first.

    def clear(self) -> None:
        """Forget all but the live passage, as for a new game."""
        self._kept.clear()
        self._answers.clear()
        self.scroll, self.selected, self._voiced = 0, None, []

    def _typed(self) -> list[Said]:
        """Return the live passage as far as it has shown, if any has."""
        if self._dialogue is None:
            return []
        typist = self._dialogue._player.typist
        if (box := typist.box).is_empty:  # It may pause between two boxes.
            box = next((it for it in reversed(typist.earlier_boxes) if not it.is_empty), box)
            if box.is_empty or ends_passage(box):
                return []
        passage, end = box.lines[-1].passage, typed_end(box)
        if not (self._live and self._live[0] is passage and self._live[1] == end):
            typed = passage_up_to(passage, end) if end < len(passage.content) else passage
            self._live = passage, end, Said("said", typed, box.area.language)
        return [self._live[2]]

    # It listens to the dialogue, so that what the host does with that directly is recorded too.

    def follow(self, dialogue: Dialogue) -> Conversation:
        """End the conversation so far, and go on with another. Return what that has had already."""
        record = _conversation_of(dialogue)
        if self._dialogue:
            self._dialogue._listener = Listener()
        dialogue._listener = self
        self._voice.follow(dialogue, resumes=dialogue._is_loaded)
        for entry in (*self._typed(), *self._answers):
            self._keep(entry)
        self._dialogue, self._conversation = dialogue, None
        if opening := record.earlier or self._typed():
            self._conversation = dialogue.seed, opening[0].passage.id
            others = [each for each in self._kept if each[0] != self._conversation]
            self._kept = deque(others, self._size)
        self._take(record)
        return record

    def box_cleared(self, box: Box) -> None:
        assert self._dialogue
        self._on_box_cleared(box, self._dialogue)
        self._voice.box_cleared(box)
        if ends_passage(box):
            for entry in Said("said", box.lines[-1].passage, box.area.language), *self._answers:
                self._keep(entry)
            self._answers.clear()

    def answered(self, answer: Said) -> None:
        if self._typed():
            self._answers.append(answer)
        else:
            self._keep(answer)

    def reworded(self) -> None:
        assert self._dialogue
        noted = self._forget_own()
        self._take(self._dialogue._player.conversation() or noted)

    def rolled_back(self) -> None:
        assert self._dialogue
        self._voice.follow(self._dialogue, resumes=True)
        self._forget_own()
        self._take(_conversation_of(self._dialogue))

    def _forget_own(self) -> Conversation:
        own = []
        while self._kept and self._kept[-1][0] is self._conversation:
            own.append(self._kept.pop()[1])
        return Conversation(own[::-1], list(self._answers))

    def _take(self, record: Conversation) -> None:
        for entry in record.earlier:
            self._keep(entry)
        self._answers.clear()
        for answer in record.answers:
            self.answered(answer)

    def _keep(self, entry: Said) -> None:
        assert self._dialogue
        if self._conversation is None:
            self._conversation = self._dialogue.seed, entry.passage.id
        self._kept.append((self._conversation, entry))


def _conversation_of(dialogue: Dialogue) -> Conversation:
    """Where the player cannot work it out, the history stands in, with no answers."""
    player, language = dialogue._player, dialogue._player.setup.area.language
    return player.conversation() or Conversation(
        [Said("said", it, language) for it in player.history.earlier(player.setup, None)], []
    )
