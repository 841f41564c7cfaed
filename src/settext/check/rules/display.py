"""The rules about what the player sees: boxes, letters, effects, colours and portraits."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from settext import yarn
from settext.bugfables import typesetter
from settext.bugfables.letters import nearest_letters, slot_advice
from settext.bugfables.limits import not_shown
from settext.bugfables.names import PLACEHOLDER
from settext.bugfables.tables import TEXT_AREAS, name_of
from settext.check.findings import Finding, Rule, Severity
from settext.check.survey import Shown
from settext.core.errors import SetTextError, excerpt, spelt, suggestion
from settext.core.source import Key, Place, Source, Span, as_key
from settext.core.state import Pending, State
from settext.fonts.font import ICONS, WordCache, graphemes
from settext.layout.box import Box, Line
from settext.layout.passage import Look
from settext.markup.commands import EFFECTS
from settext.markup.commands.boxes import FRAME_NUMBERS
from settext.markup.interpreter import begin, perform
from settext.markup.kinds import is_name
from settext.markup.setup import Setup
from settext.markup.tokens import CommandToken, command_name
from settext.markup.values import Role
from settext.script.links import calls_in
from settext.script.settings import Settings, cast_of, theme_keys
from settext.script.texts import ScriptText

if TYPE_CHECKING:
    from settext.check.story_checker import CheckedStory


def _letters_outside(line: Line, box: Box) -> Iterator[Span]:
    """Yield each letter or picture that reaches past the box's side."""
    x = 0.0
    for run in line.runs:
        for offset, advance in enumerate(typesetter.advances(run, box.area)):
            x += advance
            if x > box.area.box_width and run.text[offset] != " ":
                yield run.span.shifted(offset)


def _overflow(
    place: Place, rule: Rule, message: str, subject: object, length: int | None
) -> Finding:
    """`fix` edits no TOML script, so it is no advice there."""
    advice = f"{rule.advice.partition(';')[0]}." if place.path.lower().endswith(".toml") else ""
    return Finding(place, rule, message, subject=subject, length=length, tool_advice=advice)


def too_wide(shown: Shown) -> Iterator[Finding]:
    wide = [
        (box, line)
        for box in shown.pages
        for line in box.lines
        if line.width > box.area.box_width and box.excess_width(line)
    ]
    for number, (box, line) in enumerate(wide):
        outside = list(_letters_outside(line, box)) or [line.runs[0].span]
        message = (
            f"about {spelt(len(outside), 'letter')} too wide for the {name_of(shown.role)}: "
            f"'{excerpt(line.text)}' ({line.width:.2f} of {box.area.box_width:g})"
        )
        # The places of one text break it at different words, so its faults are told apart by count.
        is_in_area = shown.role in TEXT_AREAS
        subject = (shown.text.source, number) if shown.text and is_in_area else line.runs[0].span
        length = outside[0].length_to(outside[-1])
        yield _overflow(outside[0].place, TOO_WIDE, message, subject, length)


TOO_WIDE = Rule(
    "too-wide",
    Severity.WARNING,
    "A line reaches past the side of its box. In English the game forgets the first word of each "
    "new line, in Japanese it breaks no lines, and it never measures what `string`, `var` or "
    "`call` insert. Inserted values count at their worst cases.",
    "Add |line| or shorten the text; 'settext fix' adds the breaks for you.",
    title="Text is too wide for the box",
    meaning="The marked letters stick out at the side. Names and numbers that the game fills in "
    "count at their longest. The figures in brackets are the widths of the text and of the box.",
    remedy="Shorten the text, or write |line| before the word that should start a new line. Do "
    "not press Enter for that.",
    remedy_in_catalog="Shorten the translation, or split its longest word. Line breaks have been "
    "added already, where they help.",
    example="We waited by the water until extraordinarily overwhelming numbers of moths came.",
    in_box=too_wide,
)


