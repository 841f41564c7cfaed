from collections.abc import Iterator

from settext.check.findings import Problem, Rule, Severity
from settext.check.survey import Shown
from settext.commands.values import Role


def find(shown: Shown) -> Iterator[Problem]:
    what = "bubble" if shown.role is Role.BUBBLE else "box"
    for box in shown.pages:
        if outside := [line for line in box.lines if box.excess_height(line)]:
            excess = max(map(box.excess_height, outside))
            lines = "line" if excess == 1 else "lines"
            holds = f"which holds {box.area.height}"
            message = f"the text is {excess:.3g} {lines} taller than the {what}, {holds}"
            yield Problem(outside[0].runs[0].span.place, message)


RULE = Rule(
    "too-tall",
    Severity.WARNING,
    "Text reaches below its box. The game never starts a new box by itself.",
    "Add |next| or shorten the text; 'settext fix' adds the breaks for you.",
    "One|line|two|line|three|line|four.",
    in_box=find,
)
