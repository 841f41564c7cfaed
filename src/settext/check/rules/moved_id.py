"""Lines of a mod's file that have other ids than in the base's file of that name."""

from collections.abc import Iterator
from itertools import groupby

from settext.check.findings import Finding, Plain, Problem, Rule, Severity, count
from settext.core.errors import excerpt
from settext.core.matching import Pair, Verdict, match
from settext.core.source import Place
from settext.markup.binding import Binder
from settext.script.outline import items_of
from settext.script.script import Script
from settext.script.texts import file_key

RULE = Rule(
    "moved-id",
    Severity.ERROR,
    "With a `base`: a mod's copy of a map or table has lines under other ids than the base's, or "
    "ends before it. A line's position is its id, and the game's code and other files still use "
    "the old ones, even if the file's own jumps were renumbered. Lines may be added at the end, "
    "reworded, translated or emptied. A shift shows only where lines are still recognisable, so "
    "check a translation with `--against`.",
    "Keep each of the base's lines at its id. Add new lines at the end, and empty a line instead "
    "of removing it.",
    "",
    Plain(
        "Lines have moved",
        "The game finds a text by its place in the file. These are no longer where the game has "
        "them, so it would show the wrong text, or none.",
        "Put each text back on the line that it has in the game's own file. Add new texts at the "
        "end of the file, and leave an empty line where you remove one.",
    ),
)

_APPEND = "Put new lines at the end of the file instead."
_LEAVE_EMPTY = "Leave an empty line in the place of each that you remove."
_PUT_BACK = "Put the lines back in their old order."


def findings(script: Script, binder: Binder) -> list[Finding]:
    base = script.in_base()
    if base is None or file_key(script.path) == "credits":  # Nothing names their lines.
        return []
    problems = list(_shifts(script, base, binder)) or _early_end(script, base)
    return list(map(RULE.finding, problems))


def _shifts(script: Script, base: Script, binder: Binder) -> Iterator[Problem]:
    """Yield a problem for each run of lines that have moved by the same amount."""
    old, new = items_of(base, binder), items_of(script, binder)
    pairs = [
        (at, to)
        for at, (verdict, to) in enumerate(match(old, new))
        if verdict is Verdict.SAME and to is not None
    ]
    ranks = {to: rank for rank, to in enumerate([-1, *sorted(to for _, to in pairs), len(new)])}
    runs = [list(run) for _, run in groupby(pairs, lambda pair: pair[1] - pair[0])]
    runs = [[(-1, -1)], *runs, [(len(old), len(new))]]
    for before, run, after in zip(runs, runs[1:], runs[2:], strict=False):
        lost = [
            at
            for at, to in run
            if at != to and base[at].strip() and (at >= len(new) or new[at].key != old[at].key)
        ]
        (first, to), last = run[0], run[-1]
        follows = ranks[to] == ranks[before[-1][1]] + 1
        is_appended = to >= len(old) and len(new) - to < len(old) - first
        is_in_order = follows and last[1] < after[0][1] and not is_appended
        # Text that was taken elsewhere, and whose ids were given new words, has shifted nothing.
        if lost and (is_in_order or any(at in ranks for at in lost)):
            verb = "is" if len(run) == 1 else "are"
            effect = f"the base's {_ids(first, last[0])} {verb} now {_range(to, last[1])}"
            effect += f"; id {lost[0]} was '{excerpt(base[lost[0]])}'"
            if follows:
                yield _at_cause(script, before[-1], run[0], effect)
            else:
                message = f"lines have changed places, so {effect}"
                yield _problem(script, to, message, _PUT_BACK)


def _at_cause(script: Script, before: Pair, first: Pair, effect: str) -> Problem:
    """Lines were inserted or removed between two that are known."""
    start = before[1] + 1
    theirs, ours = first[0] - before[0] - 1, first[1] - start
    lines = count(abs(ours - theirs), "line")
    if not theirs:
        cause = f"the base lacks {'this line' if ours == 1 else f'these {lines}'}"
    elif not ours:
        cause = f"the base has {lines} more before this one"
    else:
        more = "fewer" if ours > theirs else "more"
        cause = f"the base has {lines} {more} somewhere from here to id {first[1]}"
    advice = _APPEND if ours > theirs else _LEAVE_EMPTY
    return _problem(script, start, f"{cause}, so {effect}", advice)


def _early_end(script: Script, base: Script) -> list[Problem]:
    missing = [at for at in range(len(script), len(base)) if base[at].strip()]
    if not missing:
        return []
    message = f"the file ends here, without the base's {_ids(len(script), missing[-1])}"
    return [_problem(script, max(len(script) - 1, 0), message, _LEAVE_EMPTY)]


def _problem(script: Script, line_id: int, message: str, advice: str) -> Problem:
    length = len(script[line_id]) if line_id in script else 0
    return Problem(
        Place(script.path, line_id + 1, 1, line_id), message, advice=advice, length=length
    )


def _range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first} to {last}"


def _ids(first: int, last: int) -> str:
    return f"{'id' if first == last else 'ids'} {_range(first, last)}"
