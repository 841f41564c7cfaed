"""Going back, beyond the pinned cases."""

import pytest
from support import BOTH_RULES, settled

from settext import Cells


def test_the_games_fields_key_by_key():
    dialogue = settled("A|next|B|next|C|next|D", "confirm", "confirm", rules="game")
    rows = []
    for key in ("back", "back", "back", "confirm", "confirm", "confirm"):
        getattr(dialogue, key)()
        dialogue.settle()
        trace = dialogue.trace
        rows.append(
            (
                trace["currentdialogue"],
                len(trace["diagstring"]),
                dialogue.box.text,
                dialogue.in_history,
            )
        )
    assert rows == [
        (1, 3, "B", True),
        (0, 3, "A", True),
        (0, 3, "A", True),
        (1, 3, "B", True),
        (2, 3, "C", True),
        (3, 3, "D", False),
    ]


@pytest.mark.parametrize(
    ("text", "recorded"),
    [
        ("|icon,1||button,4||size,2||shaky||wavy||rainbow||glitchy,1||line||backline|", None),
        ("|halfline||quarterline|", "|halfline||halfline||quarterline||quarterline|"),
        ("|single|a b|halfline||line|", " |halfline|"),
        ("|color,1||center||unpauseline||sizemulti,1,1||fadeletter||stars,1||spd,0|", ""),
        ("|WAVY,x|", None),
    ],
)
def test_what_the_game_records(text, recorded):
    tempdiag = settled(text, rules="game").trace["tempdiag"]
    assert tempdiag == "|size,1,1|" + (text if recorded is None else recorded)


def test_the_game_shows_an_entry_grey_broken_anew_and_with_single_spaces():
    text = "|color,1|the   old mill wheel turns when the brook runs fast|next|B"
    dialogue = settled(text, "confirm", "back", rules="game")
    assert "\n" in dialogue.trace["diagstring"][0]
    assert dialogue.box.text.startswith("the old mill")
    assert {run.style.color for line in dialogue.box.lines for run in line.runs} == {7}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("A|next|B|break|C", "at a break"),
        ("A|next|B|prompt,yesno,0,0|", "at a prompt"),
        ("A|next||tail,1|B", "a named speaker wiped"),
    ],
)
def test_where_only_fit_goes_back(text, reason):
    assert reason in settled(text, "confirm", rules="game", script=[""]).why_not_back
    assert settled(text, "confirm", "back", script=[""]).box.text == "A"


@BOTH_RULES
def test_an_answer_wipes_only_the_games_history(rules):
    dialogue = settled("A|next|B|prompt,yesno,0,0|", "confirm", rules=rules, script=["C"])
    dialogue.choose(0)
    dialogue.settle()
    assert dialogue.can_back == (rules == "fit")


def test_fit_shows_what_was_read():
    text = "|tail,Mira||color,1||wavy|red |icon,24| apple pie and cream|break||tail,Odo||blank|B"
    dialogue = settled(text, font=Cells(), width=8, height=1)
    read = []
    while dialogue.box.text != "B":
        read.append(dialogue.box)
        dialogue.confirm()
        dialogue.settle()
    assert len(read) == 4
    for number, box in reversed(list(enumerate(read, 1))):
        dialogue.back()
        assert (dialogue.box, dialogue.history_position) == (box, (number, 5))


def test_a_prompt_is_put_away_while_in_history():
    dialogue = settled("A|next|B|prompt,yesno,0,0|", "confirm", "back", script=[""])
    assert dialogue.prompt is None
    dialogue.confirm()
    assert dialogue.prompt.options == ["Yes", "No"]


def test_a_box_that_was_read_at_a_break_needs_no_second_key():
    assert settled("aaa|break| bbb", "confirm", font=Cells(), width=4, height=1).box.text == "bbb"


@BOTH_RULES
def test_end_closes_only_fits_history(rules):
    assert settled("|end|A|next|B|next|C", "confirm", rules=rules).can_back == (rules == "game")


def test_the_wait_before_a_clear_shows_the_box_as_it_was_typed():
    look = settled("|tail,Ann|Hello.|tail,Bob||hide||blank|Hi.").box.look
    assert (look.speaker, look.hidden) == ("Ann", False)
