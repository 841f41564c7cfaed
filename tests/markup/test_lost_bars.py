"""A missing or stray bar is blamed on the command that it damages."""

import re

import pytest
from support import BOTH_RULES

from settext import SetTextError, organise_lines, wrap

SOUND = [
    "Hello, |color,1|friend|color,0|!|next|Goodbye.",
    "The end is |wavy|near|wavy|, so |shaky|wait here|shaky|.|break| What |icon,24| next?",
    "Go|line|home|wait,0.5|now|minibubble,@Oh{line{no{color}1{dear,1|Really|next,-4|Yes",
]


def fault(text, rules="game"):
    with pytest.raises(SetTextError) as caught:
        wrap(text, rules=rules)
    return caught.value


@BOTH_RULES
@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("Hello, ^|color,1friend|color,0|!|next|Goodbye.", "opens '|color,1' has no partner"),
        ("Hello, ^color,1|friend|color,0|!|next|Goodbye.", "closes 'color,1|' has no partner"),
        ("One^|nextTwo|next|Three", "opens '|next' has no partner"),
        ("One|next|Two^next|Three", "closes 'next|' has no partner"),
        ("Hello, ^|color,1friend|color,0|!|nextGoodbye.", "opens '|color,1' has no partner"),
        ("Hello, ^color,1|friend|color,0|!next|Goodbye.", "closes 'color,1|' has no partner"),
        ("Yes^|No|next|Bye", "opens '|No' has no partner"),
        ("This ^| that|next|Here | there", "opens '| that' has no partner"),
        ("|minibubble,@Oh ^{color}1no{color}0{!,1|", "opens '|color,1' has no partner"),
        ("|minibubble,@Oh ^color}1{no{color}0{ and line{so,1|", "closes 'color,1|' has no"),
    ],
)
def test_the_damaged_command_is_named_once(cli, marked, message, rules):
    text = marked.replace("^", "")
    error = fault(text, rules)
    assert (error.code, error.place.column) == ("unclosed-command", marked.index("^") + 1)
    assert message in error.cause
    [finding] = cli("check", "--text", text, "--rules", rules, "--json").json
    assert (finding["column"], finding["message"]) == (error.place.column, error.cause)


@pytest.mark.parametrize("text", SOUND)
def test_each_bar_in_turn(text):
    for command in [*re.finditer(r"\|.*?\|", text), *re.finditer(r"\{.*?\{", text)]:
        for bar in (command.start(), command.end() - 1):
            damaged = text[:bar] + text[bar + 1 :]
            assert fault(damaged).place.column == command.start() + 1, damaged


@pytest.mark.parametrize(
    ("text", "code", "column"),
    [
        ("The |colour,1|end|colour,0| is near", "unknown-command", 5),
        ("The |color,12|end|color,13| is near", "bad-argument", 5),
        ("|Hello there|", "unknown-command", 1),
        ("|nxt|One |color,1two|color,0|!|nextThree", "unknown-command", 1),
    ],
)
def test_other_faults_keep_their_own_names(text, code, column):
    error = fault(text, "fit")
    assert (error.code, error.place.column) == (code, column)


def test_the_games_breaker_blames_the_same_bar():
    with pytest.raises(SetTextError, match="1:8: the bar that opens"):
        organise_lines("Hello, |color,1friend|color,0|!|next|Goodbye.", 9.75)
