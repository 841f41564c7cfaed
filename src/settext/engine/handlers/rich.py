"""Ruby, and words that follow a number. Bold, italic and colour are styles like any other."""

from settext.commands.values import Letters
from settext.engine.interpreter import jumps
from settext.engine.interpreter.loop import handles
from settext.engine.interpreter.stage import Stage
from settext.markup.tokens import Text
from settext.script.plurals import plural_index
from settext.script.words import inflected_currency_word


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
