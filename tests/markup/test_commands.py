"""What each command does, as transcripts: `[box]` at each wait, `{options}`, `<event>`, `.` ends."""

import re
from pathlib import Path

import pytest
from support import BOTH_RULES, settled, transcript

from settext import Script, SetTextError, State, wrap

LINES = ["Zero.", "One.", "Two.", "|var,0|/|string,0|", "Hm|halt|"]

# Markup, its transcript, and optionally the keys and the state to start from.
PLAYS = [
    ("a|line|b|line,2|", "[a/b] ."),
    ("a|backline|b|single||backline|c", "[a/bc] ."),
    ("a|unpauseline|b|pauseline|c|shopline|d|libraryline|e", "[a/bcde] ."),
    ("A|next|B|break|C", "[A] [B] [BC] ."),
    ("A|wait,1||blank|B", "[B] ."),
    ("A|breakend|", "[A] ."),
    ("A|end|", "."),
    ("A|breakflag,1|", "."),
    ("|flag,1,true|A|breakflag,1|", "[A] ."),
    ("|goto,1|", "[One.] ."),
    ("A |goto,1,keep|", "[A One.] ."),
    ("|goto,1,break,end|", "[One.] ."),
    ("|goto,random,1,1|", "[One.] ."),
    ("|common,0|", "[Common.] ."),
    ("|ignorenext,2|A|next||line|B|line|C", "[AB/C] ."),
    ("|testdiag|A|end||line|B", "[A/B] ."),
    ("A|questbreak,true|B", "[A] ."),
    ("A|buffer||checkitem||getitem||leafin||leafout||librarybreak||name,vi||openboard|B", "[AB] ."),
    # Inserts
    ("|string,0| |sstring,0|", "[Mira Mira] .", None, State(strings={0: "Mira"})),
    ("|clonestring,0,1||string,1|", "[Mira] .", None, State(strings={0: "Mira"})),
    ("<|call,1|>", "[<One.>] ."),
    ("|menu,2| |menu,2,1| |menu,2,2| |menu,2,3|", "[mill m-mill MILL m-MILL] ."),
    ("|var,0,7||var,0| |var,0,pad,3| |var,0,pad,3,*| |var,1,v0||var,1|", "[7 007 **7 7] ."),
    ("|currency,1|, |currency,var,0|", "[1 seed, 0 seeds] ."),
    ("|plural,1,ant,ants| |plural,money,ant,ants|", "[ant ants] ."),
    ("|anstring,1| |anstring,var0| |anstring,0,1|", "[an a the] ."),
    ("|area| |maxmedals| |getstorage|", "[Meadow 120 34] .", None, State(storage=[1])),
    ("|medaltotal| |cberrytotal|", "[2 1] .", None, State(medals=[1, 1], crystal_berries={3: True})),
    ("|flag,3,TRUE||flagvalue,3| |flagvalue,var,0|", "[True False] ."),
    ("|lore|", "[Long ago.] [One.] ."),
    ("ab|stars,2||mothfly,2||icon,1||button,4|", "[ab" + "\ufffc" * 6 + "] ."),
    # Checks, taken and not
    ("|checkflag,5,1|no", "[One.] ."),
    ("|flag,5,true||checkflag,5,1|no", "[no] ."),
    ("|checktrue,5,1|no", "[no] ."),
    ("|flag,5,true||checktrue,5@-6,1|no", "[One.] ."),
    ("|flag,5,true||checktrue,5@6,1|no", "[no] ."),
    ("|flag,6,true||checkflag,5@-6,1|no", "[One.] ."),
    ("|checktrue,var,0,3,1|no", "[One.] ."),
    ("|checkflag,var,0,0,1|no", "[no] ."),
    ("|checkvar,0,0,1|no", "[One.] ."),
    ("|checkvar,0,1,1||checkvar,atleast,0,0,1||checkvar,moreand,0,1,1|no", "[no] ."),
    ("|setvar,1,2||checkvar,atleast,0,var1,1|no", "[One.] ."),
    ("|checkvar,moreand,0,0,1|no", "[One.] ."),
    ("|money,9||checkmoney,9,1||checkmoney,10,2|no", "[Two.] ."),
    ("|setvar,1,4||money,var,1||money,var,-,1||checkmoney,var,1,1|no", "[One.] ."),
    ("|checkinvqtd,0,0,1|no", "[One.] ."),
    ("|additem,0,1||checkinvqtd,0,0,1||checkinvqtd,0,2,1||checkinvqtd,0,1,2|no", "[Two.] ."),
    ("|checkinvqtd,1,0,2||checkinvqtd,0,full,1|no", "[One.] .", None, State(items=[1] * 10)),
    ("|regionalflag,1,true||checkregional,1,1||checkregional,1,2,true|no", "[Two.] ."),
    ("|regionalflag,1,true||resetregion||checkregional,1,1|no", "[One.] ."),
    ("|checkmapflag,1,1||mapflag,1,true||checkmapflag,1,2,true|no", "[Two.] ."),
    ("|checksum,1,2,3,1||checksum,2,2,3,2|no", "[Two.] ."),
    ("|checkallquests,1|no", "[no] .", None, State(quests=dict.fromkeys(range(59), 2))),
    ("|completequest,59||checkallquests,1|", "[One.] .", None, State(quests=dict.fromkeys(range(59), 2))),
    ("|termacadecheck,1,2|", "[One.] ."),
    ("|termacadecheck,1,2|", "[Two.] .", None, State(vars={28: 9501, 29: 4501})),
    ("|checkminibubble,1|no", "[no] ."),
    # Variables
    ("|setvar,0,7||setvar,add,0,3||copyvar,4,1||setvar,sub,0,var,1||var,0|", "[6] ."),
    ("|addvar,0,7||addvar,0,3,*||addvar,0,30,-||addvar,0,2,/||var,0|", "[-4] ."),
    ("|setvar,0,4||flag,var,0,true||flagvalue,4|", "[True] ."),
    ("|money,-5||var,0,money||var,0|", "[0] ."),
    ("|itemname,1,2||string,2| |itemname,0,0,1||string,0|", "[Acorn Luck] ."),
    ("|itemvalue,1,2||var,2|", "[8] .", None, State(item_prices={1: 8})),
    # Prompts
    ("Q|prompt,yesno,1,2|", "[Q] {Aye,Nay} [Two.] .", "cancel"),
    ("Q|prompt,map,0,2,1,2,@A} b,0|", "[Q] {A, b,Zero.} [Two.] .", "choose:1"),
    ("Q|prompt,map,0,2,1,2,@A,@{menu}2{,$0|", "[Q] {A,mill} [One.] .", "cancel"),
    ("Q|prompt,menu,0,1,2,5|", "[Q] {Aye} [mill] .", "choose:0"),
    ("Q|numberprompt,0,2,3,1|", "[Q] {number} [42/] .", "enter:42"),
    ("Q|numberprompt,0,2,3,1|", "[Q] {number} [One.] .", "cancel"),
    ("Q|letterprompt,0,3,@Name,4|", "[Q] {letters} [0/Odo] .", "enter:Odo"),
    ("Q|pickitem,0,3,2|", "[Q] {Leaf,Acorn} [1/Acorn] .", "choose:1", State(items=[0, 1])),
    ("Q|pickitem,0,3,2|", "[Q] {Nothing} [Two.] .", "choose:0"),
    ("Q|pickitem,0,-1,2||optiontovar,4||var,4|", "[Q] {Leaf,Leaf} [Q1] .", "choose:1", State(items=[0, 0])),
    ("|questprompt|Q|prompt,yesno,1,2|", "[Q] {Aye,Nay} [One.] <loadcamera> .", "choose:0"),
    # Questions, which take their defaults when no host answers
    ("|checkpos,x,3,1|no", "<checkpos axis='x' minimum=3.0 line=1> [no] ."),
    ("|checkanim,4,2,1|no", "<checkanim entity=4 animation=2 line=1> [no] ."),
    ("|checkanim,4,!2,1|no", "<checkanim entity=4 animation='!2' line=1> [One.] ."),
    ("|battlewon,1|no", "<battlewon line=1> [no] ."),
    ("|entityalive,4,1|no", "<entityalive entity=4 line=1> [One.] ."),
    ("|caravanmedal,1|no", "<caravanmedal line=1> [no] ."),
    ("|save,8,9|", "<save> [Saved.] ."),
    # Speakers
    ("|define,7,odo||tail,odo,Sad||flip,this|A", "<anim entity=7 animation='Sad'> <flip entity=7> [A] ."),
    ("A|next,-4, Happy|B", "[A] <anim entity=-4 animation='Happy'> [B] ."),
    ("|minibubble,4,-5||checkminibubble,1|", "<minibubble text='Hm' speaker=-5> [One.] ."),
    ("|minibubble,4,-5||destroyminibubble||checkminibubble,1|no", "<minibubble text='Hm' speaker=-5> [no] ."),
    ("|minibubble,@Hi,2||waitminibubble||checkminibubble,1|no", "<minibubble text='Hi' speaker=2> [no] ."),
]  # fmt: skip


