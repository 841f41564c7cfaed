"""Going back under `fit`, whose history is a list of the passages that were read.

`History` explains the methods. The game's own is in `bugfables/backtracking.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Self

from settext.core.chain import Chain
from settext.layout.box import Area, Box, layout, on_page
from settext.layout.passage import Look, Passage, Style
from settext.markup.marks import Wait
from settext.markup.setup import FIRST_BOX, History, Setup


@dataclass
class ReadHistory(History):
    """Every passage that the player has read, and its boxes as they were laid out."""

    passages: Chain[Passage] = field(default_factory=Chain)
    showing: tuple[int, int] | None = None
    """While the player is back: a passage's index, and an offset in it. The live one is last.

    It stays while a larger box shows that letter live, so that a smaller one can go back to it.
    """
    answers: Chain[tuple[int, Passage]] = field(default_factory=Chain)
    """In a story, each label that was chosen and each entry, after so many passages."""
    boxes: Chain[tuple[int, Box]] = field(default_factory=Chain)
    """Each with its passage's index."""
    area: Area | None = None
    """What they were laid out for."""
    steps_back: int = 0
    _listed: tuple[object, list[tuple[int, Box]]] = field(default=(None, []), compare=False)
    """`boxes` and a list of them, so that a step back does not walk the chain."""

    def __copy__(self) -> "ReadHistory":
        # As with `Progress`, the usual way would slow every later use of this one.
        return replace(self)

    def keep_box(self, box: Box, area: Area) -> None:
        self.boxes, self.area = self.boxes.plus((len(self.passages), box)), area
        self._step(0)

    def keep_passage(self, passage: Passage) -> None:
        self.passages = self.passages.plus(passage)

    def lay_out(self, area: Area) -> Box | None:
        if not self.boxes or self.area != area:
            self.boxes, self.area = Chain(), area
            for at, passage in enumerate(self.passages):
                boxes = on_page(layout(passage, area), self.boxes.last[1] if self.boxes else None)
                self.boxes = self.boxes.plus(*((at, box) for box in boxes if box.lines))
        while self.boxes and self.boxes.last[0] == len(self.passages):
            self.boxes = self.boxes.before
        return self.boxes.last[1] if self.boxes else None

    def keep_live(self, live: list[Box]) -> None:
        count = len(self.passages)
        self.boxes = self.boxes.plus(*((count, box) for box in live if box.lines))
        showing, self.steps_back = self.showing, 0
        if showing:
            starts = [(index, box.lines[0].start) for index, box in self.boxes]
            own = [at for at, start in enumerate(starts) if start[0] == showing[0]]
            # With none, the letter that showed is in the live box now.
            begun = [at for at in own if starts[at] <= showing] or own[:1]
            if live and showing >= (count, live[-1].lines[-1].end):
                begun = []
            self.steps_back = len(starts) - begun[-1] if begun else 0

    @property
    def size(self) -> tuple[int, int]:
        return len(self.passages), len(self.answers)

    def up_to(self, passages: int, answers: int) -> "ReadHistory":
        """Return the history as it was at an earlier `size`, not yet laid out."""
        earlier = Chain.of(islice(self.passages, passages))
        return ReadHistory(earlier, None, Chain.of(islice(self.answers, answers)))

    @property
    def passage_before(self) -> int:
        """The index of the passage that a step back would show, or -1."""
        earlier = islice(reversed(self.boxes), self.steps_back, None)
        return next((index for index, _ in earlier), -1)

    def go_where(self, other: Self, setup: Setup, style: Style, wrap_limit: float | None) -> None:
        self.showing = other.showing and (other.showing[0], 0)

    def why_not_back(self, wait: Wait) -> str | None:
        return FIRST_BOX if self.steps_back == len(self.boxes) else None

    def back(self, setup: Setup, style: Style, wrap_limit: float | None) -> None:
        self._step(1)

    def forward(self) -> bool:
        was_back = self.steps_back > 0
        self._step(-was_back)
        return was_back

    def _step(self, back: int) -> None:
        self.steps_back += back
        self.showing = None
        if self.steps_back:
            index, box = self._box_shown()
            self.showing = index, box.lines[0].start

    def shown(self, setup: Setup, look: Look) -> Box | None:
        return self._box_shown()[1] if self.steps_back else None

    def _box_shown(self) -> tuple[int, Box]:
        if self._listed[0] is not self.boxes:
            self._listed = self.boxes, list(self.boxes)
        return self._listed[1][-self.steps_back]

    def earlier(self, setup: Setup, last: Passage | None) -> list[Passage]:
        return [*self.passages, last] if last else list(self.passages)

    @property
    def position(self) -> tuple[int, int] | None:
        count = len(self.boxes) + 1
        return (count - self.steps_back, count) if self.steps_back else None

    def written(self, write: Callable[[Passage], object]) -> dict[str, object]:
        return {"passages": list(map(write, self.passages)), "showing": self.showing}

    def read(self, data: dict[str, Any], read: Callable[[Any], Passage]) -> History:
        passages = Chain.of(map(read, data.get("passages", ())))
        return ReadHistory(passages, tuple(data["showing"]) if "showing" in data else None)
