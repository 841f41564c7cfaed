"""`settext.explore`: where the search starts, and what is made of its result."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Unpack

from settext.check.checker import read_config
from settext.core.errors import FileError, first_few, require
from settext.core.source import Key, Place
from settext.exploration.result import TRAP, Exploration, PlayFinding, Speech
from settext.exploration.search import BETWEEN, Route, Search
from settext.exploration.settext_steps import SetTextStepper
from settext.exploration.steps import Stepper
from settext.exploration.yarn_steps import YarnStepper
from settext.fonts.font import count_words
from settext.markup.setup import Setup
from settext.runtime.autoplay import NEXT, KeyPress, write_keys
from settext.runtime.options import DialogueOptions, make_setup
from settext.script.links import link_graph
from settext.script.script import Script, StoryScript

STATES = 200_000


def explore(
    script: Script,
    /,
    *,
    starts: Iterable[Key] | None = None,
    again: bool = False,
    states: int = STATES,
    progress: Callable[[int], object] = lambda states: None,
    **options: Unpack[DialogueOptions],
) -> Exploration:
    """Play a script down every choice, through at most so many states.

    `starts` replaces the script's entry nodes. With `again`, even `Start` is played many times.
    """
    require("script", script, isinstance(script, Script), "a Script; open one with Script.load")
    require("states", states, type(states) is int and states > 0, "a whole number above 0")
    require("starts", starts, not isinstance(starts, str), 'a list, such as ["Start"]')
    read_config(script.settings)
    options["script"] = script
    setup = make_setup(**options)
    stepper = _stepper_for(setup)
    if starts is None:
        starts = _starts_of(setup, stepper)
    starts = [script.id_of(script[it].source) for it in starts]
    search = Search(stepper, starts, again, states)
    search.bound()
    search.play(progress)

    possible = search.met if search.is_exhausted else search.possible
    nodes = {node for node in stepper.nodes if (node,) in search.met}
    ruled_out = {node for node in stepper.nodes if possible is not None and (node,) not in possible}
    missed = [text for text in stepper.texts if text.id not in search.met]
    findings, trapped = list(_faults(search, stepper)), set[Key]()
    for route, places, waits in search.traps():
        titles = (stepper.locate(search.places[place])[1] for place in sorted(places))
        names = list(dict.fromkeys(it for it in titles if it is not None))
        trapped.update(names)
        code, cause = TRAP, "no choice leads to an end from here"
        if not waits:
            code, cause = "endless-loop", "this never waits for the player, and never ends"
        message = f"{cause}; play goes round in {first_few(list(map(str, names)))}"
        where = stepper.locate(search.places[route.place])
        findings.append(PlayFinding(code, message, _keys(search, route, stepper), *where))
    return Exploration(
        complete=search.is_complete,
        lines=len(stepper.texts),
        unreached=[it for it in missed if possible is not None and it.id not in possible],
        undecided=[it for it in missed if possible is None or it.id in possible],
        findings=sorted(findings, key=lambda it: (it.place.path, it.place.line or 0)),
        speakers=_speakers(stepper.speech(search.learnt), setup.area.language),
        starts=starts,
        reached_nodes=frozenset(nodes),
        unreached_nodes=frozenset(ruled_out),
        trapped_nodes=frozenset(trapped),
        states=len(search.routes),
        never_set=stepper.never_set,
    )


def _stepper_for(setup: Setup) -> Stepper:
    if isinstance(setup.script, StoryScript):
        return YarnStepper(setup.script.playable(), setup)
    return SetTextStepper(setup)


def _starts_of(setup: Setup, stepper: Stepper) -> list[Key]:
    """Without entry nodes, take what nothing leads to, and then a node of each circle left over."""
    script = setup.script
    if patterns := script.settings.check.get("entry_nodes"):
        if found := [
            it for it in stepper.nodes if any(fnmatchcase(str(it), each) for each in patterns)
        ]:
            return found
        if script.is_story:
            cause = f"in entry_nodes, nothing matches a node of {script.name}"
            raise FileError(cause, script.settings.place("check.entry_nodes"))
    ids = {script.source(it)[1:4]: it for it in script}
    links: dict[object, list[object]] = {}
    for link in link_graph(script, setup.binder).links:
        # The nodes of a group share their title, and not their place.
        ends = (it.text if script.is_story else ids.get(it[1:4], it[1:4]) for it in link[:2])
        links.setdefault(next(ends), []).append(next(ends))
    led_to = {target for targets in links.values() for target in targets}
    starts, covered = list[Key](), set[object]()
    for node in sorted(stepper.nodes, key=lambda it: (it != stepper.opening, it in led_to)):
        if node not in covered and script.source(node).text.strip():
            waiting: list[object] = [node]
            below = {node: None}.keys() | set[object]()
            while waiting:
                waiting += (new := set(links.get(waiting.pop(), ())) - below)
                below |= new
            starts = [it for it in starts if it not in below or it == stepper.opening] + [node]
            covered |= below
    return starts


def _faults(search: Search, stepper: Stepper) -> Iterator[PlayFinding]:
    for route in search.faults.values():
        fault = route.run and route.run.fault
        assert fault
        place, node = Place(""), None
        if route.place > BETWEEN:
            place, node = stepper.locate(search.places[route.place])
        code = "runtime-error" if fault.code == "error" else fault.code
        yield PlayFinding(
            code, fault.cause, _keys(search, route, stepper), fault.place or place, node
        )


def _keys(search: Search, route: Route, stepper: Stepper) -> str:
    """Leave out what `play` does by itself: the usual start, and waits that nothing depends on."""
    keys: list[KeyPress] = []
    is_timed = False
    for key in reversed([key for run in search.runs_to(route) for key in run.keys]):
        if key.name not in ("next", "answer"):
            is_timed = key.name in ("set", "resume")
        if key != NEXT or is_timed:
            keys.append(key)
    if keys[-1].value == str(stepper.first) and len(keys) > 1 and keys[-2].name != "start":
        keys.pop()
    return write_keys(keys[::-1])


def _speakers(speech: Iterable[tuple[str, str]], language: str) -> dict[str, Speech]:
    lines, words = Counter[str](), Counter[str]()
    for speaker, text in speech:
        lines[speaker] += 1
        words[speaker] += count_words(text, language)
    return {speaker: Speech(lines[speaker], count) for speaker, count in words.most_common()}
