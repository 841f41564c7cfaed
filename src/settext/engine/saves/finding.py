"""Describes a line so that it can be recognised, and finds it again in an edited file."""

from contextlib import suppress
from functools import lru_cache

from settext.commands.binding import Binder
from settext.engine.saves import schema
from settext.engine.saves.envelope import Data
from settext.engine.saves.likeness import grams, has_effect, likeness
from settext.markup.errors import MissingLineError
from settext.markup.source import Key, Source, Span
from settext.markup.tokens import Command
from settext.script.outline import Reference, commands_in, digest, masked, references_in
from settext.script.script import Script

_LEAST_LIKENESS = 0.3
_LEAST_SCORE = 0.65
"""Of likeness and clues together."""
_NEARLY_EQUAL = 0.85
_CLUE = 0.15
_MARGIN = 0.1
_MOST_LOOKALIKES = 32
_NO_LINE = "-"


def target(script: Script, reference: Reference) -> tuple[Script, Key]:
    """Return the file that a reference leads to, and the id in it."""
    line_id, table, map_id = reference
    if map_id is not None:
        return script.map(map_id), line_id
    if not table and isinstance(line_id, int) and line_id < 0 and line_id not in script:
        table, line_id = "CommonDialogue", -line_id - 1
    if file := script.table(table) if table else script:
        return file, line_id
    raise MissingLineError(f"{table} is not at hand")


@lru_cache(maxsize=4)
def _masked(texts: tuple[str, ...], binder: Binder) -> tuple[tuple[str, ...], tuple[str, ...]]:
    shapes = tuple([masked(text, binder) for text in texts])
    return shapes, tuple(map(digest, shapes))


@lru_cache(maxsize=16)
def _likenesses(shape: str, shapes: tuple[str, ...]) -> list[float]:
    own = grams(shape)
    return [likeness(own, grams(other)) for other in shapes]


