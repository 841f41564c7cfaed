from collections.abc import Iterator

from settext.check.findings import Problem, Rule, Severity
from settext.check.survey import Shown
from settext.commands.values import Role
from settext.layout import game_setter
from settext.layout.box import Box, Line
from settext.markup.errors import excerpt
from settext.markup.source import Span


def first_outside(line: Line, box: Box) -> Span:
    x = 0.0
    for run in line.runs:
        for offset, advance in enumerate(
            game_setter.advances(run, box.area.font, box.area.language)
        ):
            x += advance
            if x > box.area.box_width and run.text[offset] != " ":
                return run.span.shifted(offset)
    return line.runs[0].span


def find(shown: Shown) -> Iterator[Problem]:
    what = "bubble" if shown.role is Role.BUBBLE else "box"
    for box in shown.pages:
        for line in box.lines:
            if excess := box.excess_width(line):
                message = (
                    f"'{excerpt(line.text)}' is {excess:.2f} wider than the {what} "
                    f"({line.width:.2f} of {box.area.box_width:g})"
                )
                yield Problem(first_outside(line, box).place, message, line.runs[0].span)


RULE = Rule(
    "too-wide",
    Severity.WARNING,
    "A line reaches past the side of its box. In English the game forgets the first word of each "
    "new line, in Japanese it breaks no lines, and it never measures what `string`, `var` or "
    "`call` insert. Inserted values count at their worst cases.",
    "Add |line| or shorten the text; 'settext fix' adds the breaks for you.",
    "We waited by the water until extraordinarily overwhelming numbers of moths came.",
    in_box=find,
)
