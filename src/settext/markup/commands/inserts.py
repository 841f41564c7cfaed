"""Commands that stand for text."""

from settext.bugfables.names import currency_word, inflected_currency_word, menu_format
from settext.core.languages import plural_index
from settext.core.source import Key, Markup, write_decimal
from settext.markup import jumps
from settext.markup.commands.state import article, checked_slot, set_variable
from settext.markup.spec import Category, Group
from settext.markup.stage import Stage
from settext.markup.tokens import CommandToken, Text, Token
from settext.markup.values import Letters, LineRef

INSERTS, RICH_INSERTS = Group(Category.VALUE), Group(Category.VALUE)

_MEDALS_IN_THE_GAME = 120
_AFTER_LORE = "|break||hide||fwait,0.05||boxstyle,3||fwait,0.05||hide||goto,1|"


def _say(stage: Stage, text: object) -> None:
    jumps.insert(stage, [Text(str(text), *stage.token.span.pin())])


def _insert(
    stage: Stage, tokens: list[Token], option: str | None, width: float | None, scale: float | None
) -> None:
    if width is not None:
        letters = "".join(token.text for token in tokens if not isinstance(token, CommandToken))
        if sum(stage.setup.area.font.advances(letters)) > width:
            style = stage.writer.style
            restore = f"|size,{write_decimal(style.size_x)},{write_decimal(style.size_y)}|"
            tokens = stage.markup(f"|sizemulti,{scale},1|") + tokens + stage.markup(restore)
    jumps.insert(stage, tokens)
    if option == "true":
        jumps.break_anew(stage)


def _forms(subject: str, clamp: str = "'clamp'!", words: str = "true|false") -> tuple[str, ...]:
    return (
        f"{subject} option:{clamp} width:float scale:float=0.5",
        f"{subject} option:word({words})?",
    )


@INSERTS.command(*_forms("slot:string"))
def string(
    stage: Stage, slot: Key, option: str | None, width: float | None, scale: float | None
) -> None:
    """Inserts a string. `clamp` narrows it if too wide; `true` has the game break lines anew."""
    _insert(stage, stage.tokens_of_value(stage.state.strings.get(slot, "")), option, width, scale)


# The game's breaker replaces `sstring` and `menu`, and never looks for a width after `clamp`.
INSERTS.alias(
    "sstring",
    "string",
    "`string`, but inserted before the game breaks lines.",
    *_forms("slot:string", "'clamp'"),
)


@INSERTS.command(*_forms("line:called"), category=Category.CALL)
def call(
    stage: Stage, line: LineRef, option: str | None, width: float | None, scale: float | None
) -> None:
    """Inserts a line, as `string` would."""
    _insert(stage, stage.tokens_of(line), option, width, scale)


@INSERTS.command(*_forms("line:menuline", "'clamp'", "0|1|2|3|true|false"))
def menu(
    stage: Stage, line: LineRef, option: str | None, width: float | None, scale: float | None
) -> None:
    """Inserts a row of MenuText. Option 1 stutters it, 2 shouts it, 3 does both."""
    text = stage.setup.script.target(line).text
    text = menu_format(text, option) if stage.setup.rules.formats_late_menus else text
    _insert(stage, stage.markup(text), option, width, scale)


@INSERTS.command("map_id:id[0..245] line:id[0..]", category=Category.CALL)
def getfrommap(stage: Stage, map_id: Key, line: Key) -> None:
    """Inserts a line of another map."""
    tokens = stage.tokens_of(stage.setup.script.map(map_id)[line].source)
    jumps.insert(stage, jumps.organised(stage, tokens))


@INSERTS.command("slot:var _:'pad'! width:int fill:text=0", "slot:var value:value?")
def var(stage: Stage, slot: Key, width: int | None, fill: str | None, value: int | None) -> None:
    """Inserts a variable, padded if asked; with a value, sets it instead."""
    if value is not None:
        set_variable(stage, slot, value)
        return
    digits = str(stage.state.vars.get(slot, 0))
    if width and width > len(digits):
        stage.reader.check_room(width)
        digits = digits.rjust(width, (fill or "0")[0])
    _say(stage, digits)


