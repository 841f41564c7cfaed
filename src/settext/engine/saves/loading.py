"""Turns the text of a save into a dialogue that stands in today's script."""

from contextlib import suppress

from settext.commands.values import Role
from settext.engine.playback import Playback
from settext.engine.resuming import resume, retold
from settext.engine.retelling import Standing
from settext.engine.saves import format1, schema
from settext.engine.saves.bookmarks import BookmarkReader
from settext.engine.saves.envelope import Data, damaged, opened
from settext.engine.saves.journals import read_journal
from settext.engine.saves.lines import LineReader, LostError
from settext.engine.saves.options import has_other_words, read_setup, write_area
from settext.engine.saves.passages import PassageReader
from settext.engine.saves.states import fill, read_state
from settext.engine.setup import Options, Setup
from settext.engine.snapshot import Snapshot, with_wrap_limit
from settext.engine.state import State
from settext.engine.waits import Wait
from settext.markup.errors import LostPlaceError, SetTextError


def parse(saved: str | bytes, state: State | None, options: Options) -> Playback:
    """`state`, if given, is filled: on success and at a `LostPlaceError`, and else left alone."""
    Setup.of(**options)  # So that a fault in the keywords is not laid to the file.
    version, document = opened(saved)
    try:
        document = format1.migrated(document) if version == 1 else document
        setup = read_setup(document, Role(document.get("role", "box")), options)
        values = read_state(document.get("state", {}), state)
        if "story" in document:
            from settext.engine.stories.saving import loaded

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
        as_saved = setup._replace(area=setup.area._replace(width=area["width"], slot=slot))
        snapshot = with_wrap_limit(
            snapshot, as_saved.placing(role).limit, setup.placing(role).limit
        )
    fill(state, values)
    return resume(snapshot, setup, state, has_new_area, is_edited or bookmarks.is_edited)
