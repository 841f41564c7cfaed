"""Write a translation's files from the source and a catalog. Exit 1 if faults are left."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from settext.bugfables.letters import slot_advice
from settext.bugfables.names import slot_named, slot_number
from settext.bugfables.typesetter import slot_of
from settext.cli.options import (
    add_layout_arguments,
    distinct_paths,
    layout_options,
    note_passed_over,
    one_path,
)
from settext.cli.output import command_line, note, progress, report, say, say_json
from settext.core.errors import FileError, UsageError, count, first_few
from settext.core.languages import language_fault
from settext.core.source import Place
from settext.project.building import Build, BuildStatus, File, Target, replaced, target_of
from settext.project.destination import Replacement
from settext.project.project import Project, heading
from settext.translation.catalog import Catalog, Entry
from settext.translation.files import ENDINGS, is_catalog, names_catalog, read_catalog
from settext.translation.glossary import word_counts
from settext.translation.merging import common_language, merged_for_build

_FAULTS_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a language folder, a line file or a TOML script"
    )
    parser.add_argument(
        "catalogs", nargs="+", metavar="FILE", help=f"the catalog, or its parts: {ENDINGS}"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="laid out as SOURCE is"
    )
    parser.add_argument("--no-fix", action="store_true", help="add no line breaks")
    parser.add_argument(
        "--changed", action="store_true", help="only the files that differ from the source"
    )
    parser.add_argument(
        "--nearest-letters",
        action=BooleanOptionalAction,
        help="replace letters that the font lacks by the nearest that it has",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_layout_arguments(parser)


def run(arguments: Namespace) -> int:
    if names_catalog(arguments.source):
        raise UsageError("the source comes first: settext build SOURCE FILE -o OUT")
    if not Project(base=arguments.base).needs_build(Path(one_path(arguments.source))):
        raise UsageError(
            "a Yarn story needs no build: it plays in a catalog's words with "
            f"catalog={arguments.catalogs[0]!r} in Dialogue, or --catalog in settext play"
        )
    catalogs = [*map(read_catalog, distinct_paths(arguments.catalogs))]
    catalog = Catalog((), common_language(None, catalogs), catalogs[0].path, parts=catalogs)
    if fault := not arguments.language and catalog.language and language_fault(catalog.language):
        raise FileError(fault, Place(catalog.path))
    source, options = Path(one_path(arguments.source)), layout_options(arguments)
    out = Path(arguments.output)
    target = target_of(
        source, out, options, catalog, arguments.encoding, arguments.base, arguments.nearest_letters
    )
    note_passed_over({k: v for k, v in target.passed_over.items() if not is_catalog(k)})
    parts = [target.paired(each, options) for each in catalogs]
    whole, conflicts = merged_for_build(parts) if parts[1:] else (parts[0], {})
    built = Build(progress(target.files, "translating"), whole)
    if not arguments.no_fix:
        built.add_breaks(progress, only_changed=arguments.changed)
    files = built.contents(target.copies, only_changed=arguments.changed)
    if built.unused and not any(each.is_related for each in parts):
        cause = f"none of its translations is of words in {arguments.source}; is that its source?"
        raise FileError(cause, Place(catalog.path))
    outcome = target.destination.replace_with(
        files, {it.path for it in target.files} | {*target.copies}
    )
    for path in outcome.abandoned:
        note(f"{path} is no longer built, but it was edited, so it stays")
    sizes = word_counts(built.units, "settext", target.files[0].source.area.language)
    words = dict.fromkeys(BuildStatus, 0)
    for unit in built.units:
        words[built.status(unit)] += sizes[unit.id]
    if arguments.json:
        by_status = {status.name.lower(): number for status, number in words.items()}
        say_json(_as_json(built, files, outcome) | {"words": by_status, "conflicts": [*conflicts]})
    else:
        _print_conflicts(conflicts)
        _print(built, words, files, outcome, target, arguments)
        if any(name for each in catalogs for name in each.names.values()):
            say("speakers keep their keys; to show their translated names, play with the catalog")
    return int(bool(built.faults or built.overflows or conflicts))


def _print_conflicts(conflicts: Mapping[str, Sequence[Entry]]) -> None:
    for id, (first, *rivals) in list(conflicts.items())[:_FAULTS_SHOWN]:
        paths = first_few(
            [it.place.path for it in rivals if it.place and it.translation != first.translation]
        )
        report(FileError(f"this is translated differently in {paths} ({id})", first.place))
    if conflicts:
        advice = "merge the catalogs with settext extract --from"
        say(f"{count(len(conflicts), 'conflict')} left in the source's words; {advice}")


def _as_json(built: Build, files: Collection[Path], outcome: Replacement) -> dict[str, object]:
    return {
        "units": {status.name.lower(): built.counts[status] for status in BuildStatus},
        "faults": [{"id": unit_id, "message": fault.cause} for unit_id, fault in built.faults],
        "unused": built.unused,
        "fixed_lines": built.fixed_lines,
        "overflows": built.overflows,
        "missing_letters": built.missing_letters(),
        "files": list(map(str, files)),
        **{name: list(map(str, paths)) for name, paths in outcome._asdict().items()},
    }


def _print_letters(built: Build, file: File) -> None:
    letters, shown = built.missing_letters(), file.shown
    if done := replaced(letters):
        say(f"wrote the nearest letters that {shown.area.font.name} has: {done}")
    if left := [letter for letter, near in letters.items() if near is None]:
        way = "it has none near them" if file.replacer else "--nearest-letters writes any near ones"
        say(f"{shown.area.font.name} lacks {', '.join(left)}; {way}")
        if shown.rules.is_game:
            texts = ((built.catalog.translation_at(it.id) or "", it.text) for it in built.units)
            fonts = shown.script.settings.game_fonts
            say(slot_advice(texts, shown.area.font, shown.game.slot, fonts))


def _print(
    built: Build,
    words: Mapping[BuildStatus, int],
    files: Collection[Path],
    outcome: Replacement,
    target: Target,
    arguments: Namespace,
) -> None:
    for unit_id, fault in built.faults[:_FAULTS_SHOWN]:
        report(FileError(f"{fault.cause} ({unit_id})", fault.place))
    out, area = target.destination.path, target.files[0].shown.area
    say("\n".join(dict.fromkeys(heading(it.shown) for it in target.files)))
    counts = ", ".join(f"{built.counts[status]} {status}" for status in BuildStatus)
    say(f"{count(built.counts.total(), 'unit')}: {counts}")
    counts = ", ".join(f"{number} {status}" for status, number in words.items())
    say(f"{count(sum(words.values()), 'word')}: {counts}")
    shown = ["--language", area.language]
    shown += ["--slot", str(slot_number(slot_of(area)))] if slot_named(slot_of(area)) else []
    if built.faults:
        command = command_line("check", *arguments.catalogs, "--against", arguments.source, *shown)
        say(f"faulty units keep the source's words; see all faults with: {command}")
    if built.unused:
        unused = count(built.unused, "translation")
        say(f"{unused} of words that the source lacks; settext extract updates the catalog")
    _print_letters(built, target.files[0])
    if built.fixed_lines:
        say(f"added breaks to {count(built.fixed_lines, 'line')}")
    if built.overflows:
        command = command_line("fix", str(out), *shown)
        say(f"{count(built.overflows, 'overflow')} that no break mends; see why with: {command}")
    removed = f", {len(outcome.removed)} removed" if outcome.removed else ""
    say(f"{count(len(files), 'file')} in {out}: {len(outcome.written)} written{removed}")
