"""The matcher, as a pure algorithm."""

import itertools
import random
from collections import Counter

import pytest

from settext.core.matching import MatchItem, Verdict, has_crossed, match, unknown


def items(texts):
    """`text#name` has a name. A string stands for its letters."""
    parts = (text.partition("#") for text in texts)
    return [MatchItem(text, name or None, text) for text, _, name in parts]


def told(old, new):
    """Return each new index, with `?` if it is doubtful, and `-` for what is gone."""
    signs = {Verdict.SAME: "{}", Verdict.DOUBTFUL: "{}?", Verdict.GONE: "-"}
    return " ".join(signs[verdict].format(to) for verdict, to in match(old, new))


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("", "A", ""),
        ("AB", "", "- -"),
        ("xxx", "xxx", "0 1 2"),
        ("TxKx", "NyTxKx", "2 3 4 5"),
        ("Tx", "KxTx", "2 3"),
        ("AxxB", "NAxxB", "1 2 3 4"),
        ("ABC", "BCA", "2 0 1"),
        ("TxKxZ", "KxTxZ", "2 3 0 1 4"),
        ("AUxBx", "AxBUx", "0 3 1 2 4"),
        ("AxBxC", "AxBC", "0 1 2 - 3"),
        ("AxxxB", "AxNxB", "0 1 2 3 4"),
        ("ABC", "ANC", "0 1 2"),
        # Either twin may be the one that came or went.
        ("AxB", "AxxB", "0 1? 3"),
        ("AxxB", "AxB", "0 1? 1? 2"),
        ("TxZ", "TxKxZ", "0 1? 4"),
        # A repeated text that moves alone has only its words to show.
        ("AxBxCD", "ABxCxD", "0 4? 1 2 3 5"),
        # It moved and got a successor, or it was copied and then rewritten.
        ("AXBCD", "ANBCXD", "0 4? 2 3 5"),
        ("AXBC", "ANBXC", "0 3? 2 4"),
        ("ABC", "AMNC", "0 1? 3"),
    ],
)
def test_equal_texts_go_by_their_neighbours(old, new, wanted):
    assert told(items(old), items(new)) == wanted


MILL, WHEEL = "The mill has stopped today.", "We need a new wheel for it."


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        (["A", MILL, "B"], ["A", "N", MILL + "!", "B"], "0 2 3"),
        ([MILL, WHEEL], [WHEEL + "!", MILL + "!"], "1 0"),
        ([MILL, "A", "B"], ["A", "B", MILL + "!"], "2 0 1"),
        ([MILL, "A", "B"], ["A", "B", "The mill has burnt today."], "2? 0 1"),
        (["A", MILL, "B"], ["A", MILL + "!", MILL + "?", "B"], "0 1? 3"),
        ([MILL + "1", MILL + "2"], [MILL + "1!", MILL + "2!"], "0 1"),
        (
            ["A", "B", "C", "D", MILL, "E"],
            ["D", MILL + "!", "N", "E", "A", "B", "C"],
            "4 5 6 0 1 3",
        ),
        ([MILL, "x", "A"], ["x", "N", MILL + "!", "x", "A"], "2 3 4"),
        (["x#a", "x#b"], ["y#b", "z#a"], "1 0"),
        (["A#a"], ["A#b"], "0"),
        (["A#a"], ["B#b"], "-"),
        ([MILL + "#a"], [MILL + "!#b"], "0?"),
        (["A", "x", "B", "x"], ["A#1", "x#2", "B#3", "x#4"], "0 1 2 3"),
    ],
)
def test_reworded_and_named_texts(old, new, wanted):
    assert told(items(old), items(new)) == wanted


def test_kinds_and_shapes_must_agree():
    assert told([MatchItem("a", kind=1)], [MatchItem("a", kind=2)]) == "-"
    assert told([MatchItem("a", shape=1)], [MatchItem("b", shape=1)]) == "0"
    assert told([MatchItem("a", shape=1)], [MatchItem("b", shape=2)]) == "0?"
    assert told([unknown()], [MatchItem("b")]) == "0?"


def test_only_a_neighbour_that_changed_casts_doubt_on_a_reworded_text():
    new = items(["N", MILL + "!", "B"])
    assert told([*items([MILL]), unknown()], new).split()[0] == "1"
    assert told([*items([MILL]), MatchItem("a digest")], new).split()[0] == "1?"


def test_a_text_may_move_to_where_another_was_removed():
    assert told(items("ABC"), items("BA")) == "1 0 -"


def edits(version):
    """Yield every version one edit away. An item is its text and who it is, if it is an old one."""
    for at in range(len(version) + 1):
        for text in "xyN":
            yield [*version[:at], (text, None), *version[at:]]
    for at, (_, who) in enumerate(version):
        rest = version[:at] + version[at + 1 :]
        yield rest
        for text in "xyM":
            yield [*rest[:at], (text, who), *rest[at:]]
        for to in range(len(version)):
            yield [*rest[:to], version[at], *rest[to:]]


def test_no_single_edit_of_a_short_text_gives_a_wrong_answer():
    same = total = 0
    for letters in itertools.product("xyU", repeat=5):
        old = [(f"U{at}" if text == "U" else text, at) for at, text in enumerate(letters)]
        for new in edits(old):
            sides = [[MatchItem(text) for text, _ in side] for side in (old, new)]
            if sides[0] == sides[1]:
                continue
            for at, (verdict, to) in enumerate(match(*sides)):
                total += 1
                same += verdict is Verdict.SAME
                assert verdict is not Verdict.SAME or new[to][1] == at, (old, new)
                assert verdict is not Verdict.GONE or at not in [who for _, who in new], (old, new)
    assert same > total * 0.75


def test_a_long_file_of_repeats_follows_scattered_edits():
    dice = random.Random(0)
    old = [MatchItem(dice.randrange(30)) for _ in range(5000)]
    new = [
        each
        for at, item in enumerate(old)
        for each in [MatchItem("new")] * (at % 500 == 0) + [item]
    ]
    assert match(old, new) == [(Verdict.SAME, at + at // 500 + 1) for at in range(5000)]


@pytest.mark.parametrize(
    ("then", "now", "wanted"),
    [
        (("a", "b"), ("", "ab"), True),
        (("a", "b"), ("ab", ""), True),
        (("a", "a"), ("", "a"), False),
        (("a", ""), ("a", "a"), False),
        (("a", "b"), ("c", "d"), False),
        (("a", "b", ""), ("", "b", "a"), True),
        (("a", "a", ""), ("", "", "a"), True),
        (("a", "a", ""), ("", "", "b"), False),
    ],
)
def test_an_effect_crosses_if_it_leaves_one_side_and_joins_another(then, now, wanted):
    assert (
        has_crossed(*(dict(zip("123", map(Counter, it), strict=False)) for it in (then, now)))
        is wanted
    )
