"""The part of `check` that takes catalogs. It builds each in memory, and writes nothing."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from settext.check.checker import read_config
from settext.check.outcome import Outcome
from settext.check.rules.translation import UNTRANSLATED
from settext.cli.options import heading, layout_options, one_path
from settext.cli.output import progress, report
from settext.core.errors import FileError, UsageError
from settext.core.files import read_bytes
from settext.core.source import Place
from settext.project.document import source_of_catalog
from settext.project.document.interface import SourceRequest
from settext.translation.catalog import CatalogFile
from settext.translation.files import in_pages, is_catalog, open_file


def check_catalogs(paths: list[str], arguments: Namespace, outcome: Outcome) -> None:
    if not arguments.against or is_catalog(arguments.against):
        raise UsageError(
            "a catalog is checked against the files that it was extracted from: "
            f"settext check {paths[0]} --against SOURCE"
        )
    outcome.noun = "catalog"
    request = SourceRequest(
        Path(one_path(arguments.against)),
        layout_options(arguments),
        arguments.encoding,
        arguments.base,
    )
    for path in paths:
        try:
            _check(open_file(path, read_bytes(path)), request, arguments, outcome)
            outcome.checked.append(path)
        except FileError as error:
            failed = error.place.path if error.place else path
            if outcome.failures.setdefault(failed, error) is error:
                report(error)
            if failed != path:
                outcome.stopped[path] = failed


def _check(
    file: CatalogFile, request: SourceRequest, arguments: Namespace, outcome: Outcome
) -> None:
    source = source_of_catalog(request, file)
    catalog = source.paired(file.catalog_of(in_pages(file.entries)))
    if not source.is_source_of(catalog):
        cause = f"none of its entries is of words in {arguments.against}; is that its source?"
        plain = "none of its texts is in the source that it was compared with"
        raise FileError(cause, Place(catalog.path), plain=plain)
    codes = read_config(source.shown.script.settings, arguments.select, arguments.ignore).codes
    outcome.remarks.extend({heading(each, offer_other=False): None for each in source.all_shown})
    found = list(source.check(catalog, codes, outcome, partial(progress, into_logs=False)))
    if UNTRANSLATED.code in codes:
        outcome.untranslated += sum(each.rule.code == UNTRANSLATED.code for each in found)
        outcome.texts += len(source.units)
    outcome.note_codes(codes)
    outcome.excerpts.add_catalog(catalog)
    wanted = dict.fromkeys(each for each in found if each.rule.code in codes)
    outcome.findings.extend(sorted(wanted, key=lambda finding: finding.reading_order))
