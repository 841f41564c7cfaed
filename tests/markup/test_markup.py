"""Tokenizing and binding: what is accepted, and what a fault says."""

from itertools import pairwise

import pytest
from support import BOTH_RULES, settled, transcript

from settext import Dialogue, Markup, Script, SetTextError, State, organise_lines, wrap


@BOTH_RULES
def test_what_the_game_accepts(rules):
    text = "|COLOR, 1 ,surplus|a|Flag,2, True||checkTRUE, 2 ,0,more|"
    assert transcript(text, rules=rules, script=["b"]) == "[ab] ."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hi |color,1 there|next|Bye", "1:4: the bar that opens"),
        ("A stray | bar|next|Bye", "1:9: the bar that opens"),
        ("Hi |colour,1|", "1:4: 'colour' is not a command; did you mean 'color'?"),
        ("Hi||", "1:3: || names no command"),
        ("|color|", "lacks a parameter; write |color,COLOR|"),
        ("|color,10|", "color must be a whole number from 0 to 9"),
        ("|color1|", "'color' needs a plain comma"),
        ("|next，-4|", "'next' needs a plain comma"),
        ("|tail,-4，Sad|", "full-width comma"),
        ("|wait,nan|", "seconds must be a number"),
        ("|flag,750,true|", "from 0 to 749"),
        ("|flag,met,true|", "from 0 to 749"),
        ("|setvar,0,2147483648|", "fits in 32 bits"),
        ("|goto,3|", "has no id 3"),
        ("|goto,-3|", "not at hand"),
        ("a|minibubble,@b{colr}1{,1|", "1:16: 'colr' is not a command"),
        ("|prompt,map,0,3,0,0,@A,@B|", "3 of each"),
        ("|prompt,map,0,1,0,@A,$4|", "cancel option"),
        ("a |button,4,1|", "1:3: |button,4,1| crashes the game's line breaker"),
        ("|size,x,1|", "crashes the game's line breaker"),
        ("|addvar,0,0,/|", "divided by 0"),
        ("|tail,null,Sad|", "cannot be given an animation"),
    ],
)
def test_a_fault_names_its_place_and_cause(text, message):
    with pytest.raises(SetTextError) as caught:
        settled(text, rules="game", script=["a"])
    assert str(caught.value).startswith("<text>:1:")
    assert message in str(caught.value)


def test_a_line_that_runs_again_follows_the_state_and_the_speaker():
    line = Script(["|checktrue,1,1||tail,Odo||tail,this||plural,v0,pie,pies|", "Shut."])[0]
    states = State(vars={0: 1}), State(vars={0: 2}), State(flags={1: True}), State(vars={0: 1})
    said = [(box.speaker, box.text) for state in states for box in wrap(line, state=state)]
    assert said == [("Odo", "pie"), ("Odo", "pies"), ("caller", "Shut."), ("Odo", "pie")]


def test_events_compare_hash_and_print_by_their_fields():
    one, same, other = Dialogue("|sound,a||sound,a||sound,b|").settle()
    assert (one == same, one == other, len({one, same, other})) == (True, False, 2)
    assert repr(one).startswith("Sound(") and "='a'" in repr(one)


def test_places_count_line_feeds():
    with pytest.raises(SetTextError, match="<text>:2:3:"):
        settled("one\nab|nope|")


def test_names_under_fit():
    script = {
        "shop": "|checktrue,met_mira,again|New.",
        "again": "|addvar,gold,price|Again: |var,gold|.",
    }
    text = "|flag,met_mira,true||setvar,price,3||tail,Mira||goto,shop|"
    box = wrap(text, script=script)[0]
    assert (box.text, box.speaker) == ("Again: 3.", "Mira")


def test_the_short_prompt_of_fit():
    script = {"a": "A.", "b": "B."}
    assert (
        transcript("Q|prompt,a=Yes} sure,b=No,$1|", "cancel", script=script)
        == "[Q] {Yes, sure,No} [B.] ."
    )


@pytest.mark.parametrize(
    ("rules", "value", "boxes"),
    [
        ("fit", "A|next|B", ["A|next|B"]),
        ("fit", Markup("A|next|B"), ["A", "B"]),
        ("game", "A|next|B", ["A", "B"]),
    ],
)
def test_whether_a_value_is_markup(rules, value, boxes):
    state = State(strings={0: value})
    assert [
        box.text for box in wrap("|clonestring,0,1||string,1|", rules=rules, state=state)
    ] == boxes


@pytest.mark.parametrize(
    ("text", "options", "result"),
    [
        ("Hi |sstring,0|!", {"state": State(strings={0: "Mira"})}, "Hi Mira!"),
        ("one two|shopline|three", {"shop": True}, "one two|shopline|three"),
        ("one two|unpauseline|three", {"paused": True}, "one \ntwo|unpauseline|three"),
        ("a|ne\nxt|b", {}, "a|next|b"),
        ("ab |button,4| ab", {}, "ab |button,4| \nab"),
        ("ab |button,4| ab", {"key_labels": [""] * 10}, "ab |button,4| ab"),
        ("one two three four", {"language": 3}, "one two three four"),
    ],
)
def test_organise_lines_in_context(text, options, result):
    assert organise_lines(text, 2.8, **options) == result


def test_the_tables_hold_real_widths():
    widths = [wrap(letter, rules="game")[0].lines[0].width for letter in "iWж"]
    assert widths[0] < 0.2 < 0.5 < widths[1]
    assert widths[2] == 0.3
    assert wrap("ж", rules="game", language="ru")[0].lines[0].width > 0.4
    assert wrap("한", rules="game", language="ko")[0].lines[0].width == 0.73


def test_a_box_is_not_cut_after_an_opening_bracket():
    boxes = wrap(
        "ああああああ。「そうだ」といった", font="cells", width=10, height=2, language="ja"
    )
    assert [box.text[-1] + next_box.text[0] for box, next_box in pairwise(boxes)] == ["。「"]
