"""The scripts that an editor has open, each in the project that `check` would take it with."""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from settext.core.errors import FileError
from settext.project.document import document_of, project_around, readable_part
from settext.project.document.interface import Document
from settext.project.project import Project, is_script
from settext.project.watch import Watch


class OpenFiles:
    def __init__(self) -> None:
        self.texts: dict[Path, str] = {}
        """Of the open scripts. One stays a script until it is closed, whatever is typed."""
        self._folders: list[Path] = []
        self._forget_disk()

    def _forget_disk(self) -> None:
        self.watch = Watch()
        search = cache(lambda *paths: Project(paths))
        self._saved = cache(partial(project_around, search, self._folders, self.texts))
        self._forget_texts()

    def _forget_texts(self) -> None:
        self._edited = cache(partial(Project.with_unsaved, texts=self.texts))
        self.document = cache(lambda path: document_of(self.project(path), path))
        """Raises a `SetTextError` if the file or its settings cannot be read."""

    def put(self, path: Path, text: str | None) -> bool:
        """Take a file's text in the editor, or None once it is closed. Say if it is a script."""
        with self.watch.listening():
            if not (path in self.texts or (text is not None and is_script(path, text))):
                return False
        if text is None:
            del self.texts[path]
        else:
            self.texts[path] = text
        self._forget_texts()
        return True

    def refresh(self, folders: list[Path]) -> bool:
        """Forget all that was read if the disk or the editor's folders have changed, and say so."""
        if has_changed := self.watch.has_changed() or folders != self._folders:
            self._folders = folders
            self._forget_disk()
        return has_changed

    def project(self, path: Path) -> Project:
        """Return a file's project, with the open texts laid over it."""
        return self._edited(self._saved(path))

    def readable(self, path: Path) -> Document:
        """Return an open script. Of one that does not parse, return as much as does."""
        with suppress(FileError):
            return self.document(path)
        texts = {path: readable_part(path, self.texts[path])}
        return document_of(self.project(path).with_unsaved(texts), path)
