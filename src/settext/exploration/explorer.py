"""`settext.explore`: where the search starts, and what is made of its result."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Unpack

from settext.check.checker import read_config
from settext.core.errors import FileError, RunawayError, first_few, require
from settext.core.graphs import reachable
from settext.core.source import Key, Place
from settext.exploration.result import TRAP, Exploration, PlayFinding, Speech
from settext.exploration.search import BETWEEN, Route, Search, circling
from settext.exploration.settext_steps import SetTextStepper
from settext.exploration.steps import Stepper
from settext.exploration.yarn_steps import YarnStepper
from settext.fonts.font import count_words
from settext.markup.setup import Setup
from settext.runtime.autoplay import NEXT, write_keys
from settext.runtime.options import DialogueOptions, make_setup
from settext.script.links import link_graph
from settext.script.script import Script, StoryScript

STATES = 200_000
_WAITS_IN_A_TRAP = 5
"""How far keys go into a trap that may have no prompt for `play` to stop at."""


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
    stepper = _stepper_for(setup, has_starts=starts is not None)
    starts = _starts_of(setup, stepper) if starts is None else starts
    starts = [script.id_of(script[it].source) for it in starts]
    search = Search(stepper, starts, again, states)
    search.bound()
    search.play(progress)

    everything = {*(it.id for it in stepper.texts), *((node,) for node in stepper.nodes)}
    possible = search.met if search.is_exhausted else search.possible
    ruled_out = set() if possible is None else everything - possible
    missed = [text for text in stepper.texts if text.id not in search.met]
    unreached = [it for it in missed if it.id in ruled_out]
    bars = list(search.bars()) if unreached else []
    findings, trapped = list(_faults(search, stepper)), set[Key]()
    for route, places in search.traps():
        titles = (stepper.locate(search.places[place])[1] for place in sorted(places))
        trapped.update(names := list(dict.fromkeys(it for it in titles if it is not None)))
        runs = [it for it in search.learnt if it.source in places and it.target in places]
        code, cause = TRAP, "no choice leads to an end from here"
        if not any(it.waits for it in runs):
            code, cause = RunawayError.code, "this never waits for the player, and never ends"
        unasked = {
            (it.source, it.target) for it in runs if not any(key.is_reply for key in it.keys)
        }
        further = _WAITS_IN_A_TRAP if code == TRAP and circling(unasked) else 0
        message = f"{cause}; play goes round in {first_few(list(map(str, names)))}"
        where = stepper.locate(search.places[route.place])
        findings.append(PlayFinding(code, message, _keys(search, route, stepper, further), *where))
    return Exploration(
        complete=search.is_complete,
        lines=len(stepper.texts),
        unreached=[
            it._replace(barred_by=tuple(name for name, beyond in bars if it.id in beyond))
            for it in unreached
        ],
        undecided=[it for it in missed if it.id not in ruled_out],
        findings=sorted(findings, key=lambda it: (it.place.path, it.place.line or 0)),
        speakers=_speakers(stepper.speech(search.learnt), setup.area.language),
        starts=starts,
        reached_nodes=frozenset(it for it in stepper.nodes if (it,) in search.met),
        unreached_nodes=frozenset(it for it in stepper.nodes if (it,) in ruled_out),
        trapped_nodes=frozenset(trapped),
        states=len(search.routes),
    )


def _stepper_for(setup: Setup, *, has_starts: bool) -> Stepper:
    if not isinstance(script := setup.script, StoryScript):
        return SetTextStepper(setup)
    stepper = YarnStepper(script.playable(), setup)
    if script.settings.check.get("entry_nodes") and not (has_starts or script.entry_nodes()):
        cause = f"in entry_nodes, nothing matches a node of {script.name}"
        raise FileError(cause, script.settings.place("check.entry_nodes"))
    return stepper


def _starts_of(setup: Setup, stepper: Stepper) -> list[Key]:
    """Without entry nodes, take what nothing leads to, and then a node of each circle left over."""
    script = setup.script
    if found := list(filter(script.settings.is_entry_node, stepper.nodes)):
        return found
    ids = {script.source(it).position: it for it in script}
    links: dict[object, list[object]] = {}
    for link in link_graph(script, setup.binder).links:
        # The nodes of a group share a name, and not a place. A number may be another file's.
        start, end = (
            it.line_id if isinstance(it.line_id, str) else ids.get(it.position, it.position)
            for it in link[:2]
        )
        links.setdefault(start, []).append(end)
    led_to = {target for targets in links.values() for target in targets}
    starts, covered = list[Key](), set[object]()
    for node in sorted(stepper.nodes, key=lambda it: (it != script.opening, it in led_to)):
        if node not in covered and script.source(node).text.strip():
            below: set[object] = reachable([node], lambda it: links.get(it, ()))
            starts = [it for it in starts if it not in below or it == script.opening] + [node]
            covered |= below
    return starts


def _faults(search: Search, stepper: Stepper) -> Iterator[PlayFinding]:
    for route in search.faults.values():
        fault = route.run and route.run.fault
        assert fault
        is_start = route.place <= BETWEEN
        place, node = (Place(""), None) if is_start else stepper.locate(search.places[route.place])
        code, keys = fault.code, _keys(search, route, stepper)
        code = "runtime-error" if code == "error" else code
        yield PlayFinding(code, fault.cause, keys, fault.place or place, node)


def _keys(search: Search, route: Route, stepper: Stepper, further: int = 0) -> str:
    """Leave out what `play` does by itself: the usual start, and waits that nothing depends on."""
    keys, is_timed = [NEXT] * further, bool(further)
    for key in search.keys_back_from(route):
        if key.name not in ("next", "answer"):
            is_timed = key.name in ("set", "resume")
        if key != NEXT or is_timed:
            keys.append(key)
    is_usual = keys[-1].value == str(stepper.setup.script.first_id())
    if is_usual and len(keys) > 1 and keys[-2].name != "start":
        keys.pop()
    return write_keys(keys[::-1])


def _speakers(speech: Iterable[tuple[str, str]], language: str) -> dict[str, Speech]:
    lines, words = Counter[str](), Counter[str]()
    for speaker, text in speech:
        lines[speaker] += 1
        words[speaker] += count_words(text, language)
    return {speaker: Speech(lines[speaker], count) for speaker, count in words.most_common()}