def script():
    tables = {
        "CommonDialogue": ["Common."],
        "MenuText": {0: "seed", 1: "seeds", 2: "mill", 5: "Aye", 6: "Nay"},
        "Items": ["Leaf@@@a", "Acorn@@@an"],
        "BadgeName": ["Luck@@the"],
        "AreaNames": ["Meadow"],
        "LoreText": ["Title@Long ago."],
    }
    return Script(LINES, tables=tables)


@BOTH_RULES
@pytest.mark.parametrize("play", PLAYS, ids=lambda play: play[0])
def test_transcript(play, rules):
    text, expected, keys, state = (*play, None, None)[:4]
    assert (
        transcript(text, keys, rules=rules, script=script(), state=state and state.copy())
        == expected
    )


# Markup, the state before, and the fields of the state after.
CHANGES = [
    ("|additem,1,4||additem,2,var,0|", {}, {"key_items": [4], "storage": [0]}),
    ("|removeitem,0,7||removeitem,3,1||removeitem,0,9|", {"items": [5, 7], "medals": [1]}, {"items": [5], "medals": []}),
    ("|removeitemat,0,2|", {"items": [5, 7, 5]}, {"items": [5, 7]}),
    ("|additemtoss,2,0|", {}, {"medals": [0]}),
    ("|giveitem,-1,30,1|", {}, {"money": 30, "vars": {0: 30}}),
    ("|giveitem,1,1,1|", {}, {"key_items": [1], "strings": {0: "Acorn", 1: "an"}}),
    ("|giveitem,3,6,1|", {}, {"crystal_berries": {6: True}, "vars": {14: 1}}),
    ("|giveitem,0,1,1|", {"items": [0] * 10}, {"items": [0] * 10}),
    ("|giveitem,all|", {}, {"items": [0, 1]}),
    ("|addboard,3||addquest,4,1||completequest,5|", {}, {"quests": {3: 0, 4: 1, 5: 2}, "vars": {47: 1}}),
    ("|activateselectedquest|", {"vars": {0: 6}}, {"quests": {6: 1}}),
    ("|takeopenquests|", {"quests": {3: 0, 8: 0, 4: 2}}, {"quests": {3: 1, 8: 0, 4: 2}}),
    ("|librarybook|", {}, {"vars": {15: 1}}),
]  # fmt: skip


