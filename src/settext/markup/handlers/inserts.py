"""Commands that stand for text."""

from settext.bugfables.menu_text import currency_word, inflected_currency_word, menu_format
from settext.core.plurals import plural_index
from settext.core.source import Key, Markup
from settext.markup import jumps
from settext.markup.handlers.state import article, checked_slot, set_variable
from settext.markup.interpreter import handles
from settext.markup.stage import Stage
from settext.markup.tokens import Command, Text, Token
from settext.markup.values import Letters, LineRef, write_decimal

_MEDALS_IN_THE_GAME = 120
_AFTER_LORE = "|break||hide||fwait,0.05||boxstyle,3||fwait,0.05||hide||goto,1|"


def _say(stage: Stage, text: object) -> None:
    jumps.insert(stage, [Text(str(text), stage.token.span.pin())])


def _insert(
    stage: Stage,
    tokens: list[Token],
    option: str | None,
    width: float | None,
    scale: float | None,
) -> None:
    if width is not None:
        letters = "".join(token.text for token in tokens if not isinstance(token, Command))
        if sum(stage.setup.area.font.advances(letters)) > width:
            size = ",".join(
                map(write_decimal, (stage.writer.style.size_x, stage.writer.style.size_y))
            )
            tokens = [
                *stage.markup(f"|sizemulti,{scale},1|"),
                *tokens,
                *stage.markup(f"|size,{size}|"),
            ]
    jumps.insert(stage, tokens)
    if option == "true":
        jumps.break_anew(stage)


@handles("string")
def string(
    stage: Stage, slot: Key, option: str | None, width: float | None, scale: float | None
) -> None:
    _insert(stage, stage.tokens_of_value(stage.state.strings.get(slot, "")), option, width, scale)


@handles("call")
def call(
    stage: Stage, line: LineRef, option: str | None, width: float | None, scale: float | None
) -> None:
    _insert(stage, stage.tokens_of(line), option, width, scale)


@handles("menu")
def menu(
    stage: Stage, line: LineRef, option: str | None, width: float | None, scale: float | None
) -> None:
    text = stage.setup.script.target(line).text
    text = menu_format(text, option) if stage.setup.rules.formats_late_menus else text
    _insert(stage, stage.markup(text), option, width, scale)


@handles("getfrommap")
def getfrommap(stage: Stage, map_id: Key, line: Key) -> None:
    jumps.insert(
        stage, jumps.organised(stage, stage.tokens_of(stage.setup.script.map(map_id)[line].source))
    )


@handles("var")
def var(stage: Stage, slot: Key, width: int | None, fill: str | None, value: int | None) -> None:
    if value is not None:
        set_variable(stage, slot, value)
        return
    digits = str(stage.state.vars.get(slot, 0))
    if width and width > len(digits):
        stage.reader.check_room(width)
        digits = digits.rjust(width, (fill or "0")[0])
    _say(stage, digits)


@handles("currency")
def currency(stage: Stage, amount: int) -> None:
    unit = currency_word(stage.setup.script, amount, stage.setup.area.slot)
    jumps.insert(stage, stage.markup(f"{amount} {unit.text}"))


@handles("anstring")
def anstring(stage: Stage, item: Key, medal: int) -> None:
    jumps.insert(stage, stage.markup(article(stage, item, is_medal=medal != 0)))


@handles("area")
def area(stage: Stage) -> None:
    jumps.insert(stage, stage.markup(stage.setup.script.row("AreaNames", stage.state.area).text))


@handles("flagvalue")
def flagvalue(stage: Stage, slot: Key) -> None:
    _say(stage, bool(stage.state.flags.get(checked_slot(stage, "flags", slot))))


@handles("getstorage")
def getstorage(stage: Stage) -> None:
    _say(stage, stage.state.max_storage - len(stage.state.storage))


@handles("cberrytotal")
def cberrytotal(stage: Stage) -> None:
    stage.reader.charge(len(stage.state.crystal_berries))
    _say(stage, sum(map(bool, stage.state.crystal_berries.values())))


@handles("medaltotal")
def medaltotal(stage: Stage) -> None:
    _say(stage, len(stage.state.medals))


@handles("maxmedals")
def maxmedals(stage: Stage) -> None:
    _say(stage, _MEDALS_IN_THE_GAME)


@handles("lore")
def lore(stage: Stage) -> None:
    book = stage.setup.script.field("LoreText", stage.state.vars.get(0, 0), 1)
    stage.set("strings", 0, Markup(book.text + _AFTER_LORE))
    jumps.insert(stage, stage.tokens_of(book) + stage.markup(_AFTER_LORE))
    jumps.break_anew(stage)


@handles("ruby")
def ruby(stage: Stage, base: Letters, reading: Letters) -> None:
    stage.writer.write(base.text, stage.token.span.shifted(base.offset), ruby=reading.text)


@handles("plural")
def plural(stage: Stage, value: int, one: Letters, many: Letters) -> None:
    jumps.insert(stage, [Text((one if value == 1 else many).text, stage.token.span.pin())])


@handles("language_plural")
def language_plural(stage: Stage, value: int, forms: tuple[Letters, ...]) -> None:
    form = forms[plural_index(value, stage.setup.area.language, len(forms))]
    jumps.insert(stage, [Text(form.text, stage.token.span.pin())])


@handles("language_currency")
def language_currency(stage: Stage, amount: int) -> None:
    unit = inflected_currency_word(stage.setup.script, amount, stage.setup.area.language)
    # A catalogue has only the source's words for it, so one of them may have to hold several forms.
    word = unit.text.replace("|plural,amount,", f"|plural,{amount},")
    jumps.insert(stage, stage.markup(f"{amount} {word}"))
