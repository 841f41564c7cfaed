"""Write a script's words to a catalogue for translators, or bring one up to date."""

import os
import re
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from settext.bugfables.folders import entries, folder_around, folders_within
from settext.cli.options import add_layout_arguments, layout_options
from settext.cli.output import note, progress, report, say, say_json
from settext.cli.paths import note_passed_over, one_path
from settext.core.errors import FileError, SetTextError, UsageError, count, first_few
from settext.core.files import read_bytes, real_path, write_atomically
from settext.core.languages import language_fault, language_tag, standard_tag
from settext.core.source import Place, Span
from settext.project.discovery import Reason
from settext.project.project import Project
from settext.project.setups import translation_setups
from settext.project.story_files import name_under
from settext.runtime.options import Options
from settext.runtime.setup import Setup
from settext.script.script import Script, wanted_slot
from settext.script.settings import find_settings
from settext.script.texts import is_settext
from settext.translation.build.notes import fresh_records
from settext.translation.build.target import (
    names_shown,
    names_story,
    settings_at,
    story_and_setup,
)
from settext.translation.catalog import CatalogFile, Entry, TranslatorNotes
from settext.translation.files import ENDINGS, in_pages, is_catalog, open_file
from settext.translation.formats.string_table import StringTable
from settext.translation.importing import Imported, imported_from, with_imported
from settext.translation.pairing import (
    files_of,
    partners,
    updated,
    with_articles,
    with_distinct_ids,
)
from settext.translation.units import NAME_AREA, file_name


def _source_project(path: Path, arguments: Namespace) -> Project:
    folders = folders_within(path) if os.path.isdir(path) else []
    if folders and real_path(path) in real_path(folders[0].path).parents:
        path = folders[0].path
        if len(folders) > 1:
            note(f"the source is {path}; name another language's folder to translate that")
    project = Project([path], None, arguments.encoding, arguments.base)
    project.require_scripts()
    catalog = real_path(arguments.output)
    note_passed_over({k: v for k, v in project.passed_over.items() if real_path(k) != catalog})
    return project


def _source_scripts(
    project: Project, names: Collection[str], arguments: Namespace
) -> Iterator[tuple[str, Script]]:
    """Yield each script, after its path from the language's folder.

    The files beside the source that the catalog `names` come too, so that they stay in it.
    """
    [path], files = project.paths, dict.fromkeys(project.script_files, project)
    is_folder = os.path.isdir(path)
    language = folder_around(path / "any file" if is_folder else path)
    root = language.path if language else path if is_folder else path.parent
    missing = {name.rpartition("/")[2] for name in names} - {file.stem.lower() for file in files}
    if missing and (language or not is_folder):
        beside = [root] if language else [it for it in entries(root) if it.suffix == path.suffix]
        wider = Project(beside, None, arguments.encoding, arguments.base, known_names=missing)
        if wider.faults:
            raise wider.faults[0]
        own = set(map(real_path, files))
        wanted = (
            it for it in wider.script_files if real_path(it) in own or it.stem.lower() in missing
        )
        found = dict.fromkeys(wanted, wider)
        own -= set(map(real_path, found))
        files = found | {file: project for file in files if real_path(file) in own}
    taken: dict[str, Path] = {}
    for file in progress(list(files), "extracting"):
        script = files[file].script(file)
        _claim(taken, script, file)
        is_under = file.is_relative_to(root)
        name = file.relative_to(root).as_posix() if is_under else name_under(real_path(root), file)
        yield name, script


def _claim(taken: dict[str, Path], script: Script, file: Path) -> str:
    name = file_name(script).lower()
    if taken.setdefault(name, file) != file:
        cause = f"it would get the same ids as {taken[name]}; rename one, or name a narrower folder"
        raise FileError(cause, Place(str(file)))
    return name


def translated_scripts(
    path: Path, sources: Sequence[Setup], arguments: Namespace
) -> list[tuple[Setup, Script]]:
    """Pair a translation's files with the source's, by name. One file stands for any one."""
    if len(sources) == 1 and not os.path.isdir(path):
        return [(sources[0], Project(encoding=arguments.encoding).script(path))]
    by_name = {file_name(setup.script).lower(): setup for setup in sources}
    stems = {name.rpartition("/")[2] for name in by_name}
    folder = _one_language(path, wanted_slot(vars(arguments)))
    project = Project([folder], None, arguments.encoding, known_names=stems)
    project.require_scripts()
    note_passed_over({k: v for k, v in project.passed_over.items() if v is not Reason.OTHER_KIND})
    pairs, strays, taken = [], [], dict[str, Path]()
    for file in project.script_files:
        script = project.script(file)
        if setup := by_name.get(_claim(taken, script, file)):
            pairs.append((setup, script))
        else:
            strays.append(str(file))
    if not pairs:
        raise FileError("none of its files is named like one of the source's", Place(str(path)))
    if strays:
        note(f"not taken over, since the source has no such file: {first_few(strays)}")
    return pairs


