"""`fix` finds the cheapest edit: every other one is tried here, by playing it."""

import random
from collections import Counter
from itertools import product
from math import inf

import pytest
from support import thinned

from settext import Script
from settext.check.checker import read_config
from settext.check.fix.fixer import fixed_line, fixed_scripts
from settext.check.fix.search import INSERTION
from settext.check.survey import Survey
from settext.layout import breaking as costs
from settext.runtime.options import make_setup
from settext.script.texts import ScriptText

WORDS = ["a", "the", "mill", "wheel,", "turns!", "miller", "waited", "overly", "moths!", "meadow"]
OTHERS = ["|string,0|", "|sstring,0|", "|button,4|s", "|size,0.8|mill", "|size,1|ox", "|call,1|"]


def setup_of(text, language):
    options = {"width": 4.5, "box_width": 5, "height": 2, "language": language}
    return make_setup(script=Script([text, "mill"]), rules="game", **options)


def cost_of(text, language):
    """Return whether a box is added and the cost, from the boxes that the game would show."""
    setup = setup_of(text, language)
    survey = Survey(read_config(setup.script.settings).worst_case, goes_back=False)
    boxes = [shown.pages[0] for shown in survey.walk(ScriptText(setup.script.source(0)), setup)]
    cost = INSERTION * (text.count("|line|") + text.count("|next|"))
    for box in boxes:
        if box.overflows or (len(boxes) > 1 and len(box.text.split()) < 2):
            return True, inf
        *above, last = empties = [1 - line.width / 5 for line in box.lines]
        cost += sum(costs.RAGGED * empty**2 for empty in above)
        is_one_word = " " not in box.lines[-1].text
        if is_one_word and last > 1 - costs.SHORT and (len(empties) > 1 or box is not boxes[0]):
            cost += costs.SHORT_LAST_LINE
        if box is not boxes[-1]:
            cut = {"!": 0, ",": costs.CUT_AT_COMMA}.get(box.text[-1], costs.CUT_IN_CLAUSE)
            cost += costs.FURTHER_BOX + cut + costs.RAGGED * last**2 * bool(cut)
    return len(boxes) > 1, cost


def every_edit(words):
    for breaks in product(["", "|line|", "|next|"], repeat=len(words) - 1):
        yield words[0] + "".join(f" {a}{b}" for a, b in zip(breaks, words[1:], strict=True))


@pytest.mark.parametrize("language", ["en", "de"])
def test_no_edit_is_cheaper(language, seeds=range(40)):
    outcomes = set()
    for seed in seeds:
        dice = random.Random(seed)
        kinds = dice.choices([WORDS, OTHERS], [4, 1], k=dice.randint(4, 6))
        words = [dice.choice(kind) for kind in kinds]
        text = " ".join(words)
        if cost_of(text, language)[1] < inf or text.count("|call") > 1:
            continue
        fixed, _ = fixed_line(setup_of(text, language), 0)
        adds_box, least = min(cost_of(each, language) for each in every_edit(words))
        assert cost_of(fixed, language) == (adds_box, pytest.approx(least)), (seed, fixed)
        outcomes.add((adds_box, least < inf))
    assert outcomes >= {(False, True), (True, True)}


def count_walks(monkeypatch):
    """By line. No output tells of them, and `work_of` counts the search's calls as well."""
    walks, walk = Counter(), Survey.walk

    def counting(survey, text, setup):
        walks[text.source.line_id] += 1
        return walk(survey, text, setup)

    monkeypatch.setattr(Survey, "walk", counting)
    return walks


@pytest.mark.parametrize("size", thinned([60, 120]))
def test_a_tangle_that_no_edit_mends_is_given_up_in_three_walks(size, monkeypatch):
    lines = [f"Hi {i}.|checktrue,{i},{i + 1}| more|goto,{i + 1},keep|" for i in range(size)]
    walks = count_walks(monkeypatch)
    setup = make_setup(script=[*lines, "End."], rules="game")
    assert not fixed_scripts([setup], pytest.fail).scripts
    assert 0 < max(walks.values()) <= 3
