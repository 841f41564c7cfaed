"""Checks what a host says to a prompt, and turns it into the answer that the interpreter takes."""

from settext.commands.values import Dialect
from settext.engine.beside import Prompt
from settext.engine.waits import PromptKind
from settext.fonts.segments import graphemes
from settext.markup.errors import UsageError, excerpt
from settext.markup.source import Key, as_key


def chosen(prompt: Prompt, index: int) -> object:
    if not prompt.labels:
        raise UsageError(f"a {prompt.kind} prompt has no options; it takes an entry")
    if not isinstance(index, int) or not 0 <= index < len(prompt.labels):
        raise UsageError(
            f"there is no option {index}; the options are 0 to {len(prompt.labels) - 1}"
        )
    if index in prompt.disabled:
        label = excerpt(prompt.options[index])
        raise UsageError(f"option {index}, '{label}', is not enabled, so it cannot be chosen")
    if prompt.kind is PromptKind.CHOICE:
        return index
    # An empty list shows one option, which says so and cancels.
    return (index, prompt.items[index]) if prompt.items else None


def entered(prompt: Prompt, value: Key, dialect: Dialect) -> object:
    if prompt.kind is PromptKind.CHOICE:
        raise UsageError("a choice takes no entry; choose one of its options")
    if prompt.kind is PromptKind.ITEM:
        item = as_key(value)
        if not (dialect.holds(item) if isinstance(item, int) else dialect.names):
            raise UsageError(f"'{excerpt(str(item))}' cannot be the id of an item")
        return prompt.items.index(item) if item in prompt.items else None, item
    text = str(value)  # A plain string: what a player types is never `Markup`.
    if len(graphemes(text)) > prompt.max_length:
        raise UsageError(f"'{excerpt(text)}' is longer than the {prompt.max_length} allowed")
    if prompt.kind is PromptKind.NUMBER:
        if text and not (text.isascii() and text.isdigit()):
            raise UsageError(f"'{text}' is not a number of plain digits")
    elif not text:
        raise UsageError("a letter prompt needs at least one letter")
    elif "|" in text and not dialect.literal_bars:
        raise UsageError("the game's letter prompt has no bar")
    return text
