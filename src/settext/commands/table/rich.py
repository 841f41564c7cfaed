"""Rich text, which the game lacks. A row here replaces the game's row of the same name."""

from settext.commands.spec import command

RICH_TEXT = (
    command("bold", "Turns bold type on or off.", action="toggle", effect="bold"),
    command("italic", "Turns italic type on or off.", action="toggle", effect="italic"),
    command("color", "Colours the text, until the box is cleared.", "color:color"),
    command(
        "ruby", "Shows text with its reading above it.", "base:base reading:reading", exact=True
    ),
    command(
        "plural",
        "Inserts the form that the language takes for the value.",
        "value:value forms:letters+",
        action="language_plural",
    ),
    command(
        "currency",
        "Inserts an amount and the language's form of the word for it.",
        "var amount:invar",
        "amount:int",
        action="language_currency",
    ),
)
