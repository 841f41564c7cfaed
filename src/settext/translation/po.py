"""Catalogues as gettext's PO files, for Poedit and Weblate."""

import io
import re
import time
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import PurePath

import polib

from settext.markup.errors import FileError
from settext.markup.files import decode, encode_like
from settext.markup.source import Place
from settext.translation.records import NUL, Amendment, Record, line_number, require_distinct_ids

_LINE_END = re.compile(r"\r\n?|\n")
_STRING_LINE = re.compile(r'\s*(?:#~\s*)?(?:(msg\w+)(?:\[\d+\])?\s+|(?="))(.*)')
_WHOLE_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"\s*')
_TIGHT_COMMENT = re.compile(r"^#(?![\s#~]|[.:,|](?:\s|$))")
_MSGSTR = re.compile(r"\s*(?:#~\s*)?msgstr")
_OUR_FLAG = "placeholders:"


class _Lines(str):
    """polib would also end a line at U+2028 and its like, inside a string."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")


class PoDocument:
    def __init__(self, path: str, data: bytes | None) -> None:
        self.records: list[Record] = []
        self._path, self._encoding = path, "utf-8"
        self._ordinals: list[int] = []
        """Which of the file's msgstrs each record has. Amending moves their lines, but not that."""
        self._file = polib.POFile(wrapwidth=0)
        self._file.metadata = _new_header(path)
        if data is not None:
            self._read(path, data)
        self.language = self._file.metadata.get("Language") or None

    def _read(self, path: str, data: bytes) -> None:
        encoding = polib.detect_encoding(data[:8192].decode("ascii", "replace").replace("\0", ""))
        self._encoding = encoding
        try:
            lines = _LINE_END.split(decode(data, path, encoding))
        except FileError as error:
            cause = NUL if b"\0" in data else f"it is not {encoding} text; save it as UTF-8"
            raise FileError(cause, error.place) from None
        translations = _translation_lines(lines, path)
        # polib drops an obsolete entry's previous source, and wants a space after a `#`.
        mended = (_TIGHT_COMMENT.sub("# ", re.sub(r"^#~\|", "#|", line)) for line in lines)
        try:
            self._file = polib.pofile(_Lines("\n".join(mended)), encoding="utf-8", wrapwidth=0)
        except OSError as error:
            line = re.search(r"\(line (\d+)\)", str(error))
            place = Place(path, int(line[1]) if line else None)
            raise FileError("this line cannot stand here in a PO file", place) from None
        if not translations or (len(self._file) and not any(e.msgctxt for e in self._file)):
            cause = "this is no catalogue of settext's: it has no entry with an id (msgctxt)"
            raise FileError(
                cause,
                Place(path),
                plain="no entry has an id (msgctxt); use the catalogue that you were sent",
            )
        for slot, entry in enumerate(self._file):
            at = bisect_left(translations, entry.linenum or 0)
            if at == len(translations):
                raise FileError("this entry has no msgstr", Place(path, entry.linenum))
            place = Place(path, translations[at])
            if entry.msgid_plural:
                raise FileError(
                    "entries with plural forms cannot be used; write |plural| in one", place
                )
            self.records.append(_record(entry, place, slot))
            self._ordinals.append(at)
        require_distinct_ids(self.records, "line")

    def with_records(self, records: Sequence[Record], language: str | None) -> bytes:
        self._file[:] = [
            _entry(each, [] if each.slot is None else _own_flags(self._file[each.slot]))
            for each in records
        ]
        self._file.metadata["Content-Type"] = "text/plain; charset=UTF-8"
        if language != self.language:
            first, dash, rest = (language or "").partition("-")
            region = rest.upper() if len(rest) == 2 else rest.title()
            self._file.metadata["Language"] = first + "_" * len(dash) + region
        return str(self._file).encode()

    def amended(self, data: bytes, amendments: Sequence[Amendment]) -> bytes:
        lines, translations = self._lines(data)
        # From the end, so that no line has moved yet.
        for old, new in sorted(amendments, key=lambda each: -(each.old.slot or 0)):
            _amend(lines, translations[self._ordinals[old.slot or 0]], old, new)
        return encode_like(data, "".join(lines), self._path, self._encoding)

    def lines_in(self, data: bytes) -> list[int]:
        translations = self._lines(data)[1]
        return [translations[at] + 1 for at in self._ordinals]

    def _lines(self, data: bytes) -> tuple[list[str], list[int]]:
        """Return the lines with their ends, and the index of each that starts a msgstr."""
        lines = io.StringIO(decode(data, self._path, self._encoding), newline="").readlines()
        return lines, [at for at, it in enumerate(lines) if "msgstr" in it and _MSGSTR.match(it)]


