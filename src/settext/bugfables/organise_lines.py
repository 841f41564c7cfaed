"""The game's automatic line breaking, OrganiseLines, step for step and with its faults.

The game breaks a string before it runs it. It first puts in the texts that `sstring` and `menu`
stand for. Then it reads from left to right, with two sums: the width of the line so far, and that
of the word that it is in. Where a word ends, and the two together exceed the limit, a line feed
goes before that word. A few commands end the line, take up width, or change the size or the limit;
all others have no width. Japanese is never broken.

Three faults make its lines longer than the limit. In English, the word that starts a new line is
not counted. In other languages it is, but without the space after it. And a `button` makes the
breaker forget the width of the letters just before it.

Widths here are whole ten-millionths of a game unit, so that sums and comparisons are exact.
`settext.organise_lines`, in `rules.py`, is the same for a plain string.
"""

import math
import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from settext.bugfables.limits import GAME_SLOTS
from settext.bugfables.names import filled_in, menu_format
from settext.bugfables.options import GameOptions
from settext.core import limits
from settext.core.errors import BadArgumentError, RunawayError, SetTextError, excerpt
from settext.core.source import Key, read_decimal, read_integer
from settext.fonts.font import GAME_SPACE, Font, Sprite, WordCache
from settext.markup.tokens import FEED, REPLACED, CommandToken, Token, tokenize, untokenize
from settext.script.script import Script

_UNIT = 10_000_000
_BUTTON = round(0.7 * _UNIT)
_SINGLE_BREAK_LETTER = 0.975
_RUSSIAN_SINGLE_BREAK = 1.15
_LINE = "|line|"


def organise(
    tokens: list[Token],
    max_offset: float,
    size: float,
    font: Font,
    game: GameOptions,
    strings: Mapping[Key, str],
    script: Script,
) -> list[Token]:
    if game.slot == "ja":
        return tokens
    text = untokenize(tokens)
    if "|sstring," in text or "|menu," in text:
        tokens = _replace_functions(tokens, strings, script)
        text = untokenize(tokens)
    if "\n" in text:
        tokens = [part for token in tokens for part in _without_feeds(token)]
    return _break_lines(tokens, max_offset, size, font, game)


def _replace_functions(
    tokens: list[Token], strings: Mapping[Key, str], script: Script
) -> list[Token]:
    result: list[Token] = []
    inserted = 0
    for token in tokens:
        if type(token) is not CommandToken or not token.text.startswith(REPLACED):
            result.append(token)
            continue
        try:
            text = _replacement(token, strings, script)
            inserted += len(text)
            if inserted > limits.CHARACTERS:
                raise RunawayError(
                    f"the inserted text is over the limit of {limits.CHARACTERS:,} characters"
                )
            result += tokenize(text, token.span.pin())
        except SetTextError as error:
            raise error.at(token.span.place) from None
    return result


def _replacement(token: CommandToken, strings: Mapping[Key, str], script: Script) -> str:
    first, *options = token.arguments
    number = read_integer(first)
    if token.name == "sstring":
        if number is None or not 0 <= number < GAME_SLOTS["string"]:
            wanted = f"a whole number from 0 to {GAME_SLOTS['string'] - 1}"
            raise BadArgumentError(f"in {excerpt(token.text)}, slot must be {wanted}")
        return str(strings.get(number, "")).replace("\r\n", "\n")
    if number is None:
        raise BadArgumentError(f"in {excerpt(token.text)}, the id must be a whole number")
    return menu_format(script.row("MenuText", number).text, options[0].strip() if options else None)


@lru_cache(maxsize=16)
def _widths(font: Font, size: float, single_break: bool) -> tuple[Callable[[str], int], int]:
    """Return what gives the width of a word, and the width of a space."""
    step = round(_UNIT / 25 * (_SINGLE_BREAK_LETTER if single_break else 1))

    def floored(letter: str) -> int:
        # The nudge makes 0.28 * 25 floor to 7, as it does on paper.
        return math.floor(font.letter_width(letter) * size * 25 + 1e-9) * step

    letter_width = WordCache(floored).__getitem__
    words = WordCache(lambda word: sum(map(letter_width, filled_in(word))))
    return words.__getitem__, round(GAME_SPACE * size * _UNIT)


