"""How alike two texts are, and which commands have effects."""

from settext.commands.binding import Binder
from settext.markup.errors import SetTextError
from settext.markup.tokens import Command

Grams = frozenset[tuple[str, str, str]]


def grams(text: str) -> Grams:
    """Return every three letters in a row, which works where words have no spaces too."""
    text = f"  {text.lower()} "
    return frozenset(zip(text, text[1:], text[2:], strict=False))


def likeness(one: Grams, other: Grams) -> float:
    """From 0, with nothing in common, to 1."""
    return 2 * len(one & other) / (len(one) + len(other))


_WITHOUT_EFFECT = {
    *("line", "backline", "size", "center", "single", "singlebreak", "setbreak", "color"),
    *("toggle", "glitchy", "dropshadow", "icon", "button", "stars", "mothfly", "ruby"),
    *("spd", "wait", "forcewait", "stopskip", "noskip", "next", "blank", "break", "nothing"),
    *("tail", "faketail", "boxstyle", "hide", "backbox", "waitminibubble", "destroyminibubble"),
    *("string", "menu", "currency", "anstring", "area", "flagvalue", "getstorage", "plural"),
    *("cberrytotal", "medaltotal", "maxmedals", "language_plural", "language_currency"),
}


def has_effect(command: Command, binder: Binder) -> bool:
    """Whether it matters how often a command runs, as opposed to it only shaping the text."""
    try:
        call = binder.bind(command)
    except SetTextError:
        return False
    if call.spec.action == "var":
        return call.arguments["value"] is not None
    return call.spec.action not in _WITHOUT_EFFECT