def too_tall(shown: Shown) -> Iterator[Finding]:
    for box in shown.pages:
        height = box.area.height
        if outside := [it for it in box.lines if it.bottom > height and box.excess_height(it)]:
            # A text that is too long for several places is one fault, wherever each box ends.
            subject = shown.text.source if shown.text and shown.role in TEXT_AREAS else None
            lines = spelt(len(outside), "line")
            message = f"{lines} too many for the {name_of(shown.role)}, which holds {height}"
            first, last = outside[0].runs[0], outside[-1].runs[-1]
            length = first.span.length_to(last.span.shifted(len(last.text) - 1))
            yield _overflow(first.span.place, TOO_TALL, message, subject, length)


TOO_TALL = Rule(
    "too-tall",
    Severity.WARNING,
    "Text reaches below its box. The game never starts a new box by itself.",
    "Add |next| or shorten the text; 'settext fix' adds the breaks for you.",
    title="Too many lines for the box",
    meaning="The text reaches below its box. The game never starts a new box by itself.",
    remedy="Shorten the text. In a dialogue box you can also write |next| where a new box should "
    "start.",
    remedy_in_catalog="Shorten the translation. Further boxes have been added already, where the "
    "game allows them.",
    example="One|line|two|line|three|line|four.",
    in_box=too_tall,
)

MENDED_BY_BREAKS = TOO_WIDE.code, TOO_TALL.code


def _pieces(source: Source, setup: Setup) -> Iterator[tuple[str, Span]]:
    """Yield what is shown as letters, inside bubbles, options, ruby and plurals too."""
    for token, call in setup.binder.walk(source.text, Span(source)):
        if call is None:
            yield token.text, token.span
        elif not isinstance(call, SetTextError):  # That is reported in its own right.
            yield from ((it.text, token.span.shifted(it.offset)) for it in call.letters())


@lru_cache(maxsize=8)
def _lacks(has: Callable[[str], bool]) -> Callable[[str], bool]:
    return WordCache(lambda letter: not (has(letter) or letter.isspace())).__getitem__


@lru_cache(maxsize=8)
def _has_ascii(has: Callable[[str], bool]) -> bool:
    return all(map(has, map(chr, range(0x21, 0x7F))))


def _has_letter(setup: Setup) -> Callable[[str], bool]:
    return setup.area.font.can_draw if setup.rules.adapts_to_screen else setup.area.font.has


def _doubtful_pieces(source: Source, setup: Setup) -> list[tuple[str, Span]]:
    """Return what is shown as letters, unless the font has every letter of the markup."""
    has, markup = _has_letter(setup), source.text
    if markup.isascii() and markup.isprintable() and _has_ascii(has):
        return []
    pieces = list(_pieces(source, setup)) if any(map(_lacks(has), set(markup))) else []
    if setup.rules.adapts_to_screen:
        return pieces
    return [(PLACEHOLDER.sub(lambda it: " " * len(it[0]), text), span) for text, span in pieces]


def missing_glyphs(text: ScriptText, setup: Setup) -> Iterable[Finding]:
    pieces = _doubtful_pieces(text.source, setup)
    return _first_missing(pieces, setup) if pieces else ()


def _missing_in_story(story: "CheckedStory") -> Iterator[Finding]:
    for line in (it for it in story.lines if not it.fault):
        yield from _first_missing(line.letters(), story.setup)


def _first_missing(pieces: Iterable[tuple[str, Span]], setup: Setup) -> Iterator[Finding]:
    """Report each letter that the font lacks where it first stands."""
    lacks, font, told = _lacks(_has_letter(setup)), setup.area.font.name, set()
    for letters, span in pieces:
        for letter in filter(lacks, dict.fromkeys(letters)):
            if letter not in told:
                told.add(letter)
                name = f"U+{ord(letter):04X} {unicodedata.name(letter, '')}".strip()
                message = f"{font} has no '{letter}' ({name})"
                place = span.shifted(letters.index(letter)).place
                yield Finding(place, MISSING_GLYPH, message, group=font, item=letter, length=1)


