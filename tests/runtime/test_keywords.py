"""Words that the game passes over and `fit` refuses, and names that `fit` compares."""

import pytest
from support import transcript

from settext import Script, SetTextError, State

SCRIPT = Script(["Zero.", "One."], tables={"MenuText": {0: "mill", 5: "Aye", 6: "Nay"}})

IGNORED_BY_THE_GAME = [
    ("addvar,0,3,%", "operation must be +, -, * or /", "addvar,0,3,+"),
    ("size,1,1,lok", "lock must be lock, force or unlock", "size,1,1,Lock"),
    ("glitchy,more", "level must be 0 or 1", "glitchy,"),
    ("center,left", "must be reset", "center,reset"),
    ("string,0,ture", "option must be true or false", "string,0,true"),
    ("string,0,clmap,2", "option must be clamp", "string,0,clamp,2"),
    ("call,1,keep", "option must be true or false", "call,1,false"),
    ("menu,0,4", "option must be 0, 1, 2, 3", "menu,0,3"),
    ("itemname,1,0,medal", "medal must be 0 or 1", "itemname,1,0,1"),
    ("itemvalue,1,0,true", "medal must be 0 or 1", "itemvalue,1,0,0"),
    ("checkpos,w,3,1", "axis must be x, y or z", "checkpos,Z,3,1"),
    ("face,1,2,yes", "mutual must be true or false", "face,1,2,false"),
    ("setbreak,5,again", "again must be true or false", "setbreak,5,true"),
    ("prompt,meun,0,1,1,@A", "source is yesno, map, menu, main or card", "prompt,map,0,1,1,@A"),
    ("prompt,yesno,0,1,0", "cancel option", "prompt,yesno,0,1,$0"),
    ("prompt,map,0,1,1,@A,0", "cancel option", "prompt,map,0,1,1,@A,none"),
]
TAKEN_AS_A_NAME = [
    ("setvar,mul,0,3", "operation must be add or sub", "setvar,add,3"),
    ("checkvar,atmost,gold,0,1", "test must be atleast or moreand", "checkvar,atleast,gold,0,1"),
    ("var,gold,pda,3", "parameter 2 must be pad", "var,gold,price"),
    ("money,var,minus,gold", "sign must be - or +", "money,var,+,gold"),
    ("additem,0,vra,3", "parameter 2 must be var", "additem,0,lantern"),
    ("exp,gain,3", "operation must be add or sub", "exp,gain"),
]


@pytest.mark.parametrize(("call", "cause", "sound"), IGNORED_BY_THE_GAME + TAKEN_AS_A_NAME)
def test_fit_refuses_an_unknown_word(call, cause, sound):
    with pytest.raises(SetTextError, match=r"^<text>:1:4: ") as raised:
        transcript(f"Hi |{call}|", script=SCRIPT)
    assert cause in raised.value.cause
    assert "[Hi" in transcript(f"Hi |{sound}|", script=SCRIPT)


@pytest.mark.parametrize("call", [row[0] for row in IGNORED_BY_THE_GAME])
def test_the_game_passes_over_it(call):
    assert "[Hi" in transcript(f"Hi |{call}|", script=SCRIPT, rules="game")


def test_the_game_adds_for_an_unknown_operation_and_jumps_for_an_unknown_axis():
    assert transcript("|addvar,0,3,%||var,0|", rules="game") == "[3] ."
    assert transcript("|checkpos,w,3,1|no", rules="game", script=SCRIPT).endswith("[One.] .")


def test_a_word_for_the_host_may_be_any():
    assert transcript("|heal,mana|") == "<heal only='mana'> [] ."


@pytest.mark.parametrize(
    ("value", "held", "is_equal"),
    [
        ("b", {"a": 3, "b": 3}, True),
        ("b", {"a": 3, "b": 4}, False),
        ("b", {"b": 0}, True),
        ("b", {"a": "lantern", "b": "lantern"}, True),
        ("v2", {"a": 3, 2: 3}, True),
        ("var2", {}, True),
        ("money", {"a": 9}, True),
        ("lantern", {"a": "lantern"}, True),
        ("lantern", {"a": "lantern", "lantern": 2}, True),
        ("lantern", {"a": "rope"}, False),
        ("lantern", {}, False),
    ],
)
def test_a_name_is_an_item_or_a_variable(value, held, is_equal):
    def jumps(command):
        state = State(vars=dict(held), money=9)
        return transcript(f"|{command},a,{value},1|no", script=SCRIPT, state=state) == "[One.] ."

    assert jumps("checkvar") == is_equal
    assert jumps("checktrue,var") == jumps("checkflag,var") == (not is_equal)
