"""Drives the story machine with no dialogue around it."""

from settext import State
from settext.core.source import Source
from settext.yarn.machine import Delay, Machine, Offer, Order
from settext.yarn.position import Position
from settext.yarn.script import load_story
from settext.yarn.storage import Variables
from settext.yarn.values import text_of


def node(body, title="Start", *headers):
    return "\n".join((f"title: {title}", *headers, "---", body, "===", ""))


def story_of(text):
    return load_story(Source(text if text.startswith("title:") else node(text), "story.yarn"))


def machine_for(story, state=None, position=None, seed=0, **options):
    state = State() if state is None else state

    def assign(change):
        getattr(state, change.bank)[change.key] = change.value

    position = position or Position(entering="Start", seed=seed)
    return Machine(story, position, Variables(state, assign), **options)


def shown(step):
    if isinstance(step, Offer):
        return [
            shown(it) if on else None for it, on in zip(step.options, step.enabled, strict=True)
        ]
    if isinstance(step, Order):
        return f"<<{step.text}>>"
    if isinstance(step, Delay):
        return step.seconds
    return step.line.text.format(*map(text_of, step.values))


def rest_of(machine):
    """Play to the end, always taking the first option that is enabled."""
    seen = []
    while (step := machine.step()) is not None:
        seen.append(shown(step))
        if isinstance(step, Offer):
            machine.choose(step.enabled.index(True))
    return seen


def play(text, state=None, **options):
    return rest_of(machine_for(story_of(text), state, **options))
