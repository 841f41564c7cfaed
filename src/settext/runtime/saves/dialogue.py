"""Writes a checkpoint and the state as JSON, and resumes from that in today's script."""

from contextlib import suppress
from typing import Any

from settext.core.chain import Chain
from settext.core.errors import LostPlaceError, SetTextError
from settext.markup.values import Role
from settext.runtime.checkpoint import Checkpoint, Differences
from settext.runtime.options import Options, make_setup
from settext.runtime.player import Player
from settext.runtime.replay import Journal, JournalEntry
from settext.runtime.saves import format1, schema
from settext.runtime.saves.bookmarks import SavedPlace, write_place
from settext.runtime.saves.lines import LineReader, LineWriter, LostError
from settext.runtime.saves.options import (
    has_other_words,
    map_of,
    read_setup,
    write_area,
    write_setup,
)
from settext.runtime.saves.passages import PassageReader, PassageWriter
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
from settext.runtime.settext_player import SetTextPlayer, SetTextPosition
from settext.runtime.setup import Setup
from settext.runtime.state import State
from settext.runtime.waits import Wait


def dump(checkpoint: Checkpoint[Any], state: State) -> str:
    setup, passages = checkpoint.setup, PassageWriter()
    # The history comes first, so that its commonest style and look are likely to be number 0.
    history = passages.history(checkpoint.new_history())
    if setup.script.is_story:
        from settext.runtime.saves import story

        position = {"story": story.write(checkpoint, passages)}
    else:
        position = _write_position(checkpoint, passages)
    playing = {
        "has_begun": checkpoint.has_begun,
        "is_waiting": checkpoint.wait is not None,
        "text_speed": checkpoint.text_speed,
    }
    document = {
        **write_setup(setup, checkpoint.role),
        "state": write_state(state),
        **position,
        "typing": passages.progress(checkpoint.progress) | schema.written(playing, schema.PLAYING),
        "passages": [passages.passage(each, with_marks=True) for each in checkpoint.passages],
        "events": [passages.event(event) for event in checkpoint.events],
        "history": history,
    }
    return sealed(schema.filled(document | passages.tables()))


def load(saved: str | bytes, state: State | None, options: Options) -> Player[Any]:
    """`state`, if given, is filled: on success and at a `LostPlaceError`, and else left alone."""
    make_setup(**options)  # So that a fault in the keywords is not laid to the file.
    version, document = opened(saved)
    try:
        document = format1.migrated(document) if version == 1 else document
        setup = read_setup(document, Role(document.get("role", "box")), options)
        values = read_state(document.get("state", {}), state)
        return _resume(document, setup, state or State(), values)
    except SetTextError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        raise damaged("its parts do not fit") from None


def _resume(document: Data, setup: Setup, state: State, values: Data) -> Player[Any]:
    resume, commands = _resume_settext, setup.binder.commands
    if setup.script.is_story:
        from settext.runtime.saves import story
        from settext.runtime.yarn_commands import declared_commands

        resume, commands = story.resume, declared_commands(setup.declared_commands)
    passages = PassageReader(document, commands)
    checkpoint = _read_checkpoint(document, setup, passages)
    changed = Differences(document["area"] != write_area(setup), has_other_words(document, setup))
    trial = State()
    fill(trial, values)
    try:
        player = resume(checkpoint, document, passages, setup, trial, changed)
    except LostPlaceError as lost:
        fill(state, values)
        raise checkpoint.lost(lost, state) from None
    fill(state, values)
    player.state = state
    return player


def _read_checkpoint(document: Data, setup: Setup, passages: PassageReader) -> Checkpoint[None]:
    """Its position is left out, since that has to be found in today's script."""
    typing, area = document["typing"], document["area"]
    playing = schema.read(typing, schema.PLAYING)
    history = passages.history(document.get("history", {}), setup.rules.new_history)
    # Only a replay asks which wait it is, so a save that has no journal does not say.
    noted = document.get("story") or document.get("journal") or {}
    wait = noted.get("wait", Wait.PAGE if playing["is_waiting"] else None)
    language, slot = area["language"], area.get("slot", area["language"])
    as_saved = setup.area._replace(width=area["width"], language=language)
    return Checkpoint(
        setup=setup._replace(area=as_saved, game=setup.game._replace(slot=slot)),
        role=Role(document.get("role", "box")),
        position=None,
        passages=tuple(map(passages.passage, document["passages"])),
        progress=passages.progress(typing),
        history=history,
        history_mark=history.checkpoint(),
        wait=wait and Wait(wait),
        has_begun=playing["has_begun"],
        text_speed=playing["text_speed"],
        log=[passages.event(each) for each in document.get("events", ())],
    )


def _write_position(checkpoint: Checkpoint[SetTextPosition], passages: PassageWriter) -> Data:
    (place, opening, journal), lines = checkpoint.position, LineWriter(checkpoint.setup)
    data = write_place(place, opening, checkpoint, lines, passages)
    data["journal"] = journal and _write_journal(journal, checkpoint.wait, lines)
    return {"map": map_of(checkpoint.setup.script), **lines.tables(), **data}


def _resume_settext(
    checkpoint: Checkpoint[Any],
    document: Data,
    passages: PassageReader,
    setup: Setup,
    state: State,
    changed: Differences,
) -> Player[Any]:
    saved, journal = SavedPlace(document, setup, passages), None
    with suppress(LostError):
        journal = _read_journal(document["journal"], saved.lines) if "journal" in document else None
    # A replay needs no place, so it works also where the new words would leave that in doubt.
    replayed = changed.words and journal and SetTextPlayer.replay(checkpoint, journal, setup, state)
    return replayed or SetTextPlayer.resume_after_edit(
        checkpoint, saved, journal, setup, state, changed.area
    )


def _write_journal(journal: Journal, wait: Wait | None, lines: LineWriter) -> Data:
    return schema.filled(
        {
            "start": lines.number(journal.start),
            "seed": journal.seed,
            "waits": journal.waits,
            "stretches": [_write_stretch(each) for each in journal.stretches],
            "own_strings": write_value(journal.own_strings, "state.strings"),
            "changed": sorted(map(list, journal.changed), key=repr),
            "trail": journal.trail,
            "wait": wait and wait.value,
        }
    )


def _write_stretch(stretch: JournalEntry) -> object:
    readings = [
        [bank, key, write_value(value, f"state.{bank}")]
        for (bank, key), value in stretch.readings.items()
    ]
    if stretch.answer is None and not readings:
        return stretch.moment
    return [stretch.moment, write_value(stretch.answer, "an answer"), *readings]


def _read_journal(data: Data, lines: LineReader) -> Journal:
    stretches = Chain.of(map(_read_stretch, data["stretches"]))
    own_strings = read_value(data.get("own_strings", {}))
    changed = {(bank, key) for bank, key in data.get("changed", ())}
    start = lines.today(data["start"])
    return Journal(
        start, data["seed"], stretches, data["waits"], own_strings, changed, data["trail"]
    )


def _read_stretch(data: Any) -> JournalEntry:
    moment, answer, *readings = data if isinstance(data, list) else (data, None)
    values = {(bank, key): read_value(value) for bank, key, value in readings}
    return JournalEntry(moment, read_value(answer), values)
