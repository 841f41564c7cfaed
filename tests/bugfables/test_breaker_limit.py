"""A line exactly at the limit fits, in each of the breaker's three overflow tests."""

import pytest

from settext import WidthTable, organise_lines

FONT = WidthTable({"a": 1.0})


@pytest.mark.parametrize(
    ("rest", "width"),
    [
        pytest.param("|next|a", 4.3, id="next"),
        pytest.param("|blank|a", 4.3, id="blank"),
        pytest.param("|line|a", 4.3, id="line"),
        pytest.param(" ", 4.6, id="space"),
        pytest.param("", 4.3, id="end"),
    ],
)
def test_a_word_moves_down_only_past_the_limit(rest, width):
    text = f"aa aa{rest}"
    assert organise_lines(text, width, font=FONT) == text
    assert organise_lines(text, width - 0.001, font=FONT) == f"aa \naa{rest}"
