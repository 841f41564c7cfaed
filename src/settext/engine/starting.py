"""Settles how a string starts: where it stands, its options, and its role."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from settext.commands.values import Role
from settext.engine.catalogs import name_of, open_catalog, translated
from settext.engine.setup import Options, Placing, Setup
from settext.fonts.font import Font
from settext.markup.errors import UsageError
from settext.markup.source import Source, new_tuple
from settext.script.roles import role_of
from settext.script.script import Script, ScriptLine
from settext.script.texts import ScriptText

_UNCHANGING = frozenset((str, int, float, bool, Script, type(None)))
_BOX = Role.BOX


def start_of(text: str, role: Role | str | None, options: Options) -> tuple[Source, Setup, Placing]:
    """A line from a `Script` brings that script, its settings and its role along."""
    if "catalog" in options:  # Its file may have changed, so a path must not be remembered.
        options = {**options, "catalog": open_catalog(options["catalog"])}
    can_remember = _UNCHANGING.issuperset(map(type, options.values())) or all(
        name == "catalog" or isinstance(each, (*_UNCHANGING, Font))
        for name, each in options.items()
    )
    if isinstance(font := options.get("font"), str):
        # A width table is read each time, and a relative path depends on the working folder.
        can_remember &= font == "cells" or (os.path.isabs(font) and font[-5:].lower() != ".json")
    settle: Callable[..., tuple[Setup, Placing]] = _remembered if can_remember else _settled
    if not isinstance(text, ScriptLine):
        source = new_tuple(Source, (text, "<text>", 1, 1, None, ""))
        setup, placing = settle(role or _BOX, **options)
        is_translated = setup.catalog and not setup.script.is_story
        return setup.translated(source) if is_translated else source, setup, placing
    options = {**options, "script": options.get("script") or text.script}
    setup, placing = settle(role or _BOX, **options)
    if setup.script.is_story:
        return text.source, setup, placing
    if role is None and (role := role_of(text.source, text.script, setup.binder)) is not _BOX:
        setup, placing = settle(role, **options)
    if setup.catalog:
        return translated(text.source, text.script, setup.catalog, setup.binder), setup, placing
    return text.source, setup, placing


def changed_options(options: Mapping[str, Any], changes: Mapping[str, Any]) -> Any:
    """Return options with those changes that are not None."""
    changed = {**options, **{name: value for name, value in changes.items() if value is not None}}
    if changes.get("catalog") is not None:
        old, new = open_catalog(options.get("catalog")), open_catalog(changes["catalog"])
        if name_of(old) != name_of(new):
            changed = without_language(changed | {"language": options.get("language")}, bool(old))
            changed["language"] = changes.get("language")
    return changed


def without_language(options: Mapping[str, Any], had_catalog: bool) -> dict[str, Any]:
    """A language belongs to the words that it was given for. The source's is kept for later."""
    others = dict(options)
    language = others.pop("language", None)
    return others if had_catalog or language is None else others | {"source_language": language}


def _settled(role: Role | str, /, **options: Any) -> tuple[Setup, Placing]:
    if role not in list(Role):
        raise UsageError(f"role must be one of {', '.join(Role)}, not {role!r}")
    setup = Setup.of(**options).for_text(ScriptText(Source(""), role=Role(role)))
    return setup, setup.placing(Role(role))


_remembered = lru_cache(maxsize=32, typed=True)(_settled)