def _break_lines(
    tokens: list[Token], max_offset: float, size: float, font: Font, game: GameOptions
) -> list[Token]:
    """Return the tokens with a break before each word that the game finds too far right."""
    limit = round(max_offset * _UNIT)
    single_break = False
    width_of, space = _widths(font, size, single_break)
    # English forgets the width of the word that starts a new line.
    counts_first_word = game.slot != "en" or game.english_break_fix

    breaks: list[int] = []
    line = word = offset = word_start = 0
    for token in tokens:
        if type(token) is not CommandToken:
            words = token.text.split(" ")
            pending = words.pop()
            for letters in words:
                word += width_of(letters)
                line += space + word
                if line > limit:
                    breaks.append(word_start)
                    line = word if counts_first_word else 0
                word_start = offset = offset + len(letters) + 1
                word = 0
            word += width_of(pending)
            offset += len(pending)
            continue

        offset += len(token.text)
        name, first = _name_and_number(token.text)
        if name in ("next", "blank") or ("line" in name and _line_applies(name, game)):
            if line + word > limit:
                breaks.append(word_start)
            line, word, word_start = 0, 0, offset
        elif name == "button":
            # Even a key of one letter counts double here, though it is drawn as narrow as an arrow.
            line += _BUTTON * (2 if _button(token, game).is_lettered_key else 1)
            word = 0
        elif "size" in name and name != "battlesize" and first != "multi":
            size = _number(first, token)
            width_of, space = _widths(font, size, single_break)
        elif name == "singlebreak":
            single_break = True
            width_of, space = _widths(font, size, single_break)
            scale = _RUSSIAN_SINGLE_BREAK if game.slot == "ru" else 1
            limit = round(_number(first, token) * scale * _UNIT)

    if line + word > limit:
        breaks.append(word_start)
    broken = _with_feeds(tokens, breaks) if breaks else tokens
    return _as_single_breaks(broken) if single_break else broken


def _line_applies(name: str, game: GameOptions) -> bool:
    # The breaker has its own, simpler test than the commands have when they run.
    if name == "shopline":
        return game.shop
    return name != "unpauseline" or not game.paused


def _button(token: CommandToken, game: GameOptions) -> Sprite:
    action = read_integer(",".join(token.arguments))
    if action is None or not 0 <= action < len(game.key_labels):
        raise _crash(token, "it takes one parameter there, a whole number from 0 to 9")
    return Sprite("button", game.key_labels[action])


@lru_cache(maxsize=1024)
def _name_and_number(command: str) -> tuple[str, float | str]:
    """Return a command's name and its first parameter, which stays text if it is no number."""
    name, first, *_ = f"{command[1:-1]},".split(",")
    return name, first if (number := read_decimal(first)) is None else number


def _number(first: float | str, token: CommandToken) -> float:
    if isinstance(first, str):
        raise _crash(token, "its first parameter must be a number there")
    return first


def _crash(token: CommandToken, why: str) -> BadArgumentError:
    cause = f"{excerpt(token.text)} crashes the game's line breaker: {why}"
    return BadArgumentError(cause, token.span.place)


def _without_feeds(token: Token) -> list[Token]:
    if "\n" not in token.text:
        return [token]
    if type(token) is CommandToken:
        return [CommandToken(token.text.replace("\n", ""), *token.span)]
    parts = re.finditer("[^\n]+", token.text)
    return [token.letters(*part.span()) for part in parts]


def _with_feeds(tokens: list[Token], breaks: list[int]) -> list[Token]:
    """Put a line feed at each of these offsets in the tokens' text."""
    result: list[Token] = []
    ahead, start = breaks[::-1], 0
    for token in tokens:
        text, done = token.text, 0
        while ahead and (at := ahead[-1] - start) < len(text):
            if at > done:
                result.append(token.letters(done, at))
            result.append(FEED)
            done = ahead.pop() - start
        result.append(token.letters(done, len(text)) if done else token)
        start += len(text)
    return result + [FEED] * len(ahead)


def _as_single_breaks(tokens: list[Token]) -> list[Token]:
    """Write every line feed as `line`, then make each pair of those one."""
    result: list[Token] = []
    unpaired = False
    span = next(token.span for token in tokens if token is not FEED).pin()
    for token in tokens:
        is_line = token.text in ("\n", _LINE)
        if not (is_line and unpaired):
            result.append(CommandToken(_LINE, *span) if token is FEED else token)
        unpaired = is_line and not unpaired
    return result
