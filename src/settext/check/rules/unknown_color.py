import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from settext.check.findings import Plain, Problem, Rule, Severity, suggestion
from settext.core.errors import excerpt
from settext.core.files import read_text
from settext.core.source import Place, Span
from settext.markup.binding import Binder
from settext.runtime.setup import Setup
from settext.script.formats import parse_toml
from settext.script.links import calls_in
from settext.script.settings import Settings
from settext.script.texts import ScriptText

_MAY_NAME_A_COLOR = re.compile(r"color\s*[,}]\s*[^\W\d]", re.IGNORECASE)


def _names(text: str, span: Span, binder: Binder) -> Iterator[tuple[str, Span]]:
    for call, at in calls_in(text, span, binder):
        color = call.arguments["color"] if call.spec.name == "color" else None
        if isinstance(color, str) and not color.startswith("#"):
            yield color, at


def _theme_names(settings: Settings) -> list[str]:
    theme = parse_toml(read_text(settings.theme), settings.theme) if settings.theme else {}
    colors = theme.get("colors")
    return list(colors) if isinstance(colors, dict) else []


def find(text: ScriptText, setup: Setup) -> Iterator[Problem]:
    if not _MAY_NAME_A_COLOR.search(text.source.text):
        return
    used = _names(text.source.text, Span(text.source), setup.binder)
    yield from problems([(name, span.place) for name, span in used], setup.script.settings)


def problems(used: list[tuple[str, Place]], settings: Settings) -> Iterator[Problem]:
    known, host_sets = _theme_names(settings), settings.check.get("host_sets", ())
    for name, place in used:
        if name in known or any(fnmatchcase(f"color.{name}", each) for each in host_sets):
            continue
        if not settings.theme:
            message = f"colour '{excerpt(name, 40)}' needs a theme, and the project names none"
        else:
            hint = suggestion(name, known)
            message = f"the theme has no colour '{excerpt(name, 40)}'{hint}"
        yield Problem(place, message)


RULE = Rule(
    "unknown-color",
    Severity.WARNING,
    "Under `fit`: `color` takes a name that the theme lacks, so the text has the plain colour.",
    'Correct the name, or add it to [colors] in the file that theme = "theme.toml" names in '
    "settext.toml. If your code makes the theme, list color.NAME in host_sets under [check].",
    "",
    Plain(
        "A colour is not known",
        "The game has no colour of this name, so the text shows in the plain colour.",
        "Correct the name; names of colours are not translated. If the colour is new, ask "
        "whoever sent you this report to add it.",
    ),
    in_text=find,
)
