"""Splitting markup into text and commands loses nothing."""

from support import FLOW, STYLES, random_markup, seeds

from settext import Script, wrap
from settext.markup.tokens import tokenize, untokenize


def test_tokenizing_round_trips_with_true_spans():
    for seed in seeds(150):
        text = random_markup(seed, [*STYLES, *FLOW, "||", "\n"])
        tokens = tokenize(text, literal_bars=bool(seed % 2))
        assert untokenize(tokens) == text
        assert all(text.startswith(token.text, token.span.start) for token in tokens)


def test_equal_lines_keep_their_own_places_when_shown_again():
    script = Script(["One.|next|Two.|goto,2,end|"] * 2 + ["Three."])
    for number in (0, 1, 0):
        ids = [box.lines[0].passage.id for box in wrap(script[number])]
        assert ids == [f"{number}#1", f"{number}#2", "2#1"]
