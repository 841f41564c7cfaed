"""Every place where a script names something, by meaning and with its exact range.

A name is spelt as `settext uses` takes it: `flag.88`, `$gold`, `Mill:3`, a title, a speaker. Like
the link graph, this is read from the text alone, and a command with a fault names nothing.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from settext.bugfables.names import speaker_name
from settext.core.errors import SetTextError
from settext.core.source import Key, Place, Source, Span
from settext.markup.binding import Binder
from settext.markup.commands import binder_for
from settext.markup.values import FIT_DIALECT
from settext.script.links import BANKS, accesses, calls_in, link_graph, speaker_named_by
from settext.script.script import Script, StoryScript
from settext.script.texts import is_settext
from settext.translation.units import file_name
from settext.yarn import tree
from settext.yarn.library import ABOUT_NODES
from settext.yarn.line_parser import RawText
from settext.yarn.markup import speaker_in

NODE, LINE, SPEAKER, COMMAND = "node", "line", "speaker", "command"
VARIABLE = BANKS["var"]
COMPUTED = "<computed>"
"""The name of a node whose title is worked out in play."""

_PREFIX = re.compile(rf"^(?:\$|(?:{'|'.join(BANKS)})\.|[^:]*:)")
_ARGUMENT = re.compile(r"\s*([^,|{}@=]*[^,|{}@=\s])?")


class SymbolUse(StrEnum):
    DECLARED = "declared"
    SET = "set"
    READ = "read"
    LED_TO = "led to"
    SPEAKS = "speaks"
    CALLED = "called"


class Symbol(NamedTuple):
    place: Place
    """Its `line_id` is the entry's. A line's declaration is at its start, and has no length."""
    end: Place
    kind: str
    """`NODE`, `LINE`, `SPEAKER`, `COMMAND`, or what `BANKS` calls a value. In Yarn, `VARIABLE`."""
    name: str
    use: SymbolUse
    is_implied: bool = False
    """Whether the range does not spell the name, and is that of a command or another name."""

    @property
    def word(self) -> str:
        return word_in(self.name)

    @property
    def table(self) -> str:
        """The start of a line's dotted name, which its key leaves out."""
        return self.word[: self.word.rfind(".") + 1] if self.kind == LINE else ""

    def declares(self, kind: str) -> bool:
        return self.kind == kind and self.use is SymbolUse.DECLARED

    def respelt(self, word: str) -> str:
        """Return what the range would hold if the name had another word."""
        length = (self.end.column or 0) - (self.place.column or 0)
        if self.name.startswith("$") and length == len(self.name):
            return f"${word}"
        return word.removeprefix(self.table) if self.declares(LINE) else word


def word_in(name: str) -> str:
    """Return a name without its `$`, bank or file."""
    return _PREFIX.sub("", name)


def _symbol(span: Span, length: int, kind: str, name: str, use: SymbolUse) -> Symbol:
    return Symbol(span.place, span.shifted(length).place, kind, name, use)


def _in_order(symbols: Iterable[Symbol]) -> list[Symbol]:
    return sorted(dict.fromkeys(symbols), key=lambda symbol: symbol.place[:3])


# SetText


def symbols_in_lines(script: Script, binder: Binder) -> list[Symbol]:
    own = script.derived((_own_symbols, binder), lambda: list(_own_symbols(script, binder)))
    return _in_order([*own, *_links(script, binder)])


def _argument(span: Span, offset: int, kind: str, name: str, use: SymbolUse) -> Symbol:
    """With no offset, the range is the command's name."""
    found = _ARGUMENT.match(span.source.text, span.start + (offset or 1))
    assert found
    word = found[1] or ""
    start = Span(span.source, found.end() - len(word))
    return _symbol(start, len(word), kind, name, use)._replace(is_implied=not offset)


def _own_symbols(script: Script, binder: Binder) -> Iterator[Symbol]:
    prefix = file_name(script)
    for key in script:
        yield _symbol(Span(script.source(key)), 0, LINE, f"{prefix}:{key}", SymbolUse.DECLARED)
    if not is_settext(script):
        return
    for it in accesses(script, binder):
        use = SymbolUse.SET if it.sets else SymbolUse.READ
        yield _argument(it.span, it.offset, BANKS[it.subject.bank], str(it.subject), use)
    of_host = {name.lower() for name in script.settings.options.get("commands", ())}
    speakers, aliases = [], defaultdict(set)
    for line in map(script.source, script):
        for call, span in calls_in(line.text, Span(line), binder):
            if call.spec.name in of_host:
                yield _argument(span, 1, COMMAND, call.spec.name, SymbolUse.CALLED)
            elif call.spec.action == "define":
                name, number = call.arguments["name"].strip(), call.arguments["number"]
                aliases[name].add(name_of_speaker(number))
                aliases[name_of_speaker(number)].add(name)
                yield _argument(span, call.offsets[1], SPEAKER, name, SymbolUse.DECLARED)
            elif (who := speaker_named_by(call)) is not None and who not in ("null", "this"):
                offset = next(at for parameter, _, at in call.parts() if parameter.name == SPEAKER)
                name = name_of_speaker(who)
                speakers.append(_argument(span, offset, SPEAKER, name, SymbolUse.SPEAKS))
    for speaker in speakers:
        yield speaker
        # A file that gives one number two names leaves it open who is meant.
        if len(others := aliases[speaker.name]) == 1:
            yield speaker._replace(name=min(others), is_implied=True)


