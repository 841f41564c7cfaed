"""Commands that stand for text."""

from settext.commands.values import LineRef
from settext.engine.handlers.belongings import article
from settext.engine.handlers.slots import checked_slot, set_variable
from settext.engine.interpreter import Interpreter, handles
from settext.engine.organise import menu_format
from settext.markup.numbers import write_decimal
from settext.markup.source import Key, Markup
from settext.markup.tokens import Command, Text, Token
from settext.script.words import currency_word

_MEDALS_IN_THE_GAME = 120
_AFTER_LORE = "|break||hide||fwait,0.05||boxstyle,3||fwait,0.05||hide||goto,1|"


def _say(run: Interpreter, text: object) -> None:
    run.insert([Text(str(text), run.token.span.pin())])


def _insert(
    run: Interpreter,
    tokens: list[Token],
    option: str | None,
    width: float | None,
    scale: float | None,
) -> None:
    if width is not None:
        letters = "".join(token.text for token in tokens if not isinstance(token, Command))
        if sum(run.setup.area.font.advances(letters)) > width:
            size = ",".join(map(write_decimal, (run.style.size_x, run.style.size_y)))
            tokens = [*run.markup(f"|sizemulti,{scale},1|"), *tokens, *run.markup(f"|size,{size}|")]
    run.insert(tokens)
    if option == "true":
        run.break_anew()


@handles("string")
def string(
    run: Interpreter, slot: Key, option: str | None, width: float | None, scale: float | None
) -> None:
    _insert(run, run.value(run.state.strings.get(slot, "")), option, width, scale)


@handles("call")
def call(
    run: Interpreter, line: LineRef, option: str | None, width: float | None, scale: float | None
) -> None:
    _insert(run, run.tokens_of(line), option, width, scale)


@handles("menu")
def menu(
    run: Interpreter, line: LineRef, option: str | None, width: float | None, scale: float | None
) -> None:
    text = run.setup.script.target(line).text
    text = menu_format(text, option) if run.setup.rules.formats_late_menus else text
    _insert(run, run.markup(text), option, width, scale)


@handles("getfrommap")
def getfrommap(run: Interpreter, map_id: Key, line: Key) -> None:
    run.insert(run.organise(run.tokens_of(run.setup.script.map(map_id)[line].source)))


@handles("var")
def var(
    run: Interpreter, slot: Key, width: int | None, fill: str | None, value: int | None
) -> None:
    if value is not None:
        set_variable(run, slot, value)
        return
    digits = str(run.state.vars.get(slot, 0))
    if width and width > len(digits):
        run.afford(width)
        digits = digits.rjust(width, (fill or "0")[0])
    _say(run, digits)


@handles("currency")
def currency(run: Interpreter, amount: int) -> None:
    unit = currency_word(run.setup.script, amount, run.setup.area.language)
    run.insert(run.markup(f"{amount} {unit.text}"))


@handles("anstring")
def anstring(run: Interpreter, item: Key, medal: int) -> None:
    run.insert(run.markup(article(run, item, is_medal=medal != 0)))


@handles("area")
def area(run: Interpreter) -> None:
    run.insert(run.markup(run.setup.script.row("AreaNames", run.state.area).text))


@handles("flagvalue")
def flagvalue(run: Interpreter, slot: Key) -> None:
    _say(run, bool(run.state.flags.get(checked_slot(run, "flags", slot))))


@handles("getstorage")
def getstorage(run: Interpreter) -> None:
    _say(run, run.state.max_storage - len(run.state.storage))


@handles("cberrytotal")
def cberrytotal(run: Interpreter) -> None:
    run.charge(len(run.state.crystal_berries))
    _say(run, sum(map(bool, run.state.crystal_berries.values())))


@handles("medaltotal")
def medaltotal(run: Interpreter) -> None:
    _say(run, len(run.state.medals))


@handles("maxmedals")
def maxmedals(run: Interpreter) -> None:
    _say(run, _MEDALS_IN_THE_GAME)


@handles("lore")
def lore(run: Interpreter) -> None:
    book = run.setup.script.field("LoreText", run.state.vars.get(0, 0), 1)
    run.set("strings", 0, Markup(book.text + _AFTER_LORE))
    run.insert(run.tokens_of(book) + run.markup(_AFTER_LORE))
    run.break_anew()
