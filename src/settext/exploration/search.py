"""The search, which is the same for both languages.

It works from two sides. First it finds the values that each variable may have at each place, one
variable at a time. That is quick, and allows more than play can do, so what it rules out is
unreachable. It also shows which variables are read again, and where a trap is possible. Then it
plays with real states, until it has met all that the first pass allowed, or every state, or its
budget.

A state is an integer with one bit for each variable's value, and none for a default. The first
pass sets the bits of all possible values, and one more for each variable that cannot be default.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from heapq import heappop, heappush
from operator import attrgetter
from random import Random
from typing import Any, NamedTuple

from settext.core.errors import SetTextError
from settext.core.graphs import reachable
from settext.core.source import Key
from settext.exploration import steps
from settext.exploration.steps import UNKNOWN, HostTurn, SearchVariable, Stepper, StepRun
from settext.runtime.autoplay import NEXT, KeyPress

NEW_GAME, BETWEEN = 0, 1
"""The places at which the game starts a conversation: the first time, and after each end."""

_OPENED = SearchVariable("", False)
_VALUES_FOLLOWED = 32
"""Of one variable in the first pass. Any further one is unknown."""
_WAYS_FOLLOWED = 100
_MOST_VALUES, _MOST_BITS = 1100, 8192
"""Of one variable, and of a state. They bound the size of a state."""
_BREADTH_FIRST_SHARE = 20
_WALK_LENGTH = 200
_FAULT_LENGTH = 100
"""A way through a conversation that fails counts as so many keys longer."""
_length = attrgetter("length")


class _Fork(NamedTuple):
    """A step's question, with what follows each reply that has been tried."""

    question: SearchVariable | int
    replies: tuple[object, ...]
    """Those that led here."""
    children: dict[int, "_Fork | StepRun"]


class _Bits:
    def __init__(self, changed: int) -> None:
        self.changed, self.mask = changed, 0
        self.of: dict[object, int] = {}
        self.values: dict[int, object] = {}


class Route(NamedTuple):
    """A state that play has come to, and the way there."""

    place: int
    state: int
    length: int
    before: int
    run: StepRun | None


class _Frontier:
    """The states that have yet to be followed, by their numbers.

    The nearest come first while it is early. Then come those with a value that is new at their
    place, and otherwise random walks from the nearest, the most changed, or one at a rare place.
    """

    def __init__(self) -> None:
        self.done: set[int] = set()
        self._chance = Random(0)
        self._nearest, self._changed, self._rare, self._novel = ([(0.0, 0)] for _ in range(4))
        self._latest: list[int] = []
        self._places: dict[int, tuple[int, int, int]] = {}
        """For each, the bits that some state had there, those that all had, and how many came."""

    def add(self, number: int, route: Route) -> None:
        place, state, length = route[:3]
        some, every, count = self._places.get(place, (0, -1, 0))
        self._places[place] = some | state, every & state, count + 1
        self._latest.append(number)
        heappush(self._nearest, (length, number))
        heappush(self._changed, (-state.bit_count(), number))
        is_novel = state & ~some or every & ~state
        heappush(self._novel if is_novel else self._rare, (count * self._chance.random(), number))

    def has_nearer(self, length: int) -> bool:
        return bool(self._nearest) and self._nearest[0][0] < length

    def pop(self, *, is_early: bool) -> int | None:
        chance, latest, self._latest = self._chance, self._latest, []
        while self._nearest:
            if is_early or self._novel:
                number = heappop(self._nearest if is_early else self._novel)[1]
            elif latest and chance.randrange(_WALK_LENGTH):
                number = latest.pop(chance.randrange(len(latest)))
            else:
                number = heappop(chance.choice([self._changed, self._rare, []]) or self._nearest)[1]
            if number not in self.done:
                self.done.add(number)
                return number
        return None


