"""Catalogues as gettext's PO files, for Poedit and Weblate.

A file is a run of entries, each of which ends with its msgstr. An entry is a run of parts: comments
of several kinds, and keywords with their strings. An update writes every part anew, with what
people added to it. An amendment replaces only the parts that it changes.
"""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from settext.core.errors import FileError
from settext.core.files import decode, encode_like
from settext.core.source import Place
from settext.translation.records import NUL, Amendment, Record, line_number, require_distinct_ids

_END = r"\r\n?|\n"
_STRING = r'"((?:[^"\\\r\n]++|\\(?:\r\n|[\s\S]))*+)"'
_MARK = r"#(?:~\|?|\|)[ \t]*+"  # Obsolete, previous, or both.
_STRINGS = rf"(?:(?:\s|{_MARK})*+{_STRING})++[ \t]*+(?:{_END})?"
_COMMENT = rf'(?!{_MARK}(?:msg|"))#[^\r\n]*+(?:{_END})?'
_ENTRY = re.compile(
    rf"(?:\s++|{_COMMENT}|(?:{_MARK})?msg(?:ctxt|id_plural|id){_STRINGS})*+"
    rf"(?P<msgstr>(?:{_MARK})?msgstr(?:\[\d+\])?{_STRINGS})?"
)
_PART = re.compile(rf"\s+|{_COMMENT}|({_MARK})?(msg[\w\[\]]+){_STRINGS}")
_ORDER = ("", "#", "#.", "#:", "#,", "#|", "msgctxt", "msgid", "msgstr")
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|(\r\n|.))", re.DOTALL)
_LETTERS = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_ESCAPES = {ord(letter): f"\\{name}" for name, letter in _LETTERS.items()}
_CHARSET = re.compile(rb"(?<![^\r\n])[^#\r\n]*?Content-Type:[^\r\n]{0,40}charset=([\w.:-]+)")
_FUZZY = re.compile(r"(?<![^\s,])fuzzy(?![^\s,])")
_OUR_FLAG = "placeholders:"


class _Part(NamedTuple):
    kind: str
    text: str


class _Added(NamedTuple):
    """What an entry has beside its record."""

    notes: str = ""
    """As they were spelt."""
    comments: Sequence[str] = ()
    references: Sequence[str] = ()
    flags: Sequence[str] = ()