@BOTH_RULES
@pytest.mark.parametrize(("text", "before", "after"), CHANGES, ids=[each[0] for each in CHANGES])
def test_state(text, before, after, rules):
    state = settled(text, rules=rules, script=script(), state=State(**before).copy()).state
    assert {name: getattr(state, name) for name in after} == after


# Markup, options, and what the first letter's style or the box's look then holds.
LOOKS = [
    ("|color,3|", {}, {"color": 3}),
    ("|color,3||blank|", {}, {"color": 0}),
    ("|wavy||shaky||rainbow||fadeletter|", {}, {"wavy": True, "shaky": True, "rainbow": True, "fade": True}),
    ("|wavy||blank||shaky||shaky|", {}, {"wavy": True, "shaky": False}),
    ("|glitchy,1|", {}, {"glitchy": 2}),
    ("|dropshadow,0.1|", {}, {"shadow": (0.1, -0.1)}),
    ("|center||single,true|", {}, {"centered": True, "single": True}),
    ("|spd,0.5|", {}, {"seconds_per_letter": 0.5}),
    ("|spd,0||speed,-1|", {}, {"seconds_per_letter": 0.02}),
    ("|size,2||sizemulti,0.5,1|", {}, {"size_x": 0.5, "size_y": 1}),
    ("|size,2,2,lock||size,3|", {}, {"size_x": 2}),
    ("|size,2,2,lock||size,3,3,force||size,1|", {}, {"size_x": 3}),
    ("|unpausesize,2||pausesize,3||librarysize,3||mapsize,3||questsize,3||battlesize,3|", {}, {"size_x": 2}),
    ("|pausesize,2||unpausesize,3|", {"paused": True}, {"size_x": 2}),
    ("|librarysize,2||mapsize,3|", {"paused": True, "screen": "library"}, {"size_x": 2}),
    ("|mapsize,2||librarysize,3|", {"paused": True, "screen": "map"}, {"size_x": 2}),
    ("|questsize,2||unpausesize,3|", {"screen": "quests"}, {"size_x": 2}),
    ("|battlesize,2||listsize,3|", {"battle": True}, {"size_x": 2}),
    ("|listsize,multi,2,1|", {"battle": True, "screen": "list"}, {"size_x": 2}),
    ("|boxstyle,3||boxstyle,99||hide||backbox|", {}, {"frame": 3, "hidden": True, "backdrop": 4}),
    ("|tail,null|", {}, {"speaker": None}),
    ("|gettail,1|", {}, {"speaker": -5}),
    ("|tailextra,1,instant|", {}, {"speaker": 1001}),
]  # fmt: skip


