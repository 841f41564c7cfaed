"""Files that read each other: which of their lines lead to which, and what play shows from some.

What a line shows depends on the lines from which play can come to it, and on nothing else but the
tables that commands take words from. So `fix`, a trial build and the editors all lay an edit over
the files, ask the link graph for those lines, and survey or check only them.
"""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from copy import copy
from itertools import groupby
from typing import NamedTuple, Self

from settext.check.checker import Checker, CheckRun
from settext.check.survey import Shown, Survey
from settext.core.source import Key, Source
from settext.core.state import State
from settext.markup.binding import Binder
from settext.markup.setup import Setup
from settext.script.links import link_graph, with_roles_of
from settext.script.script import Script
from settext.script.texts import texts_of

Line = tuple[str, Key]
"""A file's path, and an id in it."""

_LESSER_ARRIVALS = 32
"""Many, since one that is lesser now can be the worst after an edit or in translation."""


class Walk(NamedTuple):
    start: Line
    boxes: list[Shown]
    named: set[tuple[str, int]]
    """The path and line number of the start, and of each line that a command named on the way."""


class LinkedFiles:
    def __init__(self, setups: Iterable[Setup]) -> None:
        self.setups = {each.script.path: each for each in setups}
        """Without the edits, in the order in which lines are given."""
        self.edits: dict[str, Script] = {}
        self._edited: dict[str, Setup] = {}
        self._named_files: dict[str, set[str]] = {}

    @classmethod
    def around(cls, setups: Collection[Setup]) -> Self:
        """Take some files, and all the others of their language folders."""
        one_of_each = {each.script.folder: each for each in setups}.values()
        others = (it._replace(script=each) for it in one_of_each for each in it.script.neighbours())
        files = cls([*others, *setups])
        return files.edited({path: each.script for path, each in files.setups.items()})

    def edited(self, scripts: Mapping[str, Script]) -> Self:
        """Return these files with other words or breaks. Their links must be the same."""
        other = copy(self)
        other.edits, other._edited = {**self.edits, **scripts}, {}
        return other

    def setup(self, path: str) -> Setup:
        """Return a file with its edits, which reads the others with theirs."""
        setup = self.setups[path]
        if self.edits and path not in self._edited:
            script = self.edits.get(path, setup.script)
            beside = with_roles_of(script, script.beside(self.edits))
            self._edited[path] = setup._replace(script=beside)
        return self._edited.get(path, setup)

    def source(self, line: Line) -> Source:
        return self.setups[line[0]].script.source(line[1])

    def lines(self, sources: Iterable[Source]) -> list[Line]:
        """Return those of some strings that are in these files."""
        known = (it for it in sources if it.path in self.setups)
        return [*dict.fromkeys((it.path, self.setups[it.path].script.id_of(it)) for it in known)]

    def in_order(self, lines: Iterable[Line]) -> list[Line]:
        ranks = {path: rank for rank, path in enumerate(self.setups)}
        return sorted(lines, key=lambda it: (ranks[it[0]], self.source(it).line))

    def reaching(
        self, targets: Collection[Source], among: Container[str] | None = None
    ) -> list[Line]:
        """Return some lines and all that lead to them, in order, or those `among` some paths."""
        paths = {each.path for each in targets}
        return [
            (path, line_id)
            for path, setup in self.setups.items()
            if among is None or path in among
            if path in paths or not paths.isdisjoint(self._named_by(path))
            for line_id in ids_reaching(targets, setup.script, setup.binder)
        ]

    def _named_by(self, path: str) -> set[str]:
        if path not in self._named_files:
            graph = link_graph(self.setups[path].script, self.setups[path].binder)
            self._named_files[path] = {link.target.path for link in graph.links}
        return self._named_files[path]

    def before(self, line: Line) -> list[Line]:
        """Return the lines that name one."""
        source = self.source(line)
        graphs = (link_graph(it.script, it.binder) for it in self.setups.values())
        return self.lines(it.line for graph in graphs for it in graph.into(source))

    def onwards(self, line: Line) -> list[Line]:
        """Return a line and all that can follow it in play."""
        start = [self.source(line)]
        graphs = (link_graph(it.script, it.binder) for it in self.setups.values())
        return self.lines(it for graph in graphs for it in graph.reached_from(start))

    def walk(self, starts: Iterable[Line], survey: Survey) -> Iterator[Walk]:
        for path, line_id in starts:
            setup = self.setup(path)
            named = survey.walks.reached = {(path, setup.script.source(line_id).line)}
            yield Walk((path, line_id), list(survey.walk_line(line_id, setup)), named)

    def check(self, starts: Iterable[Line], checker: Checker | CheckRun) -> None:
        for path, lines in groupby(starts, lambda line: line[0]):
            setup = self.setup(path)
            texts = (it for _, id in lines for it in texts_of(setup.script, setup.binder, id))
            checker.check(setup, texts)


def ids_reaching(targets: Iterable[Source], script: Script, binder: Binder) -> list[Key]:
    """Return the ids in a script from which play can reach any of some lines, in any steps."""
    lines = link_graph(script, binder).reaching(targets)
    return list(dict.fromkeys(script.id_of(it) for it in lines if it.path == script.path))


def thorough_survey(worst_case: State) -> Survey:
    """Return a survey in which a box that overflows anyway hides none that an edit would harm."""
    return Survey(worst_case, _LESSER_ARRIVALS, goes_back=False)