def name_of_speaker(key: Key) -> str:
    return speaker_name(key) or str(key)


def _links(script: Script, binder: Binder) -> Iterator[Symbol]:
    opened, name_of = cache(script.opened), cache(file_name)
    for line, target, _, span, offset in link_graph(script, binder).links:
        if script.path not in (line.path, target.path) or not is_settext(script):
            continue
        if line.path != script.path:  # It may have been reached as a common line.
            span = span._replace(source=line._replace(line_id=line.line - 1))
        file = opened(target.path)
        yield _argument(
            span, offset, LINE, f"{name_of(file)}:{file.id_of(target)}", SymbolUse.LED_TO
        )


# Yarn


def symbols_in_story(script: StoryScript, path: str, nodes: Mapping[str, Source]) -> list[Symbol]:
    """Return those of one file, which has these entries."""
    ids, starts = list(nodes), [node.line for node in nodes.values()]
    return [
        it._replace(place=it.place._replace(line_id=ids[bisect_right(starts, row) - 1]))
        for it in script.derived(_by_file, lambda: _by_file(script)).get(path, ())
        if (row := it.place.line)
    ]


def _by_file(script: StoryScript) -> dict[str, list[Symbol]]:
    files = defaultdict(list)
    for symbol in _in_order(_story_symbols(script)):
        files[symbol.place.path].append(symbol)
    return files


def _story_symbols(script: StoryScript) -> Iterator[Symbol]:
    story = script.written
    for it in story.declarations.values():
        if it.declared:
            yield _variable(it.name, it.span, SymbolUse.DECLARED)
        yield from _nodes_asked_about(it.formula)
    for access in accesses(script, binder_for(FIT_DIALECT)):
        if not access.is_implied:
            use = SymbolUse.SET if access.sets else SymbolUse.READ
            yield _variable(str(access.subject.key), access.span, use)
    for node in story.nodes.values():
        yield _symbol(node.span, len(node.title), NODE, node.title, SymbolUse.DECLARED)
        yield from _nodes_asked_about(*tree.expressions_of(node))
        for statement in tree.walk(node.body):
            match statement:
                case tree.Jump(target):
                    yield _title(target, SymbolUse.LED_TO)
                case tree.Line():
                    yield from _line_symbols(statement)
                case tree.Command(name=str(name), span=span):
                    yield _found(name, span, COMMAND, name, SymbolUse.CALLED)


def _variable(name: str, span: Span, use: SymbolUse) -> Symbol:
    """The range has the `$`, which `#input:` leaves out."""
    length = len(name) + span.source.text.startswith("$", span.start)
    return _symbol(span, length, VARIABLE, f"${name}", use)


def _found(text: str, span: Span, kind: str, name: str, use: SymbolUse) -> Symbol:
    """Place a symbol where a text next stands. It may be spelt otherwise, with escapes."""
    at = span.source.text.find(text, span.start)
    if at < 0:
        return Symbol(span.place, span.place, kind, name, use, is_implied=True)
    return _symbol(Span(span.source, at), len(text), kind, name, use)


def _title(expression: tree.Expression, use: SymbolUse) -> Symbol:
    if not isinstance(expression, tree.Literal):
        return _symbol(expression.span, 0, NODE, COMPUTED, use)._replace(is_implied=True)
    title = str(expression.value).partition(".")[0]  # A group's member is `Title.subtitle`.
    return _found(title, expression.span, NODE, title, use)


def _nodes_asked_about(*expressions: tree.Expression | None) -> Iterator[Symbol]:
    for term in tree.terms_in(*expressions):
        if isinstance(term, tree.Call) and term.function in ABOUT_NODES and term.arguments:
            yield _title(term.arguments[0], SymbolUse.READ)


def _line_symbols(line: tree.Line) -> Iterator[Symbol]:
    name = f"line:{line.shadow or line.id}"
    if line.tagged or line.shadow:
        tag = f"shadow:{line.shadow}" if line.shadow else name
        start = Span(line.end.source, line.end.source.text.rfind(tag, 0, line.end.start))
        use = SymbolUse.READ if line.shadow else SymbolUse.DECLARED
        yield _symbol(start, len(tag), LINE, name, use)
    else:
        yield _symbol(line.span, 0, LINE, name, SymbolUse.DECLARED)
    with suppress(SetTextError, IndexError):  # A value says who speaks.
        if speaker := speaker_in(RawText.of(line)):
            yield _found(speaker, line.span, SPEAKER, speaker, SymbolUse.SPEAKS)
