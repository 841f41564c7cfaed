"""A story that goes on from a save, or with other options.

A stretch has its effects as soon as it is run. So at any moment there is only the machine's
position, a stop, and one passage in which nothing but pauses is left to happen.
"""

from collections.abc import Iterable
from dataclasses import replace

from settext.core.errors import LostPlaceError
from settext.core.source import Place
from settext.layout.passage import Look, Passage, StoryLine
from settext.markup.values import Role
from settext.runtime.history import ReadHistory
from settext.runtime.playback import CATCHING_UP, Playback
from settext.runtime.replay import restarted
from settext.runtime.saves import schema
from settext.runtime.saves.options import has_other_words, write_setup
from settext.runtime.saves.passages import PassageReader, PassageWriter
from settext.runtime.saves.schema import Data, fill, sealed, write_state
from settext.runtime.setup import Setup
from settext.runtime.state import State
from settext.runtime.typist import Progress
from settext.runtime.waits import Stop, Wait
from settext.runtime.writer import Draft
from settext.runtime.yarn_passages import digest_of, said_again
from settext.runtime.yarn_player import Teller, variables_in
from settext.yarn import once, places, tree
from settext.yarn.machine import Offer, Say
from settext.yarn.position import Position, statement_at

_PAUSE = "pause"
_Ids = dict[str, str | None]


def configured(old: Teller, playback: Playback, setup: Setup) -> Playback:
    teller = Teller(setup, old.role, old.position, old.place)
    teller.stop, teller.spent = teller.ask(old.offer) if old.offer else old.stop, old.spent
    teller.state_digest, teller.choices = old.state_digest, list(old.choices)
    teller.left = old.left.copy()
    teller.history = ReadHistory(list(old.history.passages), old.history.showing)
    is_switch = setup.catalog is not old.setup.catalog
    if not is_switch and setup.area.language != old.setup.area.language:
        _say_history_again(teller)
    live, progress = _live(playback), replace(playback.typist.progress)
    anew = _go_on(teller, playback.state, live, progress, playback.wait_to_keep, is_switch)
    anew.text_speed, anew.fault = playback.text_speed, playback.fault
    return anew.succeeding(playback)


def _live(playback: Playback) -> Passage:
    """Return the passage in the box, with only the marks that typing has yet to reach."""
    passage = playback.typist.draft.passage()
    return passage._replace(marks=passage.marks[playback.typist.marks_passed :])


def _say_history_again(teller: Teller) -> None:
    history = teller.history
    history.passages = [said_again(each, teller.setup, teller.role) for each in history.passages]


def _go_on(
    teller: Teller, state: State, live: Passage, progress: Progress, wait: Wait | None, switch: bool
) -> Playback:
    """`switch` says that the words are another catalogue's, so that the history changes too."""
    setup, role, history = teller.setup, teller.role, teller.history
    if switch:
        _say_history_again(teller)
        history.showing = history.showing and (history.showing[0], 0)
    today = said_again(live, setup, role)
    is_said_again = today is not live
    looks = [(0, today.look_before(1)), *_looks_among(today.marks)]
    starts_again = switch and teller.stop is not CATCHING_UP
    if starts_again:
        progress = restarted(progress, looks[0][1], {})
    elif today.content == live.content:
        # The marks that are left stay, with today's looks.
        left = len(_looks_among(live.marks))
        todays = (look for _, look in looks[max(len(looks) - left, 0) :])
        marks = [(at, next(todays, it) if isinstance(it, Look) else it) for at, it in live.marks]
        today = today._replace(marks=tuple(marks))
    else:
        is_whole = progress.offset >= len(live.content) and wait is not Wait.PAGE
        progress.offset = len(today.content) if is_whole else progress.offset
        progress.unread |= is_whole
        today = today._replace(marks=tuple(it for it in today.marks if it[0] > progress.offset))
    if today.origin and (is_said_again or starts_again):
        passed = len(looks) - len(_looks_among(today.marks))
        teller.writer.look, progress.look = looks[-1][1], looks[max(passed - 1, 0)][1]
    teller.writer.draft = draft = Draft.of(today)
    playback = Playback(teller, state, draft, progress)
    if starts_again:
        playback.go_on_in_other_words(wait)
    else:
        playback.go_on_at_same_letter(was_waiting=wait is not None)
    return playback


def _looks_among(marks: Iterable[tuple[int, object]]) -> list[tuple[int, Look]]:
    return [(offset, mark) for offset, mark in marks if isinstance(mark, Look)]


def saved(teller: Teller, playback: Playback) -> str:
    passages, setup, stop = PassageWriter(), playback.setup_to_save, teller.stop
    history = passages.history(teller.history)
    playing = {"has_begun": stop is not None, "text_speed": playback.text_speed}
    said = [_live(playback), *teller.history.passages, *(label for _, label in teller.choices)]
    shown = [
        *map(_id_of, said),
        *(it.line.id for it in (teller.offer.options if teller.offer else ())),
    ]
    story = {
        "position": places.describe(teller.story, teller.position, teller.left, shown),
        "stop": stop and (_PAUSE if stop is CATCHING_UP else stop.wait.value),
        "wait": playback.wait_to_keep and playback.wait_to_keep.value,
        "held": stop and stop.event and passages.event(stop.event),
        "offer": teller.offer and _write_offer(teller.offer),
        "choices": [[count, passages.passage(label)] for count, label in teller.choices],
        "spent": list(teller.spent) if stop and stop.wait is Wait.HOST else None,
    }
    document = {
        **write_setup(setup, teller.role),
        "state": write_state(playback.state),
        "story": schema.filled(story),
        "passages": [passages.passage(_live(playback), with_marks=True)],
        "typing": passages.progress(playback.typist.progress)
        | schema.written(playing, schema.PLAYING),
        "events": [passages.event(event) for event in playback.uncollected],
        "history": history,
        "styles": passages.styles.rows,
        "looks": passages.looks.rows,
    }
    return sealed(schema.filled(document))


