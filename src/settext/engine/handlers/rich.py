"""Ruby, and words that follow a number. Bold, italic and colour are styles like any other."""

from settext.commands.values import Letters
from settext.engine.interpreter import Interpreter, handles
from settext.layout.box import Run
from settext.markup.tokens import Text
from settext.script.plurals import plural_index
from settext.script.words import inflected_currency_word


@handles("ruby")
def ruby(run: Interpreter, base: Letters, reading: Letters) -> None:
    span = run.token.span.shifted(base.offset)
    run.steps.append(Run(base.text, run.style, span, ruby=reading.text))
    run.cursor.unread = True


@handles("plural")
def plural(run: Interpreter, value: int, one: Letters, many: Letters) -> None:
    run.insert([Text((one if value == 1 else many).text, run.token.span.pin())])


@handles("language_plural")
def language_plural(run: Interpreter, value: int, forms: tuple[Letters, ...]) -> None:
    form = forms[plural_index(value, run.setup.area.language, len(forms))]
    run.insert([Text(form.text, run.token.span.pin())])


@handles("language_currency")
def language_currency(run: Interpreter, amount: int) -> None:
    unit = inflected_currency_word(run.setup.script, amount, run.setup.area.language)
    run.insert(run.markup(f"{amount} {unit.text}"))