def replacements(setup: Setup, markup: str) -> Iterator[tuple[int, str, str | None]]:
    """Yield the offset of each shown letter that the font lacks, the letter, and the nearest."""
    has = _has_letter(setup)
    for letters, span in _doubtful_pieces(Source(markup), setup):
        offset = span.start
        for letter in graphemes(letters):
            if any(map(_lacks(has), letter)):
                yield offset, letter, nearest_letters(letter, has)
            offset += len(letter)


def with_slot_advice(
    findings: list[Finding], shown: Sequence[tuple[Setup, Iterable[tuple[str, str]]]]
) -> Iterator[Finding]:
    """Name other slots at the first letter that each font lacks. `shown` has all that was read."""
    untold = {setup.area.font.name: setup for setup, _ in reversed(shown) if setup.rules.is_game}
    for each in findings:
        if each.rule is MISSING_GLYPH and (setup := untold.pop(each.group, None)):
            texts = (text for it, own in shown if it.area.font.name == each.group for text in own)
            fonts = setup.script.settings.game_fonts
            hint = slot_advice(texts, setup.area.font, setup.game.slot, fonts)
            each = each._replace(hint=hint, tool_advice=f"{each.advice} {hint}")
        yield each


def _missing_letters(group: list[Finding]) -> str | None:
    if len(group) == 1:
        return None
    letters = sorted({each.item for each in group})
    lines = len({each.place[:2] for each in group})
    listed = ", ".join(f"{letter} (U+{ord(letter):04X})" for letter in letters)
    where = f"in {lines} lines from here on" if lines > 1 else "in this line"
    return f"{group[0].group} lacks letters that are used {where}: {listed}"


MISSING_GLYPH = Rule(
    "missing-glyph",
    Severity.WARNING,
    "The font lacks a letter, so the game gives it the width of a space and cannot draw it in "
    "that font. One warning lists all the letters that a font lacks; `--each` names every line. "
    "Japanese and Korean are checked only with the game's own fonts imported.",
    "Use another letter, or ship a font that has it and name it with --font. With "
    "nearest_letters = true in settext.toml, a build writes the nearest letters that the font has.",
    title="The font lacks a letter",
    meaning="The game's font does not have these letters, so they show as gaps or in another font.",
    remedy="Write them another way if you can. If your language needs them, ask whoever sent you "
    "this report for a font that has them.",
    example="Dziękuję!",
    in_text=missing_glyphs,
    in_story=_missing_in_story,
    summary=_missing_letters,
)


def _not_shown(text: ScriptText, setup: Setup) -> Iterator[Finding]:
    source = text.source
    if setup.binder.dialect.has_game_limits:
        for at, why in not_shown(source.text):
            yield Finding(source.place(at), NOT_SHOWN, why)
        if (at := source.text.find("\r")) >= 0:
            yield Finding(
                source.place(at), NOT_SHOWN, "a carriage return alone ends no line in the game"
            )


NOT_SHOWN = Rule(
    "not-shown",
    Severity.ERROR,
    "Under `game`: text is in Arabic, Hebrew, Devanagari or another script that runs from the "
    "right or joins its letters, a `plural` has a third form, or a line has a lone CR.",
    "Use letters that stand apart, two forms, and LF or CRLF line ends. A game of your own can "
    "draw these scripts and forms with --rules fit.",
    title="The game cannot show this",
    meaning="The game sets letters one by one from the left, and has only two forms for a number.",
    remedy="Write it another way, or tell whoever sent you this report.",
    example="|plural,5,kot,koty,kotów|",
    in_text=_not_shown,
)


LETTER_SLOTS = 499


def _slots_taken(box: Box) -> Iterator[Span]:
    for line in box.lines:
        runs = [run for run in line.runs if not run.sprite]
        yield from [run.span for run in runs if run.style.single][:1]
        for run in (run for run in runs if not run.style.single):
            for offset, letter in enumerate(run.text):
                if letter != " ":
                    yield from [run.span.shifted(offset)] * (2 if run.style.shadow else 1)


