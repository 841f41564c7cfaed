"""Puts translations into a line. All that is not a unit's words is copied from the source."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from settext.core.source import Key
from settext.markup.binding import Binder
from settext.script.script import Script
from settext.translation.errors import TranslationError, wording
from settext.translation.pairing import PairedCatalog
from settext.translation.units import NOTHING, Unit, file_name, units_in_line


class TextOrigin(NamedTuple):
    """From `start` of a translated line on, the text comes from one place."""

    start: int
    unit: Unit | None
    """The unit whose translation it is, or None if it is the source's own."""
    offset: int
    """In that translation, or in the source's line."""


class Applied(NamedTuple):
    """A line with its translations in."""

    text: str
    origins: list[TextOrigin]
    errors: dict[str, list[TranslationError]]
    """By id, for the units that keep the source's words because their translation is faulty."""

    def origin_of(self, offset: int) -> TextOrigin:
        """Return where a character comes from."""
        index = bisect_right(self.origins, offset, key=lambda it: it.start) - 1
        start, unit, at = self.origins[index]
        return TextOrigin(offset, unit, at + offset - start)


def apply_translations(
    line: str,
    units: Sequence[Unit],
    translation_of: Callable[[Unit], str | None],
    binder: Binder,
    unfinished: Unit | None = None,
) -> Applied:
    """Return a line with its units translated. Those that have no translation stay as they are.

    An `unfinished` unit is being typed, so its words go in whatever their errors, to be looked at.
    """
    ordered = sorted(units, key=lambda unit: unit.extent[0])
    starts = [unit.extent[0] for unit in ordered]
    parts: list[str] = []
    origins, errors = [TextOrigin(0, None, 0)], {}
    length = 0

    def add(text: str, unit: Unit | None, offset: int) -> None:
        nonlocal length
        origins.append(TextOrigin(length, unit, offset))
        parts.append(text)
        length += len(text)

    def copy(start: int, end: int, depth: int) -> None:
        for unit in ordered[bisect_left(starts, start) : bisect_left(starts, end)]:
            if unit.extent[0] < start or unit.depth < depth:
                continue
            translation = translation_of(unit)
            if not translation or translation.isspace() or translation == unit.text:
                continue
            pieces, found = wording(unit, translation, binder)
            if found:
                errors[unit.id] = found
                if unit != unfinished:
                    continue
                pieces = wording(unit, _harmless(translation, unit), binder).pieces
            before = line[start : unit.extent[0]]
            if translation.strip() == NOTHING and unit.is_optional:
                if unit.text == NOTHING:
                    continue
                before, pieces = before.removesuffix("{"), []
            add(before + unit.separator, None, start)
            for offset, piece in pieces:
                if isinstance(piece, str):
                    add(piece, unit, offset)
                elif 0 <= piece < len(unit.numbered):
                    copy(*unit.numbered[piece], unit.depth + 1)
            start = unit.extent[1]
        add(line[start:end], None, start)

    copy(0, len(line) + 1, 0)  # A missing article starts at the very end.
    return Applied("".join(parts), origins, errors)


def _harmless(translation: str, unit: Unit) -> str:
    """Leave out a command that is still open, and what would end a unit's field or parameter."""
    closed = translation.rpartition("|")[0] if translation.count("|") % 2 else translation
    ending = unit.reserved.replace("\n", "") + "{}" * bool(unit.depth)
    return closed.translate(str.maketrans("", "", ending))


class TranslatedLine(NamedTuple):
    id: Key
    units: list[Unit]
    applied: Applied


def translated_lines(
    script: Script, catalog: PairedCatalog, binder: Binder
) -> Iterator[TranslatedLine]:
    """Yield every line of a file, with those translations in it that are ready and sound."""
    name = file_name(script)
    for line_id in script:
        units = units_in_line(script, line_id, binder, name)
        text = script.source(line_id).text
        yield TranslatedLine(
            line_id, units, apply_translations(text, units, catalog.translation_of, binder)
        )
