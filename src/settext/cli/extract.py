"""Write a script's words to a catalog for translators, or bring one up to date."""

import os
import re
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from settext.bugfables.folders import entries as folder_entries
from settext.bugfables.folders import folder_at, folders_within, languages_under
from settext.cli.options import (
    add_layout_arguments,
    distinct_paths,
    layout_options,
    note_passed_over,
)
from settext.cli.output import note, progress, report, say, say_json
from settext.core.errors import FileError, SetTextError, UsageError, count, first_few
from settext.core.files import read_bytes, real_path, write_atomically
from settext.core.languages import goes_with, language_fault, language_tag, standard_tag
from settext.core.lists import grouped
from settext.core.source import Place, Span
from settext.markup.setup import Setup
from settext.project.building import File
from settext.project.document import common_folder, source_of_part
from settext.project.document.interface import SourceRequest, part_notes
from settext.project.project import Project, translation_setups
from settext.project.story_files import name_under, root_of_names
from settext.script.recognition import Reason
from settext.script.script import Script, wanted_slot
from settext.script.texts import is_settext
from settext.translation.catalog import Catalog, CatalogFile, Entry
from settext.translation.files import ENDINGS, in_pages, is_catalog, names_catalog, open_file
from settext.translation.formats.string_table import NEW_TABLE
from settext.translation.importing import Imported, imported_from, with_imported
from settext.translation.merging import (
    Merge,
    common_language,
    merged,
    paired_part,
    portable,
    updated,
    with_articles,
    with_distinct_ids,
)
from settext.translation.pairing import files_of, stems_of
from settext.translation.units import by_file_name, file_name