def _too_many_letters(shown: Shown) -> Iterator[Finding]:
    boxes, letters = [*shown.pages, *shown.beside], 0
    for box in boxes:
        letters += len(box.lines[0].passage.content) if box.lines else 0
    # Only letters that are each an object of their own come from the game's pool.
    if 2 * letters > LETTER_SLOTS and not boxes[0].area.typesetter.shapes_words:
        slots = [span for box in boxes for span in _slots_taken(box)]
        if len(slots) > LETTER_SLOTS:
            message = f"{len(slots)} letters show at once, and the game draws only {LETTER_SLOTS}"
            yield Finding(slots[LETTER_SLOTS].place, TOO_MANY_LETTERS, message)


TOO_MANY_LETTERS = Rule(
    "too-many-letters",
    Severity.WARNING,
    f"The game can draw {LETTER_SLOTS} letters at once; later ones do not appear. Bubbles and "
    "options count with their box, a letter with a shadow counts twice, and spaces are free.",
    "Split the box with |next|.",
    title="Too many letters at once",
    meaning="The game can show only so many letters at a time, and the rest do not appear.",
    remedy="Shorten the text, or write |next| where a new box should start.",
    remedy_in_catalog="Shorten the translation.",
    example="|size,0.2|" + "buzz " * 125,
    in_box=_too_many_letters,
)


def _own_commands(text: ScriptText, setup: Setup) -> list[CommandToken]:
    """Leave out those of its bubbles and labels, which have a style and a speaker of their own."""
    with suppress(SetTextError):
        return [it for it in setup.binder.tokens_of(text.source) if type(it) is CommandToken]
    return []


_NAMES_AN_EFFECT = re.compile(rf"\|\s*(?i:{'|'.join(EFFECTS)})")


def _open_effect(text: ScriptText, setup: Setup) -> Iterator[Finding]:
    if not (_NAMES_AN_EFFECT.search(text.source.text) and text.role.is_main_box):
        return
    # The rules may lack `bold`, or the host may have its own.
    commands = setup.binder.commands
    effects = [name for name in EFFECTS if name in commands and commands[name].action != "host"]
    opened: dict[str, Span] = {}
    for token in _own_commands(text, setup):
        if (name := command_name(token.text)) in effects and not opened.pop(name, None):
            opened[name] = token.span
    for name, span in opened.items():
        yield Finding(span.place, OPEN_EFFECT, f"|{name}| is still on at the end of the line")


OPEN_EFFECT = Rule(
    "open-effect",
    Severity.NOTE,
    "An effect, bold or italic is turned on and never off. Unlike colour, it outlasts `next`, and "
    "carries on into any line that follows. Bubbles and labels end their own effects.",
    "Repeat the command where the effect should end.",
    title="An effect is left on",
    meaning="An effect such as |wavy| is turned on and never off, so it goes on into any text "
    "that follows.",
    remedy="Write the same command again where the effect should end, as in |wavy|odd|wavy|. If "
    "nothing follows, you can leave it.",
    example="That is |wavy|odd.|next|Anyway.",
    in_text=_open_effect,
)


_MAY_NAME = re.compile(r"(?:color|icon|boxstyle)\s*[,}]\s*[^\W\d]")


def _unknown_names(
    kind: str, command: str, parameter: str, text: ScriptText, setup: Setup
) -> Iterator[Finding]:
    if not (setup.rules.dialect.names and _MAY_NAME.search(text.source.text.lower())):
        return
    for call, span in calls_in(text.source.text, Span(text.source), setup.binder):
        name = call.arguments[parameter] if call.spec.name == command else None
        if isinstance(name, str) and is_name(name):
            yield from not_in_theme(kind, name, span.place, setup.script.settings)


