"""Where the interpreter stands, as plain data, and the same place in today's script.

A place is lost if an edit has moved an effect across it, since that would run twice or never.
Effects are counted on the two sides of the place, in two ways: those that have run against all
others, and those that play can still reach against the rest of the conversation. The first holds in
a loop, where all can be reached again. The second holds when lines are linked in another order.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from itertools import accumulate
from typing import Any

from settext.core.chain import Chain
from settext.core.matching import MatchItem, Sides, Verdict, has_crossed, match
from settext.core.source import Source, Span
from settext.core.stored import Data, filled, read_value, write_value
from settext.markup.binding import Binder
from settext.markup.marks import StopPoint, Wait
from settext.markup.setup import NO_SCRIPT, Setup
from settext.markup.stage import Level, Reader, StageCheckpoint
from settext.markup.tokens import FEED, CommandToken, Text, Token, command_name, untokenize
from settext.runtime.checkpoint import Checkpoint
from settext.runtime.replay import Journal, JournalEntry
from settext.runtime.saves import schema
from settext.runtime.saves.lines import (
    LineReader,
    LineWriter,
    Links,
    LostError,
    effects_in,
    is_in_its_line,
    item_of,
    write_level,
    write_token,
)
from settext.runtime.saves.schema import NOWHERE, Codec, Codecs
from settext.script.outline import masked

_Counts = tuple[Counter[str], Counter[str]]
"""The effects behind a place, and the others."""


def _check_effects(place: StageCheckpoint, document: Data, lines: LineReader) -> None:
    """Give a place the lines that were entered. Raise `LostError` if an effect has crossed it."""
    ranges = [it for level in document["place"]["levels"] for it in level if "to" in it]
    start = [document["journal"]["start"]] if "journal" in document else []
    named = [*(it["line"] for it in ranges), *document.get("shown", ()), *start]
    own, saved = {it for it in named if not lines.is_loose(it)}, document.get("effects")
    found = lines.entered() if saved else list(map(lines.likeliest, own))
    # A line that is in doubt may have been played or not, and both must be safe.
    for with_doubtful in (True,) if all(is_certain for _, is_certain in found) else (False, True):
        played = (line for line, is_certain in reversed(found) if is_certain or with_doubtful)
        place.memory.entered = Chain.of(filter(None, played))
        now, later = _sides_of(place, lines.links)
        if not (then := saved):
            (ran, _), (_, ahead) = now
            then, now = [_saved_sides(own, ranges, ran, later, lines)], [(ran, ahead)]
        if any(map(has_crossed, map(_with_kinds, then), map(_with_kinds, now))):
            line = lines.saved(named[0] if named else 0)
            raise LostError(line, "now has an effect on the other side of the saved place in it")


def _sides_of(place: StageCheckpoint, links: Links) -> tuple[list[_Counts], set[Source]]:
    """Return both pairs of sides, and the lines that play can go on to."""
    rest = [token for token in place.reader.rest() if type(token) is CommandToken]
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
) -> _Counts:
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


def _with_kinds(counts: _Counts) -> Sides:
    """Count each also without its last parameter, since an amount may have changed on the way."""
    behind, others = map(Counter, counts)
    for side in (behind, others):
        side.update(each.rsplit(",", 1)[0] + ",*" for each in list(side.elements()))
    return {"behind": behind, "others": others}


_TOKEN = re.compile(r"\|[^|]*\|?|[^|]+")
_WORD = re.compile(r"\|[^|]*\|?| ?[^|\s]+|\s")

Parts = list[tuple[str, MatchItem]]


class _Doing(Enum):
    """What the dialogue was doing at a place."""

    READING = auto()
    """Typing what follows."""
    STOPPED = auto()
    """Waiting at the command before it."""
    BOX_OVER = auto()
    """Waiting at `next` or at the end of the line, either of which can become the other."""


def _align(old: str, new: str, offset: int, doing: _Doing, binder: Binder) -> int | None:
    """Return the offset in today's line for one in the saved line, or None if it is uncertain."""
    starts, boxes = _matched(old, new, _boxes, binder)
    if doing is _Doing.BOX_OVER:
        at = bisect_left(starts, offset, lo=1) - 1
        # If the box that was read is gone, play can still go on with the one after it.
        return boxes[at][1] if at in boxes else boxes.get(at + 1, (0, 0))[0] or None
    at = bisect_right(starts, offset, hi=len(starts) - 1) - 1
    if doing is _Doing.READING and at in boxes:
        start, end = boxes[at]
        if offset == starts[at]:
            return start
        edges, words = _matched(old[starts[at] : starts[at + 1]], new[start:end], _words, binder)
        after = bisect_right(edges, offset - starts[at]) - 1
        # The place is after a command. If that is gone, the word on either side of it tells.
        for word, edge in ((after - 1, 1), (after, 0), (after - 2, 1)):
            if word in words:
                return start + words[word][edge]
    edges, tokens = _matched(old, new, _tokens, binder)
    command = tokens.get(bisect_right(edges, offset) - 2) if offset else (0, 0)
    return command[1] if command else None


