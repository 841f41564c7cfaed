"""What a story's lines and options become: passages and questions, in the words that play."""

import warnings
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress

from settext.core.errors import BadArgumentError, SetTextError
from settext.core.languages import language_tag
from settext.core.source import Place
from settext.core.state import State
from settext.layout.passage import Look, Passage, StoryLine
from settext.markup.marks import Mark, Pause, PromptKind, Question, Timeout
from settext.markup.setup import Setup
from settext.markup.values import Role
from settext.runtime.yarn_commands import marker_event
from settext.script.script import StoryScript
from settext.yarn import tree
from settext.yarn.line_parser import MarkupError, RawText
from settext.yarn.machine import Offer, Say
from settext.yarn.markup import MarkedText, MarkupWarning, as_written, expression_changes, mark_up
from settext.yarn.tags import BUBBLE, DEFAULT, FALLBACK, tags_of

_LETTERS, _DIGITS = 24, 9
"""How long an entry may be, unless the story says."""
_MOST_DIGITS = 15  # A float holds no more.


def story_of(setup: Setup) -> tree.Story:
    assert isinstance(setup.script, StoryScript)
    return setup.script.story


def passage_of(said: Say, setup: Setup, role: Role, *, find_speaker: bool = True) -> Passage:
    line, values = said
    language, style = setup.area.language, setup.style_for(role)
    try:
        marked = mark_up(_words(line, setup), values, language, style, find_speaker, setup.key_caps)
    except MarkupError as fault:
        # As in Yarn Spinner, whose stories may have shipped with such lines.
        _warn(fault.place, f"{fault.cause}; the line shows as it is written")
        marked = as_written(line, values, style, find_speaker)
    for unusable in marked.faults:
        _warn(unusable.place, f"{unusable.cause}; the marker is left out")
    asked = tags_of(line, story_of(setup))
    for cause in asked.faults:
        _warn(line.span.place, f"{cause}; the tag is left out")
    name = marked.speaker_name
    if setup.catalog and marked.speaker and name is None:
        name = _translated_name(marked.speaker, setup)
    look = Look(marked.speaker, speaker_name=name or marked.speaker, is_name_translated=bool(name))
    if role is not Role.LABEL:
        in_bubble = BUBBLE in line.tags
        look = look._replace(expression=asked.expression, frame=asked.frame, in_bubble=in_bubble)
    marks = _marks(marked, look, line, setup)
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


def _warn(place: Place | None, cause: str) -> None:
    warnings.warn(f"{place}: {cause}", MarkupWarning, stacklevel=3)


def _marks(
    marked: MarkedText, look: Look, line: tree.Line, setup: Setup
) -> tuple[tuple[int, Mark], ...]:
    """Return the pauses, events and changes of expression, in the order in which they stand."""
    if not marked.attributes:
        return ()
    marks: list[tuple[int, int, Mark]] = [
        (marked.attributes[position].start, position, Pause(seconds))
        for position, seconds in marked.pauses
    ]
    for position, marker in enumerate(marked.attributes):
        try:
            if event := marker_event(marker, setup.declared_commands):
                marks.append((marker.start, position, event))
        except BadArgumentError as fault:
            _warn(line.span.place, f"{fault.cause}; the marker is left out")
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
        find_speaker = role is not Role.LABEL or passage.speaker is not None
        return passage_of(Say(line, values), setup, role, find_speaker=find_speaker)
    return passage


def choice_of(offer: Offer, setup: Setup) -> tuple[Question, list[int]]:
    """Return the question, and which of the story's options each of its labels is."""
    tags, enabled = [option.line.tags for option in offer.options], offer.enabled
    order, timeout = list(range(len(tags))), None
    if offer.seconds:
        # Hidden options go last, so that the others keep their numbers if the clock is turned off.
        hides = any(is_on and FALLBACK not in own for own, is_on in zip(tags, enabled, strict=True))
        hidden = [at for at in order if hides and FALLBACK in tags[at]]
        order.sort(key=hidden.__contains__)
        taken = (
            at for tag in (DEFAULT, FALLBACK) for at in order if tag in tags[at] and enabled[at]
        )
        timeout = Timeout(
            offer.seconds, next(map(order.index, taken), None), len(tags) - len(hidden)
        )

    options = [offer.options[at] for at in order]
    labels = [passage_of(option, setup, Role.LABEL) for option in options]
    names: list[str] = []
    if speakers := {label.speaker for label in labels} - {None}:
        whole = [passage_of(option, setup, Role.LABEL, find_speaker=False) for option in options]
        # Several names tell the options apart, as in `Rope: 5 coins`, so they stay.
        labels = labels if len(speakers) == 1 else whole
        names = [it.text.removesuffix(label.text) for it, label in zip(whole, labels, strict=True)]
    disabled = frozenset(index for index, at in enumerate(order) if not enabled[at])
    question = Question(PromptKind.CHOICE, tuple(labels), disabled=disabled, names=tuple(names))
    return question._replace(timeout=timeout), order


def entry_of(line: tree.Line, story: tree.Story, state: State) -> Question | None:
    """Return what a line asks the player to type, if anything."""
    if not line.tags or not (name := (tags := tags_of(line, story)).input):
        return None
    variable = story.declarations.get(name)
    if variable.type == tree.NUMBER if variable else name in state.vars:
        return Question(PromptKind.NUMBER, max_length=min(tags.max_length or _DIGITS, _MOST_DIGITS))
    entry = str(state.strings.get(name, ""))
    return Question(PromptKind.LETTERS, max_length=tags.max_length or _LETTERS, entry=entry)


def digest_of(expressions: Iterable[tree.Expression]) -> str:
    """Return what is equal for equal expressions, wherever they stand."""
    terms = [(_name_of(term), depth) for it in expressions for term, depth in tree.term_depths(it)]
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
