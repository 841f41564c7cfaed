"""What a catalogue's file holds, in terms that all its formats share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from settext.core.errors import FileError, excerpt
from settext.core.source import Place
from settext.translation.catalog import Entry

NUL = "it has NUL characters, so it is damaged, binary or UTF-16; save it as UTF-8"


class Briefing(NamedTuple):
    """What a translator is told of a unit. It is written anew each time, and never read."""

    speaker: str = ""
    room: str = ""
    file: str = ""
    line: int = 0
    placeholders: tuple[str, ...] = ()
    """What a translation must keep."""
    node: str = ""
    words: str = ""
    """These two are for a string table, which shows the source where a translation will go."""
    comment: str = ""


class Record(NamedTuple):
    """An entry, with what only updating needs."""

    id: str
    source: str
    translation: str = ""
    needs_review: bool = False
    is_obsolete: bool = False
    notes: str = ""
    place: Place | None = None
    previous: str = ""
    """The source that a translation under review was made from."""
    briefing: Briefing = Briefing()
    slot: int | None = None
    """Where its document has the rest of it, such as flags or further columns."""
    has_extras: bool = False
    """Whether people added to that rest."""
    file: str = ""
    line: int = 0
    """The place in the source that the catalogue named for it when it was read."""

    @property
    def entry(self) -> Entry:
        return Entry(*self[:7], self.file, self.line)

    @property
    def has_work(self) -> bool:
        return bool(self.translation or self.notes or self.has_extras)


def line_number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


class Amendment(NamedTuple):
    old: Record
    new: Record


class Document(Protocol):
    """A catalogue's file, which keeps whatever it does not understand."""

    records: list[Record]
    language: str | None

    def with_records(self, records: Sequence[Record], language: str | None) -> bytes:
        """Return the file's new contents. Call it once."""

    def amended(self, data: bytes, amendments: Sequence[Amendment]) -> bytes:
        """Return the file with other translations and marks, and all else as it is.

        `data` is what the document was read from, or what this has made of it since.
        """

    def lines_in(self, data: bytes) -> list[int]:
        """Return each record's line or row in a file that was amended."""


def require_distinct_ids(records: Iterable[Record], counted_in: str) -> None:
    first: dict[str, Record] = {}
    for record in records:
        if record.id and not record.is_obsolete:
            other = first.setdefault(record.id, record)
            if other is not record and other.place:
                where = f"{counted_in} {other.place.line}"
                cause = f"the id '{excerpt(record.id)}' stands in {where} too; keep one of the two"
                raise FileError(cause, record.place)
