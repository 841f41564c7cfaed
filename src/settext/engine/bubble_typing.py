"""When each letter of a bubble shows. It depends only on the time since the bubble opened."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

from settext.engine.marks import SECONDS_PER_BUBBLE_LETTER, Pause
from settext.fonts.segments import boundaries
from settext.layout.passage import Passage

_INSTANT = 1e-9
_TRAILING_SPACES = re.compile(r"(?<! ) +(?=\n)")


def typed_to(passage: Passage, seconds: float, speed: float) -> int | None:
    """Return the offset that typing has come to after so long; None once all shows.

    A bubble closes at its time, so a speed below 1 does not slow it.
    """
    times, starts = _schedule(passage, max(speed, 1.0))
    count = bisect_right(times, seconds + _INSTANT)
    return starts[count] if count < len(starts) else None


@lru_cache(maxsize=32)
def _schedule(passage: Passage, speed: float) -> tuple[list[float], list[int]]:
    """Return when each grapheme shows, and where it starts."""
    text = passage.content.rstrip()
    pauses = [(at, mark.seconds) for at, mark in reversed(passage.marks) if type(mark) is Pause]
    # The bubble's duration does not count these.
    free = {at for found in _TRAILING_SPACES.finditer(text) for at in range(*found.span())}
    times, starts, due = [], [], 0.0
    for start, end in pairwise([0, *boundaries(text, "Character")]):
        while pauses and pauses[-1][0] <= start:
            due += pauses.pop()[1]
        run, run_end = passage.run_and_end_at(start)
        if not run.ruby or start == run_end - len(run.text):  # A word comes with its reading.
            times.append(due)
            starts.append(start)
        due += 0 if start in free else (end - start) * SECONDS_PER_BUBBLE_LETTER / speed
    return times, starts