def not_in_theme(kind: str, name: str, place: Place, settings: Settings) -> Iterator[Finding]:
    """Report a `color`, an `icon` or a `frame` that the project's theme lacks."""
    known = [*theme_keys(settings, f"{kind}s"), *(ICONS if kind == "icon" else ())]
    if name not in known and not settings.is_set_by_host(f"{kind}.{name}"):
        what = f"{'colour' if kind == 'color' else kind} '{excerpt(name, 40)}'"
        lack = (
            "the theme has no {}"
            if settings.theme
            else "{} needs a theme, and the project names none"
        )
        rule = {"color": UNKNOWN_COLOR, "icon": UNKNOWN_ICON, "frame": UNKNOWN_FRAME}[kind]
        yield Finding(place, rule, lack.format(what) + suggestion(name, known))


def _unknown_names_in_story(story: "CheckedStory") -> Iterator[Finding]:
    """Look for colours, icons and frames at once."""
    settings = story.settings
    frames = [(dict(node.headers).get("frame"), node.span) for node in story.nodes]
    for line in story.lines:
        frames.append((line.written.tag("frame"), line.written.span))
        for color, place in () if line.fault else line.values("color", "colour"):
            if is_name(color):
                yield from not_in_theme("color", color, place, settings)
        for marker, place in line.lone_markers():
            icon = yarn.markup.icon(marker.properties).name if marker.name == "icon" else None
            if isinstance(icon, str):
                yield from not_in_theme("icon", icon, place, settings)
    for frame, span in frames:
        if frame and as_key(frame) not in FRAME_NUMBERS:
            yield from not_in_theme("frame", frame, span.place, settings)


UNKNOWN_COLOR = Rule(
    "unknown-color",
    Severity.WARNING,
    "Under `fit`: `color` takes a name that the theme lacks, so the text has the plain colour.",
    'Correct the name, or add it to [colors] in the file that theme = "theme.toml" names in '
    "settext.toml. If your code makes the theme, list color.NAME in host_sets under [check].",
    title="A colour is not known",
    meaning="The game has no colour of this name, so the text shows in the plain colour.",
    remedy="Correct the name; names of colours are not translated. If the colour is new, ask "
    "whoever sent you this report to add it.",
    in_text=partial(_unknown_names, "color", "color", "color"),
    in_story=_unknown_names_in_story,
)

UNKNOWN_ICON = Rule(
    "unknown-icon",
    Severity.WARNING,
    "Under `fit`: `icon` takes a name that the theme lacks, so a gem shows.",
    "Correct the name, or add it to [icons] in the theme. If your code makes the theme, list "
    "icon.NAME in host_sets under [check].",
    title="An icon is not known",
    meaning="The game has no picture of this name, so a gem shows in its place.",
    remedy="Correct the name; names of icons are not translated.",
    in_text=partial(_unknown_names, "icon", "icon", "name"),
)

UNKNOWN_FRAME = Rule(
    "unknown-frame",
    Severity.WARNING,
    "Under `fit`: `boxstyle`, a `#frame:` tag or a `frame:` header names a frame that the theme "
    "lacks, so frame 0 shows.",
    "Correct the name, or add it to [frames] in the theme. If your code makes the theme, list "
    "frame.NAME in host_sets under [check].",
    title="A frame is not known",
    meaning="The game has no frame of this name, so the text shows in the usual one.",
    remedy="Correct the name, or ask whoever sent you this report to add the frame.",
    in_text=partial(_unknown_names, "frame", "boxstyle", "frame"),
)


_ABOUT_SPEAKERS = "tail", "next", "blank", "anim", "define", "boxstyle"


def _unknown_expressions(text: ScriptText, setup: Setup) -> Iterator[Finding]:
    """Run the string's own commands that bear on the speaker, who is nobody until one says."""
    if not (settings := setup.script.settings).theme or not cast_of(settings).expressions:
        return
    stage = begin(Source(""), setup, setup.placing(Role.LABEL), Pending(State()), 0)
    look = Look(None)
    for token in _own_commands(text, setup):
        with suppress(SetTextError):  # Reported in its own right.
            if setup.binder.bind(token).spec.action in _ABOUT_SPEAKERS:
                stage.writer.look = look._replace(expression=None)
                perform(stage, token)
                look = stage.writer.look
                if look.speaker is not None and (name := look.expression) is not None:
                    yield from unknown_expression(look.speaker, name, token.span.place, settings)


