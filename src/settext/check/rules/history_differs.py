from collections.abc import Iterator

from settext.check.findings import Plain, Problem, Rule, Severity
from settext.check.survey import Shown
from settext.layout.box import Box


def _letters(box: Box) -> list[tuple[tuple[object, ...], str]]:
    """Return the letters in stretches of equal effects, however they are split into runs."""
    stretches: list[tuple[tuple[object, ...], str]] = []
    for run in (run for line in box.lines for run in line.runs):
        style = run.style
        effects = style.wavy, style.shaky, style.rainbow, style.glitchy
        # The game records no stars, and nobody would miss them.
        letters = "" if run.sprite and run.sprite.kind == "star" else run.text.replace(" ", "")
        if stretches and stretches[-1][0] == effects:
            stretches[-1] = effects, stretches[-1][1] + letters
        elif letters:
            stretches.append((effects, letters))
    return stretches


def find(shown: Shown) -> Iterator[Problem]:
    live, past = shown.pages[0], shown.in_history
    if past is None or live.is_empty:
        return
    now, then = _letters(live), _letters(past)
    if past.overflows and not live.overflows:
        change = "overflows"
    elif "".join(letters for _, letters in now) != "".join(letters for _, letters in then):
        change = "loses letters"
    elif now != then:
        change = "changes its effects"
    else:
        return
    first = next(run for line in live.lines for run in line.runs)
    yield Problem(first.span.place, f"this box {change} when the player goes back to it")


RULE = Rule(
    "history-differs",
    Severity.NOTE,
    "The game replays a box from a stripped copy: effects turned on in an earlier box are off, "
    "`halfline` counts twice, conditional line commands and single-rendered letters are gone, and "
    "lines are broken anew. Reported only where the player can go back.",
    "Turn effects on and off within one box, and use plain |line|.",
    "|wavy|One.|next|Two.|wavy|",
    Plain(
        "A box changes when it is read again",
        "The player can go back to earlier boxes. The game then shows this one differently: it "
        "overflows, or loses letters or an effect. The picture shows it as it is then.",
        "Turn each effect on and off within one box, and break lines with a plain |line|.",
    ),
    in_box=find,
)