_DOUBTS_SHOWN = 20
_OUR_ID = re.compile(r"(?:line|speaker):.+|.+(?<!:):[^:#]+#\d.*")
_LABELS = {
    "review": "for review",
    "known": "there already",
    "conflicts": "in conflict",
    "outside": "outside this part",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a Yarn story, a language folder, a line file or TOML; several make a part",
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
        nargs="+",
        action="extend",
        default=[],
        metavar="OTHER",
        help="merge these catalogs, or take over the translation in these files or folders",
    )
    parser.add_argument(
        "--string-table",
        action="store_true",
        help="for a story: make a new .csv the string table of Yarn Spinner's tools",
    )
    parser.add_argument(
        "--glossary", metavar="FILE.tbx", help="also write the terms, as a glossary for Weblate"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_layout_arguments(parser)
    parser.epilog = "--language and --slot are the translation's."


def run(arguments: Namespace) -> int:
    path = arguments.output
    if not is_catalog(path):
        raise UsageError(f"-o must name a file that ends in {ENDINGS}, not {path}")
    if not arguments.sources and len(arguments.translated) > 1:  # As in `--from OTHER SOURCE`.
        arguments.sources = [arguments.translated.pop()]
    paths, origins = distinct_paths(arguments.sources), distinct_paths(arguments.translated)
    if not paths or any(map(names_catalog, paths)):
        raise UsageError("SOURCE is the script, and the catalog comes after -o")
    before = read_bytes(path) if os.path.isfile(path) else None
    file = open_file(path, before or None)
    if arguments.string_table and not file.is_table:
        if before or Path(path).suffix.lower() != ".csv":
            raise UsageError(f"--string-table needs a .csv that is new or is one, not {path}")
        file = open_file(path, NEW_TABLE)
    catalogs = (it for it in origins if is_catalog(it) and real_path(it) != real_path(path))
    others = [portable(open_file(it, read_bytes(it)), file) for it in catalogs]
    language = _language(arguments.language, file, path)
    shared = common_language(language, others)
    language = language or (shared and standard_tag(shared))

    if arguments.glossary:
        _require_glossary(arguments.glossary, language)

    options, named = layout_options(arguments), [*map(Path, paths)]
    if language and not language_fault(language):
        options["language"] = language_tag(language)
    old = list(in_pages(file.entries))
    catalog = file.catalog_of(old)
    request = SourceRequest(named[0], options, arguments.encoding, arguments.base)
    scripts = _settext_files(request, named, [catalog, *others], arguments)
    source, outside = source_of_part(request, named, file, others, scripts)
    ids = source.ids_in({it.file for it in source.units} - outside)
    whole = source.fresh_entries()
    if not (fresh := [each for each in whole if each.id in ids]):
        raise FileError("it has no words to translate", Place(paths[0]))
    known, texts = source.partners(catalog, [it[:2] for it in fresh]), [it[:2] for it in whole]
    paired = [paired_part(it, whole, source.partners(it, texts)) for it in others]
    entries, conflicts, taken = merged(updated(old, fresh, known), paired, outside)
    imported = list[Imported]()
    for origin in (each for each in origins if not is_catalog(each)):
        pairs = _translated_scripts(source.importable(), Path(origin), arguments)
        found = (
            imported_from(it.script, script, it.binder)
            for it, script in progress(pairs, "taking over")
        )
        wanted = [it for each in found for it in each if it.entry.is_obsolete or it.entry.id in ids]
        entries, added = with_imported(entries, wanted)
        taken[origin] = Counter(
            "obsolete" if it.entry.is_obsolete else _state(it.entry) for it in added
        )
        imported += added
    _refuse_foreign(file, entries, path)
    entries = with_distinct_ids(with_articles(entries, known))
    data = file.updated(entries, language)
    if before is not None and read_bytes(path) != before:
        raise FileError("it was saved while it was being updated; run this again", Place(path))
    if data != before:
        write_atomically(path, data)
    if arguments.glossary and language:
        translation_of = source.paired(file.catalog_of(entries)).translation_at
        tbx = source.glossary.as_tbx(translation_of, source.original.area.language, language)
        write_atomically(arguments.glossary, tbx)

    _warn(imported)
    for each in part_notes(outside) if before is None else ():
        note(each)
    _print(Merge(entries, conflicts, taken), source.word_counts, arguments)
    return 0


def _require_glossary(path: str, language: str | None) -> None:
    if not path.lower().endswith(".tbx") or not language:
        raise UsageError("--glossary needs a name that ends in .tbx, and the catalog's --language")
    if os.path.isfile(path) and b"<p>settext</p>" not in read_bytes(path):
        raise FileError("this is another program's glossary; name a new file", Place(path))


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
    if file.language and goes_with(language_tag(file.language), tag):
        return file.language
    # Yarn Spinner exports every table under the base language.
    is_exported = file.is_table and language_tag(file.language or "") == "en"
    if file.language and not is_exported and any(it.translation for it in file.entries):
        cause = f"its translations are in {file.language}; write {wanted} to another file"
        raise FileError(cause, Place(path))
    return tag if wanted.strip().isdigit() else standard_tag(wanted)


def _warn(imported: Sequence[Imported]) -> None:
    doubts = grouped((it for it in imported if it.doubt), lambda it: (it.place, it.doubt))
    for (place, doubt), alike in list(doubts.items())[:_DOUBTS_SHOWN]:
        kinds = {
            "kept as obsolete" if it.entry.is_obsolete else "marked for review" for it in alike
        }
        outcome = ", and ".join(sorted(kinds, reverse=True))
        report(SetTextError(f"{doubt}; the words are {outcome}", place), "warning")
    if (more := len(doubts) - _DOUBTS_SHOWN) > 0:
        note(f"and {more} more; the catalog's notes give each reason")


def _state(entry: Entry) -> str:
    if not entry.translation:
        return "empty"
    return "review" if entry.needs_review else "translated"


def _by_state(entries: Sequence[Entry], words_of: Mapping[str, int] | None = None) -> Counter[str]:
    """Count the units, or else their words."""
    counts = Counter(translated=0, review=0, empty=0)
    for entry in entries:
        counts[_state(entry)] += words_of[entry.id] if words_of else 1
    return counts


def _print(merge: Merge, words_of: Mapping[str, int], arguments: Namespace) -> None:
    live, conflicts = [it for it in merge.entries if not it.is_obsolete], [*merge.conflicts]
    by_file = grouped(live, lambda it: it.for_translator.file)
    files = {name: _by_state(entries) for name, entries in by_file.items()}
    file_words = {name: _by_state(entries, words_of) for name, entries in by_file.items()}
    total, words = _by_state(live), _by_state(live, words_of)
    total["obsolete"] = len(merge.entries) - len(live)
    always = dict.fromkeys(("translated", "review", "obsolete"), 0)
    taken = {path: always | +counts for path, counts in merge.taken.items()}
    if arguments.json:
        over = {state: sum(each[state] for each in taken.values()) for state in always}
        told = {"files": files, "total": total, "words": {"files": file_words, "total": words}}
        others = {"taken_over": over if taken else None, "from": taken}
        say_json({**told, **others, "conflicts": conflicts})
        return
    say("translated  for review   empty   words  words left")
    for name, counts in files.items():
        size, done = file_words[name].total(), file_words[name]["translated"]
        units_text = f"{counts['translated']:10}{counts['review']:12}{counts['empty']:8}"
        say(f"{units_text}{size:8}{size - done:12}  {name}")
    for path, outcomes in taken.items():
        say(f"taken over from {path}: {_tally(outcomes)}")
    if any(map(is_catalog, taken)):
        listed = f", marked for review, with each text in the notes: {first_few(conflicts)}"
        say(count(len(conflicts), "new conflict") + (listed if conflicts else ""))
    say(f"{count(words.total(), 'word')}: {_tally(words)}")
    say(f"{count(len(live), 'unit')} in {arguments.output}: {_tally(total)}")


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{n} {_LABELS.get(name, name)}" for name, n in counts.items())


# Finding the SetText files of the source, and those of a translation that is imported


def _settext_files(
    request: SourceRequest, paths: list[Path], catalogs: Sequence[Catalog], arguments: Namespace
) -> Iterator[tuple[File, bool]]:
    """The first catalog is the one that is written."""
    if (catalog := catalogs[0]).is_table:
        cause = f"a string table is for a Yarn story, and {request.path} is none"
        raise FileError(cause, Place(catalog.path))
    project = _source_project(paths, stems_of(*catalogs), arguments)
    settings, options = project.settings(Path(catalog.path)), request.options.copy()
    if options.get("slot") is None:
        options["slot"] = settings.options.get("slot")
    named, covered = set(map(real_path, project.script_files)), files_of(catalog)
    for name, script in _source_scripts(project, catalogs, arguments):
        setup, shown = translation_setups(script, options, settings)
        for error in _unreadable_lines(setup):
            report(error, "warning")
        is_inside = real_path(script.path) in named or file_name(script).lower() in covered
        yield File(Path(name), setup, shown), is_inside


def _unreadable_lines(setup: Setup) -> Iterator[SetTextError]:
    for line in map(setup.script.source, setup.script if is_settext(setup.script) else ()):
        try:
            if line.text.count("|") % 2:
                setup.binder.tokenize(line.text, Span(line))
        except SetTextError as error:
            yield SetTextError(f"{error.cause}; its words are left out", error.place)


def _source_project(paths: list[Path], stems: set[str], arguments: Namespace) -> Project:
    if len(paths) == 1 and (folders := languages_under(paths[0])):
        paths = [folders[0].path]
        if len(folders) > 1:
            note(f"the source is {paths[0]}; name another language's folder to translate that")
    project = Project(paths, None, arguments.encoding, arguments.base, known_names=stems)
    project.require_scripts()
    catalog = real_path(arguments.output)
    note_passed_over({k: v for k, v in project.passed_over.items() if real_path(k) != catalog})
    return project


def _source_scripts(
    project: Project, catalogs: Sequence[Catalog], arguments: Namespace
) -> Iterator[tuple[str, Script]]:
    """Yield each script, after its path from the language's folder.

    The files beside the source that a catalog covers come too, so that none becomes obsolete.
    """
    path, files = project.paths[0], dict.fromkeys(project.script_files, project)
    language = folder_at(path)
    places = dict.fromkeys(it.file for each in catalogs for it in each.entries if it.file)
    root = language.path if language else root_of_names(places, files, common_folder(project.paths))
    if missing := stems_of(*catalogs) - {file.stem.lower() for file in files}:
        beside = [root] if language else [root / it for it in places if os.path.isfile(root / it)]
        if not (language or os.path.isdir(path)):
            beside[:0] = [it for it in folder_entries(path.parent) if it.suffix == path.suffix]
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
    scripts = by_file_name(files[it].script(it) for it in progress(list(files), "extracting"))
    for file, script in zip(files, scripts.values(), strict=True):
        is_under = file.is_relative_to(root)
        name = file.relative_to(root).as_posix() if is_under else name_under(real_path(root), file)
        yield name, script


def _translated_scripts(
    sources: Sequence[Setup], path: Path, arguments: Namespace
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
    scripts = by_file_name(map(project.script, project.script_files))
    pairs = [(by_name[name], script) for name, script in scripts.items() if name in by_name]
    if not pairs:
        raise FileError("none of its files is named like one of the source's", Place(str(path)))
    if strays := [script.path for name, script in scripts.items() if name not in by_name]:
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
