"""A snapshot with the drafts laid over it, from which all that is shown or played is worked out."""

from collections.abc import Mapping
from functools import lru_cache, partial

from settext.editor.workspace import Opener, Workspace
from settext.project.document import Document

Texts = Mapping[str, Mapping[str, str]]
"""Typed texts, by their file's real path and their id."""


class DraftedWorkspace(Workspace):
    """`files` keeps the objects, and so the caches, of scripts whose own lines have not changed.

    `document` also reads the drafts of the files that it jumps to.
    """

    def __init__(self, saved: Workspace, texts: Texts) -> None:
        vars(self).update(vars(saved))
        self.saved, self._texts = saved, texts
        self._joined: dict[tuple[str, str], Document] = {}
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

    def document(self, name: str, language: str) -> Document:
        if (name, language) not in self._joined:
            document, files = super().document(name, language), self.files(language)
            others = [files[each]() for each in self.drafted(language) if each != name]
            self._joined[name, language] = document.beside(others) if others else document
        return self._joined[name, language]


@lru_cache(maxsize=256)
def _with_texts(opener: Opener, typed: tuple[tuple[str, str], ...]) -> Document:
    return opener().with_edits(dict(typed))
