"""Questions to the player. An answer is an option's position, an entry, or None to cancel."""

from settext.commands.values import Choices, LineRef, Nested, Role, Word
from settext.engine.handlers import belongings
from settext.engine.interpreter import Interpreter, handles, resumes
from settext.engine.state import Change
from settext.engine.steps import Prompt, PromptKind, Wait
from settext.layout.box import Box
from settext.markup.errors import BadArgumentError
from settext.markup.source import Key
from settext.markup.tokens import Token

_STAY, _SWAP, _DROP = -1, -2, -3
_MEDAL_LIST, _FIRST_QUEST_LIST, _LORE_LIST = 3, 14, 22
_QUEST_TUTORIAL_FLAG = 64


def _label(run: Interpreter, tokens: list[Token]) -> Box:
    return run.aside(tokens, Role.LABEL).finished_boxes()[-1][0]


def _ask(run: Interpreter, prompt: Prompt) -> None:
    if not run.in_box:
        raise BadArgumentError(f"a {run.cursor.role} cannot hold a prompt; only a main box can")
    run.wait(Wait.PROMPT, prompt)


def _go_on(run: Interpreter, tokens: list[Token]) -> None:
    run.history.wipe(run.style, "a prompt")
    run.redirect(tokens, clear=True)


@handles("prompt")
def prompt(run: Interpreter, options: Choices) -> None:
    labels = tuple(_label(run, run.tokens_of(label)) for label in options.labels)
    _ask(run, Prompt(PromptKind.CHOICE, labels, can_cancel=options.cancel is not None))


@resumes("prompt")
def after_prompt(run: Interpreter, answer: int | None, options: Choices) -> None:
    index = run.cursor.option = (options.cancel or 0) if answer is None else answer
    ending = _quest_ending(run, accepted=index == 0) if run.cursor.quest_prompt else []
    _go_on(run, run.tokens_of(options.lines[index]) + ending)


@handles("questprompt")
def questprompt(run: Interpreter) -> None:
    run.cursor.quest_prompt = True


def _quest_ending(run: Interpreter, accepted: bool) -> list[Token]:
    tokens = run.markup("|activateselectedquest||break|" if accepted else "|break|")
    tutorial = run.tokens_of(Word("quest_tutorial"))
    if accepted and tutorial and not run.state.flags.get(_QUEST_TUTORIAL_FLAG):
        tokens += run.markup("|blank,null||boxstyle,4|") + tutorial
        tokens += run.markup(f"|flag,{_QUEST_TUTORIAL_FLAG},true||break|")
    return tokens + run.markup("|loadcamera||end|")


@handles("numberprompt")
def numberprompt(run: Interpreter, length: int, **_: object) -> None:
    digits = len(str(1 << run.setup.rules.dialect.integer_bits - 1)) - 1
    _ask(run, Prompt(PromptKind.NUMBER, can_cancel=True, max_length=min(max(length, 1), digits)))


@resumes("numberprompt")
def after_numberprompt(
    run: Interpreter, answer: str | None, slot: Key, length: int, line: LineRef, cancel: LineRef
) -> None:
    if answer:
        run.set("vars", slot, int(answer))
    _go_on(run, run.tokens_of(line if answer else cancel))


@handles("letterprompt")
def letterprompt(
    run: Interpreter, slot: Key, line: LineRef, caption: LineRef | Nested, length: int
) -> None:
    entry = str(run.state.strings.get(slot, ""))
    label = _label(run, run.tokens_of(caption))
    _ask(run, Prompt(PromptKind.LETTERS, max_length=max(length, 1), entry=entry, caption=label))


@resumes("letterprompt")
def after_letterprompt(
    run: Interpreter, answer: str, slot: Key, line: LineRef, **_: object
) -> None:
    run.set("strings", slot, answer)
    run.reveal()
    _go_on(run, run.tokens_of(line))


def _listed(run: Interpreter, listing: int) -> list[Key]:
    """Return what a list holds, for the lists that `State` knows."""
    if 0 <= listing < len(belongings.BAGS):
        return list(getattr(run.state, belongings.BAGS[listing]))
    if listing == _LORE_LIST:
        books = run.setup.script.table("LoreText") or ()
        return list(books)[: max(run.number_in(belongings.LORE_BOOKS_VAR), 0)]
    board = listing - _FIRST_QUEST_LIST
    return [quest for quest, its_board in run.state.quests.items() if its_board == board]


def _listed_name(run: Interpreter, listing: int, item: Key) -> str:
    if 0 <= listing <= _MEDAL_LIST:
        return belongings.name(run, item, is_medal=listing == _MEDAL_LIST)
    if listing == _LORE_LIST or 0 <= listing - _FIRST_QUEST_LIST <= 2:
        return belongings.name_in(run, "LoreText" if listing == _LORE_LIST else "BoardQuests", item)
    return str(item)


@handles("pickitem")
def pickitem(run: Interpreter, listing: int, **_: object) -> None:
    items = _listed(run, listing)
    names = [run.value(_listed_name(run, listing, item)) for item in items]
    labels = tuple(_label(run, name) for name in names or [run.tokens_of(Word("no_items"))])
    _ask(run, Prompt(PromptKind.ITEM, labels, can_cancel=True, items=tuple(items)))


@resumes("pickitem")
def after_pickitem(
    run: Interpreter,
    answer: tuple[int | None, Key] | None,
    listing: int,
    slot: Key | None,
    sell: bool | None,
    line: LineRef,
    cancel: LineRef,
) -> None:
    """`answer` is the position, if the item was in the list, and the item."""
    if answer:
        line = line._replace(id=run.setup.rules.list_lines.get(listing, line.id))
        run.cursor.option, item = answer
        run.set("vars", slot or 0, item)
        run.set("strings", 0, _listed_name(run, listing, item))
        if sell:
            belongings.set_sale_price(run, item)
    target = line if answer else cancel
    if target.id == _SWAP and answer:
        run.change(Change("remove", "items", None, answer[1]))
        run.change(Change("append", "items", None, run.state.vars.get(0, 0)))
    if target.id in (_SWAP, _DROP):
        run.cursor.skips_closing_wait = True
    elif target.id != _STAY:
        run.redirect(run.tokens_of(target), clear=True)
