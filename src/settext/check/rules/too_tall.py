from collections.abc import Iterator

from settext.bugfables.text_areas import TEXT_AREAS, name_of
from settext.check.findings import Plain, Problem, Rule, Severity, spelt
from settext.check.survey import Shown


def find(shown: Shown) -> Iterator[Problem]:
    what = name_of(shown.role)
    # A text that is too long for several of its places is one fault, wherever each box ends.
    subject = shown.text.source if shown.text and shown.role in TEXT_AREAS else None
    for box in shown.pages:
        if outside := [line for line in box.lines if box.excess_height(line)]:
            holds = f"which holds {box.area.height}"
            message = f"{spelt(len(outside), 'line')} too many for the {what}, {holds}"
            first, last = outside[0].runs[0], outside[-1].runs[-1]
            length = first.span.length_to(last.span.shifted(len(last.text) - 1))
            yield Problem(first.span.place, message, subject, length=length)


RULE = Rule(
    "too-tall",
    Severity.WARNING,
    "Text reaches below its box. The game never starts a new box by itself.",
    "Add |next| or shorten the text; 'settext fix' adds the breaks for you.",
    "One|line|two|line|three|line|four.",
    Plain(
        "Too many lines for the box",
        "The text reaches below its box. The game never starts a new box by itself.",
        "Shorten the text. In a dialogue box you can also write |next| where a new box should "
        "start.",
        "Shorten the translation. Further boxes have been added already, where the game allows "
        "them.",
    ),
    in_box=find,
)