class PoDocument:
    def __init__(self, path: str, data: bytes | None) -> None:
        self._path, self._encoding = path, _charset(data or b"")
        try:
            text = _new_file(path) if data is None else decode(data, path, self._encoding)
        except FileError as error:
            cause = f"it is not {self._encoding} text; save it as UTF-8"
            raise FileError(NUL if b"\0" in (data or b"") else cause, error.place) from None
        self._end = found[0] if (found := re.search(_END, text)) else "\n"
        self.records: list[Record] = []
        self._added: dict[int | None, _Added] = {None: _Added()}
        self._header, self._fields = "", ""
        for slot, (entry, first, line) in enumerate(_entries(text)):
            if not entry["msgstr"]:
                self._tail = self._only_comments(entry, Place(path, first), Place(path, line))
                break
            record, self._added[slot] = self._read(entry[0], slot, first, Place(path, line))
            if self._header or record.id or record.source or record.is_obsolete:
                self.records.append(record)
            else:
                self._header, self._fields = entry[0], record.translation
        if not any(each.id for each in self.records) and (self.records or not self._header):
            cause = "this is no catalogue of settext's: it has no entry with an id (msgctxt)"
            plain = "no entry has an id (msgctxt); use the catalogue that you were sent"
            raise FileError(cause, Place(path), plain=plain)
        require_distinct_ids(self.records, "line")
        named = re.search(r"(?m)^Language:[ \t]*(\S.*)", self._fields)
        self.language = named[1].strip() if named else None

    @staticmethod
    def _only_comments(rest: re.Match[str], start: Place, end: Place) -> str:
        """Return what follows the last entry."""
        if stray := re.split(_END, rest.string[rest.end() :], maxsplit=1)[0]:
            cause = 'a string must stand between two quotes, with \\" for a quote inside it'
            raise FileError(
                cause if '"' in stray else "this line cannot stand here in a PO file", end
            )
        if any(each.kind.startswith("msg") for each in _parts(rest[0])):
            raise FileError("this entry has no msgstr", start)
        return rest[0].strip()

    def _read(self, entry: str, slot: int, line: int, place: Place) -> tuple[Record, _Added]:
        texts: dict[str, list[str]] = {kind: [] for kind in _ORDER}
        values: dict[str, str] = {}
        for kind, text in _parts(entry):
            if kind not in texts:
                cause = "entries with plural forms cannot be used; write |plural| in one"
                raise FileError(cause, place)
            if kind in values:
                raise FileError("the entry before this line has no msgstr", Place(self._path, line))
            texts[kind].append(text)
            if kind.startswith("msg") or (kind == "#|" and re.match(r"\S+?\s*msgid\b", text)):
                values[kind] = self._value(text, Place(self._path, line))
            line += _line_ends(text)
        if "msgid" not in values:
            raise FileError("this entry has no msgid", place)
        id, is_obsolete = values.get("msgctxt", ""), texts["msgid"][0].startswith("#~")
        comments, references, flags = (
            [each[2:].strip() for each in texts[kind]] for kind in ("#.", "#:", "#,")
        )
        ours = ("Speaker: ", "Room: ", *["Context: "] * id.startswith("line:"))
        file, number, references = ("", "", references) if is_obsolete else _place(references, id)
        added = _Added(
            "".join(texts["#"]),
            [each for each in comments if not each.startswith(ours)],
            references,
            [*filter(None, map(str.strip, _FUZZY.sub("", ",".join(flags)).split(",")))],
        )
        has_own_flag = any(not each.startswith(_OUR_FLAG) for each in added.flags)
        return Record(
            id,
            values["msgid"],
            values["msgstr"],
            any(map(_FUZZY.search, flags)),
            is_obsolete,
            _notes(added.notes),
            place,
            values.get("#|", ""),
            slot=slot,
            has_extras=bool(added.comments or references or has_own_flag or not id),
            file=file,
            line=line_number(number),
        ), added

    def _value(self, part: str, place: Place) -> str:
        def unescaped(found: re.Match[str]) -> str:
            octal, hexadecimal, name = found.groups()
            if not name:
                byte = (int(octal, 8) if octal else int(hexadecimal, 16)) % 256
                return bytes([byte]).decode("ascii", "surrogateescape")
            if name in "[]{}:":  # Yarn's escapes, as someone without a PO editor types them.
                return found[0]
            if name not in _LETTERS and name not in "\r\n":
                raise FileError(f"{found[0]} is no escape; write \\\\ for a backslash", place)
            return _LETTERS.get(name, "")

        text = "".join(_ESCAPE.sub(unescaped, each) for each in re.findall(_STRING, part))
        if not re.search(r"[\0\udc80-\udcff]", text):
            return text
        with suppress(UnicodeError):
            if "\0" not in text:
                return text.encode(self._encoding, "surrogateescape").decode(self._encoding)
        raise FileError(f"the escapes in this string are not {self._encoding} text", place)

    def with_records(self, records: Sequence[Record], language: str | None) -> bytes:
        fields = _with_field(self._fields, "Content-Type", "text/plain; charset=UTF-8")
        if language != self.language:
            fields = _with_field(fields, "Language", _locale_name(language or ""))
        header = {"msgid": _keyword("msgid", ""), "msgstr": _keyword("msgstr", fields)}
        entries = [_with_parts(self._header, header, "\n").lstrip()]
        for record in records:
            added = self._added[record.slot]
            flags = [each for each in added.flags if not each.startswith(_OUR_FLAG)]
            if placeholders := record.briefing.placeholders:
                flags.append(_OUR_FLAG + ":".join(map(_placeholder, placeholders)))
            added = added._replace(flags=flags)
            # gettext's tools join references, so one with no line seems to start the file's name.
            if (start := record.file.removesuffix(f" {record.briefing.file}")) != record.file:
                added = added._replace(references=[*added.references, start])
            entries.append("".join(_spelt(record, added).values()))
        text = "\n".join(entries) + f"\n{self._tail}\n" * bool(self._tail)
        return re.sub(_END, self._end, text).encode()

    def amended(self, data: bytes, amendments: Sequence[Amendment]) -> bytes:
        entries = [each[0] for each in _ENTRY.finditer(decode(data, self._path, self._encoding))]
        for old, new in amendments:
            slot = old.slot or 0
            before, after = (_spelt(each, self._added[slot]) for each in (old, new))
            changes = {kind: text for kind, text in after.items() if text != before[kind]}
            entries[slot] = _with_parts(entries[slot], changes, self._end)
        return encode_like(data, "".join(entries), self._path, self._encoding)

    def lines_in(self, data: bytes) -> list[int]:
        lines = [line for *_, line in _entries(decode(data, self._path, self._encoding))]
        return [lines[each.slot or 0] for each in self.records]


def _charset(data: bytes) -> str:
    if found := _CHARSET.search(data):
        with suppress(LookupError, ValueError):  # A template says CHARSET.
            "a".encode(name := found[1].decode())
            return name
    return "utf-8"


def _line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _entries(text: str) -> Iterator[tuple[re.Match[str], int, int]]:
    """Yield each with its first line and its msgstr's. The last has none, and gives its end."""
    line = 1
    for entry in _ENTRY.finditer(text):
        yield entry, line, line + _line_ends(entry[0].removesuffix(entry["msgstr"] or ""))
        line += _line_ends(entry[0])