class File:
    """One file of a script. Its lines are counted by position here, whatever their ids."""

    def __init__(self, file: Script, script: Script, binder: Binder) -> None:
        self._script, self._binder = script, binder
        self.ids = list(file)
        self.texts = tuple([file.source(line_id).text for line_id in self.ids])
        self._shapes, self._digests = _masked(self.texts, binder)

    def clues(self, line_id: Key) -> Data:
        """Return what tells a line from the others, beside its id and its text."""
        at = self.ids.index(line_id)
        likenesses = _likenesses(self._shapes[at], self._shapes)
        own = self._digests[at]
        alike = {
            other: alike
            for other, alike in zip(self._digests, likenesses, strict=True)
            if alike > _LEAST_LIKENESS and other != own
        }
        nearest = sorted(alike, key=alike.__getitem__, reverse=True)
        left_out = nearest[_MOST_LOOKALIKES : _MOST_LOOKALIKES + 1]
        return schema.filled(
            {
                "count": len(self.ids),
                "around": self._around(at),
                "twins": self._digests.count(own) - 1 or None,
                "alike": " ".join(nearest[:_MOST_LOOKALIKES]),
                "nearest": round(alike[nearest[0]], 3) if nearest else None,
                "others_within": round(alike[left_out[0]] + 0.001, 3) if left_out else None,
            }
        )

    def _around(self, at: int) -> list[str]:
        """Return digests of the line before, the line after, and the lines that this leads to."""
        sides = (at - 1, at + 1)
        around = [self._digests[side] if 0 <= side < len(self.ids) else _NO_LINE for side in sides]
        led_to = []
        for command in commands_in(self.texts[at]):
            for *_, reference in references_in(command, self._binder):
                with suppress(MissingLineError):
                    file, line_id = target(self._script, reference)
                    led_to.append(masked(file.source(line_id).text, self._binder))
        return [*around, digest("\n".join(led_to))] if led_to else around

    def find(self, line_id: Key | None, text: str, clues: Data) -> Key | None:
        """Return today's id of a saved line, or None unless that is certain."""
        if isinstance(line_id, str) and line_id in self.ids:
            return line_id
        home = self.ids.index(line_id) if line_id in self.ids else None
        shape = masked(text, self._binder)
        equal = [at for at, other in enumerate(self._shapes) if other == shape]
        if len(equal) > clues.get("twins", 0):
            found = self._among_equals(equal, home, text, clues)
        else:
            found = self._among_alike(shape, line_id is None, clues)
            if found is None and home is not None and self._is_reworded(home, text, clues):
                found = home
        return None if found is None else self.ids[found]

    def _agreement(self, at: int, clues: Data) -> int:
        pairs = zip(clues.get("around", ()), self._around(at), strict=False)
        agreeing = [then for then, now in pairs if then == now]
        # Being first or last in the file says little by itself.
        return 0 if agreeing == [_NO_LINE] else len(agreeing)

    def _among_equals(
        self, equal: list[int], home: int | None, text: str, clues: Data
    ) -> int | None:
        # Lines that differ only in their references are best told apart by where those lead.
        led_to = clues.get("around", [])[2:]
        ranks = {at: (self._around(at)[2:] == led_to, self._agreement(at, clues)) for at in equal}
        highest = max(ranks.values())
        best = [at for at in equal if ranks[at] == highest]
        if home in best and self.texts[home] == text:
            return home
        is_all_one = len({self.texts[at] for at in best}) == 1 or (bool(led_to) and highest[0])
        return best[0] if is_all_one else None

    def _among_alike(self, shape: str, may_be_no_line: bool, clues: Data) -> int | None:
        alike = set(clues.get("alike", "").split())
        others = alike | set(clues.get("around", ())[:2]) - {digest(shape)}
        shares = _likenesses(shape, self._shapes)
        scores = {
            at: share + _CLUE * self._agreement(at, clues)
            for at, share in enumerate(shares)
            if share > _LEAST_LIKENESS and self._digests[at] not in others
        }
        if not scores:
            return None
        best = max(scores, key=scores.__getitem__)
        score, share = scores.pop(best), shares[best]
        # A twin or a close lookalike may have been edited, and the saved line removed.
        is_close = share < clues.get("nearest", 0) + 2 * _MARGIN
        is_confusable = "twins" in clues or (is_close and not alike <= set(self._digests))
        may_be_another = share <= clues.get("others_within", 0) or self._shapes[best] == shape
        if self._agreement(best, clues) < (2 if may_be_another else is_confusable):
            return None
        effects = self._effects(shape)
        does_otherwise = effects and effects.isdisjoint(self._effects(self._shapes[best]))
        if share < _NEARLY_EQUAL and (may_be_no_line or does_otherwise):
            return None
        is_clear = score - max(scores.values(), default=0) >= _MARGIN
        return best if is_clear and score >= _LEAST_SCORE else None

    def _effects(self, shape: str) -> set[str]:
        """Return a masked line's effects. Jumps are not among them, since masked they are alike."""
        commands = (Command(each, Span(Source(shape))) for each in commands_in(shape))
        return {it.text for it in commands if "#" not in it.text and has_effect(it, self._binder)}

    def _is_reworded(self, at: int, text: str, clues: Data) -> bool:
        """Whether a line has only new words, as in a translation, and no line has moved."""
        if clues.get("count") != len(self.ids):
            return False
        known = {*clues.get("alike", "").split(), *clues["around"][:2]}
        sides = zip(clues["around"][:2], self._around(at), strict=False)
        has_moved = any(then != now and then in self._digests for then, now in sides)
        is_another = self._digests[at] in known
        return not (has_moved or is_another) and self._frame(text) == self._frame(self.texts[at])

    def _frame(self, text: str) -> list[str]:
        """Return what a line does and where its boxes end, without the words of its labels."""
        commands = [Command(each, Span(Source(text))) for each in commands_in(text)]
        return [
            ",".join(part for part in each.text.strip("|").split(",") if not part.startswith("@"))
            for each in commands
            if each.name == "next" or has_effect(each, self._binder)
        ]