@BOTH_RULES
@pytest.mark.parametrize(("text", "options", "wanted"), LOOKS, ids=[each[0] for each in LOOKS])
def test_look(text, options, wanted, rules):
    box = settled(text + "a", rules=rules, **options).box
    found = box.lines[0].runs[0].style._asdict() | box.look._asdict()
    assert {name: found[name] for name in wanted} == wanted


EVENTS = """
addfollower,var,0           look=0
addprize,3                  prize=3
addstat,1,v0,-1,true        stat=1 amount=0 member=-1 now=True
align,left,true,1.6         side='left' hide=True spacing='1.6'
alwaysactive,3,true         entity=3 on=True
anim,caller,101             entity='caller' animation=101
battle,1.2                  enemies='1.2' stage=-1
beegame
bleep,5,2.5                 sound='5' pitch=2.5
boxspeed,1                  speed=1.0
camangle,1,2,3              x=1.0 y=2.0 z=3.0
camlimit,0,0,0,1,2,3        x=1.0 y=2.0 z=3.0
camoffset,1,2,3             x=1.0 y=2.0 z=3.0
camspeed,0.5                speed=0.5
camtarget,null              entity='null'
cancelaction
cardbattle,this,-1,@1       opponent='this' stage=-1 deck='@1'
chapterintro,2              chapter=2
choicewave,1                option=1
createitem,0,1,1,2,3        kind=0 item=1 x=1.0 y=2.0 z=3.0 frames=300
deathsmoke                  size=1.0
destroydescbox,1            option='1'
discovery,all               everything='all'
dungeongame
emoticon,-4,2,60            entity=-4 mark=2 frames=60
event,true                  running='true'
event,28                    id=28 (ends)
exitgame                    (ends)
exp,add,var0                operation='add' amount=0
face,-4,caller,true         entity=-4 target='caller' mutual=True
fadein,0.1,0,kill           speed=0.1 option='kill'
fademusic                   fade=0.025
fadeout                     speed=0.05
fixchompy
flip,party,false            entity='party' flipped=False
follow
font,1,lock                 font=1 lock='lock'
heal,tp                     only='tp'
hidemoney
hidespeed,0.2               speed=0.2
igcolmove,10                entity=10
innsleep,1,2,3,true         x=1.0 y=2.0 z=3.0 music=True (ends)
jump,-4                     entity=-4 velocity=10.0
kill,caller                 entity='caller'
kinematicplayer,temp        temporary='temp'
layer,5                     layer=5
level,4                     amount=4
loadcamera
loadmap,3                   map=3
lock
lockmovement
move,-4,7,null,6            entity=-4 x=7.0 z=6.0 speed=1.0 moving=1 stopped=0
moveahead,-1,2,0,0,2        entity=-1 x=2.0 y=0.0 z=0.0 speed=2.0 moving=1 stopped=0
movewait,-4                 entity=-4
music,Field                 name='Field' fade=0.1
openpause,1                 window=1 (ends)
overfollower,false          on=False
parent,9                    entity=9
particle,puff,1,0,1,0       name='puff' entity=1 x=0.0 y=1.0 z=0.0
position,0.5                y=0.5
removebadgeshop,0,var,0     shop=0 medal=0
removefollower,3            look=3
removemaplimits             remember=False
removestat,2                index=2 now=False
rerollshops
resetcamera
resetmaplimits,true         remembered=True
savecamera
scorecheck
setprize,find,v0            medal=0
shakecamera,0.1,0.5         amount=0.1 seconds=0.5 stay=False
shoppool,reset,1            reset='reset' shop=1
showmoney
showtokens,null             option='null'
sort,3                      order=3
sound,Ding,-1,2             name='Ding' channel=-1 pitch=2.0 volume=1.0 loop=False
switch,3                    entity=3
tab,4                       spaces=4
teleportparty,2,Center      distance=2.0 direction='Center'
textangle
transfer,var0               map=0 (ends)
transitionsort,2            order=2
triui
updateanim,3                entity=3
waitcn
warp,57,0,0,3               map=57 x=0.0 y=0.0 z=3.0 (ends)
""".strip().splitlines()


