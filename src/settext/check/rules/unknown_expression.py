from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from settext.check.findings import Plain, Problem, Rule, Severity, suggestion
from settext.core.errors import excerpt
from settext.core.source import Key, Place, Span
from settext.runtime.setup import Setup
from settext.script.cast import cast_of
from settext.script.links import calls_in, speaker_named_by
from settext.script.settings import Settings
from settext.script.texts import ScriptText

Use = tuple[Key, str, Place]
"""A speaker, an expression, and where the script asks for it."""


def find(text: ScriptText, setup: Setup) -> Iterable[Problem]:
    settings = setup.script.settings
    return problems(_uses(text, setup), settings) if settings.theme else ()


def _uses(text: ScriptText, setup: Setup) -> Iterator[Use]:
    """An `anim` counts only if this string has made its character the speaker."""
    speaker: Key | None = None
    defined: dict[Key | None, Key] = {}
    for call, span in calls_in(text.source.text, Span(text.source), setup.binder):
        action, given = call.spec.action, call.arguments
        expression = None
        if action == "define":
            defined[given["name"].strip()] = given["number"]
        elif action == "anim":
            entity = given["entity"].name
            if entity == "this" or defined.get(entity, entity) == defined.get(speaker, speaker):
                expression = given["animation"]
        elif action != "minibubble" and (named := speaker_named_by(call)) is not None:
            speaker = speaker if named == "this" else named
            expression = None if given["animation"] == "instant" else given["animation"]
        if speaker is not None and expression is not None:
            yield speaker, str(expression), span.place


def problems(uses: Iterable[Use], settings: Settings) -> Iterator[Problem]:
    cast, host_sets = cast_of(settings), settings.check.get("host_sets", ())
    for speaker, name, place in uses if cast.expressions else ():
        known = cast.expressions.get(str(speaker))
        if not known or name in known:
            continue
        if not any(fnmatchcase(f"expression.{name}", each) for each in host_sets):
            hint = suggestion(name, known)
            who = excerpt(str(speaker), 40)
            yield Problem(place, f"{who} has no portrait '{excerpt(name, 40)}'{hint}")


RULE = Rule(
    "unknown-expression",
    Severity.WARNING,
    "A speaker who has portraits in the theme gets an expression that is not among them, so the "
    "first one shows.",
    "Correct the name, or add it to the character's portraits in the theme. If it is only an "
    "animation, or your code adds the portrait, list expression.NAME in host_sets under [check].",
    "",
    Plain(
        "A portrait is not known",
        "The speaker has no portrait of this name, so their first one shows.",
        "Correct the name; names of portraits are not translated. If the portrait is new, ask "
        "whoever sent you this report to add it.",
    ),
    in_text=find,
)
