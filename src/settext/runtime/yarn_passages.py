"""Makes a passage of a story's line and its values, in the words and language of a setup."""

import warnings
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress

from settext.core.errors import SetTextError
from settext.core.languages import language_tag
from settext.layout.passage import Look, Passage, StoryLine
from settext.markup.values import Role
from settext.runtime.marks import Pause
from settext.runtime.setup import Setup
from settext.yarn import tree
from settext.yarn.line_parser import MarkupError, RawText
from settext.yarn.machine import Say
from settext.yarn.markup import (
    MarkedText,
    MarkupWarning,
    as_written,
    expression_changes,
    mark_up,
    tagged_expression,
)
from settext.yarn.script import StoryScript


def story_of(setup: Setup) -> tree.Story:
    assert isinstance(setup.script, StoryScript)
    return setup.script.story


def passage_of(said: Say, setup: Setup, role: Role) -> Passage:
    line, values = said
    language, style = setup.area.language, setup.style_for(role)
    find_speaker = role is not Role.LABEL
    try:
        marked = mark_up(_words(line, setup), values, language, style, find_speaker)
    except MarkupError as fault:
        # As in Yarn Spinner, whose stories may have shipped with such lines.
        message = f"{fault.place}: {fault.cause}; the line shows as it is written"
        warnings.warn(message, MarkupWarning, stacklevel=2)
        marked = as_written(line, values, style, find_speaker)
    for unusable in marked.faults:
        message = f"{unusable.place}: {unusable.cause}; the marker is left out"
        warnings.warn(message, MarkupWarning, stacklevel=2)
    name = marked.speaker_name
    if setup.catalog and marked.speaker and name is None:
        name = _translated_name(marked.speaker, setup)
    look = Look(marked.speaker, speaker_name=name or marked.speaker, is_name_translated=bool(name))
    if expression := tagged_expression(line.tags):
        look = look._replace(expression=expression)
    marks = _marks(marked, look)
    noted = tuple((digest_of([it]), value) for it, value in zip(line.values, values, strict=True))
    tags = (*line.tags, f"shadow:{line.shadow}") if line.shadow else line.tags
    origin = StoryLine(line.id, tags, marked.attributes, noted)
    text = marked.text
    earlier: list[tuple[int, Look]] = []
    for offset, mark in marks:
        if isinstance(mark, Look) and offset < len(text):
            if offset > (earlier[-1][0] if earlier else 0):
                earlier.append((offset, look))
            look = mark
    return Passage(text, marked.runs, look, tuple(earlier), marks, origin)


def _marks(marked: MarkedText, look: Look) -> tuple[tuple[int, Look | Pause], ...]:
    """Return the pauses and the changes of expression, in the order in which they are written."""
    if not marked.attributes:
        return ()
    marks: list[tuple[int, int, Look | Pause]] = [
        (marked.attributes[position].start, position, Pause(seconds))
        for position, seconds in marked.pauses
    ]
    for offset, position, expression in expression_changes(marked.attributes, look.expression):
        marks.append((offset, position, look._replace(expression=expression)))
    return tuple((offset, mark) for offset, _, mark in sorted(marks, key=lambda each: each[:2]))


def _translated_name(speaker: str, setup: Setup) -> str | None:
    from settext.translation.story import translation_of

    assert setup.catalog
    return translation_of(story_of(setup), setup.catalog, setup.area.language).name_of(speaker)


def _words(line: tree.Line, setup: Setup) -> RawText:
    if setup.catalog is None:
        return RawText.of(line)
    from settext.translation.story import translated

    own = setup.given.get("source_language", setup.script.settings.options.get("language"))
    languages = setup.area.language, None if own is None else language_tag(own)
    return translated(line, story_of(setup), setup.catalog, *languages)


def said_again(passage: Passage, setup: Setup, role: Role) -> Passage:
    """Return a passage in today's words, with the values that it had.

    It stays as it is if its line is gone, or now needs a value that it did not have.
    """
    origin = passage.origin
    if not isinstance(origin, StoryLine) or not (line := story_of(setup).lines.get(origin.id)):
        return passage
    noted: defaultdict[str, deque[tree.Value]] = defaultdict(deque)
    for digest, value in origin.values:
        noted[digest].append(value)
    with suppress(IndexError, SetTextError):
        values = tuple(noted[digest_of([each])].popleft() for each in line.values)
        return passage_of(Say(line, values), setup, role)
    return passage


def digest_of(expressions: Iterable[tree.Expression]) -> str:
    """Return what is equal for equal expressions, wherever they stand."""
    terms = [(_name_of(term), depth) for each in expressions for term, depth in tree.terms_in(each)]
    return f"{zlib.crc32(ascii(terms).encode()):08x}"


def _name_of(term: tree.Expression) -> str:
    match term:
        case tree.Literal():
            return ascii(term.value)
        case tree.Variable():
            return f"${term.name}"
        case tree.Member():
            return f".{term.case}"
        case tree.Call():
            return f"{term.function}()"
    return term.operator
