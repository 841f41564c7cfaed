"""Text advance: the pace of letters, pauses and skips."""

import pytest
from support import BOTH_RULES

from settext import Dialogue, SetTextError, State


def shown_after(text, seconds, **options):
    dialogue = Dialogue(text, **options)
    dialogue.update(seconds)
    return dialogue.box.text


@BOTH_RULES
@pytest.mark.parametrize(
    ("text", "seconds", "shown"),
    [
        ("abcdef", 0, "a"),
        ("abcdef", 0.04, "abc"),
        ("a b c d", 0.04, "a b c"),
        ("a, bcd", 0.18, "a,"),
        ("a, bcd", 0.19, "a, b"),
        ("a'bcd", 0.04, "a'b"),
        ("|spd,1|abc", 1.5, "ab"),
        ("|spd,0|a, b. c", 0, "a, b. c"),
        ("|single|abc", 0, "abc"),
        ("a|wait,1|b", 1, "a"),
        ("a|wait,1|b", 1.02, "ab"),
        ("a|faketail|b", 0.31, "a"),
        ("a|icon,1|b", 0.01, "a"),
        ("a|minibubble,@Hi,1||waitminibubble|b", 1.5, "a"),
        ("a|minibubble,@Hi,1||waitminibubble|b", 1.6, "ab"),
    ],
)
def test_pace(text, seconds, shown, rules):
    assert shown_after(text, seconds, rules=rules) == shown


def test_japanese_is_slower():
    assert shown_after("あいうえお", 0.06, language="ja") == "あいう"


def test_the_last_letters_have_no_pause():
    dialogue = Dialogue("Hi!")
    dialogue.update(0.06)
    assert dialogue.wait == "close"


def test_a_grapheme_is_typed_whole():
    assert shown_after("e\u0301👩\u200d🔬x", 0.02, font="cells") == "e\u0301👩\u200d🔬"


@BOTH_RULES
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("abc, |wait,5|def|next|ghi", "abc, def"),
        ("abc|stopskip|def", "abcd"),
        ("abc|fwait,1|def", "abc"),
        ("abc|forcewait,1|def", "abc"),
        ("|noskip|abcdef", "a"),
    ],
)
def test_confirm_while_typing_skips(text, shown, rules):
    dialogue = Dialogue(text, rules=rules)
    dialogue.update(0)
    dialogue.confirm()
    assert dialogue.box.text == shown


def test_next_ends_noskip_and_a_skip():
    dialogue = Dialogue("|noskip|ab|next|cdef|next|ghi")
    dialogue.settle()
    for expected in ("c", "cdef", "g"):
        dialogue.confirm()
        assert dialogue.box.text == expected


def test_a_held_skip_passes_a_box_every_16_frames_up_to_a_prompt():
    dialogue = Dialogue("One|next|Two|next|Three|prompt,yesno,0,0|", script=[""])
    dialogue.hold_skip(True)
    boxes = []
    for _ in range(60):
        dialogue.update(1 / 60 + 1e-6)
        boxes.append(dialogue.box.text)
    assert boxes == ["One"] * 15 + ["Two"] * 16 + ["Three"] * 29


@BOTH_RULES
def test_effects_happen_once_when_typing_reaches_them(rules):
    state = State()
    dialogue = Dialogue("ab|money,5||sound,x|cd|money,2||sound,y|e", state=state, rules=rules)
    assert (dialogue.update(0.03), state.money) == ([], 0)
    assert ([event.name for event in dialogue.update(0.02)], state.money) == (["x"], 5)
    state.money += 100
    dialogue.confirm()
    assert ([event.name for event in dialogue.update(0)], state.money) == (["y"], 107)


def test_the_next_stretch_sees_what_the_host_changed():
    dialogue = Dialogue("|var,0||break| |var,0|")
    dialogue.settle()
    dialogue.state.vars[0] = 7
    dialogue.confirm()
    dialogue.settle()
    assert dialogue.box.text == "0 7"


def test_a_bubble_shows_its_pages_in_turn_and_closes():
    dialogue = Dialogue("|minibubble,@One{fwait}1{{blank{Two,-4|a")
    seen = []
    for seconds in (0.5, 1, 2):
        dialogue.update(seconds)
        seen.append([bubble.box.text for bubble in dialogue.bubbles])
    assert seen == [["One"], ["Two"], []]


def test_time_spent_reading_does_not_count_as_held():
    dialogue = Dialogue("|next|".join("ABCDEF"))
    dialogue.update(5)
    dialogue.hold_skip(True)
    dialogue.update(0.3)
    assert dialogue.box.text == "B"


@pytest.mark.parametrize("ending", ["|blank|Bye.", "|end|"])
def test_under_fit_a_skip_keeps_the_pause_that_is_for_reading(ending):
    dialogue = Dialogue(f"The code|wait,9| is 4711.|wait,3|{ending}")
    dialogue.update(0)
    dialogue.confirm()
    dialogue.update(2.9)
    assert (dialogue.box.text, dialogue.finished) == ("The code is 4711.", False)


def test_text_speed_leaves_timed_pauses_alone():
    dialogue = Dialogue("Hello|fwait,2|!")
    dialogue.text_speed = 100
    dialogue.update(1.9)
    assert dialogue.box.text == "Hello"


def test_money_stays_in_range_whatever_the_host_did_meanwhile():
    dialogue = Dialogue("Paying|money,-10|", state=State(money=10))
    dialogue.update(0)
    dialogue.state.money = 3
    dialogue.settle()
    assert dialogue.state.money == 0


def test_settling_closes_the_bubbles_that_are_waited_for():
    dialogue = Dialogue("Hm|minibubble,@Oh,1||waitminibubble| yes.")
    dialogue.settle()
    assert (dialogue.box.text, dialogue.bubbles) == ("Hm yes.", [])


@pytest.mark.parametrize(
    "key", [Dialogue.confirm, Dialogue.skip, lambda d: d.hold_skip(True), lambda d: d.update(0)]
)
def test_a_text_speed_of_zero_is_refused_wherever_typing_starts(key):
    dialogue = Dialogue("One two")
    dialogue.text_speed = 0
    with pytest.raises(SetTextError, match="text_speed must be above 0"):
        key(dialogue)
