"""The cases that pin the two rule sets."""

import json
from pathlib import Path

import pytest

from settext import Cells, Dialogue, State, WidthTable, organise_lines, wrap


def load(name):
    return json.loads((Path(__file__).parent / "cases" / f"{name}.json").read_text("utf-8"))


def each_case(name):
    return pytest.mark.parametrize("case", load(name)["cases"], ids=lambda case: case["name"])


@each_case("organise-lines")
def test_organise_lines(case):
    shared = load("organise-lines")
    options = {"max_offset": shared["max_offset"], "font": WidthTable(**shared["font"])}
    assert organise_lines(case["text"], **options | case["options"]) == case["result"]


@each_case("fit")
def test_fit(case):
    boxes = wrap(
        case["text"],
        font=Cells(),
        height=3,
        breaking="greedy",
        width=case["width"],
        language=case.get("language"),
        state=State(strings=case.get("strings", {})),
    )
    assert [[line.text for line in box.lines] for box in boxes] == case["boxes"]


@each_case("backtracking")
def test_backtracking(case):
    for rules in case["rules"]:
        dialogue = Dialogue(case["text"], rules=rules, script=case.get("script"))
        dialogue.settle()
        shown = []
        for key in case["keys"]:
            getattr(dialogue, key)()
            dialogue.settle()
            shown.append(None if dialogue.finished else dialogue.box.text)
        assert shown == case["shown"]


@each_case("game-history")
def test_game_history(case):
    dialogue = Dialogue(case["text"], rules="game")
    dialogue.settle()
    for key in case["keys"]:
        getattr(dialogue, key)()
        dialogue.settle()
    expected = {name: value for name, value in case.items() if name not in ("name", "text", "keys")}
    assert {name: dialogue.trace[name] for name in expected} == expected
