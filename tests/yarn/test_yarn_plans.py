"""Yarn Spinner's test plans, played through the public API. They are skipped where absent."""

import json
import re
from pathlib import Path

import pytest

from settext import Dialogue, Script, State, Wait

FOLDER = Path(__file__).parents[3] / "shared" / "yarn"
PLANS = sorted(FOLDER.glob("*.testplan"))
pytestmark = pytest.mark.skipif(not PLANS, reason="Yarn Spinner's test plans are not at hand")

TAGGED_ONLY_IN_ITS_PLAN = "Testing comments after line conditions"
"""Lines.testplan has `#hashtag` after this line, but Lines.yarn gives it no tag."""


def insist(holds):
    assert holds


FUNCTIONS = {
    "assert": insist,
    "add_three_operands": lambda a, b, c: a + b + c,
    "dummy_number": lambda: 1,
    "dummy_bool": lambda: True,
    "dummy_string": lambda: "string",
    "get_quest_status": lambda quest: "InProgress",
}


def runs_in(plan):
    """Yield the steps of each run, as pairs of a kind and the rest of its row."""
    for run in re.split(r"(?m)^---\s*$", plan.read_text("utf-8-sig")):
        rows = [row.strip() for row in run.splitlines()]
        parts = [row.partition(":") for row in rows if row and not row.startswith("#")]
        yield [(kind, rest.strip()) for kind, _, rest in parts]


def transcript(dialogue, choices):
    """Play to the end. Return all that was shown or sent, and the passage of each line."""
    seen, passages = [], []
    while True:
        seen += [("command", event.text) for event in dialogue.settle()]
        if dialogue.finished:
            return seen, passages
        passage = dialogue.passage
        if passage and dialogue.wait is not Wait.PAGE and len(dialogue.history) == len(passages):
            passages.append(passage)
            speaker = "" if passage.speaker is None else f"{passage.speaker}: "
            seen.append(("line", speaker + passage.text))
        if prompt := dialogue.prompt:
            seen += [("option", *it) for it in zip(prompt.options, prompt.enabled, strict=True)]
            seen.append(("select",))
            dialogue.choose(choices.pop(0))
        else:
            dialogue.confirm()


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.stem)
def test_a_story_plays_as_its_plan_says(plan):
    script, state, options = Script.load(plan.with_suffix(".yarn")), State(), {}
    for steps in runs_in(plan):
        title, expected, choices, tags = "Start", [], [], []
        for kind, rest in steps:
            text, _, after = rest[1:].rpartition("`")
            # Yarn Spinner leaves rich text to Unity's text box, whose part we play too.
            text = text.replace("<color=#fff>wow</color>", "wow")
            if kind == "set":
                name, value = rest[1:].split(" = ")
                bank = state.flags if value in ("true", "false") else state.vars
                bank[name] = json.loads(value)
            elif kind == "saliency":
                options["saliency"] = rest
            elif kind == "node":
                title = rest
            elif kind == "option":
                expected.append((kind, text, "[disabled]" not in after))
            elif kind == "select" and rest == "0":
                # Options of which none can be chosen are not offered at all.
                while expected and expected[-1][::2] == ("option", False):
                    expected.pop()
            elif kind == "select":
                choices.append(int(rest) - 1)
                expected.append(("select",))
            elif kind in ("line", "command"):
                expected.append((kind, text))
                tags += [set(re.findall(r"#(\S+)", after))] * (kind == "line")
            else:
                assert kind == "stop"
        dialogue = Dialogue(script[title], state=state, functions=FUNCTIONS, **options)
        seen, passages = transcript(dialogue, choices)
        assert seen == expected
        for passage, wanted in zip(passages, tags, strict=True):
            if passage.text != TAGGED_ONLY_IN_ITS_PLAN:
                assert wanted <= {*passage.tags, f"line:{passage.id}"}