def _expressions_in_story(story: "CheckedStory") -> Iterator[Finding]:
    for line in story.lines if story.settings.theme else ():
        tagged = line.written.tag("expression")
        named = [(tagged, line.written.span.place)] if tagged else []
        for name, place in (*named, *line.values(yarn.markup.EXPRESSION)):
            if line.speaker:
                yield from unknown_expression(line.speaker, name, place, story.settings)


def unknown_expression(who: Key, name: str, place: Place, settings: Settings) -> Iterator[Finding]:
    known = cast_of(settings).expressions.get(str(who))
    if known and name not in known and not settings.is_set_by_host(f"expression.{name}"):
        message = f"{excerpt(str(who), 40)} has no portrait '{excerpt(name, 40)}'"
        yield Finding(place, UNKNOWN_EXPRESSION, message + suggestion(name, known))


UNKNOWN_EXPRESSION = Rule(
    "unknown-expression",
    Severity.WARNING,
    "A speaker who has portraits in the theme gets an expression that is not among them, so the "
    "first one shows.",
    "Correct the name, or add it to the character's portraits in the theme. If it is only an "
    "animation, or your code adds the portrait, list expression.NAME in host_sets under [check].",
    title="A portrait is not known",
    meaning="The speaker has no portrait of this name, so their first one shows.",
    remedy="Correct the name; names of portraits are not translated. If the portrait is new, ask "
    "whoever sent you this report to add it.",
    in_text=_unknown_expressions,
    in_story=_expressions_in_story,
)


def _by_effect(box: Box) -> list[tuple[tuple[object, ...], str]]:
    """Return the letters in stretches of equal effects, however they are split into runs."""
    stretches: list[tuple[tuple[object, ...], str]] = []
    for run in box.lines[0].passage.runs if box.lines else ():
        style = run.style
        effects = style.wavy, style.shaky, style.rainbow, style.glitchy
        # The game records no stars, and nobody would miss them.
        is_star = run.sprite and run.sprite.kind == "star"
        letters = "" if is_star else run.text.replace(" ", "").replace("\n", "")
        if stretches and stretches[-1][0] == effects:
            stretches[-1] = effects, stretches[-1][1] + letters
        elif letters:
            stretches.append((effects, letters))
    return stretches


def _history_differs(shown: Shown) -> Iterator[Finding]:
    live, past = shown.pages[0], shown.in_history
    if past is None or live.is_empty:
        return
    now, then = _by_effect(live), _by_effect(past)
    if past.overflows and not live.overflows:
        change = "overflows"
    elif "".join(letters for _, letters in now) != "".join(letters for _, letters in then):
        change = "loses letters"
    elif now != then:
        change = "changes its effects"
    else:
        return
    first = next(run for line in live.lines for run in line.runs)
    yield Finding(
        first.span.place, HISTORY_DIFFERS, f"this box {change} when the player goes back to it"
    )


HISTORY_DIFFERS = Rule(
    "history-differs",
    Severity.NOTE,
    "The game replays a box from a stripped copy: effects turned on in an earlier box are off, "
    "`halfline` counts twice, conditional line commands and single-rendered letters are gone, and "
    "lines are broken anew. Reported only where the player can go back.",
    "Turn effects on and off within one box, and use plain |line|.",
    title="A box changes when it is read again",
    meaning="The player can go back to earlier boxes. The game then shows this one differently: "
    "it overflows, or loses letters or an effect. The picture shows it as it is then.",
    remedy="Turn each effect on and off within one box, and break lines with a plain |line|.",
    example="|wavy|One.|next|Two.|wavy|",
    in_box=_history_differs,
)
