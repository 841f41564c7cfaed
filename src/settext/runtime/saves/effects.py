"""Tells whether an edit has moved an effect across a saved place, so that it runs twice or never.

Effects are counted on the two sides of the place, in two ways: those that have run against all
others, and those that play can still reach against the rest of the conversation. The first holds in
a loop, where all can be reached again. The second holds when lines are linked in another order.
"""

from collections import Counter
from collections.abc import Iterable

from settext.core.matching import Sides, has_crossed
from settext.core.source import Source
from settext.markup.stage import Bookmark
from settext.markup.tokens import Command
from settext.runtime.saves.lines import LineReader, LostError
from settext.runtime.saves.links import Links, effects_in
from settext.runtime.saves.schema import Data


def check_effects(place: Bookmark, document: Data, lines: LineReader) -> None:
    """Give a place the lines that were entered. Raise `LostError` if an effect has crossed it."""
    ranges = [it for level in document["place"]["levels"] for it in level if "to" in it]
    start = [document["journal"]["start"]] if "journal" in document else []
    named = [*(it["line"] for it in ranges), *document.get("shown", ()), *start]
    own, saved = {it for it in named if not lines.is_loose(it)}, document.get("effects")
    found = lines.entered() if saved else list(map(lines.likeliest, own))
    # A line that is in doubt may have been played or not, and both must be safe.
    for with_doubtful in (True,) if all(is_certain for _, is_certain in found) else (False, True):
        place.memory.entered = None
        for line, is_certain in reversed(found):
            if line and (is_certain or with_doubtful):
                place.memory.enter(line)
        now, later = sides_of(place, lines.links)
        if not (then := saved):
            (ran, _), (_, ahead) = now
            then, now = [_saved_sides(own, ranges, ran, later, lines)], [(ran, ahead)]
        if any(map(has_crossed, map(_with_kinds, then), map(_with_kinds, now))):
            line = lines.saved(named[0] if named else 0)
            raise LostError(line, "now has an effect on the other side of the saved place in it")


def sides_of(place: Bookmark, links: Links) -> tuple[list[Sides], set[Source]]:
    """Return both pairs of sides, and the lines that play can go on to."""
    rest = [token for token in place.reader.rest() if type(token) is Command]
    own = [(it.text, links.line_of(it.span.source)) for it in rest if not it.span.pinned]
    left = _count([text for text, line in own if line], links)
    waiting = [place.stop.command] if place.stop and place.stop.command else []
    later = links.reached_from([token.text for token in rest + waiting])
    entered = {line for each in place.memory.lines_entered() if (line := links.line_of(each))}
    conversation = entered | later | links.reached_from([line.text for line in entered])
    everything = conversation.union(map(links.script.source, links.script))
    ran = _count(entered, links) - left
    ahead = _count(later - {line for _, line in own}, links) + left
    others, before = _count(everything, links) - ran, _count(conversation, links) - ahead
    return [(ran, others), (before, ahead)], later


def _saved_sides(
    own: set[int], ranges: list[Data], ran_now: Counter[str], later: set[Source], lines: LineReader
) -> Sides:
    """Return what has run and what is ahead, as far as a save without these counts can tell."""
    links, saved = lines.links, {it: lines.saved(it).text for it in own}
    ranges = [it for it in ranges if it["line"] in saved]
    left = _count([saved[it["line"]][it["from"] : it["to"]] for it in ranges], links)
    ran = _count(saved.values(), links) - left
    unchanged = [lines.unchanged_targets(it["line"]) for it in ranges]
    if None not in unchanged and later <= {line for each in unchanged for line in each or ()}:
        return ran, left + _count(later, links)
    return ran, left + (ran_now - ran)  # What is new behind may have come from a line not kept.


def _count(texts: Iterable[Source | str], links: Links) -> Counter[str]:
    texts = (each if isinstance(each, str) else each.text for each in texts)
    return Counter(each for text in texts for each in effects_in(str(text), links.binder))


def _with_kinds(sides: Sides) -> Sides:
    """Count each also without its last parameter, since an amount may have changed on the way."""
    behind, others = map(Counter, sides)
    for side in (behind, others):
        side.update(each.rsplit(",", 1)[0] + ",*" for each in list(side.elements()))
    return behind, others
