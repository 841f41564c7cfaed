"""A Yarn player's position as plain data, and the same position in today's story.

A stretch has its effects as soon as it is run. So at any moment there is only the machine's
position, a stop, and one passage in which nothing but pauses is left to happen.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

from settext.core.chain import Chain
from settext.core.errors import LostPlaceError
from settext.core.source import Place
from settext.core.state import State
from settext.core.stored import Data, filled
from settext.layout.passage import Passage, StoryLine
from settext.markup.marks import StopPoint, Wait
from settext.markup.setup import Setup
from settext.runtime.checkpoint import Checkpoint, Differences
from settext.runtime.history import ReadHistory
from settext.runtime.player import CATCHING_UP
from settext.runtime.saves.schema import PLAIN, Codecs, pairs_of
from settext.runtime.yarn_passages import digest_of, entry_of, story_of
from settext.runtime.yarn_player import YarnPlayer, YarnPosition, machine_for, stop_after_line
from settext.yarn import once, places, tree
from settext.yarn.machine import Offer, Position, Say, statement_at
from settext.yarn.values import Variables

_PAUSE = "pause"
_Ids = dict[str, str | None]


def write_position(checkpoint: Checkpoint[YarnPosition], codecs: Codecs) -> Data:
    position, history = checkpoint.position, checkpoint.history
    assert isinstance(history, ReadHistory)
    stop, offer, choices = position.stop, position.offer, history.answers
    said = [*checkpoint.passages, *history.passages, *(label for _, label in choices)]
    shown = [*(it.id for it in said), *(it.line.id for it in (offer.options if offer else ()))]
    story, left = story_of(checkpoint.setup), Counter(position.left)
    return filled(
        {
            "position": places.describe(story, position.machine, left, shown),
            "stop": stop and (_PAUSE if stop is CATCHING_UP else stop.wait.value),
            "wait": checkpoint.wait and checkpoint.wait.value,
            "held": stop and stop.event and codecs.event.write(stop.event),
            "offer": offer and _write_offer(offer),
            "choices": pairs_of(PLAIN, codecs.passage).write(choices),
            "spent": list(position.spent) if stop and stop.wait is Wait.HOST else None,
        }
    )


def resume(
    checkpoint: Checkpoint[Any], setup: Setup, state: State, changed: Differences
) -> YarnPlayer:
    """Go on from a checkpoint whose position is still data, or raise `LostPlaceError`."""
    story, (data, codecs) = story_of(setup), checkpoint.position
    history, live = checkpoint.history, checkpoint.passages[0]
    assert isinstance(history, ReadHistory)
    held = codecs.event.read(data["held"]) if "held" in data else None
    choices = *history.answers, *pairs_of(PLAIN, codecs.passage).read(data.get("choices", ()))
    kind, place, in_box = data.get("stop"), data["position"], (live.id, data.get("line"))
    try:
        position, left, ids = places.find(story, place, *in_box)
    except LostPlaceError:
        if kind != Wait.CLOSE:
            raise
        # Nothing is left to run, but the lines that were shown must still be found.
        ended = {"frames": [], "played": [*place["frames"], *place.get("played", ())]}
        ids = places.find(story, place | ended, *in_box).ids
        position, left = Position(seed=place["seed"]), Counter()
    statement = statement_at(story, position)

    once.follow_edits(story, Variables(state))
    offer = None
    if kind == Wait.PROMPT and isinstance(statement, tree.Options):
        # Options whose logic is as it was are not worked out again, since chance may have a part.
        offer = _read_offer(data["offer"], statement, ids)
        if offer is None:
            machine = machine_for(setup, position, Variables(state))
            offer, position = machine.offer(), machine.position
        offer = offer and offer._replace(seconds=data["offer"].get("seconds"))
    stop = None
    asks = kind == Wait.PROMPT and "offer" not in data
    if asks and isinstance(statement, tree.Line) and (entry := entry_of(statement, story, state)):
        stop = StopPoint(Wait.PROMPT, question=entry)
    elif kind in (Wait.PROMPT, Wait.NEXT, Wait.CLOSE):
        stop = stop_after_line(story, position)  # An offer takes its place.
    elif kind:
        stop = CATCHING_UP if kind == _PAUSE else StopPoint(Wait(kind), event=held)

    def renamed(passage: Passage) -> Passage:
        """An untagged line gets another id when it is reworded, and its own may pass to a twin."""
        origin = passage.origin
        if not isinstance(origin, StoryLine) or origin.id not in ids:
            return passage
        unclaimed = "" if origin.id in story.lines else origin.id
        return passage._replace(origin=origin._replace(id=ids[origin.id] or unclaimed))

    found = YarnPosition(
        position,
        statement.span.place if statement else Place(setup.script.path),
        stop,
        offer,
        left=Chain.of(left.elements()),
        spent=tuple(data.get("spent", (0, 0))),
    )
    answers = Chain.of((count, renamed(label)) for count, label in choices)
    history = ReadHistory(Chain.of(map(renamed, history.passages)), history.showing, answers)
    checkpoint = replace(checkpoint, position=found, passages=(renamed(live),), history=history)
    Variables(state).declare(story)
    return YarnPlayer.resume(checkpoint, setup, state, changed)


def _write_offer(offer: Offer) -> Data:
    return {
        "logic": [_logic_of(option.line) for option in offer.options],
        "values": [list(option.values) for option in offer.options],
        "enabled": list(offer.enabled),
    } | filled({"seconds": offer.seconds})


def _logic_of(option: tree.Line) -> list[str | None]:
    key = option.condition.once if option.condition else None
    return [option.id, key, digest_of(tree.expressions_in(option))]


def _read_offer(data: Data, options: tree.Options, ids: _Ids) -> Offer | None:
    """Return None if the options, their conditions or their expressions have changed."""
    lines = [item.line for item in options.items]
    then = [(ids.get(line_id, line_id), bool(key), it) for line_id, key, it in data["logic"]]
    if [(line_id, bool(key), it) for line_id, key, it in map(_logic_of, lines)] == then:
        said = tuple(map(Say, lines, map(tuple, data["values"])))
        return Offer(said, tuple(data["enabled"]))
    return None
