"""Turns a dialogue into the text of a save, and that into a dialogue in today's script."""

from contextlib import suppress
from typing import Any

from settext.core.errors import LostPlaceError, SetTextError
from settext.markup.values import Role
from settext.runtime.checkpoint import Snapshot, with_wrap_limit
from settext.runtime.journal import Journal, Stretch
from settext.runtime.options import Options, make_setup
from settext.runtime.playback import Playback
from settext.runtime.replay import Standing
from settext.runtime.resuming import resume, retold
from settext.runtime.saves import format1, schema
from settext.runtime.saves.bookmarks import BookmarkReader, write_bookmark
from settext.runtime.saves.effects import sides_of
from settext.runtime.saves.lines import LineReader, LineWriter, LostError
from settext.runtime.saves.options import (
    has_other_words,
    map_of,
    read_setup,
    write_area,
    write_setup,
)
from settext.runtime.saves.passages import NOWHERE, PassageReader, PassageWriter
from settext.runtime.saves.schema import (
    Data,
    damaged,
    fill,
    opened,
    read_state,
    read_value,
    sealed,
    write_state,
    write_value,
)
from settext.runtime.setup import NO_SCRIPT, Setup
from settext.runtime.state import State
from settext.runtime.waits import Wait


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


def parse(saved: str | bytes, state: State | None, options: Options) -> Playback:
    """`state`, if given, is filled: on success and at a `LostPlaceError`, and else left alone."""
    make_setup(**options)  # So that a fault in the keywords is not laid to the file.
    version, document = opened(saved)
    try:
        document = format1.migrated(document) if version == 1 else document
        setup = read_setup(document, Role(document.get("role", "box")), options)
        values = read_state(document.get("state", {}), state)
        if "story" in document:
            from settext.runtime.saves.story import loaded

            return loaded(document, setup, state or State(), values)
        return _read(document, setup, state or State(), values)
    except SetTextError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        raise damaged("its parts do not fit") from None


def resumed(saved: str, setup: Setup, state: State) -> Playback:
    """Go on from a save that was just made, with another setup and the state as it is."""
    return _read(opened(saved)[1], setup, state, {})


def _read(document: Data, setup: Setup, state: State, values: Data) -> Playback:
    role = Role(document.get("role", "box"))
    passages, lines = PassageReader(document, setup.binder.commands), LineReader(document, setup)
    history = passages.history(document.get("history", {}), setup.rules.new_history)
    live, typing = tuple(map(passages.passage, document["passages"])), document["typing"]
    events = tuple(map(passages.event, document.get("events", ())))
    progress, playing = passages.progress(typing), schema.read(typing, schema.PLAYING)

    journal, noted = None, document.get("journal")
    with suppress(LostError):
        journal = read_journal(noted, lines) if noted else None
    if noted and journal and has_other_words(document, setup):
        where = (
            noted["trail"],
            playing["has_begun"],
            Wait(noted["wait"]) if "wait" in noted else None,
        )
        standing = Standing(journal, role, *where, progress, history, events, playing["text_speed"])
        trial = State()
        fill(trial, values)
        if playback := retold(standing, setup, trial):
            fill(state, values)
            playback.state = state
            return playback

    bookmarks = BookmarkReader(setup, lines, passages)
    try:
        place = bookmarks.place(document)
    except LostError as lost:
        fill(state, values)
        cause = f"the dialogue cannot go on: {lost.cause}"
        raise LostPlaceError(
            cause, lost.place, state, history.earlier(setup, None), events
        ) from None
    opening, is_edited = None, False
    # Without its opening the live passage just stays in the words that were saved.
    with suppress(LostError):
        opening = bookmarks.bookmark(document["opening"]) if "opening" in document else None
        is_edited = any(
            lines.today(each).text != lines.saved(each).text for each in document.get("shown", ())
        )

    playing |= {"events": events, "journal": journal}
    snapshot = Snapshot(role, place, live, opening, progress, history, **playing)
    area = document["area"]
    has_new_area = area != write_area(setup)
    if has_new_area:
        slot = area.get("slot", area["language"])
        as_saved = setup._replace(
            area=setup.area._replace(width=area["width"]), game=setup.game._replace(slot=slot)
        )
        snapshot = with_wrap_limit(
            snapshot, as_saved.placing(role).limit, setup.placing(role).limit
        )
    fill(state, values)
    return resume(snapshot, setup, state, has_new_area, is_edited or bookmarks.is_edited)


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
