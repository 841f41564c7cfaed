"""Opens a catalogue for playing. Its file is read once, and again when it has changed."""

import hashlib
import os
from functools import lru_cache

from settext.languages import language_tag
from settext.markup.errors import UsageError
from settext.markup.frozen import located
from settext.markup.refusals import refusal
from settext.markup.source import Place
from settext.translation.catalog import Catalog


def open_catalog(choice: object) -> Catalog:
    if isinstance(choice, Catalog):
        return choice
    if isinstance(choice, list | tuple) and choice:
        return _joined(tuple(map(open_catalog, choice)))
    if not isinstance(choice, str | os.PathLike) or not choice:
        wanted = "a file's path, a Catalog, a list of those, or False"
        raise refusal(("catalog",), wanted, choice)
    choice = located(choice)
    try:
        file = os.stat(choice)
    except (OSError, ValueError):
        return _read.__wrapped__(os.fspath(choice), ())  # Reading it says what is wrong.
    version = file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns
    return _read(os.fspath(choice), version)


@lru_cache(maxsize=16)
def _read(path: str, version: tuple[int, ...]) -> Catalog:
    from settext.translation.files import read_catalog

    return read_catalog(path)


@lru_cache(maxsize=16)
def _joined(catalogs: tuple[Catalog, ...]) -> Catalog:
    """Return one catalogue for a game of several scripts. It goes by the first one's name."""
    language = next(filter(None, (each.language for each in catalogs)), None)
    for each in catalogs:
        if each.is_table != catalogs[0].is_table:
            cause = "Yarn Spinner's string tables cannot be in one list with other catalogues"
            raise UsageError(cause, Place(each.path))
        if language and each.language and language_tag(each.language) != language_tag(language):
            cause = f"it is in {each.language}, and an earlier catalogue of the list in {language}"
            raise UsageError(cause, Place(each.path))
    # Scripts share their speakers. Of equal entries the last counts, so the usable ones go there.
    entries = [entry for each in reversed(catalogs) for entry in each.entries]
    entries.sort(key=lambda entry: bool(entry.translation) and not entry.needs_review)
    return Catalog(
        entries, language, catalogs[0].path, is_table=catalogs[0].is_table, parts=catalogs
    )


@lru_cache(maxsize=16)
def digest_of(catalog: Catalog) -> str:
    """Return what is equal for two catalogues that give the same words."""
    words = sorted(
        (each.id, each.source, each.translation, each.needs_review)
        for each in catalog.entries
        if not each.is_obsolete
    )
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:16]
