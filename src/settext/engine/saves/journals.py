"""The journal as plain data."""

from typing import Any

from settext.engine.journal import Journal, Stretch
from settext.engine.retelling import Standing
from settext.engine.saves import schema
from settext.engine.saves.envelope import Data
from settext.engine.saves.lines import LineReader, LineWriter
from settext.engine.saves.states import read_value, write_value


def write_journal(standing: Standing, lines: LineWriter) -> Data:
    journal = standing.journal
    return schema.filled(
        {
            "start": lines.number(journal.start),
            "seed": journal.seed,
            "waits": journal.waits,
            "stretches": [_write_stretch(*each) for each in journal.stretches.items()],
            "own_strings": write_value(journal.own_strings, "state.strings"),
            "changed": sorted(map(list, journal.changed), key=repr),
            "trail": standing.trail,
            "wait": standing.wait and standing.wait.value,
        }
    )


def _write_stretch(moment: int, stretch: Stretch) -> object:
    readings = [
        [bank, key, write_value(value, f"state.{bank}")]
        for (bank, key), value in stretch.readings.items()
    ]
    if stretch.answer is None and not readings:
        return moment
    return [moment, write_value(stretch.answer, "an answer"), *readings]


def read_journal(data: Data, lines: LineReader) -> Journal:
    stretches = dict(map(_read_stretch, data["stretches"]))
    own_strings = read_value(data.get("own_strings", {}))
    changed = {(bank, key) for bank, key in data.get("changed", ())}
    start = lines.today(data["start"])
    return Journal(start, data["seed"], stretches, data["waits"], own_strings, changed)


def _read_stretch(data: Any) -> tuple[int, Stretch]:
    moment, answer, *readings = data if isinstance(data, list) else (data, None)
    values = {(bank, key): read_value(value) for bank, key, value in readings}
    return moment, Stretch(read_value(answer), values)
