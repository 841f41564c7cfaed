"""List where a name is declared, set, read, led to or speaking. Exit 1 if it is nowhere."""

import re
from argparse import ArgumentParser, Namespace
from itertools import groupby

from settext.bugfables.limits import GAME_SLOTS
from settext.check.outcome import Outcome
from settext.check.rules.files import first_flag_uses
from settext.cli.findings import Batch
from settext.cli.options import add_layout_arguments
from settext.cli.output import note, on_one_line, report, say, say_json
from settext.core.errors import FileError, SetTextError, UsageError, count, excerpt, suggestion
from settext.core.source import as_key
from settext.project.document import document_of
from settext.project.document.interface import Document
from settext.project.symbols import COMPUTED, LINE, NODE, SPEAKER, Symbol, name_of_speaker, word_in
from settext.script.links import ANY, BANKS, StateKey
from settext.script.script import COMMON

_CAVEAT = "the game's code may"
_BEFORE, _LENGTH = 30, 80


def add_arguments(parser: ArgumentParser) -> None:
    names = "flag.88, var.3, string.0, '$gold', a node, a line's id such as Mill:3, or a speaker"
    parser.add_argument("name", nargs="?", metavar="NAME", help=names)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files, folders or wildcards")
    parser.add_argument("--unused", action="store_true", help="list the flags that no script uses")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(text=None)
    add_layout_arguments(parser)


def run(arguments: Namespace) -> int:
    if arguments.unused and arguments.name is not None:
        arguments.paths.insert(0, arguments.name)
    if not arguments.paths or "-" in arguments.paths:
        raise UsageError("give a name or --unused, and then files or folders")
    batch = Batch(arguments, Outcome())
    documents = _documents(batch)
    if arguments.unused:
        return 2 if batch.failures else _print_unused(documents, arguments.json)
    status = _print_uses(arguments.name, documents, arguments.json) if documents else 2
    return 2 if batch.failures else status


def _documents(batch: Batch) -> dict[str, Document]:
    """Open the files that were asked for, and those that a mod leaves to its base."""
    documents, mods = {}, {}
    for path in batch.project.files:
        try:
            document = document_of(batch.project, path)
            _ = document.symbols
        except FileError as error:
            batch.fail(error, path)
            continue
        documents[document.path] = document
        if (folder := document.script.folder) and folder.base:
            mods[folder.path] = document
    for fault in batch.project.faults:
        batch.fail(fault)
    in_base = (it for mod in mods.values() for it in mod.related() if it.script.is_from_base)
    return documents | {it.path: it for it in in_base}


def _print_uses(name: str, documents: dict[str, Document], as_json: bool) -> int:
    symbols = dict.fromkeys(it for each in documents.values() for it in each.symbols)
    name = re.sub(r"^#(?=line:)|(?<=[.:])0+(?=\d+$)", "", name)
    key = as_key(word_in(name))
    line = f"{COMMON}:{-key - 1}" if isinstance(key, int) and key < 0 else name
    speaker = name_of_speaker(as_key(name))

    def is_meant(it: Symbol) -> bool:
        if it.kind == LINE:  # The game finds its files whatever their letter case.
            return it.word == name or (it.name.lower(), it.word) == (line.lower(), word_in(line))
        return it.name == (speaker if it.kind == SPEAKER else name)

    found = list(filter(is_meant, symbols))
    if as_json:
        say_json([*map(_as_json, found)])
    for it in () if as_json else found:
        use = f"{it.name} {it.use}{' (implied)' if it.is_implied else ''} (id {it.place.line_id})"
        say(on_one_line(f"{it.place}: {use}: {_context(it, documents)}"))

    _note_faults(documents, word_in(name))
    bank = name.partition(".")[0]
    is_slot = bank in BANKS and isinstance(key, int)
    unknown = f"{bank}.{ANY}" if is_slot else COMPUTED
    may_be_computed = is_slot or any(it.kind == NODE for it in found)
    for it in (each for each in symbols if may_be_computed and each.name == unknown):
        report(SetTextError(f"which {it.kind} this means is known only in play", it.place), "note")
    if not found:
        names = {it.name for it in symbols} | {it.word for it in symbols if it.kind == LINE}
        hint = f"; {_CAVEAT}" if is_slot else suggestion(name, names - {COMPUTED})
        note(f"no script uses '{excerpt(name)}'{hint}")
    return int(not found)


def _note_faults(documents: dict[str, Document], word: str = "") -> None:
    for place in (it for each in documents.values() for it in each.unread(word)):
        report(SetTextError("this has a fault, and may hide a use", place), "note")


def _as_json(symbol: Symbol) -> dict[str, object]:
    place = dict(zip(("path", "line", "column", "id"), symbol.place, strict=True))
    what = {"kind": symbol.kind, "name": symbol.name, "use": symbol.use}
    return {**place, **what, "implied": symbol.is_implied}


def _context(symbol: Symbol, documents: dict[str, Document]) -> str:
    if not (document := documents.get(symbol.place.path)):
        return ""
    entry = document.entries[str(symbol.place.line_id)]
    at = entry.offset_of(symbol.place) or 0
    row = entry.text.rfind("\n", 0, at) + 1
    start = max(row, at - _BEFORE)
    text = excerpt(entry.text[start:].partition("\n")[0].strip(), _LENGTH)
    return f"…{text}" if start > row else text


def _print_unused(documents: dict[str, Document], as_json: bool) -> int:
    """A flag is taken if any file of the folder or its base has it, whichever were named."""
    homes = {it.script.folder.path: it for it in documents.values() if it.script.folder}
    if not homes:
        raise UsageError("--unused lists the game's flags; name a game's folder, or a mod's")
    used: set[StateKey] = set()
    for home in homes.values():
        scripts = *home.script.neighbours(), *home.script.base_files()
        used.update(first_flag_uses(scripts, home.setup.binder))
    unused = [it for it in range(GAME_SLOTS["flag"]) if StateKey("flag", it) not in used]
    if as_json:
        say_json([f"flag.{it}" for it in unused])
    else:
        flags = groupby(range(GAME_SLOTS["flag"]), set(unused).__contains__)
        runs = (list(run) for is_unused, run in flags if is_unused)
        say(", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs))
    _note_faults(documents)
    note(f"no script uses these {count(len(unused), 'flag')}, but {_CAVEAT}")
    return 0
