"""What can be typed at a place in an entry, and what it means.

Half-typed text does not parse, so only the text before the cursor says what is being typed.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from settext.core.source import Source
from settext.fonts.font import ACTION_KEYS, ICONS
from settext.markup.binding import describe
from settext.markup.kinds import KINDS, PROMPT_SOURCES, PROMPT_TABLES, either
from settext.markup.spec import CommandSpec, Parameter
from settext.markup.tokens import command_name
from settext.project.document.highlighting import BODY, YARN_MARKUP
from settext.project.document.interface import Document, Form, Hint, Hints
from settext.project.symbols import COMMAND, LINE, NODE, SPEAKER, VARIABLE
from settext.project.words import words_in_line, words_in_markup
from settext.runtime.yarn_commands import declared_commands, describe_command, words_in
from settext.script.links import BANKS
from settext.script.script import COMMON, Script, StoryScript
from settext.script.settings import Settings, cast_of, theme_keys
from settext.yarn import definitions, tree
from settext.yarn.library import ABOUT_NODES, FUNCTIONS
from settext.yarn.markup import STANDARD
from settext.yarn.scanner import KEYWORD, KEYWORDS, NAME, Cursor
from settext.yarn.tags import MEANINGS

_WORDS = {"bool": ("true", "false"), "switch": ("true", "false"), "action": tuple(ACTION_KEYS)}
_BUILT_IN = {"icon": ICONS, "button": ACTION_KEYS}
_TABLES = {"menuline": "MenuText", "commonline": COMMON}
_EXAMPLES = (
    *("[color=1]", "[size=1.5]", "[speed=0.5]", "[ruby=reading]", "[icon=heart scale=2/]"),
    *("[button=confirm/]", "[br/]", "[pause=500/]", "[expression=angry/]"),
    '[plural value={$n} one="a coin" other="% coins"/]',
    '[ordinal value={$n} one="%st" two="%nd" few="%rd" other="%th"/]',
    '[select value={$who} m="he" other="they"/]',
)


def hints_in_line(document: Document, before: str) -> Hints:
    if before.count("|") % 2 == 0:
        return Hints()
    name, *arguments = before.rpartition("|")[2].split(",")
    if not arguments:
        return Hints(name.lstrip(), _commands(document))
    binder = document.guarding.binder  # What is offered must pass `check`, so its rules count.
    spec = binder.commands.get(command_name(name))
    call = _command(spec) if spec else None
    typed = arguments[-1].lstrip()
    if call and any(it.kind == "flags" for form in call.forms for it in form.parameters):
        typed = typed.rpartition("@")[2].removeprefix("-") if len(arguments) == 1 else typed
    choices = _arguments(document, call, arguments, has_names=binder.dialect.names)
    return Hints(typed, choices, call, arguments)


def _plain(kind: str, names: Iterable[str]) -> Iterator[Hint]:
    return (Hint(name, kind) for name in names)


def _commands(document: Document) -> Iterator[Hint]:
    return map(_command, document.guarding.binder.commands.values())


def _command(spec: CommandSpec, spell: Callable[..., str] = describe) -> Hint:
    def note(it: Parameter) -> str:
        text = KINDS[it.kind].description if it.kind in KINDS else it.kind
        text = "" if it.keywords else either(_listed(it) or (text,))
        return f"{text}; by default {it.default}" if it.default else text

    forms = [Form(spell(spec.name, it), it, [*map(note, it)]) for it in spec.forms]
    return Hint(spec.name, COMMAND, spec.summary, forms)


def _listed(it: Parameter) -> tuple[str, ...]:
    return tuple(it.kind[5:-1].split("|")) if it.kind.startswith("word(") else ()


def _arguments(
    document: Document, call: Hint | None, arguments: Sequence[str], *, has_names: bool
) -> Iterator[Hint]:
    script, first = document.script, arguments[0].strip()
    for form in call.forms_for(arguments) if call else ():
        it = form.parameters[form.slot(len(arguments) - 1)]
        yield from _plain("keyword", (*it.keywords, *_listed(it), *_WORDS.get(it.kind, ())))
        match {"flags": "flag", "invar": "var", "idvar": "var"}.get(it.kind, it.kind):
            case bank if bank in BANKS:
                used = (name.partition(".")[2] for name in _used(document, BANKS[bank]))
                names = sorted(filter(None, used), key=lambda name: name.zfill(3))
                yield from (*_plain(VARIABLE, names), *_named(document, bank))
            case "options" if len(arguments) == 1:
                yield from _plain("keyword", PROMPT_SOURCES)
                yield from _lines(script) if has_names else ()
            case "options" if first in PROMPT_TABLES:
                yield from _lines(script.table(PROMPT_TABLES[first]))
            case "line" | "called" | "bubble" | "caption" | "options":
                yield from _lines(None if script.is_table else script)
                yield from _lines(script.table(COMMON), are_common=True)
            case "menuline" | "commonline":
                yield from _lines(script.table(_TABLES[it.kind]))
            case "command":
                yield from _commands(document)
            case "entity":
                yield from (*_speakers(document), *_plain("keyword", ("this", "caller")))
            case "color":
                yield from _named(document, "color")
            case _ if it.name == "animation":
                yield from _named(document, "expression", first)
            case _ if call and (kind := {"icon": "icon", "boxstyle": "frame"}.get(call.name)):
                yield from _named(document, kind) if has_names and len(arguments) == 1 else ()


def _lines(script: Script | None, are_common: bool = False) -> Iterator[Hint]:
    for index, (key, line) in enumerate((it, script.source(it)) for it in script) if script else ():
        yield Hint(str(-1 - index if are_common else key), LINE, words_in_markup(line.text).start)


def _used(document: Document, kind: str) -> list[str]:
    symbols = (it for each in document.related() for it in each.symbols)
    return sorted({it.name for it in symbols if it.kind == kind})


def _speakers(document: Document) -> Iterator[Hint]:
    cast = cast_of(document.settings)
    for name in (*cast.names, *cast.expressions):
        yield Hint(name, SPEAKER, cast.names.get(name, ""))
    # A symbol has a speaker's name, where the script may have a number.
    uses = ((each, it) for each in document.related() for it in each.symbols if it.kind == SPEAKER)
    for name, (each, it) in {it.name: (each, it) for each, it in uses if not it.is_implied}.items():
        entry = each.entries[str(it.place.line_id)]
        written = entry.text[entry.offset_of(it.place) : entry.offset_of(it.end)]
        yield Hint(written, SPEAKER, "" if name.endswith(written) else name)


def _named(document: Document, kind: str, speaker: str = "") -> Iterator[Hint]:
    """Yield the names of a kind that settext, the theme and `host_sets` have."""
    settings = document.settings
    names = [*theme_keys(settings, f"{kind}s"), *_BUILT_IN.get(kind, ())]
    if kind == "expression":
        cast = cast_of(settings).expressions
        names += cast.get(speaker) or [it for each in cast.values() for it in each]
    hosts = (re.fullmatch(rf"{kind}\.([^*?\[]+)", it) for it in settings.check.get("host_sets", ()))
    yield from _plain("value", (*names, *(it[1] for it in hosts if it)))


# Yarn


def hints_in_node(document: Document, script: StoryScript, before: str) -> Hints:
    above, _, row = before.rpartition("\n")
    word = next((it[0] for it in NAME.finditer(row) if it.end() == len(row)), "")
    if not BODY.search(above):
        key, _, value = (each.lstrip() for each in row.partition(":"))
        if key == "when":
            return _in_expression(script, value, word)
        return Hints(value, _named(document, key) if key == "frame" else ())
    said = re.sub(r"^\s*([-=]>\s*)?", "", row)
    speaker = said.partition(":")[0].strip()
    *_, last = None, *YARN_MARKUP.finditer(row)
    if not last or last.end() < len(row) or last.lastindex or last[0][0] in "\\/":
        # An option seldom has a speaker, and Enter after "No" should not give Nora.
        is_name = not (last or ":" in said or row.lstrip().startswith("->"))
        return Hints(said, _speakers(document) if is_name else ())
    text = last[0]
    if (brace := text.rfind("{")) > text.rfind("}") and text[0] != "#":
        return _in_expression(script, text[brace + 1 :], word)
    if text[0] == "<":
        return _in_command(document, script, text, word)
    if re.fullmatch(r"#\w*", text):
        return Hints(word, (Hint(name, "tag", help) for name, help in MEANINGS.items()))
    if re.fullmatch(r"\[\s*/?\s*\w*", text):
        return Hints(word, _markers(document.settings))
    if not (given := re.fullmatch(r'[#\[]\s*(\w+)\s*[:=]\s*"?([\w.-]*)', text)):
        return Hints()
    if given[1] == "input":
        return Hints(word, (it._replace(name=it.name[1:]) for it in _variables(script)))
    return Hints(given[2], _named(document, given[1].replace("colour", "color"), speaker))


def _markers(settings: Settings) -> Iterator[Hint]:
    for name in filter(str.isalpha, STANDARD):
        examples = [it for it in _EXAMPLES if it.startswith(f"[{name}") and len(name) > 1]
        yield Hint(name, "marker", forms=[*map(Form, examples)])
    yield from _declared(settings)


def _declared(settings: Settings) -> list[Hint]:
    specs = declared_commands(settings.options.get("commands", {})).values()
    return [_command(it, describe_command) for it in specs]


def _defined(name: str, kind: str, definition: definitions.Definition) -> Hint:
    given = definition.parameters or ()
    parameters = tuple(
        Parameter(name, "bool" if type == tree.BOOL else "text", (), is_optional, None, repeats)
        for name, type, is_optional, repeats, _ in given
    )
    label = f"{name}({', '.join(it.name for it in given)})"
    label += f": {definition.result}" if definition.result else ""
    notes = [": ".join(filter(None, (it.type, it.documentation))) for it in given]
    form = Form(describe_command(name, parameters) if kind == COMMAND else label, parameters, notes)
    forms = [] if definition.parameters is None else [form]
    return Hint(name, kind, definition.documentation, forms)


def _in_command(document: Document, script: StoryScript, text: str, word: str) -> Hints:
    name, *arguments = words_in(text[2:] + "\0")
    if keyword := (arguments or not word) and KEYWORD.match(text):
        if keyword[1] in ("jump", "detour"):
            return Hints(word, _nodes(script) if len(arguments) == 1 else ())
        return _in_expression(script, text[keyword.end() :], word)
    defined = script.definitions().commands
    hosts = {key.lower(): _defined(key, COMMAND, it) for key, it in defined.items()}
    # Play goes by these forms, but they have no documentation.
    for it in _declared(document.settings):
        hosts[it.name] = hosts.get(it.name, it)._replace(forms=it.forms)
    if not arguments:
        used = _plain(COMMAND, _used(document, COMMAND))
        return Hints(name[:-1], (*_plain("keyword", KEYWORDS), *hosts.values(), *used))
    arguments[-1] = arguments[-1][:-1].lstrip('"')
    call = hosts.get(name.lower())
    choices = _arguments(document, call, arguments, has_names=True)
    return Hints(arguments[-1], choices, call, arguments)


def _nodes(script: StoryScript) -> Iterator[Hint]:
    for title, (node, *_) in script.written.titles.items():
        first = next((it for it in tree.walk(node.body) if isinstance(it, tree.Line)), None)
        yield Hint(title, NODE, words_in_line(first).start if first else "")


def _variables(script: StoryScript) -> Iterator[Hint]:
    for name, it in sorted(script.written.declarations.items()):
        forms = [Form(it.span.source.text.strip())] if it.declared else []
        yield Hint(f"${name}", VARIABLE, it.type or "", forms)


def _in_expression(script: StoryScript, text: str, word: str) -> Hints:
    story, cursor = script.written, Cursor(Source(text))
    functions = {name: Hint(name, "function") for name in story.functions}
    for name, it in FUNCTIONS.items():
        own = tuple(definitions.HostParameter(kind or "Any", None) for kind in it.parameters)
        functions[name] = _defined(name, "function", definitions.Definition(own, it.result))
    for name, defined in script.definitions().functions.items():
        functions[name] = _defined(name, "function", defined)

    calls: list[tuple[str, list[str]]] = []
    token = previous = ""
    while token != '"' and (found := cursor.peek())[1]:
        previous, token, cursor.at = token, found[1], found[2] + len(found[1])
        if token == "(":
            calls.append((previous, [""]))
        elif token == ")":
            del calls[-1:]
        elif token == "," and calls:
            calls[-1][1].append("")
    name, arguments = next((it for it in reversed(calls) if it[0] in functions), ("", []))

    rest = text[: len(text) - len(word)]
    if token == '"':  # The scanner gives a lone quote only if the string is not closed.
        choices: Iterable[Hint] = _nodes(script) if name in ABOUT_NODES else ()
    elif rest.endswith("$"):
        word, choices = f"${word}", _variables(script)
    elif rest[-1:].isdigit() or re.search(r"(?<![\w$])\d+\.$", rest[-40:]):
        choices = ()
    elif rest.endswith("."):
        named = [it for it in story.enums.values() if rest.endswith(f"{it.name}.")]
        enums = named or story.enums.values()
        choices = (Hint(case, "case", it.name) for it in enums for case in it.cases)
    else:
        words = _plain("keyword", ("true", "false", "and", "or", "not", "to"))
        choices = (*_variables(script), *functions.values(), *_plain("enum", story.enums), *words)
    return Hints(word, choices, functions.get(name), arguments)