@INSERTS.command("var amount:invar", "amount:int")
def currency(stage: Stage, amount: int) -> None:
    """Inserts an amount and the word for it."""
    unit = currency_word(stage.setup.script, amount, stage.setup.game.slot)
    jumps.insert(stage, stage.markup(f"{amount} {unit.text}"))


@INSERTS.command("value:value one:letters many:letters", category=Category.GRAMMAR)
def plural(stage: Stage, value: int, one: Letters, many: Letters) -> None:
    """Inserts `one` if the value is 1, else `many`."""
    _say(stage, (one if value == 1 else many).text)


@INSERTS.command("item:item[var3,ware] medal:int=0", category=Category.GRAMMAR)
def anstring(stage: Stage, item: Key, medal: int) -> None:
    """Inserts the article of an item or medal."""
    jumps.insert(stage, stage.markup(article(stage, item, is_medal=medal != 0)))


@INSERTS.command()
def area(stage: Stage) -> None:
    """Inserts the name of the area."""
    jumps.insert(stage, stage.markup(stage.setup.script.row("AreaNames", stage.state.area).text))


@INSERTS.command("_:text slot:invar", "slot:flag")
def flagvalue(stage: Stage, slot: Key) -> None:
    """Inserts True or False."""
    _say(stage, bool(stage.state.flags.get(checked_slot(stage, "flags", slot))))


@INSERTS.command()
def getstorage(stage: Stage) -> None:
    """Inserts the room left in storage."""
    _say(stage, stage.state.max_storage - len(stage.state.storage))


@INSERTS.command()
def cberrytotal(stage: Stage) -> None:
    """Inserts the number of crystal berries found."""
    stage.reader.charge(len(stage.state.crystal_berries))
    _say(stage, sum(map(bool, stage.state.crystal_berries.values())))


@INSERTS.command()
def medaltotal(stage: Stage) -> None:
    """Inserts the number of medals owned."""
    _say(stage, len(stage.state.medals))


@INSERTS.command()
def maxmedals(stage: Stage) -> None:
    """Inserts the number of medals in the game."""
    _say(stage, _MEDALS_IN_THE_GAME)


@INSERTS.command(category=Category.EFFECT, reads="var.0", sets="string.0")
def lore(stage: Stage) -> None:
    """Shows the lore book in variable 0, then goes to id 1."""
    book = stage.setup.script.field("LoreText", stage.state.vars.get(0, 0), 1)
    stage.set("strings", 0, Markup(book.text + _AFTER_LORE))
    jumps.insert(stage, stage.tokens_of(book) + stage.markup(_AFTER_LORE))
    jumps.break_anew(stage)


@RICH_INSERTS.command("base:base reading:reading", exact=True, category=Category.GRAMMAR)
def ruby(stage: Stage, base: Letters, reading: Letters) -> None:
    """Shows text with its reading above it."""
    stage.writer.write(base.text, stage.token.span.shifted(base.offset), ruby=reading.text)


@RICH_INSERTS.command("value:value forms:letters+", name="plural", category=Category.GRAMMAR)
def language_plural(stage: Stage, value: int, forms: tuple[Letters, ...]) -> None:
    """Inserts the form that the language takes for the value."""
    _say(stage, forms[plural_index(value, stage.setup.area.language, len(forms))].text)


@RICH_INSERTS.command("var amount:invar", "amount:int", name="currency")
def language_currency(stage: Stage, amount: int) -> None:
    """Inserts an amount and the language's form of the word for it."""
    unit = inflected_currency_word(stage.setup.script, amount, stage.setup.area.language)
    # A catalog has only the source's words for it, so one of them may have to hold several forms.
    word = unit.text.replace("|plural,amount,", f"|plural,{amount},")
    jumps.insert(stage, stage.markup(f"{amount} {word}"))