@BOTH_RULES
@pytest.mark.parametrize("row", EVENTS, ids=lambda row: row.split()[0])
def test_event(row, rules):
    call, *fields = row.removesuffix("(ends)").split()
    event = " ".join([call.split(",")[0], *fields])
    assert transcript(f"|{call}|", rules=rules) == f"<{event}> {'' if 'ends' in row else '[] '}."


@pytest.mark.parametrize(("command", "bottom"), [("halfline", 1.5), ("quarterline", 1.25)])
def test_short_lines_move_down_by_their_share(command, bottom):
    assert wrap(f"a|{command}|b", rules="game")[0].lines[1].bottom == bottom


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("|limit,2||goto,0|", ["mill", "wheel turns"]),
        ("|limit,null||goto,0|", ["mill wheel turns"]),
        ("|setbreak,2,true|mill wheel turns", ["mill", "wheel", "turns"]),
        ("|single||singlebreak,2|mill wheel turns", ["mill", "wheel", "turns"]),
    ],
)
def test_the_games_wrap_limit_can_be_changed(text, lines):
    box = wrap(
        text,
        rules="game",
        script=["mill wheel turns"],
        english_break_fix="null" in text or "break" in text,
    )[0]
    assert [line.text for line in box.lines] == lines


def test_getfrommap_takes_a_maps_number(game_folder):
    script = Script.load(game_folder / "Maps" / "Mill.txt")
    assert transcript("|getfrommap,0,0|", script=script) == "[Test room zero.] ."


@pytest.mark.parametrize(("text", "cause"), [("|halt|", "hangs"), ("|partygame|", "crashes")])
def test_commands_that_break_the_game(text, cause):
    with pytest.raises(SetTextError, match=f"<text>:1:1: .*{cause}"):
        settled(text)


def test_every_command_has_a_test():
    in_timing = {"wait", "fwait", "forcewait", "faketail", "noskip", "stopskip"}
    in_own_tests = {"halfline", "quarterline", "limit", "setbreak", "singlebreak", "getfrommap"}
    markup = "".join(row[0] for row in [*PLAYS, *CHANGES, *LOOKS]) + "|halt||partygame|"
    tested = set(re.findall(r"\|(\w+)", markup)) | {re.match(r"\w+", row)[0] for row in EVENTS}
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text("utf-8")
    listed = set(re.findall(r"^\| `\\\|(\w+)", manual.partition("## Lines and sizes")[2], re.M))
    assert len(listed) == 219
    assert listed - tested - in_timing - in_own_tests == {"lockbacktrack"}


@pytest.mark.parametrize(
    ("amount", "word"),
    [
        (1, "ягоду"),
        (21, "ягоду"),
        (3, "ягоды"),
        (5, "ягод"),
        (11, "ягод"),
        (112, "ягод"),
        (0, "ягод"),
    ],
)
def test_russian_currency(amount, word):
    assert wrap(f"|currency,{amount}|", language="ru")[0].text == f"{amount} {word}"


@BOTH_RULES
def test_clamp_narrows_only_what_is_too_wide(rules):
    state = State(strings={0: "Marigold"})
    runs = wrap("|string,0,clamp,1|!|string,0,clamp,9|", rules=rules, state=state)[0].lines[0].runs
    assert [run.style.size_x for run in runs] == [0.5, 1, 1]


def test_the_game_breaks_inserted_text_only_when_asked():
    state = State(strings={0: "the old mill wheel turns when the brook runs fast"})
    assert len(wrap("|string,0|", rules="game", state=state)[0].lines) == 1
    assert len(wrap("|string,0,true|", rules="game", state=state)[0].lines) == 2
    assert len(wrap("|sstring,0|", rules="game", state=state)[0].lines) == 2


def test_a_full_bag_asks_what_to_drop():
    state = State(items=[0], max_items=1)
    assert transcript("|additemtoss,0,1|", "choose:0", script=script(), state=state).endswith(
        "{Leaf} ."
    )
    assert state.items == [1]


def test_the_game_keeps_numbers_in_range():
    text = "|money,5000||var,0,money||var,0| |setvar,1,2147483647||addvar,1,1||var,1|"
    assert wrap(text, rules="game")[0].text == "999 -2147483648"
    assert wrap(text, rules="fit")[0].text == "5000 2147483648"


def test_random_jumps_follow_the_seed():
    firsts = [
        wrap("|goto,random,0,1,2|", script=LINES, seed=seed)[0].text for seed in [*range(30), 0]
    ]
    assert set(firsts) == set(LINES[:3])
    assert firsts[0] == firsts[-1]
