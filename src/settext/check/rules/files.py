"""The rules that look at whole files: values that none of them sets, and what a mod disturbs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from settext.check.findings import FileFinding, Finding, Rule, Severity
from settext.core.errors import FileError, count, excerpt, suggestion
from settext.core.matching import Pair, Verdict, match
from settext.core.source import Place
from settext.markup.binding import Binder
from settext.markup.setup import Setup
from settext.script.links import ANY, BANKS, Access, StateKey, accesses
from settext.script.outline import items_of
from settext.script.script import Script
from settext.script.settings import Settings
from settext.script.texts import file_key, is_settext

_HINTS = 100
"""Each hint looks at every name that is set, so only this many names get one."""


def _accesses(setup: Setup) -> Iterable[Access]:
    # A dialect without names has the game's own slots, which the game's code sets.
    is_ours = setup.binder.dialect.names and is_settext(setup.script)
    return accesses(setup.script, setup.binder) if is_ours else ()


def _host_sets(settings: Settings) -> set[str]:
    """Whoever gives a value a worst case knows that it is set."""
    table = settings.check
    given = (f"{bank}.{name}" for bank in ("var", "string") for name in table.get(f"{bank}s", ()))
    return {*table.get("host_sets", ()), *given}


def _never_set(files: Sequence[Setup], together: Sequence[Setup]) -> Iterator[FileFinding]:
    """What any of the files sets counts, whether play reaches it or not."""
    sets = {it.subject for setup in together for it in _accesses(setup) if it.sets}
    hints: dict[StateKey, str] = {}
    for setup in files:
        host_sets = _host_sets(setup.script.settings)
        reads = ((it.subject, it.span) for it in _accesses(setup) if not (it.sets or it.is_implied))
        for read, span in dict.fromkeys(reads):
            if read in sets or (isinstance(read.key, int) and StateKey(read.bank, ANY) in sets):
                continue
            if str(read) in host_sets or setup.script.settings.is_set_by_host(str(read)):
                continue
            if isinstance(read.key, str) and read not in hints and len(hints) < _HINTS:
                known = (each.partition(".") for each in (*map(str, sets), *host_sets))
                names = {name for bank, _, name in known if bank == read.bank} - {ANY}
                hints[read] = suggestion(read.key, names)
            name = f"{BANKS[read.bank]} {excerpt(repr(read.key), 40)}"
            message = f"{name} is read, and set nowhere{hints.get(read, '')}"
            yield setup, Finding(span.place, NEVER_SET, message)


NEVER_SET = Rule(
    "never-set",
    Severity.NOTE,
    "Under `fit`: a flag, variable or string is read, and none of the files checked together sets "
    "it. Unless your game sets it, it is always false, 0 or empty. It is a note because the "
    "checker cannot see your game's code.",
    "Correct the name, or list it in host_sets under [check] in settext.toml.",
    title="A value is used but never set",
    meaning="The text asks for a value that none of these files sets. Unless the game itself sets "
    "it, it is always empty, 0 or false.",
    remedy="See that its name is spelt right. If it is, leave it.",
    in_files=_never_set,
)


def _flags(script: Script, binder: Binder) -> list[Access]:
    found = accesses(script, binder) if is_settext(script) else ()
    return [it for it in found if it.subject.bank == "flag" and it.subject.key != ANY]


def first_flag_uses(scripts: Iterable[Script], binder: Binder) -> dict[StateKey, Access]:
    uses = [it for script in scripts for it in _flags(script, binder)]
    return {it.subject: it for it in reversed(uses)}


def _added_sets(script: Script, binder: Binder) -> list[Access]:
    """A line of the base that is kept, reworded or translated still sets its own flags."""
    if script.folder and script.folder.base and not script.is_from_base:
        with suppress(FileError):  # `moved-id` reports it.
            theirs = _flags(base, binder) if (base := script.in_base()) else ()
            kept = {(it.line.line, it.subject) for it in theirs if it.sets}
            own = (it for it in _flags(script, binder) if it.sets and not it.is_implied)
            return [it for it in own if (it.line.line, it.subject) not in kept]
    return []


def _shared_flags(files: Sequence[Setup], together: Sequence[Setup]) -> Iterator[FileFinding]:
    in_base: dict[object, dict[StateKey, Access]] = {}
    for setup in files:
        script = setup.script
        for own in _added_sets(script, setup.binder):
            if (folder := script.folder and script.folder.path) not in in_base:
                in_base[folder] = first_flag_uses(script.base_files(), setup.binder)
            if use := in_base[folder].get(own.subject):
                where = f"{Path(use.line.path).stem}:{use.line.line - 1}"
                verb = "sets" if use.sets else "reads"
                message = f"this sets flag {own.subject.key}, which the base {verb} in {where}"
                yield setup, Finding(own.span.place, SHARED_FLAG, message)


SHARED_FLAG = Rule(
    "shared-flag",
    Severity.NOTE,
    "With a `base`: a mod sets a flag that the base's scripts also read or set, so the game's own "
    "story may change with it. A line that sets the same flag in the base is left alone. It is a "
    "note because the mod may mean to do so.",
    "If the flag is meant to be the mod's own, pick one that 'settext uses --unused' lists.",
    title="A flag is the game's too",
    meaning="This text sets a flag that the game's own texts use, which may change its story.",
    remedy="If that is not meant, use another flag.",
    in_files=_shared_flags,
)


_APPEND = "Put new lines at the end of the file instead."
_LEAVE_EMPTY = "Leave an empty line in the place of each that you remove."
_PUT_BACK = "Put the lines back in their old order."


def _moved_ids(setup: Setup) -> list[Finding]:
    script = setup.script
    base = script.in_base()
    if base is None or file_key(script.path) == "credits":  # Nothing names their lines.
        return []
    return list(_shifts(script, base, setup.binder)) or _early_end(script, base)


def _shifts(script: Script, base: Script, binder: Binder) -> Iterator[Finding]:
    """Yield a finding for each run of lines that have moved by the same amount."""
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
                yield _moved(script, to, message, _PUT_BACK)


def _at_cause(script: Script, before: Pair, first: Pair, effect: str) -> Finding:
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
    return _moved(script, start, f"{cause}, so {effect}", advice)


def _early_end(script: Script, base: Script) -> list[Finding]:
    missing = [at for at in range(len(script), len(base)) if base[at].strip()]
    if not missing:
        return []
    message = f"the file ends here, without the base's {_ids(len(script), missing[-1])}"
    return [_moved(script, max(len(script) - 1, 0), message, _LEAVE_EMPTY)]


def _moved(script: Script, line_id: int, message: str, advice: str) -> Finding:
    length = len(script[line_id]) if line_id in script else 0
    place = Place(script.path, line_id + 1, 1, line_id)
    return Finding(place, MOVED_ID, message, hint=advice, length=length)


def _range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first} to {last}"


def _ids(first: int, last: int) -> str:
    return f"{'id' if first == last else 'ids'} {_range(first, last)}"


MOVED_ID = Rule(
    "moved-id",
    Severity.ERROR,
    "With a `base`: a mod's copy of a map or table has lines under other ids than the base's, or "
    "ends before it. A line's position is its id, and the game's code and other files still use "
    "the old ones, even if the file's own jumps were renumbered. Lines may be added at the end, "
    "reworded, translated or emptied. A shift shows only where lines are still recognisable, so "
    "check a translation with `--against`.",
    "Keep each of the base's lines at its id. Add new lines at the end, and empty a line instead "
    "of removing it.",
    title="Lines have moved",
    meaning="The game finds a text by its place in the file. These are no longer where the game "
    "has them, so it would show the wrong text, or none.",
    remedy="Put each text back on the line that it has in the game's own file. Add new texts at "
    "the end of the file, and leave an empty line where you remove one.",
    in_file=_moved_ids,
)
