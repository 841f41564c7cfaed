"""`fix` changes how text is broken, and nothing else, in every use of a line."""

import random
import re
from pathlib import Path

import pytest
from support import SHARE, play_through, seeds, work_of

from settext import Dialogue, Script, State, Wait, wrap

TALL = "One.|line|Two.|line|Three.|line|Four."
FULL = "The old mill wheel turns all day"


@pytest.fixture
def fixed(cli, tmp_path):
    def fix(lines):
        path = tmp_path / "mill.txt"
        path.write_text("\n".join(lines), "utf-8")
        assert cli("fix", path, "--write").status < 2
        return path.read_text("utf-8").split("\n")

    return fix


def test_a_line_that_is_also_an_option_gains_nothing(fixed):
    lines = ["One|line|two|line|three is long enough: |call,2|", "Pick|prompt,map,0,1,3,2|"]
    rest = [lines[1], "the big golden honey tart", "ok"]
    assert fixed([lines[0], *rest]) == [lines[0].replace("|call", "|next||call"), *rest]


@pytest.mark.parametrize("command", ["|call,1|", "|goto,1,keep|"])
def test_a_break_goes_before_a_command_that_leads_to_shared_text(fixed, command):
    lines = [f"Oh dear me, {command}", FULL, f"|call,1||next|Hm. {command}"]
    assert fixed(lines)[:2] == [f"Oh dear me, |line|{command}", FULL]


def test_a_break_goes_between_two_calls(fixed):
    lines = ["|call,1||call,2|", f"{FULL} ", FULL, "|call,1|", "|call,2|"]
    assert fixed(lines) == ["|call,1||line||call,2|", *lines[1:]]


def test_commands_that_a_called_line_ignores_stay_the_same(fixed):
    lines = [f"|call,1|{TALL.replace('|line|', ' ' + FULL + ' ')}|end|", "|ignorenext,1|"]
    assert fixed(lines) == lines


def test_a_line_that_is_also_a_bubble_gains_no_wait(fixed):
    assert "|next|" not in fixed(["a|line|b|line||call,2|", "|minibubble,2,1|", "c|line|d"])[2]


def test_a_colour_is_not_restated_for_other_callers(fixed):
    assert "color" not in fixed(["|color,1||call,2|", "|call,2|", TALL])[2]
    assert "|next||color,1|" in fixed(["|color,1||call,2|", "|color,1|Oh! |call,2|", TALL])[2]


@pytest.mark.parametrize(
    "lines",
    [
        [f"|noskip|{TALL}|fwait,1||end|"],
        [f"|noskip|{TALL}|next|Five."],
        ["|noskip||goto,1|", TALL],
        [f"{TALL}|wait,1||blank|Five."],
        [f"{TALL}|fwait,1||goto,1|", "Five."],
        ["|fwait,1||end|", f"{TALL}|goto,0,keep|"],
        ["|fwait,1||end|", f"{TALL}|checktrue,1,0||next|"],
        ["|fwait,1||end|", f"{TALL}|line|{TALL}|checktrue,1,0||next|"],
        ["|fwait,1||end|", f"{TALL}|line|{TALL}|goto,0,keep|"],
        ["|end||goto,1|", TALL],
        ["|call,2||fwait,1||end|", "|call,2||next|", TALL],
    ],
)
def test_text_on_a_timer_gains_no_wait(fixed, lines):
    assert fixed(lines) == lines


@pytest.mark.parametrize("ending", ["|fwait,1||next|a", "|breakend|", "|goto,0,keep|"])
def test_text_that_the_player_confirms_may_gain_one(fixed, ending):
    assert fixed(["|break||end|", TALL + ending])[1].count("|next|") == 1 + ("next" in ending)


def test_a_break_that_would_make_another_box_overflow_is_not_made(fixed):
    # No break may stand between the brackets and their words, so only line 2 could be edited.
    lines = ["((((((((|call,2|))))))))", "a|line|b|line||call,2||fwait,1||end|", FULL]
    assert fixed(lines) == lines
    assert "|line|" in fixed([lines[0], "", FULL])[2]


def test_an_inserted_value_is_kept_whole(cli, tmp_path):
    (tmp_path / "settext.toml").write_text('[check]\nworst_string = "a big golden honey tart"')
    result = cli("fix", "--text", "The old mill wheel is |string,0|.", "--json").json
    assert result["changes"][0]["after"] == "The old mill wheel is |line||string,0|."
    # With no break allowed inside it, this one is too wide for any line.
    (tmp_path / "settext.toml").write_text(f'[check]\nworst_string = "{FULL} and all night"')
    assert cli("fix", "--text", "Oh my, |string,0|.", "--json").json["changes"] == []


def test_a_common_line_that_a_map_offers_as_an_option_is_left(cli, game_folder):
    (game_folder / "CommonDialogue.txt").write_text(TALL)
    (game_folder / "Maps" / "Mill.txt").write_text("|prompt,map,0,1,1,-1|\n|goto,-1|")
    assert cli("fix", game_folder / "CommonDialogue.txt", "--write").status == 1
    assert (game_folder / "CommonDialogue.txt").read_text() == TALL


