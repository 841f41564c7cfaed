"""Turns the text of a save into a snapshot that stands in today's script."""

from contextlib import suppress
from typing import NamedTuple

from settext.commands.values import Role
from settext.engine.saves import format1, schema
from settext.engine.saves.bookmarks import BookmarkReader
from settext.engine.saves.envelope import Data, damaged, opened
from settext.engine.saves.lines import LineReader, LostError
from settext.engine.saves.options import read_setup, write_area
from settext.engine.saves.passages import PassageReader
from settext.engine.saves.states import read_state
from settext.engine.setup import Options, Setup
from settext.engine.snapshot import Snapshot, with_wrap_limit
from settext.engine.state import State
from settext.engine.typist import Progress
from settext.markup.errors import LostPlaceError, SetTextError


class Loaded(NamedTuple):
    snapshot: Snapshot
    setup: Setup
    state: State
    has_new_area: bool
    is_edited: bool


def parse(saved: str | bytes, state: State | None, options: Options) -> Loaded:
    """`state`, if given, is filled: on success and at a `LostPlaceError`, and else left alone."""
    Setup.of(**options)  # So that a fault in the keywords is not laid to the file.
    version, document = opened(saved)
    try:
        return _read(format1.migrated(document) if version == 1 else document, state, options)
    except SetTextError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        raise damaged("its parts do not fit") from None


def _read(document: Data, given: State | None, options: Options) -> Loaded:
    role = Role(document.get("role", "box"))
    setup = read_setup(document, role, options)
    values, state = read_state(document.get("state", {}), given), given or State()
    passages, lines = PassageReader(document, setup.binder), LineReader(document, setup)
    history = passages.history(document.get("history", {}), setup.rules.new_history)
    live, typing = tuple(map(passages.passage, document["passages"])), document["typing"]
    events = tuple(map(passages.event, document.get("events", ())))
    opened_bubbles = [(passages.bubble(each), since) for each, since in typing.get("bubbles", ())]
    progress = Progress(
        **schema.read(typing, schema.TYPING),
        look=passages.looks[typing["look"]],
        bubbles={each.number: (each, since) for each, since in opened_bubbles},
    )

    bookmarks = BookmarkReader(setup, lines, passages)
    try:
        place = bookmarks.bookmark(document["place"])
    except LostError as lost:
        _fill(state, values)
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

    playing = schema.read(typing, schema.PLAYING)
    snapshot = Snapshot(role, place, live, opening, progress, history, events=events, **playing)
    area = document["area"]
    has_new_area = area != write_area(setup)
    if has_new_area:
        slot = area.get("slot", area["language"])
        as_saved = setup._replace(area=setup.area._replace(width=area["width"], slot=slot))
        snapshot = with_wrap_limit(
            snapshot, as_saved.placing(role).limit, setup.placing(role).limit
        )
    _fill(state, values)
    return Loaded(snapshot, setup, state, has_new_area, is_edited or bookmarks.is_edited)


def _fill(state: State, values: Data) -> None:
    for name, value in values.items():
        setattr(state, name, value)