def _matched(
    old: str, new: str, split: Callable[[str, Binder], Parts], binder: Binder
) -> tuple[list[int], dict[int, tuple[int, int]]]:
    """Return the edges of the old parts, and where those that are certain start and end today."""
    sides = split(old, binder), split(new, binder)
    then, now = (list(accumulate([len(text) for text, _ in it], initial=0)) for it in sides)
    matches = match(*([item for _, item in it] for it in sides))
    same = {at: it.index for at, it in enumerate(matches) if it.verdict is Verdict.SAME}
    return then, {at: (now[to], now[to + 1]) for at, to in same.items() if to is not None}


def _name_of(markup: str) -> str | None:
    return command_name(markup) if markup.startswith("|") else None


def _boxes(line: str, binder: Binder) -> Parts:
    boxes, said = [], ""
    for token in _TOKEN.findall(line):
        if _name_of(token) == "next":
            boxes.append((said + token, item_of(said, binder)))
        said = "" if _name_of(token) == "next" else said + token
    return [*boxes, (said, item_of(said, binder))]


def _tokens(text: str, binder: Binder, pattern: re.Pattern[str] = _TOKEN) -> Parts:
    parts = [(each, masked(each, binder)) for each in pattern.findall(text)]
    return [(each, MatchItem(words, words=words, kind=_name_of(each))) for each, words in parts]


def _words(text: str, binder: Binder) -> Parts:
    return _tokens(text, binder, _WORD)


def write_position(checkpoint: Checkpoint[Any], codecs: Codecs) -> Data:
    """Return the keys of a save that say where a SetText player stands, and how it came there."""
    setup, runs = checkpoint.setup, checkpoint.passages[0].runs
    (place, opening, journal), lines = checkpoint.position, LineWriter(setup)
    data: Data = {"place": _write_stage(place, setup, lines, codecs)}
    goes_on = "levels" in data["place"]
    if goes_on and opening and runs:
        data["opening"] = _write_stage(opening, setup, lines, codecs)
        spans = [run.span for run in runs if not run.span.pinned and run.span != NOWHERE]
        data["shown"] = sorted({lines.number(span.source) for span in spans})
    if goes_on and lines.links.script is not NO_SCRIPT:
        lines.note_entered(place.memory.lines_entered())
        # Sorted, so that one dialogue always gives the same bytes.
        sides = _sides_of(place, lines.links)[0]
        data["effects"] = [[dict(sorted(side.items())) for side in pair] for pair in sides]
    if journal:
        wait = filled({"wait": checkpoint.wait and checkpoint.wait.value})
        data["journal"] = {"start": lines.number(journal.start)} | _JOURNAL.write(journal) | wait
    return filled(lines.tables() | data)


def _write_stretch(stretch: JournalEntry) -> object:
    readings = [
        [bank, key, write_value(value, f"state.{bank}")]
        for (bank, key), value in stretch.readings.items()
    ]
    if stretch.answer is None and not readings:
        return stretch.moment
    return [stretch.moment, write_value(stretch.answer, "an answer"), *readings]


def _read_stretch(data: Any) -> JournalEntry:
    moment, answer, *readings = data if isinstance(data, list) else (data, None)
    values = {(bank, key): read_value(value) for bank, key, value in readings}
    return JournalEntry(moment, read_value(answer), values)


