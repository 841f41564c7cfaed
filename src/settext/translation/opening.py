"""Opens a catalogue for playing. Its file is read once, and again when it has changed."""

import hashlib
import os
from functools import lru_cache

from settext.markup.errors import UsageError, excerpt
from settext.translation.catalog import Catalog


def open_catalog(choice: object) -> Catalog:
    if isinstance(choice, Catalog):
        return choice
    if not isinstance(choice, str | os.PathLike) or not choice:
        raise UsageError(
            f"catalog must be a file's path, a Catalog or False, not {excerpt(repr(choice))}"
        )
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
def digest_of(catalog: Catalog) -> str:
    """Return what is equal for two catalogues that give the same words."""
    words = sorted(
        (each.id, each.source, each.translation, each.needs_review)
        for each in catalog.entries
        if not each.is_obsolete
    )
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:16]
