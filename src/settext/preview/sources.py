"""The file that an open script translates."""

from pathlib import Path
from typing import TYPE_CHECKING

from settext.engine.setup import Setup
from settext.markup.files import real_path
from settext.script.script import Script
from settext.script.texts import file_key

if TYPE_CHECKING:
    from settext.preview.workspace import Workspace


def is_source(workspace: "Workspace", script: Script) -> bool:
    original = _paired(workspace, script)
    return bool(original and real_path(Path(original.path)) == real_path(Path(script.path)))


def source_of(workspace: "Workspace", script: Script) -> Script | None:
    """A file is no translation of itself."""
    if not (original := _paired(workspace, script)) or is_source(workspace, script):
        return None
    # A source that is one map says nothing of the common lines that were opened with it.
    is_extra = script.is_table and real_path(Path(script.path)).name != workspace.title
    if is_extra and file_key(original.path) != file_key(script.path):
        return None
    for language in workspace.by_language:
        if name := workspace.name_of(original.path, language):
            return workspace.script(name, language)  # With its unsaved edits.
    return original


def on_base_of(script: Script, original: Script) -> Script:
    """Lend a mod's base to its source, unless that would put the source in another language."""
    if not script.settings.base or original.settings.base:
        return original
    based = Script.load(original.path, encoding=original.encoding, base=script.settings.base)
    languages = {Setup.of(script=each).area.language for each in (original, based)}
    return based if len(languages) == 1 else original


def _paired(workspace: "Workspace", script: Script) -> Script | None:
    opener = workspace.originals and workspace.originals.of(Path(script.path))
    return opener() if opener else None