_JOURNAL = schema.record(
    Journal,
    **dict.fromkeys(("seed", "waits", "trail"), schema.PLAIN),
    stretches=schema.list_of(Codec(_write_stretch, _read_stretch), Chain.of),
    own_strings=Codec(lambda it: write_value(it, "state.strings"), read_value, {}),
    changed=Codec(lambda it: sorted(map(list, it), key=repr), lambda it: set(map(tuple, it)), []),
)


def _write_stage(place: StageCheckpoint, setup: Setup, lines: LineWriter, codecs: Codecs) -> Data:
    reader, stop = place.reader, place.stop
    data: Data = codecs.stage.write(place) | {"wait": stop and stop.wait.value}
    if stop and stop.wait is Wait.FINISHED:
        return filled(data)
    ahead = [token for token in reader.rest() if type(token) is CommandToken]
    data["levels"] = [write_level(*level, lines.number) for level in reader.levels]
    if stop and stop.command:
        ahead.append(stop.command)
        data["command"] = write_token(stop.command, lines.number)
        data["held"] = stop.event and codecs.event.write(stop.event)
    for command in ahead:
        if not is_in_its_line(command) or "loose" in lines.rows[lines.number(command.span.source)]:
            lines.note_targets(command.text)
    if setup.rules.breaks_ahead:
        data["passed"] = untokenize(reversed([*reader.passed_backwards()]))
    data["spent"] = [reader.commands, reader.characters]
    return filled(data)


