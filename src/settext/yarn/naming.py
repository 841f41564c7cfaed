"""Makes up names for what a story leaves unnamed, which edits elsewhere do not change."""

import re
from collections import Counter
from collections.abc import Iterable
from hashlib import blake2s

from settext.markup.source import Source


class Namer:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._taken = {
            tag for source in sources for tag in re.findall(r"line:([0-9a-f]{8})", source.text)
        }
        self._uses: Counter[tuple[str, ...]] = Counter()

    def name(self, *traits: str) -> str:
        """Return eight hex digits that no tag has. Things alike in all traits go by their order."""
        while True:
            self._uses[traits] += 1
            name = made_up(traits, self._uses[traits])
            if name not in self._taken:
                self._taken.add(name)
                return name


def made_up(traits: tuple[str, ...], ordinal: int) -> str:
    data = "\n".join((*traits, str(ordinal))).encode(errors="replace")
    return blake2s(data, digest_size=4).hexdigest()
