"""Questions to the player. An answer is an option's position, an entry, or None to cancel."""

from settext.bugfables.names import LORE_BOOKS_VAR, LORE_LIST
from settext.core.errors import BadArgumentError
from settext.core.source import Key
from settext.core.state import Change
from settext.layout.passage import Passage
from settext.markup import jumps
from settext.markup.commands.state import BAGS, item_name, name_in, set_sale_price
from settext.markup.interpreter import run_beside
from settext.markup.marks import PromptKind, Question, Wait
from settext.markup.spec import Category, Group
from settext.markup.stage import Stage
from settext.markup.tokens import Token
from settext.markup.values import Choices, LineRef, Nested, Role, Word

PROMPTS = Group()

_STAY, _SWAP, _DROP = -1, -2, -3
_MEDAL_LIST, _FIRST_QUEST_LIST = 3, 14
_QUEST_TUTORIAL_FLAG = 64


def _label(stage: Stage, tokens: list[Token]) -> Passage:
    return run_beside(stage, tokens, Role.LABEL)[0][-1].passage()


def _ask(stage: Stage, question: Question) -> None:
    if not stage.in_box:
        raise BadArgumentError(f"a {stage.role} cannot hold a prompt; only a main box can")
    stage.wait(Wait.PROMPT, question)


def _go_on(stage: Stage, tokens: list[Token]) -> None:
    stage.history.wipe(stage.writer.style, "a prompt")
    jumps.redirect(stage, tokens, clear=True)


@PROMPTS.command("options:options", category=Category.STAGING)
def prompt(stage: Stage, options: Choices) -> None:
    """Offers options, each of which leads to a line."""
    labels = tuple(_label(stage, stage.tokens_of(label)) for label in options.labels)
    _ask(stage, Question(PromptKind.CHOICE, labels, can_cancel=options.cancel is not None))


@PROMPTS.resumes
def after_prompt(stage: Stage, answer: int | None, options: Choices) -> None:
    index = stage.memory.option = (options.cancel or 0) if answer is None else answer
    ending = _quest_ending(stage, accepted=index == 0) if stage.memory.quest_prompt else []
    _go_on(stage, stage.tokens_of(options.lines[index]) + ending)


def _quest_ending(stage: Stage, accepted: bool) -> list[Token]:
    tokens = stage.markup("|activateselectedquest||break|" if accepted else "|break|")
    tutorial = stage.tokens_of(Word("quest_tutorial"))
    if accepted and tutorial and not stage.state.flags.get(_QUEST_TUTORIAL_FLAG):
        tokens += stage.markup("|blank,null||boxstyle,4|") + tutorial
        tokens += stage.markup(f"|flag,{_QUEST_TUTORIAL_FLAG},true||break|")
    return tokens + stage.markup("|loadcamera||end|")


@PROMPTS.command("slot:var length:int line:line cancel:line")
def numberprompt(stage: Stage, length: int, **_: object) -> None:
    """Asks for a number and puts it in a variable."""
    digits = len(str(1 << stage.setup.rules.dialect.integer_bits - 1)) - 1
    most = min(max(length, 1), digits)
    _ask(stage, Question(PromptKind.NUMBER, can_cancel=True, max_length=most))


@PROMPTS.resumes
def after_numberprompt(
    stage: Stage, answer: str | None, slot: Key, length: int, line: LineRef, cancel: LineRef
) -> None:
    if answer:
        stage.set("vars", slot, int(answer))
    _go_on(stage, stage.tokens_of(line if answer else cancel))


@PROMPTS.command("slot:string line:line caption:caption length:int")
def letterprompt(
    stage: Stage, slot: Key, line: LineRef, caption: LineRef | Nested, length: int
) -> None:
    """Has the player edit a string."""
    entry = str(stage.state.strings.get(slot, ""))
    label = _label(stage, stage.tokens_of(caption))
    _ask(stage, Question(PromptKind.LETTERS, max_length=max(length, 1), entry=entry, caption=label))


@PROMPTS.resumes
def after_letterprompt(stage: Stage, answer: str, slot: Key, line: LineRef, **_: object) -> None:
    stage.set("strings", slot, answer)
    stage.writer.reveal()
    _go_on(stage, stage.tokens_of(line))


def _listed(stage: Stage, listing: int) -> list[Key]:
    """Return what a list holds, for the lists that `State` knows."""
    if 0 <= listing < len(BAGS):
        return list(getattr(stage.state, BAGS[listing]))
    if listing == LORE_LIST:
        books = stage.setup.script.table("LoreText") or ()
        return list(books)[: max(stage.number_in(LORE_BOOKS_VAR), 0)]
    board = listing - _FIRST_QUEST_LIST
    return [quest for quest, its_board in stage.state.quests.items() if its_board == board]


def _listed_name(stage: Stage, listing: int, item: Key) -> str:
    if 0 <= listing <= _MEDAL_LIST:
        return item_name(stage, item, is_medal=listing == _MEDAL_LIST)
    if listing == LORE_LIST:
        return name_in(stage, "LoreText", item)
    if 0 <= listing - _FIRST_QUEST_LIST <= 2:
        return name_in(stage, "BoardQuests", item)
    return str(item)


@PROMPTS.command(
    "listing:int slot:var _:bool sell:bool line:line cancel:line _:int?",
    "listing:int line:line cancel:line",
    sets="string.0",
)
def pickitem(stage: Stage, listing: int, **_: object) -> None:
    """Offers a list; the pick goes to a variable and its name to string 0."""
    items = _listed(stage, listing)
    names = [stage.tokens_of_value(_listed_name(stage, listing, item)) for item in items]
    labels = tuple(_label(stage, name) for name in names or [stage.tokens_of(Word("no_items"))])
    _ask(stage, Question(PromptKind.ITEM, labels, can_cancel=True, items=tuple(items)))


@PROMPTS.resumes
def after_pickitem(
    stage: Stage,
    answer: tuple[int | None, Key] | None,
    listing: int,
    slot: Key | None,
    sell: bool | None,
    line: LineRef,
    cancel: LineRef,
) -> None:
    """`answer` is the position, if the item was in the list, and the item."""
    if answer:
        line = line._replace(id=stage.setup.rules.list_lines.get(listing, line.id))
        stage.memory.option, item = answer
        stage.set("vars", slot or 0, item)
        stage.set("strings", 0, _listed_name(stage, listing, item))
        if sell:
            set_sale_price(stage, item)
    target = line if answer else cancel
    if target.id == _SWAP and answer:
        stage.change(Change("remove", "items", None, answer[1]))
        stage.change(Change("append", "items", None, stage.state.vars.get(0, 0)))
    if target.id in (_SWAP, _DROP):
        stage.memory.skips_closing_wait = True
    elif target.id != _STAY:
        jumps.redirect(stage, stage.tokens_of(target), clear=True)


@PROMPTS.command(reads="flag.64 var.0", sets="flag.2 flag.64")
def questprompt(stage: Stage) -> None:
    """Has the first option of later prompts take the quest in variable 0."""
    stage.memory.quest_prompt = True


@PROMPTS.command("slot:var=0")
def optiontovar(stage: Stage, slot: Key) -> None:
    """Puts the number of the last option taken in a variable."""
    stage.set("vars", slot, stage.memory.option or 0)
