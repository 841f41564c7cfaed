"""The game's OrganiseLines as a whole: the Japanese exception, the replacements, the loop."""

from collections.abc import Mapping

from settext.bugfables.context import Context
from settext.bugfables.limits import GAME_SLOTS
from settext.bugfables.menu_text import menu_format
from settext.bugfables.organise_lines import break_lines
from settext.core import limits
from settext.core.errors import BadArgumentError, RunawayError, SetTextError, excerpt
from settext.core.source import Key
from settext.fonts.font import Font
from settext.markup.tokens import Command, Token, tokenize
from settext.markup.values import read_integer
from settext.script.script import Script


def organise(
    tokens: list[Token],
    max_offset: float,
    size: float,
    font: Font,
    slot: str,
    context: Context,
    strings: Mapping[Key, str],
    script: Script,
) -> list[Token]:
    if slot == "ja":
        return tokens
    replaced = _replace_functions(tokens, strings, script)
    return break_lines(replaced, max_offset, size, font, slot, context)


def _replace_functions(
    tokens: list[Token], strings: Mapping[Key, str], script: Script
) -> list[Token]:
    result: list[Token] = []
    inserted = 0
    for token in tokens:
        if type(token) is not Command or not token.text.startswith(("|sstring,", "|menu,")):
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


def _replacement(token: Command, strings: Mapping[Key, str], script: Script) -> str:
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
