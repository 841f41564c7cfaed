"""Which lines an edit can affect, so that only those are built and checked again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from settext.check.config import read_config
from settext.check.survey import Shown, Survey
from settext.core.source import Key, Source
from settext.markup.binding import Binder
from settext.runtime.setup import Setup
from settext.script.links import LinkGraph
from settext.script.script import Script
from settext.script.texts import texts_of

Line = tuple[str, Key]
"""A file's path, and an id in it."""

_LESSER_ARRIVALS = 32
"""Many, since one that is lesser in the source's words can be the worst in translation."""


class Surroundings(NamedTuple):
    starts: list[Line]
    """From these, play shows all the boxes of the `sharers`. In the order of the files."""
    sharers: set[Line]
    """The line, those whose words share a box with it or stand beside it, and so on."""


def lines_reaching(targets: Iterable[Source], script: Script, binder: Binder) -> list[Key]:
    """Return the ids in a script from which play can reach any of some lines, in any steps."""
    lines = LinkGraph([script], binder).reaching(targets)
    return list(dict.fromkeys(script.id_of(it) for it in lines if it.path == script.path))


class Leads:
    """Finds the lines that have a hand in one line's boxes, among the files of one language."""

    def __init__(self, setups: Iterable[Setup]) -> None:
        self.setups = {each.script.path: each for each in setups}
        for setup in list(self.setups.values()):
            # Once open, these are shared by the script's edited copies.
            for other in setup.script.neighbours():
                self.setups.setdefault(other.path, setup._replace(script=other))
        self._ranks = {path: rank for rank, path in enumerate(self.setups)}
        self._graphs = [LinkGraph([it.script], it.binder) for it in self.setups.values()]

    def before(self, line: Line) -> list[Line]:
        """Return the lines that name one."""
        source = self._source(line)
        return self._lines(link.line for graph in self._graphs for link in graph.into(source))

    def _source(self, line: Line) -> Source:
        return self.setups[line[0]].script.source(line[1])

    def _lines(self, sources: Iterable[Source]) -> list[Line]:
        return list(dict.fromkeys(filter(None, map(self.line_of, sources))))

    def line_of(self, source: Source) -> Line | None:
        setup = self.setups.get(source.path)
        return (source.path, setup.script.id_of(source)) if setup else None

    def surroundings(self, *own: Line) -> Surroundings:
        sources = list(map(self._source, own))
        reaching = self._lines(it for graph in self._graphs for it in graph.reaching(sources))
        shown = self._boxes({*reaching})
        together: dict[Line, set[Line]] = defaultdict(set)
        for _, lines in shown:
            for each in lines:
                together[each] |= lines
        sharers = _reached({*own}, together)
        starts = {start for start, lines in shown if not sharers.isdisjoint(lines)}
        return Surroundings(self._in_order({*own, *starts}), sharers)

    def onwards(self, line: Line) -> Surroundings:
        """Return all that can follow a line in play."""
        start = [self._source(line)]
        lines = {*self._lines(it for graph in self._graphs for it in graph.reached_from(start))}
        return Surroundings(self._in_order(lines | {*self.surroundings(line).starts}), lines)

    def _boxes(self, starts: set[Line]) -> list[tuple[Line, set[Line]]]:
        """Return, for each box, the start that shows it and the lines that it has words of."""
        settings = next(iter(self.setups.values())).script.settings
        survey = Survey(read_config(settings).worst_case, _LESSER_ARRIVALS, goes_back=False)
        return [
            (start, self._lines_in(shown))
            for start in self._in_order(starts)
            for shown in walk(survey, self.setups[start[0]], start[1])
        ]

    def _lines_in(self, shown: Shown) -> set[Line]:
        passages = [shown.passage, *(box.lines[0].passage for box in shown.beside if box.lines)]
        sources = {run.span.source for passage in passages for run in passage.runs if run.text}
        return set(filter(None, map(self.line_of, sources)))

    def _in_order(self, lines: Iterable[Line]) -> list[Line]:
        def order(line: Line) -> tuple[int, int]:
            return self._ranks[line[0]], self._source(line).line

        return sorted(lines, key=order)


def walk(survey: Survey, setup: Setup, line_id: Key) -> Iterator[Shown]:
    for text in texts_of(setup.script, setup.binder, line_id):
        yield from survey.walk(text, setup)


def _reached(lines: set[Line], ways: Mapping[Line, Iterable[Line]]) -> set[Line]:
    reached, pending = set(lines), list(lines)
    while pending:
        further = set(ways.get(pending.pop(), ())) - reached
        reached |= further
        pending += further
    return reached