def loaded(document: Data, setup: Setup, state: State, values: Data) -> Playback:
    """`values` fill the state: on success and at a `LostPlaceError`."""
    data, typing = document["story"], document["typing"]
    role = Role(document.get("role", "box"))
    teller = Teller(setup, role, Position(seed=data["position"]["seed"]), Place(setup.script.path))
    passages = PassageReader({"styles": [], **document}, teller.commands)
    history = passages.history(document.get("history", {}), ReadHistory)
    assert isinstance(history, ReadHistory)
    events = [passages.event(each) for each in document.get("events", ())]
    live, progress = passages.passage(document["passages"][0]), passages.progress(typing)
    held = passages.event(data["held"]) if "held" in data else None
    stop, wait = data.get("stop"), Wait(data["wait"]) if "wait" in data else None
    teller.history, teller.spent = history, tuple(data.get("spent", (0, 0)))
    teller.choices = [(count, passages.passage(label)) for count, label in data.get("choices", ())]
    place, in_box = data["position"], (_id_of(live), data.get("line"))
    try:
        teller.position, teller.left, ids = places.find(teller.story, place, *in_box)
    except LostPlaceError as lost:
        if stop != Wait.CLOSE:
            fill(state, values)
            cause = f"the dialogue cannot go on: {lost.cause}"
            raise LostPlaceError(cause, lost.place, state, history.passages, events) from None
        # Nothing is left to run, but the lines that were shown must still be found.
        ended = {"frames": [], "played": [*place["frames"], *place.get("played", ())]}
        ids = places.find(teller.story, place | ended, *in_box).ids
    if statement := statement_at(teller.story, teller.position):
        teller.place = statement.span.place
    live = _under_todays_id(live, teller, ids)
    history.passages = [_under_todays_id(each, teller, ids) for each in history.passages]
    teller.choices = [(at, _under_todays_id(label, teller, ids)) for at, label in teller.choices]
    is_switch = has_other_words(document, setup)
    if not is_switch and document["area"]["language"] != setup.area.language:
        _say_history_again(teller)

    trial = State()
    fill(trial, values)
    once.follow_edits(teller.story, variables_in(trial))
    if stop == Wait.PROMPT and (offer := _offer_today(teller, data["offer"], trial, ids)):
        teller.stop = teller.ask(offer)
    elif stop in (Wait.PROMPT, Wait.NEXT, Wait.CLOSE):
        teller.stop = teller.stop_after_line()
    elif stop:
        teller.stop = CATCHING_UP if stop == _PAUSE else Stop(Wait(stop), event=held)
    playback = _go_on(teller, state, live, progress, wait, is_switch)
    playback.text_speed = schema.read(typing, schema.PLAYING)["text_speed"]
    playback.log = list(events)
    fill(state, values)
    teller.declare(state)
    return playback


def _id_of(passage: Passage) -> str:
    return passage.origin.id if isinstance(passage.origin, StoryLine) else ""


def _under_todays_id(passage: Passage, teller: Teller, ids: _Ids) -> Passage:
    """An untagged line gets another id when it is reworded, and its own may pass to a twin."""
    origin = passage.origin
    if not isinstance(origin, StoryLine) or origin.id not in ids:
        return passage
    unclaimed = "" if origin.id in teller.story.lines else origin.id
    return passage._replace(origin=origin._replace(id=ids[origin.id] or unclaimed))


def _write_offer(offer: Offer) -> Data:
    return {
        "logic": [_logic_of(option.line) for option in offer.options],
        "values": [list(option.values) for option in offer.options],
        "enabled": list(offer.enabled),
    }


def _logic_of(option: tree.Line) -> list[str | None]:
    key = option.condition.once if option.condition else None
    return [option.id, key, digest_of(tree.expressions_in(option))]


def _offer_today(teller: Teller, data: Data, state: State, ids: _Ids) -> Offer | None:
    """Options whose logic is as it was are not worked out again, since chance may have a part."""
    options = statement_at(teller.story, teller.position)
    if not isinstance(options, tree.Options):
        return None
    lines = [item.line for item in options.items]
    then = [(ids.get(line_id, line_id), bool(key), it) for line_id, key, it in data["logic"]]
    if [(line_id, bool(key), it) for line_id, key, it in map(_logic_of, lines)] == then:
        said = tuple(map(Say, lines, map(tuple, data["values"])))
        return Offer(said, tuple(data["enabled"]), options.span)
    machine = teller.machine(state)
    offer = machine.offer()
    teller.position = machine.position
    return offer
