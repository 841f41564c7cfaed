"""Makes a passage of a story's line and its values, in the words and language of a setup."""

import warnings
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress

from settext.commands.values import Role
from settext.engine.marks import Pause
from settext.engine.setup import Setup
from settext.languages import language_tag
from settext.layout.passage import Look, Passage, StoryLine
from settext.markup.errors import SetTextError
from settext.yarn import tree
from settext.yarn.machine import Say
from settext.yarn.markup import MarkupError, MarkupWarning, RawText, as_written, mark_up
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
    look = Look(marked.speaker, speaker_name=marked.speaker_name or marked.speaker)
    pauses = tuple((offset, Pause(seconds)) for offset, seconds in marked.pauses)
    noted = tuple((digest_of([it]), value) for it, value in zip(line.values, values, strict=True))
    tags = (*line.tags, f"shadow:{line.shadow}") if line.shadow else line.tags
    origin = StoryLine(line.id, tags, marked.attributes, noted)
    return Passage(marked.text, marked.runs, look, (), pauses, origin)


def _words(line: tree.Line, setup: Setup) -> RawText:
    if setup.catalog is None:
        return RawText.of(line)
    from settext.yarn.translating import translated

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