class SavedPosition:
    """What `write_position` gave, to be found in a script that may have been edited since."""

    def __init__(self, document: Data, setup: Setup, codecs: Codecs) -> None:
        self._lines = LineReader(document, setup)
        self._document, self._binder, self._codecs = document, setup.binder, codecs
        self._is_edited = False
        self.journal: Journal | None = None
        if data := document.get("journal"):
            with suppress(LostError):
                self.journal = _JOURNAL.read(data, start=self._lines.today(data["start"]))

    @classmethod
    def of(cls, checkpoint: Checkpoint[Any], setup: Setup) -> "SavedPosition":
        """Describe a live checkpoint's place, to be found in the words of another setup."""
        codecs, position = Codecs(setup.binder.commands), checkpoint.position._replace(journal=None)
        return cls(write_position(replace(checkpoint, position=position), codecs), setup, codecs)

    def find(self) -> tuple[StageCheckpoint, StageCheckpoint | None, bool]:
        """Return the place, the opening, and whether a line that they need has been edited."""
        document, opening, is_reworded = self._document, None, False
        place = self._place(document)
        # Without its opening the live passage just stays in the words that were saved.
        with suppress(LostError):
            opening = self._stage(document["opening"]) if "opening" in document else None
            is_reworded = any(map(self._has_changed, document.get("shown", ())))
        return place, opening, is_reworded or self._is_edited

    def _place(self, document: Data) -> StageCheckpoint:
        """Return where play goes on, if no effect would then run twice or never."""
        data = document["place"]
        try:
            place = self._stage(data)
            if "levels" in data and self._lines.has_script:
                _check_effects(place, document, self._lines)
            return place
        except LostError:
            if data.get("wait") != Wait.CLOSE:
                raise
        # Nothing was left to run, so the box can just be closed.
        return self._stage(data | {"levels": None})

    def _stage(self, data: Data) -> StageCheckpoint:
        *outer, innermost = data.get("levels") or [[]]
        levels = [self._level(pieces, _Doing.STOPPED) for pieces in outer]
        stop = None
        if "wait" not in data:
            level = self._level(innermost, _Doing.READING)
        else:
            level, stop = self._stopped(innermost, data, is_inner=bool(outer))
        if stop and "held" in data:
            stop = stop._replace(event=self._codecs.event.read(data["held"]))

        reader = Reader(self._binder.tokenize(data.get("passed", ""), NOWHERE.pin()))
        reader.index = len(reader.tokens)
        reader.replace_rest(level[0])
        reader.index, reader.outer = level[1], tuple(levels)
        reader.commands, reader.characters = data.get("spent", (0, 0))
        place: StageCheckpoint = self._codecs.stage.read(data, reader=reader, stop=stop)
        return place

    def _has_changed(self, line: int) -> bool:
        return self._lines.today(line).text != self._lines.saved(line).text

    def _stopped(
        self, pieces: list[Data], data: Data, *, is_inner: bool
    ) -> tuple[Level, StopPoint]:
        """Return the level that a wait stands in, and the wait at today's command."""
        wait, command = Wait(data["wait"]), data.get("command")
        first = pieces[0] if pieces else {}
        is_in_line = "to" in first and (
            not command or (command["line"], command.get("to")) == (first["line"], first["from"])
        )
        if not (is_in_line and self._has_changed(first["line"])):
            token = CommandToken(*self._tokens(command)[0]) if command else None
            return self._level(pieces, _Doing.READING), StopPoint(wait, token)

        is_last = not is_inner and all("to" in each or _stands_in(each) for each in pieces)
        ends_box = wait is Wait.CLOSE or (wait is Wait.NEXT and is_last)
        level = self._level(pieces, _Doing.BOX_OVER if ends_box else _Doing.STOPPED)
        old, new = self._lines.saved(first["line"]), self._lines.today(first["line"])
        offset = level[0][0].span.start
        anchor = self._last_command(new, offset)
        if not ends_box:
            return level, StopPoint(wait, anchor)
        # A line that ends in `next` has two waits at its end.
        is_past = wait is Wait.CLOSE and _is_next(self._last_command(old, first["from"]))
        if _is_next(anchor) and not (is_past and offset == len(new.text)):
            return level, StopPoint(Wait.NEXT, anchor)
        return level, StopPoint(Wait.CLOSE)

    def _last_command(self, line: Source, end: int) -> CommandToken | None:
        tokens = self._binder.tokenize(line.text[:end], Span(line))
        return tokens[-1] if tokens and type(tokens[-1]) is CommandToken else None

    def _level(self, pieces: list[Data], doing: _Doing) -> Level:
        """Return the tokens. An empty one comes first, so that even a used-up line is known."""
        tokens: list[Token] = []
        index = 0
        while index < len(pieces):
            piece = pieces[index]
            span = NOWHERE.pin()
            if "to" in piece:
                span = Span(self._lines.today(piece["line"]), piece["from"])
            if "to" in piece and self._has_changed(piece["line"]):
                start = self._aligned(piece, _Doing.READING if index else doing)
                span, end = span._replace(start=start), _end_of_line(pieces, index)
                rest = self._binder.tokenize(span.source.text[start:], span)
            else:
                rest, end = self._tokens(piece), index + 1
            tokens += rest if index else [Text("", *span), *rest]
            index = end
        return tokens, min(len(tokens), 1)

    def _aligned(self, piece: Data, doing: _Doing) -> int:
        self._is_edited = True
        old, new = self._lines.saved(piece["line"]), self._lines.today(piece["line"])
        offset = _align(old.text, new.text, piece["from"], doing, self._binder)
        if offset is None:
            raise LostError(old, "has changed so that the saved place in it is not certain")
        return offset

    def _tokens(self, piece: Data) -> list[Token]:
        if "feed" in piece:
            return [FEED]
        number = piece["line"]
        if "to" in piece:
            line = self._lines.today(number)
            text = self._lines.saved(number).text[piece["from"] : piece["to"]]
            tokens = self._binder.tokenize(text, Span(line, piece["from"]))
            if not self._lines.is_loose(number):
                return tokens
        else:
            # The line is only for naming a place in errors, so it need not be found.
            line = self._lines.saved(number)
            with suppress(LostError):
                line = line if self._has_changed(number) else self._lines.today(number)
            span = Span(line, piece["at"], piece.get("pinned", False))
            if "text" in piece:
                return [Text(piece["text"], *span)]
            tokens = self._binder.tokenize(piece["markup"], span)
        return [
            CommandToken(self._lines.renumbered(each.text), *each.span)
            if type(each) is CommandToken
            else each
            for each in tokens
        ]


def _is_next(command: CommandToken | None) -> bool:
    return command is not None and _name_of(command.text) == "next"


def _stands_in(piece: Data) -> bool:
    return "feed" in piece or "stands_in" in piece


def _end_of_line(pieces: list[Data], index: int) -> int:
    """Return the index after the pieces that make up the rest of the line that starts at one."""
    line, reached = pieces[index]["line"], pieces[index]["to"]
    for at in range(index + 1, len(pieces)):
        piece = pieces[at]
        if "to" in piece and piece["line"] == line and piece["from"] >= reached:
            reached = piece["to"]
        elif not _stands_in(piece):
            return at
    return len(pieces)
