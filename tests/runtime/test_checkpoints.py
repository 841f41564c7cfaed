"""Play goes on from a checkpoint any number of times, for both players."""

import json
import random
import tracemalloc

import pytest
from support import FLOW, STYLES, random_markup, seeds

from settext import Dialogue, Script

STORY = """title: Start
---
Odo: You have {$gold} coins, and that is not much.
<<sound till>>
-> Earn.
    <<set $gold += 1>>
    <<wait 0.2>>
-> Spend.
    <<set $gold -= 1>>
-> Wait.
<<jump Start>>
===
title: Unused
---
<<declare $gold = 0>>
===
"""
LOOP = [
    "You have |var,0| coins.|sound,till||next|Well?|prompt,map,0,3,1,2,3,@Earn.,@Spend.,@Wait.|",
    "|addvar,0,1|Earned.|next||goto,0|",
    "|addvar,0,-1|Spent.|next||goto,0|",
    "Waited.|next||goto,0|",
]


class Start:
    """Calling it begins a dialogue, the same each time."""

    def __init__(self, script, id, **options):
        self.script, self.id, self.options = script, id, options

    def __call__(self):
        return Dialogue(self.script[self.id], seed=1, reversible=["sound", "flip"], **self.options)


@pytest.fixture(params=["fit", "game", "yarn"])
def start(request, tmp_path):
    """Give the start of a loop in which coins are earned, spent, or left alone."""
    if request.param != "yarn":
        return Start(Script(LOOP), 0, rules=request.param)
    (tmp_path / "loop.yarn").write_text(STORY)
    return Start(Script.load(tmp_path / "loop.yarn"), "Start", width=4, height=1)


def at_prompt(dialogue, *choices):
    for choice in (*choices, None):
        dialogue.settle()
        while not dialogue.prompt:
            dialogue.confirm()
            dialogue.settle()
        if choice is not None:
            dialogue.choose(choice)
    return dialogue


def play(dialogue, seed, steps):
    dice, seen = random.Random(seed), []
    for _ in range(steps):
        goes_back = dice.random() < 0.15
        chooses = bool(dialogue.prompt) and not goes_back
        if goes_back:
            dialogue.back()
        elif chooses:
            dialogue.choose(dice.randrange(3))
        else:
            dialogue.confirm()
        events = dialogue.update(dice.choice([0, 0.1, 5]))
        history = [each.text for each in dialogue.history]
        state = dialogue.state.copy()
        seen.append((chooses, events, dialogue.box.text, dialogue.wait, history, state))
    return seen


def check_loading(begin, seed):
    """A save is a checkpoint from any moment."""
    dialogue, twin = begin(), begin()
    play(dialogue, seed, seed % 20), play(twin, seed, seed % 20)
    saved, script = dialogue.save(), begin.script
    expected = play(twin, 0, 15)
    assert play(dialogue, 0, 15) == expected
    dialogue = Dialogue.load(saved, script=script)
    assert play(dialogue, 0, 15) == expected
    return dialogue, twin


def check_rolling_back(begin, seed):
    """A rollback resumes from one that shares its history with all that was played since."""
    dialogue, twin = (at_prompt(begin(), *[seed % 3] * (seed % 4)) for _ in range(2))
    twin.choose(0)
    expected = play(twin, 0, 15)
    for moves in (1, 0, 2, 0, 3):
        dialogue.choose(moves % 3)
        seen = play(dialogue, moves, 15)
        assert moves or seen == expected
        for _ in range(1 + sum(chooses for chooses, *_ in seen)):
            assert dialogue.can_rollback
            dialogue.rollback()
    dialogue.choose(0)
    assert play(dialogue, 0, 15) == expected
    return dialogue, twin


@pytest.mark.parametrize("seed", seeds(20))
def test_play_goes_on_from_a_checkpoint_as_if_nothing_had_been_played_since(start, seed):
    has_rollback = at_prompt(start(), 0).can_rollback
    for check in (check_loading, check_rolling_back)[: 1 + has_rollback]:
        dialogue, twin = check(start, seed)
        at_prompt(dialogue, 2), at_prompt(twin, 2)
        assert journal_or_story(dialogue) == journal_or_story(twin)


def journal_or_story(dialogue):
    """The part of a save that counts answers, readings, and the lines and nodes played."""
    saved = json.loads(dialogue.save())
    return saved.get("journal"), saved.get("story")


@pytest.mark.filterwarnings("ignore:no font has")
@pytest.mark.parametrize("rules", ["fit", "game"])
def test_so_does_any_markup(rules):
    for seed in seeds(40):
        text = random_markup(seed, [*STYLES, *FLOW * 4], 80)
        check_loading(Start(Script([text]), 0, rules=rules), seed)
        if rules == "fit":  # The game's rules have no rollback.
            check_rolling_back(Start(Script([f"{text}|prompt,map,0,3,0,0,0,@A,@B,@C|"]), 0), seed)


def test_a_checkpoint_does_not_copy_the_history(start):
    def size_after(rounds):
        dialogue = start()
        at_prompt(dialogue, *[2] * rounds)
        tracemalloc.start()
        # Under the game's rules, nothing public keeps one.
        kept = [dialogue._player.checkpoint() for _ in range(20)]
        size = tracemalloc.get_traced_memory()[0] / len(kept)
        tracemalloc.stop()
        return size

    assert size_after(200) < size_after(2) + 800
