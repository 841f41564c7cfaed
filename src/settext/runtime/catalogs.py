"""The runtime's way to `translation/`, which is imported only once there is a catalog."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from settext.core.source import Source
from settext.markup.binding import Binder
from settext.script.script import Script

if TYPE_CHECKING:
    from settext.translation.catalog import Catalog

_OneCatalog: TypeAlias = "str | os.PathLike[str] | Catalog"
CatalogChoice: TypeAlias = "_OneCatalog | Sequence[_OneCatalog] | bool"
"""A catalog's file, one that has been read, a list of those, or False for the source's words."""


def open_catalog(choice: "CatalogChoice | None") -> "Catalog | None":
    if choice is None or choice is False:
        return None
    from settext.translation import files as opening

    return opening.open_catalog(choice)


def name_of(catalog: "Catalog | None") -> tuple[str, str | None] | None:
    """Return what the versions of one catalog share: the file's name, and the language."""
    return (os.path.basename(catalog.path), catalog.language) if catalog else None


def untranslated(source: Source) -> Source:
    return getattr(source, "original", source)


def untranslated_script(script: Script) -> Script:
    return getattr(script, "original", script)


def translated(source: Source, script: Script, catalog: "Catalog | None", binder: Binder) -> Source:
    if catalog is None:
        return untranslated(source)
    from settext.translation import live

    return live.translated(source, script, catalog, binder)


def translated_script(script: Script, catalog: "Catalog | None", binder: Binder) -> Script:
    if catalog is None:
        return script
    from settext.translation import live

    return live.translated_script(script, catalog, binder)
