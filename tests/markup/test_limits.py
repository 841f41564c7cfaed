"""Runaway scripts end with a message that has a place."""

import pytest
from support import BOTH_RULES, lower_limit

from settext import Script, SetTextError, State, wrap


@BOTH_RULES
@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["|goto,0|"], "100,000 commands"),
        (["x|call,0|"], "limit of 64"),
        ([f"|call,{n + 1}||call,{n + 1}|" for n in range(40)] + ["x"], "limit of 1"),
        (["|var,0,pad,2000000000|"], "1,000,000 characters"),
        (["|stars,2000000000|"], "1,000,000 characters"),
        (["|mothfly,2000000000|"], "1,000,000 characters"),
        (["|minibubble,0,1|"], "limit of 64"),
        (["|prompt,map,0,1,0,0|"], "label"),
        (["|prompt,map,0,1,0,1|", "|call,1|"], "limit of 64"),
        (["a|halt|"], "hangs"),
        (["|minibubble,@a{halt{,1||waitminibubble|"], "for ever"),
        (["|call,0,true|"], "limit of"),
        (["x" * 1_000_001], "1,000,001 characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_runaway(lines, cause, rules):
    with pytest.raises(SetTextError, match=rf"<script>:\d+:\d+: .*{cause}"):
        wrap(Script(lines)[0], rules=rules, role="box")


def test_strings_that_insert_themselves():
    with pytest.raises(SetTextError, match="limit of 64"):
        wrap("|string,0|", rules="game", state=State(strings={0: "|string,0|"}))
    with pytest.raises(SetTextError, match="1,000,000 characters"):
        wrap("|sstring,0|" * 2000, rules="game", state=State(strings={0: "x" * 1000}))


@BOTH_RULES
def test_a_loop_with_waits_stops_where_it_comes_round(rules):
    script = ["|flag,1,true|a|next||flag,1,false|b|next||goto,0|"]
    assert [box.text for box in wrap(script[0], script=script, rules=rules)][:2] == ["a", "b"]
    assert len(wrap(Script(script)[0], rules=rules)) == 2


def test_a_loop_that_keeps_counting_meets_the_limit_on_boxes(monkeypatch):
    lower_limit(monkeypatch, "boxes", 50)
    with pytest.raises(SetTextError, match=r"<script>:1:\d+: .*50 boxes"):
        wrap(Script(["|addvar,0,1|a|next||goto,0|"])[0])


def test_numbers_cannot_grow_without_end():
    with pytest.raises(SetTextError, match="64 bits"):
        wrap("|setvar,0,9||goto,0|", script=["|addvar,0,v0,*||goto,0|"])


def test_huge_boxes_count_as_many(monkeypatch):
    lower_limit(monkeypatch, "boxes", 1000)
    with pytest.raises(SetTextError, match="1,000 boxes"):
        wrap("|stars,300000||next|" * 3, rules="game")


def test_a_huge_gap_is_not_made_of_lines():
    [box] = wrap("a|line,999990|b", role="bubble")
    assert len(box.lines) < 50 and box.lines[-1].bottom > 700_000
