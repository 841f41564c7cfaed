"""Turns a snapshot into the text of a save."""

from settext.engine.retelling import Standing
from settext.engine.saves import schema
from settext.engine.saves.bookmarks import write_bookmark
from settext.engine.saves.effects import sides_of
from settext.engine.saves.envelope import sealed
from settext.engine.saves.journals import write_journal
from settext.engine.saves.lines import LineWriter
from settext.engine.saves.options import map_of, write_setup
from settext.engine.saves.passages import NOWHERE, PassageWriter
from settext.engine.saves.states import write_state
from settext.engine.setup import NO_SCRIPT, Setup
from settext.engine.snapshot import Snapshot
from settext.engine.state import State


def dump(snapshot: Snapshot, standing: Standing | None, setup: Setup, state: State) -> str:
    lines, passages, progress = LineWriter(setup), PassageWriter(), snapshot.progress
    # The history comes first, so that its commonest style and look are likely to be number 0.
    history = passages.history(snapshot.history)
    place = write_bookmark(snapshot.place, setup, lines, passages)
    opening, shown = None, []
    if snapshot.opening and "levels" in place and snapshot.passages[0].runs:
        opening = write_bookmark(snapshot.opening, setup, lines, passages)
        spans = [run.span for run in snapshot.passages[0].runs if not run.span.pinned]
        shown = sorted({lines.number(span.source) for span in spans if span != NOWHERE})
    effects = None
    if "levels" in place and lines.links.script is not NO_SCRIPT:
        lines.note_entered(snapshot.place.memory.lines_entered())
        effects = sides_of(snapshot.place, lines.links)[0]
    typing = passages.progress(progress) | schema.written(snapshot, schema.PLAYING)
    journal = standing and write_journal(standing, lines)
    document = {
        **write_setup(setup, snapshot.role),
        "map": map_of(setup.script),
        "state": write_state(state),
        "lines": lines.rows,
        "files": lines.files,
        "effects": effects,
        "targets": list(lines.targets.values()),
        "place": place,
        "opening": opening,
        "shown": shown,
        "passages": [passages.passage(each, with_marks=True) for each in snapshot.passages],
        "typing": typing,
        "events": [passages.event(event) for event in snapshot.events],
        "history": history,
        "journal": journal,
        "styles": passages.styles.rows,
        "looks": passages.looks.rows,
    }
    return sealed(schema.filled(document))
