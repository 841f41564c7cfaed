"""Calls that the documentation says crash the game, each beside the nearest one that does not."""

import re
from pathlib import Path

import pytest
from support import transcript

from settext import Script, SetTextError, State

# The call, what the message says, and a call that works.
ROWS = """
activateselectedquest,64 | no id 64 in BoardQuests | activateselectedquest,63
addboard,InnQuests | quest must be a quest's id | addboard,InnQuest
addboard,64 | no id 64 in BoardQuests | addboard,63
addfollower,407 | from 0 to 406 | addfollower,406
addquest,-1 | a quest's id | addquest,0
addstat,5,1,-1 | stat must be a whole number from 0 to 4 | addstat,4,1,-1
addstat,v0,1,-2 | member must be | addstat,v0,1,money
align,left,true,-1 | starts with a digit | align,left,true,1.5
align,left,true,far | spacing must be | align,left,true,False
alwaysactive,-7,true | not below -6 | alwaysactive,-6,true
anim,1,Nonsense | one of the game's animations | anim,1,Surprized
anim,1,happy | one of the game's animations | anim,1,117
anstring,v0 | var3 | anstring,var0
anstring,91,2 | no id 91 in BadgeName | anstring,91,0
battle,1.116 | enemies must be | battle,1.115
battle,wasp | enemies must be | battle,all
battle,1,null,73 | from -1 to 72 | battle,1,null,72
blank,2,Nonsense | instant, a whole number | blank,2,instant
bleep,99,1 | from 0 to 16, or 3old | bleep,3old,1
bleep,407 | voice must be | bleep,406
bleep,caller | voice must be | bleep,@caller
cardbattle,caller | opponent must be | cardbattle,this
cardbattle,1,-2 | stage must be | cardbattle,1,-1
cardbattle,1,-1,@15 | deck must be | cardbattle,1,-1,@14
cardbattle,1,-1,1@x | deck must be | cardbattle,1,-1,1@20
chapterintro,0 | from 1 to 7 | chapterintro,7
checkanim,1,Happy,1 | animation must be a whole number | checkanim,1,!8,1
checkanim,-7,8,1 | not below -6 | checkanim,maki,8,1
checkvar,atleast,0,v1,1 | var3 | checkvar,atleast,0,var1,1
checkvar,moreand,0,money,1 | var3 | checkvar,moreand,0,3,1
completequest,64 | no id 64 | completequest,63
createitem,0,187 | no id 187 in Items | createitem,0,186
createitem,2,91,0,0,0 | no id 91 in BadgeName | createitem,3,91,0,0,0
deathsmoke,-7 | not below -6 | deathsmoke
emoticon,-7,1,9 | not below -6 | emoticon,this,1,9
entityalive,caller,1 | not a name | entityalive,4,1
event,229 | from 0 to 228 | event,228
exp,v3 | var3 | exp,var3
font,9 | font must be a whole number from 0 to 5 | font,5
gettail,2,Nonsense | animation must be | gettail,2,Sad
giveitem,0,187,1 | no id 187 in Items | giveitem,-1,187,1
giveitem,1,-1,1 | an item's id | giveitem,-1,-1,1
giveitem,2,91,1 | no id 91 in BadgeName | giveitem,2,90,1
giveitem,3,50,1 | from 0 to 49 | giveitem,3,49,1
giveitem,0,1,1,caller | not a name | giveitem,0,1,1,-4
giveitem,0,var,1,1,this | not a name | giveitem,0,var,1,1,-4
icon,-1 | from 0 up | icon,0
itemname,187 | no id 187 in Items | itemname,v0
itemvalue,91,0,1 | no id 91 in BadgeName | itemvalue,91,0
kill,maki | this or caller | kill,caller
level,add,money | var3 | level,add,var0
loadmap,246 | from 0 to 245 | loadmap,245
minibubble,@{jump}caller{Hi,2 | a bubble has none | minibubble,@{anim}caller}1{Hi,2
minibubble,@{destroydescbox}1{Hi,2 | a bubble has none | minibubble,@{destroydescbox{Hi,2
minibubble,@{tail}2}instant{Hi,2 | only in the main box | minibubble,@{tail}2{Hi,2
money,var,+,3 | sign must be - or left out | money,var,-,3
next,2,Nonsense | animation must be | next,2, Happy
parent,caller | not a name | parent,9
particle,puff,-7,0,0,0 | not below -6 | particle,puff,caller,0,0,0
removebadgeshop,2,1 | from 0 to 1 | removebadgeshop,1,1
removefollower,-1 | from 0 to 406 | removefollower
removeitemat,0,money | a whole number or a variable | removeitemat,0,v0
removestat,-1 | from 0 up | removestat,v0
setbreak,null,true | width must be a number | setbreak,null
shoppool,2,1 | from 0 to 1 | shoppool,var0,1
shoppool,reset,v0 | var3 | shoppool,reset,var0
shoppool,0,91 | no id 91 in BadgeName | shoppool,0,var0
battlesize,y,1 | a number or x | battlesize,x,y
switch,this | not a name | switch,3
tail,2,Nonsense | animation must be | tail,2,Happy
tailextra,this | other than this | tailextra,caller
tailextra,-1 | a follower's number | tailextra,0
teleportparty,2,Sideways | direction must be | teleportparty,2,cEnter
updateanim,-7 | not below -6 | updateanim,1000
waitminibubble,5 | no bubble 5 | waitminibubble
warp,v3 | map must be a whole number or a variable spelt as in var3 | warp,var3
transfer,-1,0,0,0 | from 0 up | transfer,999,0,0,0
"""
ONLY_IN_THE_GAME = [row.split(" | ") for row in ROWS.strip().splitlines()]
UNDER_BOTH = [
    ["string,0,clamp", "lacks a parameter", "string,0,clamp,2"],
    ["call,1,clamp", "lacks a parameter", "call,1,clamp,2"],
    ["var,0,pad", "lacks a parameter", "var,0,pad,2"],
    ["tail,null,Happy", "null", "tail,null,instant"],
]
NO_SUCH_LINE = [
    ["getfrommap,246,0", "from 0 to 245", "call,1"],
    ["getfrommap,0,-1", "from 0 up", "call,1"],
]
CRASHES = ONLY_IN_THE_GAME + UNDER_BOTH + NO_SUCH_LINE