def _amend(lines: list[str], at: int, old: Record, new: Record) -> None:
    """Rewrite the entry whose msgstr starts at an index."""

    def start_of(index: int) -> str:
        return lines[index].lstrip()[:7] if 0 <= index < len(lines) else "msgstr"

    def rewrite(start: int, keyword: str, text: str) -> None:
        end = start
        for index in range(start + 1, len(lines)):
            if start_of(index)[:1] not in ('"', ""):
                break
            end = index if start_of(index) else end
        parts = re.split(r"(?<=\n)", text)
        strings = [f'"{polib.escape(each)}"' for each in [""] * (len(parts) > 1) + parts]
        lines[start : end + 1] = [f"{keyword} {line_end.join(strings)}{_ending_of(lines[end])}"]

    line_end = _ending_of(lines[at - 1])
    if new.translation != old.translation:
        rewrite(at, "msgstr", new.translation)
    if new.source != old.source:
        while not start_of(at).startswith("msgid"):
            at -= 1
        rewrite(at, "msgid", new.source)
    if new.needs_review == old.needs_review:
        return
    first = at
    while not (start_of(first).startswith("msgctxt") or start_of(first - 1).startswith("msgstr")):
        first -= 1
    top = first
    while start_of(top - 1)[:1] in ("#", "") and not start_of(top - 1).startswith("#~"):
        top -= 1
    lines[top:first] = _comments_with(lines[top:first], new.needs_review, line_end)


def _ending_of(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _comments_with(comments: list[str], is_fuzzy: bool, line_end: str) -> list[str]:
    """Set or clear the flag. The previous source goes with it, as it does in gettext's tools."""
    kinds = [each.lstrip()[:2] for each in comments]
    if not is_fuzzy:
        return [
            _without_fuzzy(line) if kind == "#," else line
            for line, kind in zip(comments, kinds, strict=True)
            if kind != "#|"
        ]
    if "#," in kinds:
        at = kinds.index("#,")
        return [*comments[:at], comments[at].replace("#,", "#, fuzzy,", 1), *comments[at + 1 :]]
    at = kinds.index("#|") if "#|" in kinds else len(kinds)
    return [*comments[:at], f"#, fuzzy{line_end}", *comments[at:]]


def _without_fuzzy(flags: str) -> str:
    rest = re.sub(r",[ \t]*fuzzy[ \t]*(?=[,\r\n])", "", flags)
    return "" if rest.strip() == "#" else rest


def _new_header(path: str) -> dict[str, str]:
    return {
        "Project-Id-Version": PurePath(path).stem,
        "PO-Revision-Date": time.strftime("%Y-%m-%d %H:%M+0000", time.gmtime()),
        "Last-Translator": "",
        "Language-Team": "",
        "Language": "",
        "MIME-Version": "1.0",
        "Content-Transfer-Encoding": "8bit",
    }


def _translation_lines(lines: list[str], path: str) -> list[int]:
    """Return where each msgstr starts. Refuse an open string, which polib would cut short."""
    found = []
    for number, line in enumerate(lines, 1):
        if match := _STRING_LINE.match(line):
            if not _WHOLE_STRING.fullmatch(match[2]):
                cause = 'a string must stand between two quotes, with \\" for a quote inside it'
                raise FileError(cause, Place(path, number))
            if match[1] == "msgstr":
                found.append(number)
    return found


def _own_flags(entry: polib.POEntry) -> list[str]:
    return [each for each in entry.flags if each != "fuzzy" and not each.startswith(_OUR_FLAG)]


def _record(entry: polib.POEntry, place: Place, slot: int) -> Record:
    return Record(
        entry.msgctxt or "",
        entry.msgid,
        entry.msgstr,
        entry.fuzzy,
        bool(entry.obsolete),
        entry.tcomment,
        place,
        entry.previous_msgid or "",
        slot=slot,
        has_extras=bool(_own_flags(entry)),
        file=" ".join(name for name, _ in entry.occurrences),
        line=line_number(entry.occurrences[-1][1]) if entry.occurrences else 0,
    )


def _entry(record: Record, own_flags: list[str]) -> polib.POEntry:
    speaker, room, file, line, placeholders, *_ = record.briefing
    flags = ["fuzzy"] * record.needs_review + own_flags
    if placeholders:
        flags.append(_OUR_FLAG + ":".join(map(_placeholder, placeholders)))
    told = (("Speaker", speaker), ("Room", room), ("Context", record.briefing.comment))
    return polib.POEntry(
        msgctxt=record.id,
        msgid=record.source,
        # msgfmt refuses a line feed at either end unless the source has it, and no unit does.
        msgstr=record.translation.strip("\n"),
        obsolete=record.is_obsolete,
        tcomment=_LINE_END.sub("\n", record.notes),
        comment="\n".join(f"{name}: {' '.join(text.split())}" for name, text in told if text),
        occurrences=[(" ".join(file.split()), str(line))] if file else [],
        flags=flags,
        previous_msgid=record.previous or None,
    )


def _placeholder(text: str) -> str:
    """Spell a value for Weblate. PO tools split flags at commas, so a pattern stands for those."""
    if re.fullmatch(r"[\w|@]+|\{\d+\}", text):
        return f'"{text}"'
    return 'r"' + re.sub(r"[^\w|]", ".", text).replace("|", "[|]") + '"'
