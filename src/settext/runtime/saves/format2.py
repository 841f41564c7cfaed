"""Formats 1 and 2 have no outlines. This makes a partial one from what they say of a line."""

from collections import Counter

from settext.core.matching import Item, unknown
from settext.runtime.saves.schema import Data

_NO_LINE = "-"


def outlines(
    clues: Data, line: Item, at: int, today: list[Item]
) -> tuple[list[Item], list[Item], int]:
    """Return the old file as far as a line's clues tell, the new one, and the line's position."""
    size = clues.get("count", at + 2)
    at = min(at, size - 1)
    around = zip((at - 1, at + 1), clues.get("around", ()), strict=False)
    kept = {index: Item(key) for index, key in around if key != _NO_LINE and 0 <= index < size}
    # Where the size is not known, the position alone says nothing.
    kept[at] = line if clues else line._replace(shape=unknown().shape)
    keys = [item.key for item in today]
    is_as_kept = all(keys[index : index + 1] == [item.key] for index, item in kept.items())
    if is_as_kept and clues.get("count", len(keys)) == len(keys):
        return today, today, at
    # A neighbour that has changed was like any other line.
    kept = {index: it for index, it in kept.items() if it.key in keys or it.key == line.key}
    # Twins and lookalikes were other lines, wherever they stood.
    beside = Counter(item.key for item in kept.values())
    alike = set(clues.get("alike", "").split()) - set(beside)
    twins = [line.key] * (clues.get("twins", 0) + 1 - beside[line.key])
    free = sorted(set(range(size)) - set(kept), key=lambda index: -abs(index - at))
    kept.update(zip(free, map(Item, [*twins, *sorted(alike - set(keys))]), strict=False))
    new = [item._replace(kind="alike") if item.key in alike else item for item in today]
    # If every lookalike is listed, the other lines had hardly a word in common with this one.
    words = frozenset([None] if clues and "others_within" not in clues else [])
    return [kept.get(index) or unknown()._replace(words=words) for index in range(size)], new, at
