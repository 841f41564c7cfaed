from collections.abc import Iterator

from settext.check.findings import Plain, Problem, Rule, Severity
from settext.check.survey import Shown
from settext.core.source import Span
from settext.layout.box import Box

LETTER_SLOTS = 499


def _slots_taken(box: Box) -> Iterator[Span]:
    for line in box.lines:
        runs = [run for run in line.runs if not run.sprite]
        yield from [run.span for run in runs if run.style.single][:1]
        for run in (run for run in runs if not run.style.single):
            for offset, letter in enumerate(run.text):
                if letter != " ":
                    yield from [run.span.shifted(offset)] * (2 if run.style.shadow else 1)


def find(shown: Shown) -> Iterator[Problem]:
    boxes = [*shown.pages, *shown.beside]
    letters = sum(line.length for box in boxes for line in box.lines)
    # Only letters that are each an object of their own come from the game's pool.
    if 2 * letters > LETTER_SLOTS and not boxes[0].area.typesetter.shapes_words:
        slots = [span for box in boxes for span in _slots_taken(box)]
        if len(slots) > LETTER_SLOTS:
            message = f"{len(slots)} letters show at once, and the game draws only {LETTER_SLOTS}"
            yield Problem(slots[LETTER_SLOTS].place, message)


RULE = Rule(
    "too-many-letters",
    Severity.WARNING,
    f"The game can draw {LETTER_SLOTS} letters at once; later ones do not appear. Bubbles and "
    "options count with their box, a letter with a shadow counts twice, and spaces are free.",
    "Split the box with |next|.",
    "|size,0.2|" + "buzz " * 125,
    Plain(
        "Too many letters at once",
        "The game can show only so many letters at a time, and the rest do not appear.",
        "Shorten the text, or write |next| where a new box should start.",
        "Shorten the translation.",
    ),
    in_box=find,
)