class Search:
    def __init__(self, stepper: Stepper, starts: Sequence[Key], again: bool, budget: int) -> None:
        self._stepper, self._starts, self._budget = stepper, starts, budget
        self._again = again
        self.places: list[Hashable] = [NEW_GAME, BETWEEN]
        self._numbers: dict[Hashable, int] = {None: BETWEEN}
        self._trees: dict[int, _Fork | StepRun] = {}
        self._runs = self._bit_count = self._changed = self._farthest = 0
        self._bits: dict[SearchVariable, _Bits] = {}
        self._hosts = [0] * len(HostTurn)
        """For each kind of pause, the bits of the values that the host may change at it."""
        self._live: dict[int, int] = {}
        self._doomed: dict[int, set[int]] = {}
        """The places from which no step leads to an end, each with those that follow it."""
        self._may_trap = True
        self.possible: set[Hashable] | None = None
        """What the first pass allows: lines, nodes, faults and doomed places."""
        self.met: set[Hashable] = set()
        self._unmet: set[Hashable] = set()
        self.learnt: list[StepRun] = []
        self.faults: dict[Hashable, Route] = {}
        self.routes = [Route(NEW_GAME, 0, 0, 0, None)]
        self._edges = array("i"), array("i")
        self._closed: set[int] = set()
        """The states whose every successor is known, and is no end."""
        self.is_exhausted = False

    # Learning what a step does.

    def _run(self, place: int, replies: tuple[object, ...]) -> _Fork | StepRun:
        self._runs += 1
        run = StepRun(place, replies)
        try:
            if place > BETWEEN:
                target = self._stepper.step(self.places[place], run)
            else:
                target = self._start(run, is_new_game=place == NEW_GAME)
        except steps.UndecidedError as undecided:
            return _Fork(undecided.args[0], replies, {})
        except steps.ImpossibleError:
            return run
        except SetTextError as fault:
            run.fault, target = fault.with_traceback(None), None
        if target is None:
            run.wait(None, HostTurn.HOLD)
        run.target = self._numbers.setdefault(target, len(self.places))
        if run.target == len(self.places):
            self.places.append(target)
        self.learnt.append(run)
        return run

    def _start(self, run: StepRun, *, is_new_game: bool) -> Hashable:
        start = run.pick(self._starts)
        if start == self._stepper.setup.script.opening and not self._again:
            if not is_new_game and (len(self._starts) == 1 or run.read(_OPENED)):
                raise steps.ImpossibleError
            run.writes[_OPENED] = True
        run.keys.append(KeyPress("start", str(start)))
        return self._stepper.begin(start, run)

    def _outcomes(self, place: int, state: int, *, is_real: bool) -> Iterator[StepRun]:
        if place not in self._trees:
            self._trees[place] = self._run(place, ())
        waiting = [self._trees[place]]
        while waiting:
            if isinstance(fork := waiting.pop(), StepRun):
                yield fork
                continue
            question, replies, children = fork
            tried: Sequence[int]
            if isinstance(question, int):
                tried = range(question - 1, -1, -1)
            elif (bits := self._bits_of(question)) and is_real:
                tried = (state & bits.mask,)
            elif state & bits.of.get(UNKNOWN, 0):
                tried = (bits.of[UNKNOWN],)
            else:
                tried = [bit for bit in bits.values if state & bit]
                tried += [] if state & bits.changed else [0]
            for each in tried:
                if each not in children:
                    if self._runs > self._budget:
                        raise steps.UnboundedError
                    is_choice = isinstance(question, int)
                    reply = each if is_choice else bits.values.get(each, question[1])  # type: ignore[index]
                    children[each] = self._run(place, (*replies, reply))
                waiting.append(children[each])

    def _bits_of(self, variable: SearchVariable) -> _Bits:
        if (bits := self._bits.get(variable)) is None:
            bits = self._bits[variable] = _Bits(self._new_bit(variable))
            bits.of[variable.default] = 0
            self._changed |= bits.changed
        return bits

    def _new_bit(self, variable: SearchVariable) -> int:
        bit, self._bit_count = 1 << self._bit_count, self._bit_count + 1
        for pause in range(variable.changes_at or len(HostTurn), len(HostTurn)):
            self._hosts[pause] |= bit
        return bit

    def _bit_for(self, variable: SearchVariable, value: object) -> int:
        if value not in (bits := self._bits[variable]).of:
            bit = bits.of[value] = self._new_bit(variable)
            bits.values[bit], bits.mask = value, bits.mask | bit
            for place, live in self._live.items():
                self._live[place] = live | bit if live & bits.changed else live
        return bits.of[value]

    def _after(self, run: StepRun, state: int, *, is_real: bool) -> int:
        if not is_real:
            for variable, value in run.reads.items():
                bits = self._bits[variable]
                bit = bits.of[value]
                state = state & ~(bits.mask | bits.changed) | (bit and bit | bits.changed)
        state &= ~self._hosts[run.pause]
        for variable, written in run.writes.items():
            bits, value = self._bits_of(variable), written
            if value not in bits.of:
                if is_real and (len(bits.of) > _MOST_VALUES or self._bit_count > _MOST_BITS):
                    raise steps.UnboundedError
                if not is_real and len(bits.of) > _VALUES_FOLLOWED and run.reads:
                    value = UNKNOWN
            bit = self._bit_for(variable, value)
            state &= ~(bits.mask | bits.changed)
            state |= bit if is_real else bit and bit | bits.changed
        return state

    # The first pass.

    def bound(self) -> None:
        """Find what may be possible. If that is too much work, everything stays possible."""
        facts, waiting, work = {NEW_GAME: 0}, {NEW_GAME: None}, 0
        runs: dict[int, list[StepRun]] = {}
        try:
            while waiting:
                del waiting[place := next(iter(waiting))]
                runs[place] = list(self._outcomes(place, facts[place], is_real=False))
                if (work := work + len(runs[place])) > 5 * self._budget:
                    return
                if len(runs[place]) > _WAYS_FOLLOWED:  # Numbers that meet here multiply.
                    for variable in runs[place][0].reads:
                        if len(self._bits[variable].of) ** 2 > _WAYS_FOLLOWED:
                            facts[place] |= self._bit_for(variable, UNKNOWN)
                for run in runs[place]:
                    if (target := run.target) is not None:
                        new = self._after(run, facts[place], is_real=False)
                        if (old := facts.get(target)) is not None:
                            new = (old | new) & ~self._changed | old & new
                        if new != old:
                            facts[target], waiting[target] = new, None
        except steps.UnboundedError:
            return
        finally:
            self._runs = 0
        sources: defaultdict[int | None, set[int]] = defaultdict(set)
        for place, outcomes in runs.items():
            for run in outcomes:
                sources[run.target].add(place)
        self._find_live(runs, sources)
        for place in runs.keys() - reachable([NEW_GAME, BETWEEN], sources.__getitem__):
            self._doomed[place] = {run.target for run in runs[place] if run.target}
        self._may_trap = self._has_room_for_trap(runs)
        self._unmet = {goal for each in runs.values() for run in each for goal in self._goals(run)}
        self.possible = set(self._unmet)

    def _goals(self, run: StepRun) -> list[Hashable]:
        if run.fault:
            return [*run.seen, (run.fault.code, run.fault.place)]
        doom = [("doomed", run.target)] if run.target in self._doomed else []
        return [] if run.target is None else [*run.seen, *doom]

    def _find_live(
        self, runs: dict[int, list[StepRun]], sources: dict[int | None, set[int]]
    ) -> None:
        """Find the variables that may be read after each place before they are set again."""

        def mask(variables: dict[SearchVariable, Any]) -> int:
            return sum(bits.mask | bits.changed for bits in map(self._bits_of, variables))

        effects = {
            place: {
                (mask(it.reads), mask(it.writes) | self._hosts[it.pause], it.target) for it in own
            }
            for place, own in runs.items()
        }
        live, waiting = dict.fromkeys(runs, 0), dict.fromkeys(runs)
        while waiting:
            place, found = waiting.popitem()[0], 0
            for read, written, target in effects[place]:
                found |= read | (live[target] & ~written if target else 0)
            if found != live[place]:
                live[place] = found
                waiting |= dict.fromkeys(sources[place])
        self._live = live

    def _has_room_for_trap(self, runs: dict[int, list[StepRun]]) -> bool:
        """Say whether some state may let play circle for ever, outside the doomed places.

        At the heart of a trap, every choice stays in it, and none does what cannot be undone.
        """

        def stays(fork: _Fork | StepRun) -> int:
            """Return 1 if every way may stay, -1 if one surely leaves, and 0 if there is none."""
            if isinstance(fork, StepRun):
                moves_on = any(_rise(fork, it) > 0 for it in fork.writes if it not in undone)
                if fork.target in places and not moves_on:
                    return 1
                return 0 if fork.is_guess or fork.target is None else -1
            ways = list(map(stays, fork.children.values()))
            return -1 if isinstance(fork.question, int) and -1 in ways else max(ways)

        places, count = runs.keys() - self._doomed - {NEW_GAME, BETWEEN}, -1
        while count != len(places):
            count = len(places)
            inner = (run for place in places for run in runs[place] if run.target in places)
            undone = {it for run in inner for it in run.writes if _rise(run, it) < 0}
            for place in sorted(places, reverse=True):
                if stays(self._trees[place]) < 1:
                    places.remove(place)
        return bool(places)

    # Real play.

    def play(self, progress: Callable[[int], object]) -> None:
        routes, numbers = self.routes, {(NEW_GAME, 0): 0}
        frontier, is_whole = _Frontier(), True
        while len(routes) + self._runs < self._budget:
            is_early = len(routes) * _BREADTH_FIRST_SHARE < self._budget
            if self.is_complete and not (is_early and frontier.has_nearer(self._farthest)):
                return
            number = frontier.pop(is_early=is_early)
            if number is None:
                self.is_exhausted = is_whole
                return
            progress(len(routes))
            try:
                following, is_sure = self._expand(number)
            except steps.UnboundedError:
                following, is_sure = [], False
            is_whole &= is_sure
            if is_sure and all(it.place > BETWEEN for it in (routes[number], *following)):
                self._closed.add(number)
            for route in following:
                other = numbers.setdefault((route.place, route.state), len(routes))
                self._edges[0].append(number)
                self._edges[1].append(other)
                is_new = other == len(routes)
                if is_new or (route.length < routes[other].length and other not in frontier.done):
                    routes[other : other + 1] = [route]
                    frontier.add(other, route)

    def _expand(self, number: int) -> tuple[list[Route], bool]:
        """Return the states after one, and whether those are all."""
        place, state, length = self.routes[number][:3]
        following, is_sure = [], True
        for run in self._outcomes(place, state, is_real=True):
            if run.target is None or run.is_guess:
                is_sure &= run.target is None
                continue
            goals, further = self._goals(run), length + len(run.keys) - run.keys.count(NEXT)
            if (run.fault or run.target in self._doomed) and goals[-1] not in self.met:
                self._farthest = max(self._farthest, further)  # A shorter way may yet be found.
            self.met.update(goals)
            self._unmet.difference_update(goals)
            after = self._after(run, state, is_real=True) & self._live.get(run.target, -1)
            if run.fault:
                route = Route(place, state, further, number, run)
                self.faults[goals[-1]] = min(self.faults.get(goals[-1], route), route, key=_length)
                further += _FAULT_LENGTH
            following.append(Route(run.target, after, further, number, run))
        return following, is_sure

    @property
    def is_complete(self) -> bool:
        return self.is_exhausted or not (self._may_trap or self._unmet)

    def keys_back_from(self, route: Route) -> Iterator[KeyPress]:
        while route.run:
            yield from reversed(route.run.keys)
            route = self.routes[route.before]

    def traps(self) -> Iterator[tuple[Route, set[int]]]:
        """Yield the shortest way into each trap, and its places."""
        routes, sources = self.routes, defaultdict[int, list[int]](list)
        for source, target in zip(*self._edges, strict=True):
            sources[target].append(source)
        open_states = set(range(len(routes))) - self._closed
        ends = (it for it in open_states if routes[it].place not in self._doomed)
        trapped = set(range(len(routes))) - reachable(ends, sources.__getitem__)
        links = {(place, it) for place, targets in self._doomed.items() for it in targets}
        links |= {
            (routes[a].place, routes[b].place) for b in trapped for a in sources[b] if a in trapped
        }
        around: dict[int, list[int]] = {}
        for source, target in circling(links):
            around.setdefault(source, []).append(target)
            around.setdefault(target, []).append(source)
        for route in sorted((routes[it] for it in sorted(trapped)), key=_length):
            if route.place in around:
                yield route, reachable([route.place], around.pop)

    def bars(self) -> Iterator[tuple[str, set[Hashable]]]:
        """Yield each variable of the story's, and what lies beyond the conditions that test it."""
        numbers = {it.place for it in self.routes} if self.is_exhausted else range(len(self.places))
        known = {variable for run in self.learnt for variable in run.tested}
        self._stepper.is_free = True
        (free := Search(self._stepper, self._starts, self._again, self._budget)).bound()
        came = {BETWEEN, *(free._numbers.get(self.places[it], NEW_GAME) for it in numbers)}
        # Where a way joins what play has come to, other conditions bar the rest.
        joins = {run.source for run in free.learnt if run.target in came and not run.fault}
        beyond: defaultdict[int | None, list[StepRun]] = defaultdict(list)
        gates: defaultdict[str, list[StepRun]] = defaultdict(list)
        for run in free.learnt:
            if run.source in came:
                for name in (it.name for it in run.tested - known if it.changes_at):
                    gates[name].append(run)
            elif run.source not in joins or run.target in came:
                beyond[run.source].append(run)
        for name, runs in sorted(gates.items()):
            behind = reachable(runs, lambda run: beyond[run.target])
            yield name, {it for run in behind for it in run.seen}


def circling(links: set[tuple[int, Any]]) -> set[tuple[int, Any]]:
    """Leave out the links that only lead up to a circle."""
    while True:
        targets = {target for _, target in links}
        if links == (links := {link for link in links if link[0] in targets}):
            return links


def _rise(run: StepRun, variable: SearchVariable) -> int:
    """Return 1 if a run raises a variable, 0 if it cannot lower it, and else -1."""
    old, new = run.reads.get(variable), run.writes[variable]
    if variable.changes_at or not isinstance(new, int | float):
        return -1
    return (new > old) - (new < old) if isinstance(old, int | float) else (new is True) - 1
