from collections.abc import Iterator

from settext.check.findings import Plain, Problem, Rule, Severity
from settext.core.errors import SetTextError
from settext.core.source import Span
from settext.markup.tokens import Command
from settext.runtime.setup import Setup
from settext.script.texts import ScriptText

_EFFECTS = ("wavy", "shaky", "rainbow", "glitchy", "fadeletter", "bold", "italic")


def find(text: ScriptText, setup: Setup) -> Iterator[Problem]:
    lowered = text.source.text.lower()
    if not text.role.is_main_box or not any(name in lowered for name in _EFFECTS):
        return
    try:
        tokens = setup.binder.tokenize(text.source.text, Span(text.source))
    except SetTextError:
        return
    # The rules may lack `bold`, or the host may have its own.
    commands = setup.binder.commands
    effects = [name for name in _EFFECTS if name in commands and commands[name].action != "host"]
    opened: dict[str, Span] = {}
    for token in tokens:
        name = token.name.strip().lower() if isinstance(token, Command) else ""
        if name in effects and not opened.pop(name, None):
            opened[name] = token.span
    for name, span in opened.items():
        yield Problem(span.place, f"|{name}| is still on at the end of the line")


RULE = Rule(
    "open-effect",
    Severity.NOTE,
    "An effect, bold or italic is turned on and never off. Unlike colour, it outlasts `next`, and "
    "carries on into any line that follows. Bubbles and labels end their own effects.",
    "Repeat the command where the effect should end.",
    "That is |wavy|odd.|next|Anyway.",
    Plain(
        "An effect is left on",
        "An effect such as |wavy| is turned on and never off, so it goes on into any text that "
        "follows.",
        "Write the same command again where the effect should end, as in |wavy|odd|wavy|. If "
        "nothing follows, you can leave it.",
    ),
    in_text=find,
)
