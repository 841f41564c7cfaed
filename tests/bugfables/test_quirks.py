"""Side effects that the commands' pages describe."""

import pytest
from support import BOTH_RULES, settled, transcript

from settext import Script, State, WidthTable, wrap

SCRIBBLE = "\ufffc"


@BOTH_RULES
@pytest.mark.parametrize(
    ("command", "is_hidden"),
    [
        *[(each, False) for each in ("tail,2", "tail,null", "tail,2,Sad", "gettail,2")],
        ("tailextra,0", False),
        *[(each, False) for each in ("blank,2", "faketail", "giveitem,0,1,0", "giveitem,-1,5,0")],
        *[(each, False) for each in ("battle,1", "cardbattle,1", "beegame", "dungeongame")],
        *[(each, False) for each in ("follow", "addfollower,this,true")],
        *[(each, True) for each in ("tail,2,instant", "blank", "giveitem,all", "addfollower,this")],
    ],
)  # fmt: skip
def test_what_shows_a_hidden_box_again(command, is_hidden, rules):
    box = settled(f"|hide||{command}|Hello", rules=rules, script=["Hello"]).box
    assert (box.text, box.look.hidden) == ("Hello", is_hidden)


@BOTH_RULES
def test_a_letter_prompt_shows_a_hidden_box_again(rules):
    dialogue = settled("|hide||letterprompt,0,0,@Name,4|", rules=rules, script=["Hello"])
    dialogue.enter("Odo")
    dialogue.settle()
    assert (dialogue.box.text, dialogue.box.look.hidden) == ("Hello", False)


def test_a_gift_that_does_not_fit_leaves_the_box_hidden():
    state = State(items=[0], max_items=1)
    assert settled("|hide||giveitem,0,1,0|a", script=["b"], state=state).box.look.hidden


@pytest.mark.parametrize(
    ("listing", "keys", "rules", "ending"),
    [
        (22, "choose:0", "game", "[Long ago.] [One.] ."),
        (22, "cancel", "game", "[One.] ."),
        (22, "choose:0", "fit", "[Zero.] ."),
        (14, "choose:0", "game", "[Q!] ."),
        (14, "choose:0", "fit", "[Zero.] ."),
    ],
)
def test_some_of_the_games_lists_choose_their_own_line(listing, keys, rules, ending):
    tables = {"CommonDialogue": [""] * 65 + ["|lore|"], "LoreText": ["Title@Long ago."]}
    script, state = Script(["Zero.", "One."], tables=tables), State(vars={15: 1}, quests={3: 0})
    played = transcript(
        f"Q|pickitem,{listing},0,1|!", keys, rules=rules, script=script, state=state
    )
    assert played.partition("} ")[2] == ending


@pytest.mark.parametrize(
    ("text", "game", "fit"),
    [
        ("|single|a|color,1|b", ["11"], ["01"]),
        ("|single|a|color,1|b|color,3|", ["33"], ["01"]),
        ("|single|a|line|b|color,1|c|line|d", ["0", "11", "1"], ["0", "01", "1"]),
        ("a|single|b|color,1|c|single|d|color,2|e", ["01112"], ["00112"]),
        ("a|color,1|b", ["01"], ["01"]),
    ],
)
def test_single_rendering_gives_a_line_its_last_colour(text, game, fit):
    def colors(rules):
        lines = wrap(text, rules=rules)[0].lines
        assert all(run.text for line in lines for run in line.runs)
        return [
            "".join(str(run.style.color) * len(run.text) for run in line.runs) for line in lines
        ]

    assert (colors("game"), colors("fit")) == (game, fit)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("|mothfly,4|", "*  * **"),
        ("|mothfly|!", "*  !"),
        ("a|wavy||mothfly,3|", "a*  * *"),
        ("ab|mothfly,3|", "ab***"),
        ("|icon,1||icon,1||mothfly,2|", "****"),
        ("|mothfly,2||mothfly,2|", "*  * **"),
        ("abc|next||mothfly,2|", "*  *"),
        ("|mothfly,-1|a", "a"),
    ],
)
def test_mothfly_pads_the_start_of_a_box(text, shown):
    assert wrap(text, rules="game")[-1].text.replace(SCRIBBLE, "*") == shown
    assert wrap(text, rules="fit")[-1].text.replace(SCRIBBLE, "*") == shown.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        *[
            (f"|ignorenext,1||{each}|", f"|{each}|")
            for each in ("wavy", "size,2", "icon,1", "button,4", "backline", "halfline")
        ],
        ("|ignorenext,2||line||color,1|", ""),
        ("|testdiag||size,2|", "|size,2|"),
    ],
)
def test_the_history_keeps_a_command_that_is_passed_over(text, entry):
    dialogue = settled(f"a{text}b|next|c", "confirm", rules="game")
    assert dialogue.trace["diagstring"] == [f"|size,1,1|a{entry}b"]


def test_a_command_that_was_passed_over_runs_in_the_history():
    dialogue = settled("|ignorenext,1||wavy|a|next|b", rules="game")
    assert not dialogue.box.lines[0].runs[0].style.wavy
    dialogue = settled("|ignorenext,1||wavy|a|next|b", "confirm", "back", rules="game")
    assert dialogue.box.lines[0].runs[0].style.wavy


@pytest.mark.parametrize(
    ("command", "rules", "lines"),
    [
        ("center,reset", "game", [("a", 1), ("b", 2), ("c", 1), ("d", 2)]),
        ("center,any", "game", [("a", 1), ("b", 2), ("c", 1), ("d", 2)]),
        ("center", "game", [("a", 1), ("bc", 2), ("d", 3)]),
        ("center,reset", "fit", [("a", 1), ("bc", 2), ("d", 3)]),
    ],
)
def test_center_with_a_parameter_goes_back_to_the_first_line(command, rules, lines):
    box = wrap(f"a|line|b|{command}|c|line|d", rules=rules)[0]
    assert [(line.text, line.bottom) for line in box.lines] == lines


def test_letters_are_placed_by_the_slot_and_not_by_the_language():
    def shown(text, **options):
        return wrap(text, rules="game", font=WidthTable({"a": 1.0}), role="label", **options)[0]

    def feed(**options):
        first, second = shown("a\na", **options).lines
        return second.bottom - first.bottom

    assert feed(language="pl", slot="ja") == pytest.approx(1.25 * feed(language="ja", slot="en"))
    russian = shown("|single|a", language="pl", slot="ru").lines[0].width
    assert russian == pytest.approx(
        0.9 * shown("|single|a", language="ru", slot="en").lines[0].width
    )
