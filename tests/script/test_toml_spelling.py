"""An edited TOML string changes in its file only where its text changed."""

import random
import tomllib

import pytest

from settext.core.source import Source
from settext.script.editing import spelt_like

FOLDED = '"""\\\n  Good day.|next|\\\n  Caf\\u00e9 is "open".|next|\\\n  Bye.\\\n  """'


def value_of(quoted):
    return tomllib.loads(f"it = {quoted}")["it"]


def respelt(quoted, value):
    return spelt_like(Source(value_of(quoted), quoted=quoted), value, "\n")


@pytest.mark.parametrize(
    ("quoted", "edits"),
    [
        (FOLDED, {"day": "night"}),
        (FOLDED, {"Good": "Oh! Good", "Bye.": 'Bye, "friend".'}),
        (FOLDED, {"Caf": "The caf", "Bye.": "Bye. Now."}),
        ('"a\\tb\\u2026 c"', {"c": "d"}),
        ("'''It is.'''", {"It is": "It's"}),
        ('"""One\\ntwo\nthree"""', {"three": "three\nfour"}),
    ],
)
def test_only_the_edit_shows(quoted, edits):
    value, expected = value_of(quoted), quoted
    for old, new in edits.items():
        value, expected = value.replace(old, new), expected.replace(old, new)
    assert respelt(quoted, value) == expected


@pytest.mark.parametrize(
    ("quoted", "value", "expected"),
    [
        ('"""a\\\n  b"""', "a b", '"""a \\\n  b"""'),
        ('"""a \\\n  b \\\n  c"""', "a c", '"""a \\\n  c"""'),
        ('"a\\u2026"', 'a… "b"', '"a\\u2026 \\"b\\""'),
        ("'a'", "it's", '"it\'s"'),
    ],
)
def test_the_spelling_gives_way_where_it_must(quoted, value, expected):
    assert respelt(quoted, value) == expected


@pytest.mark.parametrize("quoted", [FOLDED, '""', "'a b'", "'''\na\r\n'b'''", '"""a"""""', '"\\""'])
def test_any_edit_reads_back(quoted):
    chance, old = random.Random(1), value_of(quoted)
    for _ in range(300):
        value = old
        for _ in range(3):
            at = chance.randint(0, len(value))
            typed = "".join(chance.choices("\"\"''\\ \t\n\r\x7f\0aé#", k=chance.randrange(4)))
            value = value[:at] + typed + value[at + chance.randrange(4) :]
        assert value_of(respelt(quoted, value)) == value