def _parts(entry: str) -> Iterator[_Part]:
    for found in _PART.finditer(entry):
        text, start = found[0], found[0][:2].replace("#!", "#,")
        if found[2]:
            yield _Part("#|" if "|" in (found[1] or "") else found[2], text)
        else:
            yield _Part(start if start in ("#.", "#:", "#,") else "#" * (text[0] == "#"), text)


def _with_parts(entry: str, changes: Mapping[str, str], end: str) -> str:
    parts = list(_parts(entry))
    for kind, text in changes.items():
        later = _ORDER[_ORDER.index(kind) :]
        at = next((at for at, each in enumerate(parts) if each.kind in later), len(parts))
        rest = [each for each in parts[at:] if each.kind != kind]
        parts[at:] = [_Part(kind, re.sub(_END, end, text)), *rest]
    return "".join(each.text for each in parts)


def _notes(comments: str) -> str:
    return "\n".join(re.findall(r"# ?([^\r\n]*)", comments))


def _place(lines: list[str], id: str) -> tuple[str, str, list[str]]:
    """Part the source's file and line, whose name may have spaces, from people's references."""
    pattern = re.compile(r"(\S.*?)(?::(\d+)(?!\S)|$)")
    found = [each for line in lines for each in pattern.finditer(line)]
    ours = max(
        (each for each in found if each[2]),
        key=lambda each: (
            each[1].endswith(".yarn") or f"{PurePath(each[1].split()[-1]).stem}:" in id
        ),
        default=None,
    )
    others = [each[0] for each in found if each is not ours]
    # gettext puts these marks around a name with spaces.
    return (ours[1].strip("\u2068\u2069"), ours[2], others) if ours else ("", "", others)


def _spelt(record: Record, added: _Added) -> dict[str, str]:
    """Return an entry's parts by kind, in their order."""

    def lines(start: str, texts: Sequence[str]) -> str:
        return "".join(f"{start} {each}".rstrip() + "\n" for each in texts)

    told, mark = record.briefing, "#~ " * record.is_obsolete
    labels = ("Speaker", told.speaker), ("Room", told.room), ("Context", told.comment)
    comments = [f"{name}: {' '.join(text.split())}" for name, text in labels if text]
    place = [f"{' '.join(told.file.split())}:{told.line}"] if told.file else []
    flags = ", ".join([*["fuzzy"] * record.needs_review, *added.flags])
    notes = lines("#", re.split(_END, record.notes) if record.notes else [])
    return {
        "#": added.notes if record.notes == _notes(added.notes) else notes,
        "#.": lines("#.", [*comments, *added.comments]),
        "#:": lines("#:", [*place, *added.references]),
        "#,": flags and lines("#,", [flags]),
        "#|": record.previous and _keyword("msgid", record.previous, "#~| " if mark else "#| "),
        "msgctxt": record.id and _keyword("msgctxt", record.id, mark),
        "msgid": _keyword("msgid", record.source, mark),
        # msgfmt refuses a line feed at either end unless the source has it, and no unit does.
        "msgstr": _keyword("msgstr", record.translation.strip("\n"), mark),
    }


def _keyword(keyword: str, text: str, mark: str = "") -> str:
    lines = ["", *re.findall(r".*\n|.+", text)] if "\n" in text else [text]
    return f"{mark}{keyword} " + mark.join(f'"{each.translate(_ESCAPES)}"\n' for each in lines)


def _with_field(fields: str, name: str, value: str) -> str:
    line = f"{name}: {value}"
    changed, count = re.subn(rf"(?m)^{name}:.*", lambda _: line, fields)
    return changed if count else f"{fields.rstrip()}\n{line}\n".lstrip()


def _locale_name(tag: str) -> str:
    """Spell a tag as gettext does: `pt_BR`, `sr_RS@latin`, `ca@valencia`."""
    name = re.sub(r"-Latn(-[A-Z]{2})?$", r"\1-latin", tag)
    return re.sub(r"-(?=[a-z]{5,}$)", "@", name).replace("-", "_")


def _new_file(path: str) -> str:
    fields = (
        f"Project-Id-Version: {PurePath(path).stem}\n"
        f"PO-Revision-Date: {time.strftime('%Y-%m-%d %H:%M+0000', time.gmtime())}\n"
        "Last-Translator: \nLanguage-Team: \nLanguage: \nMIME-Version: 1.0\n"
        "Content-Type: \nContent-Transfer-Encoding: 8bit\n"
    )
    return _keyword("msgid", "") + _keyword("msgstr", fields)


def _placeholder(text: str) -> str:
    """Spell a value for Weblate. PO tools split flags at commas, so a pattern stands for those."""
    if re.fullmatch(r"[\w|@]+|\{\d+\}", text):
        return f'"{text}"'
    return 'r"' + re.sub(r"[^\w|]", ".", text).replace("|", "[|]") + '"'