def test_a_line_that_another_map_times_is_left(cli, game_folder):
    (game_folder / "Maps" / "TestRoom.txt").write_text(TALL)
    (game_folder / "Maps" / "Mill.txt").write_text("|getfrommap,0,0||fwait,1||end|")
    assert cli("fix", game_folder, "--json").json["changes"] == []


WORDS = ["a", "the", "mill", "wheel,", "turns.", "extraordinarily", "overwhelming", "Wow!"]
INSIDE = [
    *("|color,1|", "|color,0|", "|wavy|", "|line|", "|line|", "|next|", "|break|", "|string,0|"),
    *("|sound,a|", "|addvar,0,1|", "|call,N|", "|call,N|", "|checktrue,1,N|", "|size,1.2|"),
]
ENDINGS = [
    *("", "", "|goto,N,keep|", "|goto,N,keep|", "|next||goto,N|", "|fwait,1||end|"),
    *("|prompt,map,0,1,N,5|", "|minibubble,5,1|"),
]


def random_script(dice):
    def line(number):
        parts = [
            dice.choice(INSIDE) if dice.random() < 0.15 else dice.choice(WORDS) + " "
            for _ in range(dice.randint(1, 12))
        ]
        text = "".join([*parts, dice.choice(ENDINGS)])
        while ",N" in text:
            text = text.replace(",N", f",{dice.randint(number + 1, 5)}", 1)
        return text

    return [*map(line, range(5)), " ".join(dice.choices(WORDS, k=4))]


def experience(lines, line_id, flag):
    """Return all that a player gets from a line but its breaks, and whether a box overflows."""
    state = State(flags={1: flag}, strings={0: "Wonderberry"}, vars={0: 0})
    # `wrap` has every box, timed ones too, but stops at a prompt. So a jump stands in for each.
    unasked = [re.sub(r"\|prompt,map,0,1,(\d),5\|", r"|next||goto,\1|", line) for line in lines]
    boxes = wrap(Script(unasked)[line_id], rules="game", state=state)
    dialogue = Dialogue(Script(lines)[line_id], rules="game", state=state)
    others, has_waited = [], False
    for _ in play_through(dialogue, ["choose:0"] * 5, others):
        others += dialogue.prompt.options if dialogue.prompt else []
        has_waited |= dialogue.wait is not Wait.FINISHED
    letters = [
        (letter, run.style)
        for box in boxes
        for line in box.lines
        for run in line.runs
        for letter in run.text.replace(" ", "")
    ]
    # A bubble's event has its lines; its words are what must stay.
    others = [str(each).replace("\\n", " ").split() for each in others]
    return (letters, others, state, has_waited), any(box.overflows for box in boxes)


def entries(cli, lines):
    """Return the lines that play can begin at: all but those that are only ever called."""
    Path("roles.txt").write_text("\n".join(lines))
    boxes = cli("wrap", "roles.txt", "--rules", "game", "--json").json
    return sorted({*range(len(lines))} - {box["id"] for box in boxes if box["role"] == "call"})


def test_one_run_converges_and_every_entry_reads_and_acts_as_before(cli, fixed):
    changed = 0
    for seed in seeds(80):
        before = random_script(random.Random(seed))
        after = fixed(before)
        changed += after != before
        assert fixed(after) == after
        for line_id in entries(cli, before):
            for flag in (False, True):
                old, overflowed = experience(before, line_id, flag)
                new, overflows = experience(after, line_id, flag)
                assert new == old and overflows <= overflowed, (before, after, line_id)
    assert changed > 40 * SHARE


def test_common_lines_are_left_while_a_map_cannot_be_read(cli, game_folder):
    (game_folder / "CommonDialogue.txt").write_text(TALL)
    (game_folder / "Maps" / "Mill.txt").write_bytes(b"|prompt,map,0,1,1,-1|\ncaf\xe9")
    result = cli("fix", game_folder / "CommonDialogue.txt", "--write")
    assert result.status == 2 and "Mill.txt may use its lines" in result.err
    assert (game_folder / "CommonDialogue.txt").read_text() == TALL


@pytest.mark.parametrize(
    ("script", "is_mended"),
    [
        (lambda n: [FULL, *(f"Oh dear me {i}, |call,0|" for i in range(n))], True),
        (lambda n: [TALL, *(f"Oh {i}, |call,0| and so on {i}." for i in range(n))], True),
        (
            lambda n: [
                FULL,
                "a|line|b|line||call,0||fwait,1||end|",
                *(f"(((((((({i}|call,0|))))))))" for i in range(n)),
            ],
            False,
        ),
        (lambda n: [*(f"Hi there {i}. |goto,{i + 1},keep|" for i in range(n)), "The end."], True),
        (lambda n: [f"{FULL}. " * n], True),
    ],
    ids=["callers", "callers of tall text", "callers whose plans fail", "chain", "long line"],
)
def test_the_work_grows_linearly(cli, fixed, script, is_mended):
    is_chain = "|goto" in script(1)[0]
    fixed(script(2))  # What is imported and set up once is not counted, nor what any run takes.
    fixed_part, work = work_of(fixed, ["Hi."]), {}
    for size in (25, 100):
        work[size] = work_of(fixed, script(size)) - fixed_part
        found = cli("check", "mill.txt", "--select", "too-wide,too-tall", "--json").json
        assert (not found) == is_mended
    assert work[100] < (7.5 if is_chain else 5) * work[25]  # A long chain takes one walk more.