def _one_language(path: Path, wanted: str | int | None) -> Path:
    folders = folders_within(path) if os.path.isdir(path) else []
    if len(folders) < 2:
        return path
    for folder in folders:
        if wanted and folder.slot == language_tag(wanted):
            return folder.path
    raise UsageError(f"{path} holds several languages; name one, such as {folders[-1].path}")


_DOUBTS_SHOWN = 20
_OUR_ID = re.compile(r"(?:line|speaker):.+|.+(?<!:):[^:#]+#\d.*")
_STATES = ("translated", "review", "empty")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a Yarn story, a language folder, a line file or TOML"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help=f"the catalogue: {ENDINGS}; one that exists is updated",
    )
    parser.add_argument(
        "--from",
        dest="translated",
        metavar="TRANSLATED",
        help="take over the translation in this file or folder",
    )
    parser.add_argument(
        "--string-table",
        action="store_true",
        help="for a story: make a new .csv the string table of Yarn Spinner's tools",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_layout_arguments(parser)
    parser.epilog = "--language and --slot are the translation's."


def run(arguments: Namespace) -> int:
    path = arguments.output
    if not is_catalog(path):
        raise UsageError(f"-o must name a file that ends in {ENDINGS}, not {path}")
    if is_catalog(arguments.source):
        raise UsageError("SOURCE is the script, and the catalogue comes after -o")
    if arguments.translated and is_catalog(arguments.translated):
        raise UsageError(
            "--from takes translated script files; a catalogue to update comes after -o"
        )
    before = read_bytes(path) if os.path.isfile(path) else None
    document = open_file(path, before or None)
    if arguments.string_table and not document.is_table:
        if before or Path(path).suffix.lower() != ".csv":
            raise UsageError(f"--string-table needs a .csv that is new or is one, not {path}")
        document = StringTable(path, None)
    language = _language(arguments.language, document, path)

    options, source = layout_options(arguments), Path(one_path(arguments.source))
    if language and not language_fault(language):
        options["language"] = language_tag(language)
    gather = _from_story if names_story(source, arguments.base) else _from_scripts
    records, taken = gather(source, document, options, arguments)
    _refuse_foreign(document, records, path)
    records = with_distinct_ids(records)
    data = document.updated(records, language)
    if before is not None and read_bytes(path) != before:
        raise FileError("it was saved while it was being updated; run this again", Place(path))
    if data != before:
        write_atomically(path, data)

    _warn(taken)
    _print(records, taken if arguments.translated else None, arguments)
    return 0


def _from_story(
    source: Path, document: CatalogFile, options: Options, arguments: Namespace
) -> tuple[list[Entry], list[Imported]]:
    from settext.translation.build.story_notes import story_records
    from settext.translation.story import partners_in

    if arguments.translated:
        raise UsageError("--from takes SetText files; a story's string table is updated with -o")
    story, root, shown = story_and_setup(
        source, arguments.output, document, options, arguments.encoding, arguments.base
    )
    settings = settings_at(source, arguments.base)
    fresh = list(story_records(story, root, shown, settings, is_table=document.is_table))
    if not fresh:
        raise FileError("it has no words to translate", Place(arguments.source))
    catalog = document.catalog
    found = partners_in(story, catalog, [each[:2] for each in fresh])
    return updated(document.entries, fresh, found), []


def _from_scripts(
    source: Path, document: CatalogFile, options: Options, arguments: Namespace
) -> tuple[list[Entry], list[Imported]]:
    path = arguments.output
    if document.is_table:
        cause = f"a string table is for a Yarn story, and {arguments.source} is none"
        raise FileError(cause, Place(path))
    project = _source_project(source, arguments)
    old = list(in_pages(document.entries))
    catalog = document.catalog_of(old)
    settings = find_settings(Path(path).parent, arguments.base)
    if options.get("slot") is None:
        options["slot"] = settings.options.get("slot")
    setups: list[Setup] = []
    fresh: list[Entry] = []
    files: dict[str, str] = {}
    for file, script in _source_scripts(project, files_of(catalog), arguments):
        files[script.path] = file
        setup, shown = translation_setups(script, options, settings)
        setups.append(setup)
        fresh += fresh_records(setup, shown, file)
        for error in _unreadable_lines(setup):
            report(error, "warning")
    if not fresh:
        raise FileError("it has no words to translate", Place(arguments.source))
    fresh[:0] = (
        Entry(
            name_id,
            text,
            for_translator=TranslatorNotes("", NAME_AREA, files[place.path], place.line or 0),
        )
        for name_id, text, place in names_shown(setups, options).values()
    )

    known = partners(catalog, [each[:2] for each in fresh])
    records = updated(old, fresh, known)
    taken: list[Imported] = []
    if arguments.translated:
        pairs = translated_scripts(Path(one_path(arguments.translated)), setups, arguments)
        found = [
            each
            for setup, script in progress(pairs, "taking over")
            for each in imported_from(setup.script, script, setup.binder)
        ]
        records, taken = with_imported(records, found)
    return with_articles(records, known), taken


def _refuse_foreign(document: CatalogFile, records: Sequence[Entry], path: str) -> None:
    """An update would make all of another program's entries obsolete."""
    live = {each.id for each in records if not each.is_obsolete}
    # Any table's ids are read as those of lines, so there it takes a lock.
    ours = (it.id in live or (it.source and _OUR_ID.fullmatch(it.id)) for it in document.entries)
    if document.entries and not any(ours):
        cause = "this seems to be another program's catalogue, since no id in it is of a script"
        raise FileError(f"{cause}; name a new file after -o", Place(path))


def _language(wanted: str | None, document: CatalogFile, path: str) -> str | None:
    """Return the catalogue's language, with its region: gettext tells pt_BR from pt."""
    if not wanted:
        return document.language
    if fault := language_fault(tag := language_tag(wanted)):
        raise UsageError(fault)
    if document.language and language_tag(document.language) == tag:
        return document.language
    # Yarn Spinner exports every table under the base language.
    is_exported = document.is_table and language_tag(document.language or "") == "en"
    if document.language and not is_exported and any(it.translation for it in document.entries):
        cause = f"its translations are in {document.language}; write {wanted} to another file"
        raise FileError(cause, Place(path))
    return tag if wanted.strip().isdigit() else standard_tag(wanted)


def _unreadable_lines(setup: Setup) -> Iterator[SetTextError]:
    for line in map(setup.script.source, setup.script if is_settext(setup.script) else ()):
        try:
            if line.text.count("|") % 2:
                setup.binder.tokenize(line.text, Span(line))
        except SetTextError as error:
            yield SetTextError(f"{error.cause}; its words are left out", error.place)


def _warn(taken: Sequence[Imported]) -> None:
    doubts: dict[tuple[Place, str], set[str]] = defaultdict(set)
    for record, place, doubt in taken:
        if doubt:
            outcome = "kept as obsolete" if record.is_obsolete else "marked for review"
            doubts[place, doubt].add(outcome)
    for (place, doubt), outcomes in list(doubts.items())[:_DOUBTS_SHOWN]:
        outcome = ", and ".join(sorted(outcomes, reverse=True))
        report(SetTextError(f"{doubt}; the words are {outcome}", place), "warning")
    if (more := len(doubts) - _DOUBTS_SHOWN) > 0:
        note(f"and {more} more; the catalogue's notes give each reason")


def _state(record: Entry) -> str:
    return "empty" if not record.translation else "review" if record.needs_review else "translated"


def _print(
    records: Sequence[Entry], taken: Sequence[Imported] | None, arguments: Namespace
) -> None:
    files: dict[str, Counter[str]] = defaultdict(lambda: Counter(dict.fromkeys(_STATES, 0)))
    total = Counter(dict.fromkeys((*_STATES, "obsolete"), 0))
    for record in records:
        total["obsolete" if record.is_obsolete else _state(record)] += 1
        if not record.is_obsolete:
            files[record.for_translator.file][_state(record)] += 1
    over = Counter(dict.fromkeys(("translated", "review", "obsolete"), 0))
    over.update("obsolete" if it.entry.is_obsolete else _state(it.entry) for it in taken or ())
    if arguments.json:
        say_json({"files": files, "total": total, "taken_over": None if taken is None else over})
        return
    say("translated  for review   empty")
    for file, counts in files.items():
        say(f"{counts['translated']:10}{counts['review']:12}{counts['empty']:8}  {file}")
    if taken is not None:
        say(f"taken over from {arguments.translated}: {_tally(over)}")
    units = count(total.total() - total["obsolete"], "unit")
    say(f"{units} in {arguments.output}: {_tally(total)}")


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{n} {name.replace('review', 'for review')}" for name, n in counts.items())
