"""What drafts and saves need of a file, which is either a script's `Document` or a catalog."""

import hashlib
import os
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from settext.project.document.interface import Document, Followed, Outline
from settext.project.document.yarn_files import title_in

Json = dict[str, Any]
Asked = Mapping[str, str]


class Editable(Hashable, Protocol):
    kind: str
    """`script`, `yarn` or `catalog`."""
    path: Path | None
    multiline: bool

    def texts(self) -> Mapping[str, str]:
        """Return the saved texts by id, in the file's order."""

    def file_line(self, id: str, /) -> int | None: ...

    def objection(self, id: str, text: str, /) -> str | None:
        """Say why a text would damage the file."""

    def bytes_with(self, changes: Mapping[str, str], /) -> bytes:
        """Read the file again. Raise an error if it has changed, or cannot hold the texts."""

    def outline(self) -> Outline: ...

    def followed(self, old: Outline, /) -> Followed: ...

    def context(self, id: str, /) -> str:
        """Return what else than a text must not change unseen while it is edited."""

    def recalled(self, hashes: Sequence[str], id: str, text: str, /) -> Outline:
        """Return as much of an outline as a draft of version 1 has kept, or a page knows."""


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def gist(document: Document, text: str) -> Json:
    """Return the start of a text's words, or of its markup if it has none."""
    if (words := document.words(text)).has_letters:
        return {"text": words.start, "is_markup": False}
    return {"text": document.summary(text), "is_markup": True}


class DocumentFile:
    def __init__(self, document: Document) -> None:
        self.document, self.kind, self.multiline = document, document.kind, document.multiline
        self.path = Path(document.path) if os.path.isfile(document.path) else None
        self.objection, self.bytes_with = document.objection, document.bytes_with
        self.followed, self.outline = document.followed, self.texts

    def texts(self) -> Mapping[str, str]:
        return self.document.texts

    def file_line(self, id: str) -> int | None:
        return self.document.entries[id].line if self.path else None

    def context(self, id: str) -> str:
        return ""

    def recalled(self, hashes: Sequence[str], id: str, text: str) -> Outline:
        if not self.multiline:  # Each line was hashed.
            texts = {hash_of(each): each for each in [*self.texts().values(), text]}
            return {str(at): texts.get(each) for at, each in enumerate(hashes)} | {id: text}
        # Each id was hashed.
        group = (f"{title_in(id)} ({at + 1})" for at in range(len(hashes)))
        ids = {hash_of(each): each for each in [*self.texts(), *group, title_in(id), id]}
        return {ids.get(each, each): None for each in hashes} | {id: text}
