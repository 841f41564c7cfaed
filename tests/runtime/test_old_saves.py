"""Stored saves go on as they did in the release that wrote them.

That release also recorded each case's `played`, with `play_on`. Never write the files again with
newer code. `classes` lists all that could be in a save of format 1.
"""

import json
import re
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

import pytest
from catalogs import catalog_of
from support import with_checksum

from settext import Dialogue, Script, SetTextError, State, Wait

STORED = json.loads((Path(__file__).parents[1] / "data/saves-1/cases.json").read_text("utf-8"))
FORMAT_2 = json.loads((Path(__file__).parents[1] / "data/saves-2/cases.json").read_text("utf-8"))
MOST_WAITS = 100


def words(box):
    """The text without its line breaks, which a better breaker may move."""
    return " ".join(box.prose().split())


def view(dialogue, text_of):
    prompt, held = dialogue.prompt, dialogue.held
    seen = {
        "wait": dialogue.wait,
        "text": text_of(dialogue.box),
        "speaker": dialogue.box.speaker,
        "bubbles": [[each.box.speaker, words(each.box)] for each in dialogue.bubbles],
        "prompt": prompt and [prompt.kind, prompt.options, prompt.can_cancel, prompt.max_length],
        "held": held and held.command,
        "in_history": dialogue.in_history,
    }
    return {name: value for name, value in seen.items() if value}


def past(dialogue, text_of):
    """Go back as far as possible, and return to where the dialogue was."""
    boxes = []
    while dialogue.can_back:
        dialogue.back()
        boxes.insert(0, [dialogue.box.speaker, text_of(dialogue.box)])
    for _ in boxes:
        dialogue.confirm()
    return boxes


def play_on(dialogue, answers, text_of):
    """Confirm to the end. Each answer is a method and its arguments, for a prompt or a hold."""
    answers = iter(answers)
    played = {"at_once": view(dialogue, text_of), "waits": [], "events": [], "faults": []}

    def press(method, *arguments):
        try:
            events = getattr(dialogue, method)(*arguments) or []
        except SetTextError as fault:
            played["faults"].append([type(fault).__name__, *fault.place[:2]])
        else:
            played["events"] += [[each.command, asdict(each)] for each in events]

    for _ in range(MOST_WAITS):
        press("settle")
        played["waits"].append(view(dialogue, text_of))
        if dialogue.finished:
            break
        if dialogue.wait is not Wait.PAGE and not dialogue.in_history:
            played["waits"][-1]["past"] = past(dialogue, text_of)
        press(*next(answers) if dialogue.prompt or dialogue.held else ["confirm"])
    press("settle")
    empty = asdict(State())
    state = asdict(dialogue.state)
    played["state"] = {name: value for name, value in state.items() if value != empty[name]}
    return played


def without_cuts(played):
    """Join the boxes that `fit` cut a passage into, since a better breaker may cut elsewhere."""
    waits, earlier = [], []
    for wait in played["waits"]:
        earlier.append(wait.get("text", ""))
        if wait["wait"] != "page":
            past = " ".join(text for _, text in wait.get("past", ()))
            speakers = [speaker for speaker, _ in groupby(each[0] for each in wait.get("past", ()))]
            # The last box, which stays once all is over, is in the closing wait's text.
            text = "" if wait["wait"] == "finished" and waits else " ".join(earlier)
            read = f"{past} {wait.get('text', '')}" if past else text
            waits.append({**wait, "text": text, "past": [speakers, read]})
            earlier = []
    return {**played, "waits": waits}


@pytest.mark.parametrize("then", ["as stored", "saved again", "given a catalog"])
@pytest.mark.parametrize(
    "case",
    STORED["cases"] + FORMAT_2["cases"],
    ids=lambda case: f"{case['saved']['version']} {case['rules']} {case['name']}",
)
def test_a_save_goes_on_as_it_did(case, then, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if isinstance(case["script"], str):
        Path("story.toml").write_text(case["script"], "utf-8")
        script = Script.load("story.toml")
    else:
        script = Script(case["script"])
    dialogue = Dialogue.load(json.dumps(case["saved"]), script=script, **case["options"])
    if then == "given a catalog":
        dialogue.configure(catalog=catalog_of(), language=dialogue.box.area.language)
    if then == "saved again":
        dialogue = Dialogue.load(dialogue.save(), script=script)
    keeps_lines = case["rules"] == "game"
    played = play_on(dialogue, case["answers"], (lambda box: box.text) if keeps_lines else words)
    played = json.loads(json.dumps(played))
    if keeps_lines:
        assert played == case["played"]
    else:
        assert without_cuts(played) == without_cuts(case["played"])


@pytest.mark.parametrize("rules", ["fit", "game"])
def test_effects_queued_in_format_1_run_once_however_often_it_is_saved(rules):
    [case] = [
        it for it in STORED["cases"] if (it["rules"], it["name"]) == (rules, "unreached effects")
    ]
    saved, sounds = json.dumps(case["saved"]), 0
    for _ in range(40):
        dialogue = Dialogue.load(saved, script=case["script"])
        sounds += [each.command for each in dialogue.update(0.03)].count("sound")
        saved = dialogue.save()
    assert (sounds, dialogue.state.vars, dialogue.state.items) == (1, {1: 9}, [4])


def test_the_saves_hold_every_class():
    saves = json.dumps([case["saved"] for case in STORED["cases"]])
    built_in = {"shared", "tuple", "deque", "dict", "Markup", "event", "font"}
    assert set(re.findall(r'"\$": "(\w+)"', saves)) == {*STORED["classes"], *built_in}


@pytest.mark.parametrize(("rules", "lacking"), [("fit", set()), ("game", {"page"})])
def test_the_saves_stand_at_every_kind_of_wait(rules, lacking):
    views = [case["played"]["at_once"] for case in STORED["cases"] if case["rules"] == rules]
    waits = {None, "next", "break", "page", "close", "prompt", "host", "finished"}
    assert {view.get("wait") for view in views} == waits - lacking
    prompts = {view["prompt"][0] for view in views if "prompt" in view}
    assert prompts == {"choice", "number", "letters", "item"}


def saved_again(memory):
    """Put `memory` into a save, load it, and return what the next save has."""
    (dialogue := Dialogue("One.|next|Two.")).settle()
    saved = json.loads(dialogue.save())
    saved["place"]["memory"] = memory
    return json.loads(Dialogue.load(with_checksum(saved)).save())["place"].get("memory", {})


def test_what_commands_remember_keeps_the_names_and_defaults_that_saves_rely_on():
    released = {
        **dict.fromkeys(("wrap_limit", "seed", "option")),
        **dict.fromkeys(("names", "open_bubbles"), ()),
        **dict.fromkeys(("random_draws", "commands_to_ignore", "bubbles_shown", "trail"), 0),
        **dict.fromkeys(("size_locked", "skips_closing_wait", "testing", "quest_prompt"), False),
    }
    others = {name: True if value is False else 7 for name, value in released.items()}
    others |= {"names": [[1, 2]], "open_bubbles": [[0, True]]}
    assert saved_again(others) == others
    assert saved_again(released) == {}  # A save leaves out what has its default.
