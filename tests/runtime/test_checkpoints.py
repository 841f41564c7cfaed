"""What rollback and exploration need of a checkpoint, for both players."""

import json
import random
import tracemalloc

import pytest
from support import FLOW, STYLES, random_markup

from settext import Dialogue, Script
from settext.runtime.checkpoint import Differences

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


@pytest.fixture(params=["fit", "game", "yarn"])
def start(request, tmp_path):
    """Give a function that begins a loop in which coins are earned, spent, or left alone."""
    if request.param != "yarn":
        return lambda: Dialogue(Script(LOOP)[0], rules=request.param, seed=1)
    (tmp_path / "loop.yarn").write_text(STORY)
    story = Script.load(tmp_path / "loop.yarn")
    return lambda: Dialogue(story["Start"], seed=1, width=4, height=1)


def at_prompt(dialogue, *choices):
    for choice in (*choices, None):
        dialogue.settle()
        while not dialogue.prompt:
            dialogue.confirm()
            dialogue.settle()
        if choice is not None:
            dialogue.choose(choice)
    return dialogue._player.checkpoint()


def go_back(dialogue, checkpoint, state):
    unchanged = Differences(area=False, words=False)
    player = dialogue._player.resume(checkpoint, checkpoint.setup, state.copy(), unchanged)
    dialogue._start(player, is_loaded=False)


def play(dialogue, seed, steps):
    dice, seen = random.Random(seed), []
    for _ in range(steps):
        if dice.random() < 0.15:
            dialogue.back()
        elif dialogue.prompt:
            dialogue.choose(dice.randrange(3))
        else:
            dialogue.confirm()
        events = dialogue.update(dice.choice([0, 0.1, 5]))
        history = [each.text for each in dialogue.history]
        seen.append((events, dialogue.box.text, dialogue.wait, history, dialogue.state.copy()))
    return seen


def check_resuming(begin, seed):
    dialogue, twin = begin(), begin()
    play(dialogue, seed, seed % 20), play(twin, seed, seed % 20)
    checkpoint, state = dialogue._player.checkpoint(), dialogue.state.copy()
    expected = play(twin, 0, 15)
    for other in range(1, 4):
        play(dialogue, other, 10)
        go_back(dialogue, checkpoint, state)
        assert dialogue._player.checkpoint() == checkpoint
        assert play(dialogue, 0, 15) == expected
        go_back(dialogue, checkpoint, state)
    return dialogue, twin


def test_play_goes_on_from_a_checkpoint_as_if_nothing_had_been_played_since(start):
    for seed in range(20):
        dialogue, twin = check_resuming(start, seed)
        play(dialogue, 0, 15)
        at_prompt(dialogue, 2), at_prompt(twin, 2)
        assert journal_or_story(dialogue) == journal_or_story(twin)


def journal_or_story(dialogue):
    """The part of a save that counts answers, readings, and the lines and nodes played."""
    saved = json.loads(dialogue.save())
    return saved.get("journal"), saved.get("story")


@pytest.mark.filterwarnings("ignore:no font has")
@pytest.mark.parametrize("rules", ["fit", "game"])
def test_so_does_any_markup(rules):
    for seed in range(40):
        text = random_markup(seed, [*STYLES, *FLOW * 4], 80)
        check_resuming(lambda text=text: Dialogue(text, rules=rules, seed=0), seed)


def test_checkpoints_are_equal_at_the_same_place_with_the_same_state(start):
    first = at_prompt(start())
    assert {first} == {at_prompt(start(), 2), at_prompt(start(), 0, 1), at_prompt(start(), 1, 2, 0)}
    assert len({first, at_prompt(start(), 0), at_prompt(start(), 0, 0), at_prompt(start(), 1)}) == 4


def test_checkpoints_differ_at_each_letter(start):
    dialogue, seen = start(), {}
    for _ in range(12):
        dialogue.update(0.02)
        seen[dialogue._player.checkpoint()] = dialogue.box.text
    assert len(seen) >= len(set(seen.values())) > 5


def test_checkpoints_differ_in_what_commands_have_left_for_later_ones():
    script = [
        "|prompt,map,0,2,1,2,@A,@B|",
        "|setbreak,5||goto,3|",
        "|goto,3|",
        "Hi.|prompt,yesno,0,0|",
    ]
    narrow, plain = (at_prompt(Dialogue(script[0], script=script, seed=0), it) for it in (0, 1))
    assert narrow != plain


def test_a_checkpoint_does_not_copy_the_history(start):
    def size_after(rounds):
        dialogue = start()
        at_prompt(dialogue, *[2] * rounds)
        tracemalloc.start()
        kept = [dialogue._player.checkpoint() for _ in range(20)]
        size = tracemalloc.get_traced_memory()[0] / len(kept)
        tracemalloc.stop()
        return size

    assert size_after(200) < size_after(2) + 800