def each(rows):
    return pytest.mark.parametrize(("call", "cause", "sound"), rows, ids=[row[0] for row in rows])


def play(call, rules, **options):
    options.setdefault("script", ["Zero.", "One."])
    return transcript(f"Hi |{call}|", rules=rules, state=State(items=[1]), **options)


@each(CRASHES)
def test_play_stops_at_the_crash(call, cause, sound):
    with pytest.raises(SetTextError) as raised:
        play(call, "game")
    assert cause in raised.value.cause
    assert raised.value.place.column == (17 if "{" in call else 4)
    assert play(sound, "game").endswith(".")


@each(CRASHES)
def test_check_reports_the_crash(call, cause, sound, tmp_path, cli):
    path = tmp_path / "lines.txt"
    path.write_text(f"Hi |{call}|\nOne.\nHi |{sound}|\n")
    status, output, _ = cli("check", path)
    assert status == 1
    errors = [line for line in output.splitlines() if "bad-argument" in line]
    assert len(errors) == 1
    assert f"lines.txt:1:{17 if '{' in call else 4}:" in errors[0]
    assert cause in errors[0]


@each(ONLY_IN_THE_GAME)
def test_a_game_of_ones_own_has_no_such_limit(call, cause, sound):
    assert play(call, "fit").endswith(".")


@each(UNDER_BOTH)
def test_a_call_that_makes_no_sense_fails_under_fit_too(call, cause, sound):
    with pytest.raises(SetTextError, match=cause):
        play(call, "fit")


def test_every_command_with_a_limit_has_a_row():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text("utf-8")
    rows = re.findall(r"^\| `\\\|(\w+)(.*?) \| (.*?) \| ", manual, re.M)
    # Commands with the same forms and parameters need one row between them.
    shapes = {name: (forms.replace(f"|{name}", ""), parameters) for name, forms, parameters in rows}
    limited = {shape for shape in shapes.values() if "`game`:" in shape[1]}
    tested = {shapes[row[0].split(",")[0]] for row in CRASHES}
    # The breaker refuses a size of `y` before the command is reached.
    assert limited - tested == {shapes["size"]}


def test_a_mod_may_add_items():
    script = Script(["Zero."], tables={"Items": ["Leaf@@@a"] * 200})
    assert play("anstring,199", "game", script=script) == "[Hi a] ."
    with pytest.raises(SetTextError, match="0 to 199"):
        play("createitem,0,200", "game", script=script)


def test_a_bubble_that_was_shown_can_be_waited_for():
    assert play("minibubble,@Hm,2||waitminibubble,0", "game").endswith("[Hi] .")
    with pytest.raises(SetTextError, match="no bubble 1"):
        play("minibubble,@Hm,2||waitminibubble,1", "game")


def test_a_sign_other_than_minus_is_the_variable_to_the_game():
    assert play("setvar,3,7||money,var,3,5||var,0,money||var,0", "game") == "[Hi 7] ."


def test_the_breaker_replaces_sstring_before_clamp_can_crash():
    assert play("sstring,0,clamp", "game") == "[Hi] ."


def test_a_hosts_command_cannot_have_the_games_limits():
    with pytest.raises(SetTextError, match="limits") as raised:
        play("give,1", "game", commands={"give": "item:id[gift]"})
    assert isinstance(raised.value, ValueError)
