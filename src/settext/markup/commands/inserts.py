"""Commands that stand for text."""

from settext.bugfables.menu_text import currency_word, inflected_currency_word, menu_format
from settext.core.plurals import plural_index
from settext.core.source import Key, Markup
from settext.markup import jumps
from settext.markup.commands.state import article, checked_slot, set_variable
from settext.markup.spec import alias, command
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


def string(
    stage: Stage, slot: Key, option: str | None, width: float | None, scale: float | None
) -> None:
    _insert(stage, stage.tokens_of_value(stage.state.strings.get(slot, "")), option, width, scale)


def call(
    stage: Stage, line: LineRef, option: str | None, width: float | None, scale: float | None
) -> None:
    _insert(stage, stage.tokens_of(line), option, width, scale)


def menu(
    stage: Stage, line: LineRef, option: str | None, width: float | None, scale: float | None
) -> None:
    text = stage.setup.script.target(line).text
    text = menu_format(text, option) if stage.setup.rules.formats_late_menus else text
    _insert(stage, stage.markup(text), option, width, scale)


def getfrommap(stage: Stage, map_id: Key, line: Key) -> None:
    jumps.insert(
        stage, jumps.organised(stage, stage.tokens_of(stage.setup.script.map(map_id)[line].source))
    )


def var(stage: Stage, slot: Key, width: int | None, fill: str | None, value: int | None) -> None:
    if value is not None:
        set_variable(stage, slot, value)
        return
    digits = str(stage.state.vars.get(slot, 0))
    if width and width > len(digits):
        stage.reader.check_room(width)
        digits = digits.rjust(width, (fill or "0")[0])
    _say(stage, digits)


def currency(stage: Stage, amount: int) -> None:
    unit = currency_word(stage.setup.script, amount, stage.setup.game.slot)
    jumps.insert(stage, stage.markup(f"{amount} {unit.text}"))


def plural(stage: Stage, value: int, one: Letters, many: Letters) -> None:
    _say(stage, (one if value == 1 else many).text)


def anstring(stage: Stage, item: Key, medal: int) -> None:
    jumps.insert(stage, stage.markup(article(stage, item, is_medal=medal != 0)))


def area(stage: Stage) -> None:
    jumps.insert(stage, stage.markup(stage.setup.script.row("AreaNames", stage.state.area).text))


def flagvalue(stage: Stage, slot: Key) -> None:
    _say(stage, bool(stage.state.flags.get(checked_slot(stage, "flags", slot))))


def getstorage(stage: Stage) -> None:
    _say(stage, stage.state.max_storage - len(stage.state.storage))


def cberrytotal(stage: Stage) -> None:
    stage.reader.charge(len(stage.state.crystal_berries))
    _say(stage, sum(map(bool, stage.state.crystal_berries.values())))


def medaltotal(stage: Stage) -> None:
    _say(stage, len(stage.state.medals))


def maxmedals(stage: Stage) -> None:
    _say(stage, _MEDALS_IN_THE_GAME)


def lore(stage: Stage) -> None:
    book = stage.setup.script.field("LoreText", stage.state.vars.get(0, 0), 1)
    stage.set("strings", 0, Markup(book.text + _AFTER_LORE))
    jumps.insert(stage, stage.tokens_of(book) + stage.markup(_AFTER_LORE))
    jumps.break_anew(stage)


def _insert_forms(
    subject: str, clamp: str = "'clamp'!", words: str = "true|false"
) -> tuple[str, ...]:
    return (
        f"{subject} option:{clamp} width:float scale:float=0.5",
        f"{subject} option:word({words})?",
    )


_STRING = command(
    "string",
    "Inserts a string. `clamp` narrows it if too wide; `true` has the game break lines anew.",
    *_insert_forms("slot:string"),
    run=string,
)
# The game's breaker replaces `sstring` and `menu`, and never looks for a width after `clamp`.
_EARLY_STRING = _STRING._replace(notation=_insert_forms("slot:string", "'clamp'"))

INSERTS = (
    _STRING,
    alias("sstring", _EARLY_STRING, "`string`, but inserted before the game breaks lines."),
    command("call", "Inserts a line, as `string` would.", *_insert_forms("line:called"), run=call),
    command(
        "menu",
        "Inserts a row of MenuText. Option 1 stutters it, 2 shouts it, 3 does both.",
        *_insert_forms("line:menuline", "'clamp'", "0|1|2|3|true|false"),
        run=menu,
    ),
    command(
        "getfrommap",
        "Inserts a line of another map.",
        "map_id:id[0..245] line:id[0..]",
        run=getfrommap,
    ),
    command(
        "var",
        "Inserts a variable, padded if asked; with a value, sets it instead.",
        "slot:var _:'pad'! width:int fill:text=0",
        "slot:var value:value?",
        run=var,
    ),
    command(
        "currency",
        "Inserts an amount and the word for it.",
        "var amount:invar",
        "amount:int",
        run=currency,
    ),
    command(
        "plural",
        "Inserts `one` if the value is 1, else `many`.",
        "value:value one:letters many:letters",
        run=plural,
    ),
    command(
        "anstring",
        "Inserts the article of an item or medal.",
        "item:item[var3,ware] medal:int=0",
        run=anstring,
    ),
    command("area", "Inserts the name of the area.", run=area),
    command("flagvalue", "Inserts True or False.", "_:text slot:invar", "slot:flag", run=flagvalue),
    command("getstorage", "Inserts the room left in storage.", run=getstorage),
    command("cberrytotal", "Inserts the number of crystal berries found.", run=cberrytotal),
    command("medaltotal", "Inserts the number of medals owned.", run=medaltotal),
    command("maxmedals", "Inserts the number of medals in the game.", run=maxmedals),
    command("lore", "Shows the lore book in variable 0, then goes to id 1.", run=lore),
)


def ruby(stage: Stage, base: Letters, reading: Letters) -> None:
    stage.writer.write(base.text, stage.token.span.shifted(base.offset), ruby=reading.text)


def language_plural(stage: Stage, value: int, forms: tuple[Letters, ...]) -> None:
    _say(stage, forms[plural_index(value, stage.setup.area.language, len(forms))].text)


def language_currency(stage: Stage, amount: int) -> None:
    unit = inflected_currency_word(stage.setup.script, amount, stage.setup.area.language)
    # A catalog has only the source's words for it, so one of them may have to hold several forms.
    word = unit.text.replace("|plural,amount,", f"|plural,{amount},")
    jumps.insert(stage, stage.markup(f"{amount} {word}"))


RICH_INSERTS = (
    command(
        "ruby",
        "Shows text with its reading above it.",
        "base:base reading:reading",
        run=ruby,
        exact=True,
    ),
    command(
        "plural",
        "Inserts the form that the language takes for the value.",
        "value:value forms:letters+",
        run=language_plural,
    ),
    command(
        "currency",
        "Inserts an amount and the language's form of the word for it.",
        "var amount:invar",
        "amount:int",
        run=language_currency,
    ),
)
