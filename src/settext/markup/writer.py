"""Collects what commands and text produce into passages."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from settext.core.source import Span, new_tuple
from settext.fonts.font import Sprite
from settext.layout.passage import Feed, Look, Passage, Run, StoryLine, Style
from settext.markup.marks import Mark, Pause, Wait

_NO_LOOK = Look()


class PassageDraft:
    """A passage that is still being written. It only ever grows at its end."""

    __slots__ = (
        *("runs", "marks", "length", "look", "earlier_looks", "origin"),
        *("checkpoints", "following"),
    )

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.marks: list[tuple[int, Any]] = []
        self.length = 0
        self.look: Look | None = None
        """That of the last letter. None until there is one."""
        self.earlier_looks: list[tuple[int, Look]] = []
        self.origin: Span | StoryLine | str = ""
        self.checkpoints: list[Any] = []
        self.following: PassageDraft | None = None
        """The next passage, once the box has been cleared."""

    @classmethod
    def of(cls, passage: Passage) -> "PassageDraft":
        draft = cls()
        draft.runs, draft.marks = list(passage.runs), list(passage.marks)
        draft.length, draft.origin = len(passage.content), passage.origin
        draft.look = passage.look if passage.content.strip() else None
        draft.earlier_looks = list(passage.earlier_looks)
        return draft

    def passage(self) -> Passage:
        runs = self.runs
        content = runs[0].text if len(runs) == 1 else "".join([run.text for run in runs])
        looks, marks = tuple(self.earlier_looks), tuple(self.marks)
        return new_tuple(
            Passage, (content, tuple(runs), self.look or _NO_LOOK, looks, marks, self.origin)
        )

    def and_following(self) -> Iterator["PassageDraft"]:
        draft: PassageDraft | None = self
        while draft:
            yield draft
            draft = draft.following


class Writer:
    __slots__ = ("draft", "look", "style", "unread")

    def __init__(
        self, style: Style, look: Look = _NO_LOOK, draft: PassageDraft | None = None
    ) -> None:
        self.style, self.look = style, look
        self.draft = draft or PassageDraft()
        self.unread = False
        """Whether letters were written since the last wait or timed pause."""

    def write(self, text: str, span: Span, sprite: Sprite | None = None, ruby: str = "") -> None:
        draft = self.draft
        if not text.isspace():
            self.unread = True
            if draft.look is None:
                draft.look, draft.origin = self.look, draft.origin or span
            elif draft.look != self.look:
                draft.earlier_looks.append((draft.length, draft.look))
                draft.look = self.look
        draft.runs.append(new_tuple(Run, (text, self.style, span, sprite, ruby, None)))
        draft.length += len(text)

    def feed(self, feed: Feed, span: Span) -> None:
        self.draft.runs.append(new_tuple(Run, ("\n", self.style, span, None, "", feed)))
        self.draft.length += 1

    def note_style(self, span: Span) -> None:
        """Put the style into the passage, even if no letter follows."""
        self.draft.runs.append(Run("", self.style, span))

    def mark(self, mark: Mark) -> None:
        self.draft.marks.append((self.draft.length, mark))

    def set_style(self, name: str, value: object) -> None:
        self.style = _changed(self.style, name, value)

    def set_look(self, name: str, value: object) -> None:
        self.look = _changed(self.look, name, value)
        self.mark(self.look)

    def reveal(self) -> None:
        if self.look.hidden:
            self.set_look("hidden", False)

    def clear(self) -> None:
        self.draft.following = draft = PassageDraft()
        self.draft, self.unread = draft, False

    def keep_reading_time(self) -> None:
        """Before the box goes, make the pause after its last letter hold even if skipped."""
        draft, index = self.draft, 0
        for offset, mark in reversed(draft.marks):
            index -= 1
            if type(mark) is Wait:
                return
            if type(mark) is Pause:
                if not draft.passage().content[offset:].strip():
                    draft.marks[index] = offset, Pause(mark.seconds, True, True)
                return


@lru_cache(maxsize=1024, typed=True)  # Quicker than `_replace`, and equal styles are then one.
def _changed(record: Any, name: str, value: object) -> Any:
    return record._replace(**{name: value})
