"""Write a script's words to a catalog for translators, or bring one up to date."""

import os
import re
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from settext.bugfables.folders import entries as folder_entries
from settext.bugfables.folders import folder_at, folders_within, languages_under
from settext.cli.options import add_layout_arguments, layout_options, note_passed_over, one_path
from settext.cli.output import note, progress, report, say, say_json
from settext.core.errors import FileError, SetTextError, UsageError, count, first_few
from settext.core.files import read_bytes, real_path, write_atomically
from settext.core.languages import language_fault, language_tag, standard_tag
from settext.core.source import Place, Span
from settext.markup.setup import Setup
from settext.project.building import File
from settext.project.document import source_of_catalog
from settext.project.document.interface import SourceRequest
from settext.project.project import Project, translation_setups
from settext.project.story_files import name_under
from settext.script.recognition import Reason
from settext.script.script import Script, wanted_slot
from settext.script.texts import is_settext
from settext.translation.catalog import Catalog, CatalogFile, Entry
from settext.translation.files import ENDINGS, in_pages, is_catalog, open_file
from settext.translation.formats.string_table import StringTable
from settext.translation.importing import Imported, imported_from, with_imported
from settext.translation.pairing import files_of, updated, with_articles, with_distinct_ids
from settext.translation.units import file_name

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
        help=f"the catalog: {ENDINGS}; one that exists is updated",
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
        raise UsageError("SOURCE is the script, and the catalog comes after -o")
    if arguments.translated and is_catalog(arguments.translated):
        raise UsageError("--from takes translated script files; a catalog to update comes after -o")
    before = read_bytes(path) if os.path.isfile(path) else None
    file = open_file(path, before or None)
    if arguments.string_table and not file.is_table:
        if before or Path(path).suffix.lower() != ".csv":
            raise UsageError(f"--string-table needs a .csv that is new or is one, not {path}")
        file = StringTable(path, None)
    language = _language(arguments.language, file, path)

    options, named = layout_options(arguments), Path(one_path(arguments.source))
    if language and not language_fault(language):
        options["language"] = language_tag(language)
    old = list(in_pages(file.entries))
    catalog = file.catalog_of(old)
    request = SourceRequest(named, options, arguments.encoding, arguments.base)
    source = source_of_catalog(request, file, _settext_files(request, catalog, arguments))
    if not (fresh := source.fresh_entries()):
        raise FileError("it has no words to translate", Place(arguments.source))
    known = source.partners(catalog, [each[:2] for each in fresh])
    entries, imported = updated(old, fresh, known), list[Imported]()
    if arguments.translated:
        pairs = _translated_scripts(source.importable(), arguments)
        for setup, script in progress(pairs, "taking over"):
            imported += imported_from(setup.script, script, setup.binder)
        entries, imported = with_imported(entries, imported)
    entries = with_articles(entries, known)
    _refuse_foreign(file, entries, path)
    entries = with_distinct_ids(entries)
    data = file.updated(entries, language)
    if before is not None and read_bytes(path) != before:
        raise FileError("it was saved while it was being updated; run this again", Place(path))
    if data != before:
        write_atomically(path, data)

    _warn(imported)
    _print(entries, imported if arguments.translated else None, arguments)
    return 0


def _refuse_foreign(file: CatalogFile, entries: Sequence[Entry], path: str) -> None:
    """An update would make all of another program's entries obsolete."""
    live = {each.id for each in entries if not each.is_obsolete}
    # Any table's ids are read as those of lines, so there it takes a lock.
    ours = (it.id in live or (it.source and _OUR_ID.fullmatch(it.id)) for it in file.entries)
    if file.entries and not any(ours):
        cause = "this seems to be another program's catalog, since no id in it is of a script"
        raise FileError(f"{cause}; name a new file after -o", Place(path))


def _language(wanted: str | None, file: CatalogFile, path: str) -> str | None:
    """Return the catalog's language, with its region: gettext tells pt_BR from pt."""
    if not wanted:
        return file.language
    if fault := language_fault(tag := language_tag(wanted)):
        raise UsageError(fault)
    if file.language and language_tag(file.language) == tag:
        return file.language
    # Yarn Spinner exports every table under the base language.
    is_exported = file.is_table and language_tag(file.language or "") == "en"
    if file.language and not is_exported and any(it.translation for it in file.entries):
        cause = f"its translations are in {file.language}; write {wanted} to another file"
        raise FileError(cause, Place(path))
    return tag if wanted.strip().isdigit() else standard_tag(wanted)


