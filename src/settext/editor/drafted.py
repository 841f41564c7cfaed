"""A snapshot with the drafts laid over it, from which all that is shown or played is worked out."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial

from settext.core.errors import SetTextError
from settext.core.source import as_key
from settext.editor.editable import NodeFile
from settext.editor.workspace import Opener, Workspace
from settext.script.script import COMMON, Script

Texts = Mapping[str, Mapping[str, str]]
"""Typed texts, by their file's real path and their id."""


class DraftedWorkspace(Workspace):
    """`files` keeps the objects, and so the caches, of scripts whose own lines have not changed.

    `script` also reads the drafts of the files that it jumps to.
    """

    def __init__(self, saved: Workspace, texts: Texts) -> None:
        vars(self).update(vars(saved))
        self.saved, self._texts = saved, texts
        self._joined: dict[tuple[str, str], Script] = {}
        self.by_language = {
            language: {name: self._opener(name, language) for name in files}
            for language, files in saved.by_language.items()
        }

    def drafts_in(self, name: str, language: str) -> Mapping[str, str]:
        return self._texts.get(self.paths[language][name], {})

    def drafted(self, language: str) -> list[str]:
        """Return the names of the scripts that have drafts."""
        language = language if language in self.by_language else self.default_language
        return [name for name in self.files(language) if self.drafts_in(name, language)]

    def _opener(self, name: str, language: str) -> Opener:
        opener, typed = self.saved.by_language[language][name], self.drafts_in(name, language)
        return partial(_with_texts, opener, tuple(typed.items())) if typed else opener

    def script(self, name: str, language: str) -> Script:
        if (name, language) not in self._joined:
            self._joined[name, language] = self._among_drafts(name, language)
        return self._joined[name, language]

    def _among_drafts(self, name: str, language: str) -> Script:
        script, files = super().script(name, language), self.files(language)
        drafted = (files[each]() for each in self.drafted(language) if each != name)
        if not (others := {each.path: each for each in drafted}):
            return script
        with suppress(SetTextError):
            script.table(COMMON)  # A map that was opened alone has not read it yet.
        return script.beside(others)


@lru_cache(maxsize=256)
def _with_texts(opener: Opener, typed: tuple[tuple[str, str], ...]) -> Script:
    script, texts = opener(), {as_key(id): text for id, text in typed}
    if isinstance(script, NodeFile):
        return script.with_nodes(texts)
    lines = {key: script.source(key) for key in script}
    if script.is_toml:
        return script.with_lines(lines | {it: lines[it]._replace(text=texts[it]) for it in texts})
    return script.with_lines([texts.get(key, line.text) for key, line in lines.items()])
