"""Splitting markup into text and commands loses nothing."""

from support import FLOW, STYLES, random_markup

from settext.markup.tokens import tokenize, untokenize


def test_tokenizing_round_trips_with_true_spans():
    for seed in range(150):
        text = random_markup(seed, [*STYLES, *FLOW, "||", "\n"])
        tokens = tokenize(text, literal_bars=bool(seed % 2))
        assert untokenize(tokens) == text
        assert all(text.startswith(token.text, token.span.start) for token in tokens)
