"""A key has one width in the game's breaker and another on screen."""

import pytest

from settext import organise_lines, wrap


@pytest.mark.parametrize(
    ("label", "drawn", "counted"),
    [
        ("C", 0.75, 1.4),
        ("7", 0.75, 1.4),
        ("F1", 1.5, 1.4),
        ("Enter", 1.5, 1.4),
        ("UpArrow", 0.75, 0.7),
        ("", 0.75, 0.7),
    ],
)
def test_the_two_widths_of_a_key(label, drawn, counted):
    labels = [label, *"ABCDEFGHI"]
    for rules in ("game", "fit"):
        [box] = wrap("|button,0|", rules=rules, key_labels=labels)
        assert box.lines[0].width == drawn
    assert "\n" not in organise_lines("|button,0|", counted, key_labels=labels)
    assert "\n" in organise_lines("|button,0|", counted - 0.01, key_labels=labels)


def test_a_row_of_one_letter_keys_is_not_too_wide(cli, tmp_path):
    (tmp_path / "a.txt").write_text("|button,4|" * 8 + "\n" + "|button,9|" * 8)
    found = cli("check", "a.txt", "--json").json
    assert [(each["id"], each["code"]) for each in found] == [(1, "too-wide")]