def _warn(imported: Sequence[Imported]) -> None:
    doubts: dict[tuple[Place, str], set[str]] = defaultdict(set)
    for entry, place, doubt in imported:
        if doubt:
            outcome = "kept as obsolete" if entry.is_obsolete else "marked for review"
            doubts[place, doubt].add(outcome)
    for (place, doubt), outcomes in list(doubts.items())[:_DOUBTS_SHOWN]:
        outcome = ", and ".join(sorted(outcomes, reverse=True))
        report(SetTextError(f"{doubt}; the words are {outcome}", place), "warning")
    if (more := len(doubts) - _DOUBTS_SHOWN) > 0:
        note(f"and {more} more; the catalog's notes give each reason")


def _state(entry: Entry) -> str:
    return "empty" if not entry.translation else "review" if entry.needs_review else "translated"


def _print(
    entries: Sequence[Entry], imported: Sequence[Imported] | None, arguments: Namespace
) -> None:
    files: dict[str, Counter[str]] = defaultdict(lambda: Counter(dict.fromkeys(_STATES, 0)))
    total = Counter(dict.fromkeys((*_STATES, "obsolete"), 0))
    for entry in entries:
        total["obsolete" if entry.is_obsolete else _state(entry)] += 1
        if not entry.is_obsolete:
            files[entry.for_translator.file][_state(entry)] += 1
    over = Counter(dict.fromkeys(("translated", "review", "obsolete"), 0))
    over.update("obsolete" if it.entry.is_obsolete else _state(it.entry) for it in imported or ())
    if arguments.json:
        say_json({"files": files, "total": total, "taken_over": None if imported is None else over})
        return
    say("translated  for review   empty")
    for name, counts in files.items():
        say(f"{counts['translated']:10}{counts['review']:12}{counts['empty']:8}  {name}")
    if imported is not None:
        say(f"taken over from {arguments.translated}: {_tally(over)}")
    units = count(total.total() - total["obsolete"], "unit")
    say(f"{units} in {arguments.output}: {_tally(total)}")


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{n} {name.replace('review', 'for review')}" for name, n in counts.items())


# Finding the SetText files of the source, and those of a translation that is imported


def _settext_files(
    request: SourceRequest, catalog: Catalog, arguments: Namespace
) -> Iterator[tuple[str, File]]:
    if catalog.is_table:
        cause = f"a string table is for a Yarn story, and {arguments.source} is none"
        raise FileError(cause, Place(catalog.path))
    project = _source_project(request.path, arguments)
    settings, options = project.settings(Path(catalog.path)), request.options.copy()
    if options.get("slot") is None:
        options["slot"] = settings.options.get("slot")
    for name, script in _source_scripts(project, files_of(catalog), arguments):
        setup, shown = translation_setups(script, options, settings)
        for error in _unreadable_lines(setup):
            report(error, "warning")
        yield name, File(Path(name), setup, shown)


def _unreadable_lines(setup: Setup) -> Iterator[SetTextError]:
    for line in map(setup.script.source, setup.script if is_settext(setup.script) else ()):
        try:
            if line.text.count("|") % 2:
                setup.binder.tokenize(line.text, Span(line))
        except SetTextError as error:
            yield SetTextError(f"{error.cause}; its words are left out", error.place)


def _source_project(path: Path, arguments: Namespace) -> Project:
    if folders := languages_under(path):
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
    language = folder_at(path)
    root = language.path if language else path if is_folder else path.parent
    missing = {name.rpartition("/")[2] for name in names} - {file.stem.lower() for file in files}
    if missing and (language or not is_folder):
        beside = (
            [root] if language else [it for it in folder_entries(root) if it.suffix == path.suffix]
        )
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


def _translated_scripts(
    sources: Sequence[Setup], arguments: Namespace
) -> list[tuple[Setup, Script]]:
    """Pair a translation's files with the source's, by name. One file stands for any one."""
    path = Path(one_path(arguments.translated))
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
