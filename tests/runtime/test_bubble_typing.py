"""Minibubbles type, in the time that they were given."""

import math

import pytest
from support import BOTH_RULES, settled

from settext import Cells, Dialogue


def opened(words, **options):
    return Dialogue("|minibubble,0,Odo|Hi.", script=[words], **options)


def typed(dialogue):
    return dialogue.bubbles[0].typed.text.strip()


@BOTH_RULES
@pytest.mark.parametrize("frames", [1, 7, 100])
def test_a_letter_takes_a_sixtieth_of_a_second_at_any_frame_rate(frames, rules):
    dialogue = opened("Oh my, no", rules=rules)
    for _ in range(frames):
        dialogue.update(3.5 / 60 / frames)
    assert (typed(dialogue), dialogue.bubbles[0].box.prose()) == ("Oh m", "Oh my, no")


def test_pauses_hold_and_outlast_a_save():
    dialogue = opened("Oh|wait,1| no")
    dialogue.update(0.5)
    dialogue = Dialogue.load(dialogue.save())
    dialogue.update(0.5)
    assert typed(dialogue) == "Oh"
    dialogue.update(0.2)
    assert typed(dialogue) == "Oh no"


def test_each_part_after_a_blank_types_from_its_start():
    dialogue = opened("Oh|wait,1||blank|My word")
    dialogue.update(1 + 3.5 / 60)
    assert typed(dialogue) == "My"


def test_a_letter_comes_with_its_accent():
    dialogue = opened("e\u0301a")
    dialogue.update(0)
    assert typed(dialogue) == "e\u0301"


@pytest.mark.parametrize("speed", [0.05, 1, 4, math.inf])
def test_it_is_whole_for_as_long_at_any_text_speed(speed):
    dialogue = opened("word " * 59 + "word.")
    dialogue.text_speed = speed
    dialogue.update(300 / 60 / max(speed, 1))
    assert dialogue.bubbles[0].typed == dialogue.bubbles[0].box


def test_it_is_whole_in_a_transcript_and_after_settle(cli):
    text = "|minibubble,@Oh my,Odo|Hi."
    assert typed(settled(text)) == "Oh my" and "Oh my" in cli("play", "--text", text).out


def test_a_resized_box_lays_it_out_again_at_the_same_letter():
    dialogue = opened("One two three", font=Cells(), width=60)
    dialogue.update(5.5 / 60)
    dialogue.configure(width=10)
    bubble = dialogue.bubbles[0]
    assert (bubble.box.text, bubble.typed.text) == ("One\ntwo\nthree", "One\ntw\n")
