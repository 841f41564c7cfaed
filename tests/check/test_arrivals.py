"""`check` follows the worst ways into a line, at linear cost, and says where it gave up."""

import random

import pytest
from support import seeds, work_of

from settext import Script, State, wrap


@pytest.fixture
def findings(cli, tmp_path):
    def check(lines, *codes):
        (tmp_path / "mill.txt").write_text("\n".join(lines))
        found = cli("check", "mill.txt", "--json", "--select", ",".join(codes)).json
        return [(each["id"], each["code"]) for each in found]

    return check


MANY = [f"A{n} |goto,0,keep|" for n in range(30)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["and|line|more", *MANY, "One|line|two|line|three |goto,0,keep|"], "too-tall"),
        (["and more", *MANY, "The old mill wheel turns all day |checktrue,1,0|"], "too-wide"),
        # The same last word, lower down.
        (["and|line|more", "x|goto,0,keep|", "a|line|b|line||call,3||goto,0,keep|"], "too-tall"),
        (["a" * 20, *MANY, "|size,0.05|" + "a" * 490 + "|goto,0,keep|"], "too-many-letters"),
        (
            ["a|line|b", *[f"|size,0.{n}||goto,0|" for n in range(10, 40)], "|size,3||goto,0|"],
            "too-tall",
        ),
        (["|size,1|a|line|b", "|size,3||goto,0|", "|size,3,3,lock||goto,0|"], "too-tall"),
    ],
)
def test_the_worst_arrival_is_followed_however_late_it_comes(findings, lines, expected):
    assert (0, expected) in findings([*lines, "x"])


def test_a_box_that_overflows_already_hides_no_other(findings):
    lines = ["and|line|more", "a|line|b|line|c|line|d|goto,0,keep|", "a|line|b|line|c|goto,0,keep|"]
    assert findings(lines, "too-tall") == [(0, "too-tall"), (1, "too-tall")]


def test_a_line_is_checked_in_each_of_its_roles(findings):
    lines = ["|minibubble,1,2||goto,1|", "|checktrue,1,2|", "a|line|b|line|c"]
    assert findings(lines, "too-tall") == [(2, "too-tall")]


def test_a_limit_that_is_reached_is_reported(findings):
    lines = ["a", *[f"|size,0.{n}||goto,0|" for n in range(100, 400)]]
    assert findings(lines) == [(0, "unchecked")]


@pytest.mark.parametrize("rules", ["game", "fit"])
@pytest.mark.parametrize(
    "script_of",
    [
        lambda n: (
            [f"Hi {i}.|checktrue,{i},{i + 1}| more|goto,{i + 1},keep|" for i in range(n)] + [""]
        ),
        lambda n: ["", *[f"Hi.|checktrue,{i},{i}| more|goto,{i},keep|" for i in range(n)]],
        lambda n: ["Hi.|checktrue,1,1|" * n, "there"],
    ],
    ids=["forwards", "backwards", "one line"],
)
def test_ten_times_the_lines_take_about_ten_times_the_work(cli, tmp_path, script_of, rules):
    def check():
        assert cli("check", "a.txt", "--rules", rules, "--select", "unchecked", "--json").json == []

    def work(count):
        (tmp_path / "a.txt").write_text("\n".join(script_of(count)))
        check()  # Else it would matter what other tests have left in the caches.
        return work_of(check)

    fixed_part = work(1)
    assert work(400) - fixed_part < 14 * (work(40) - fixed_part)


def test_check_passes_only_what_fits_on_every_way(findings):
    pieces = ["mill ", "wheel ", "extraordinarily ", "|line|", "|size,0.5|", "|size,1|", "|next|"]
    verdicts = set()
    for seed in seeds(120):
        dice = random.Random(seed)
        lines = [
            "".join(dice.choices(pieces, k=dice.randint(0, 2)))
            + f"|checktrue,{n % 3},{dice.randint(n + 1, 6)}|"
            + dice.choice(pieces)
            + f"|goto,{dice.randint(n + 1, 6)},keep|"
            for n in range(6)
        ] + ["end"]
        script = Script(lines)
        states = [State(flags={n: bool(bits >> n & 1) for n in range(3)}) for bits in range(8)]
        overflows = any(
            box.overflows
            for line_id in script
            for state in states
            for box in wrap(script[line_id], rules="game", state=state)
        )
        verdicts.add(overflows)
        assert findings(lines, "too-wide", "too-tall") or not overflows
    assert verdicts == {True, False}


def test_a_bubble_may_come_from_the_line_before(findings):
    assert findings(["|minibubble,@a,1||goto,1,keep|", "|waitminibubble,0|"]) == []
    assert findings(["|goto,1,keep|", "|waitminibubble,0|"]) == [(1, "bad-argument")]
