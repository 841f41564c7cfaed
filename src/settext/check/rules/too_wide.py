from collections.abc import Iterator

from settext.bugfables import typesetter as game_setter
from settext.bugfables.text_areas import TEXT_AREAS, name_of
from settext.check.findings import Plain, Problem, Rule, Severity, spelt
from settext.check.survey import Shown
from settext.core.errors import excerpt
from settext.core.source import Span
from settext.layout.box import Box, Line


def letters_outside(line: Line, box: Box) -> Iterator[Span]:
    """Yield each letter or picture that reaches past the box's side."""
    x = 0.0
    for run in line.runs:
        for offset, advance in enumerate(game_setter.advances(run, box.area)):
            x += advance
            if x > box.area.box_width and run.text[offset] != " ":
                yield run.span.shifted(offset)


def find(shown: Shown) -> Iterator[Problem]:
    what = name_of(shown.role)
    wide = ((box, line) for box in shown.pages for line in box.lines if box.excess_width(line))
    for number, (box, line) in enumerate(wide):
        outside = list(letters_outside(line, box)) or [line.runs[0].span]
        message = (
            f"about {spelt(len(outside), 'letter')} too wide for the {what}: "
            f"'{excerpt(line.text)}' ({line.width:.2f} of {box.area.box_width:g})"
        )
        # The places of one text break it at different words, so its faults are told apart by count.
        is_in_room = shown.role in TEXT_AREAS
        subject = (shown.text.source, number) if shown.text and is_in_room else line.runs[0].span
        yield Problem(outside[0].place, message, subject, length=outside[0].length_to(outside[-1]))


RULE = Rule(
    "too-wide",
    Severity.WARNING,
    "A line reaches past the side of its box. In English the game forgets the first word of each "
    "new line, in Japanese it breaks no lines, and it never measures what `string`, `var` or "
    "`call` insert. Inserted values count at their worst cases.",
    "Add |line| or shorten the text; 'settext fix' adds the breaks for you.",
    "We waited by the water until extraordinarily overwhelming numbers of moths came.",
    Plain(
        "Text is too wide for the box",
        "The marked letters stick out at the side. Names and numbers that the game fills in "
        "count at their longest. The figures in brackets are the widths of the text and of the "
        "box.",
        "Shorten the text, or write |line| before the word that should start a new line. Do not "
        "press Enter for that.",
        "Shorten the translation, or split its longest word. Line breaks have been added "
        "already, where they help.",
    ),
    in_box=find,
)
