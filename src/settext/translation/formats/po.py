"""Catalogs as gettext's PO files, for Poedit and Weblate.

A file is a run of entries, each of which ends with its msgstr. An entry is a run of parts: comments
of several kinds, and keywords with their strings. An update writes every part anew, with what
people added to it. An amendment replaces only the parts that it changes.
"""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import PurePath
from typing import NamedTuple

from settext.core.errors import FileError
from settext.core.files import decode, encode_like
from settext.core.source import LINE_END, Place
from settext.translation.catalog import (
    NUL,
    OPTION_FOR,
    PLACEHOLDER_IS,
    REPLY_TO,
    CatalogFile,
    Entry,
    line_number,
)

_END = LINE_END.pattern
_STRING = r'"(?:[^"\\\r\n]++|\\(?:\r\n|[\s\S]))*+"'
_MARK = r"#(?:~\|?|\|)[ \t]*+"  # Obsolete, previous, or both.
_STRINGS = rf"(?:(?:\s|{_MARK})*+{_STRING})++[ \t]*+(?:{_END})?"
_COMMENT = rf'(?!{_MARK}(?:msg|"))#[^\r\n]*+(?:{_END})?'
_ENTRY = re.compile(
    rf"(?:\s++|{_COMMENT}|(?:{_MARK})?msg(?:ctxt|id_plural|id){_STRINGS})*+"
    rf"(?P<msgstr>(?:{_MARK})?msgstr(?:\[\d+\])?{_STRINGS})?"
)
_PART = re.compile(rf"(\s+|{_COMMENT}|({_MARK})?(msg[\w\[\]]+){_STRINGS})")
_ORDER = ("", "#", "#.", "#:", "#,", "#|", "msgctxt", "msgid", "msgstr")
_COMMENT_KINDS = {"#.": "#.", "#:": "#:", "#,": "#,", "#!": "#,"}
_QUOTED = re.compile(_STRING)
_REFERENCE = re.compile(r"((\S.*?)(?::(\d+)(?!\S)|$))")
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|(\r\n|.))", re.DOTALL)
_LETTERS = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_ESCAPES = {ord(letter): f"\\{name}" for name, letter in _LETTERS.items()}
_CHARSET = re.compile(rb"(?<![^\r\n])[^#\r\n]*?Content-Type:[^\r\n]{0,40}charset=([\w.:-]+)")
_FUZZY = re.compile(r"(?<![^\s,])fuzzy(?![^\s,])")
_OUR_COMMENT = re.compile(rf"Speaker: |Room: |{OPTION_FOR}“|{REPLY_TO}“|{PLACEHOLDER_IS}[|@{{]")
_ROW, _GOES_ON = re.compile(r"\S(?:.{0,72}$|.{20,72}(?= )|.{72})"), "… "
"""We break our own long comments, since the rows that polib makes would pass for people's."""
_OUR_FLAG = "placeholders:"


class _Added(NamedTuple):
    """What people added to an entry."""

    notes: str = ""
    """As they were spelt."""
    comments: Sequence[str] = ()
    references: Sequence[str] = ()
    flags: Sequence[str] = ()
    spaces: str = ""
    """A translation of only these, which counts as empty."""


class _Block(NamedTuple):
    """An entry's text, with the number of its lines, and of those before its msgstr."""

    text: str
    lines: int
    above: int

    @classmethod
    def of(cls, found: re.Match[str]) -> "_Block":
        lines = _line_ends(found[0])
        return cls(found[0], lines, lines - _line_ends(found["msgstr"] or ""))


class PoFile(CatalogFile):
    counted_in = "line"

    def __init__(self, path: str, data: bytes | None) -> None:
        data = _new_file(path).encode() if data is None else data
        self.path, self._encoding = path, _charset(data)
        try:
            text = decode(data, path, self._encoding)
        except FileError as error:
            cause = f"it is not {self._encoding} text; save it as UTF-8"
            raise FileError(NUL if b"\0" in data else cause, error.place) from None
        self._end = found[0] if (found := re.search(_END, text)) else "\n"
        self._blocks: list[_Block] = []
        self._added: dict[int | None, _Added] = {None: _Added()}
        self._header, self._fields = "", ""
        entries, line = [], 1
        for position, found in enumerate(_ENTRY.finditer(text)):
            self._blocks.append(block := _Block.of(found))
            place = Place(path, line + block.above)
            if not found["msgstr"]:
                self._tail = self._only_comments(found, Place(path, line), place)
                break
            entry, self._added[position] = self._read(block.text, position, line, place)
            if self._header or entry.id or entry.source or entry.is_obsolete:
                entries.append(entry)
            else:
                self._header, self._fields = block.text, entry.translation
            line += block.lines
        if not any(each.id for each in entries) and (entries or not self._header):
            cause = "this is no catalog of settext's: it has no entry with an id (msgctxt)"
            plain = "no entry has an id (msgctxt); use the catalog that you were sent"
            raise FileError(cause, Place(path), plain=plain)
        named = re.search(r"(?m)^Language:[ \t]*(\S.*)", self._fields)
        super().__init__(path, data, entries, named[1].strip() if named else None)

    @staticmethod
    def _only_comments(rest: re.Match[str], start: Place, end: Place) -> str:
        """Return what follows the last entry."""
        if stray := re.split(_END, rest.string[rest.end() :], maxsplit=1)[0]:
            cause = 'a string must stand between two quotes, with \\" for a quote inside it'
            raise FileError(
                cause if '"' in stray else "this line cannot stand here in a PO file", end
            )
        if any(kind.startswith("msg") for kind, _ in _parts(rest[0])):
            raise FileError("this entry has no msgstr", start)
        return rest[0].strip()

    def _read(self, block: str, position: int, line: int, place: Place) -> tuple[Entry, _Added]:
        notes, is_obsolete, parts = "", False, _parts(block)
        remarks: dict[str, list[str]] = {"#.": [], "#:": [], "#,": []}
        values: dict[str, str] = {}
        for at, (kind, text) in enumerate(parts):
            if kind in remarks:
                remarks[kind].append(text[2:].strip())
            elif kind == "#":
                notes += text
            elif kind not in _ORDER:
                cause = "entries with plural forms cannot be used; write |plural| in one"
                raise FileError(cause, place)
            elif kind:
                try:
                    if kind in values:
                        raise ValueError("the entry before this line has no msgstr")
                    if kind != "#|" or re.match(r"\S+?\s*msgid\b", text):
                        values[kind] = self._value(text)
                except ValueError as error:
                    line += sum(_line_ends(text) for _, text in parts[:at])
                    raise FileError(str(error), Place(self.path, line)) from None
                is_obsolete |= kind == "msgid" and text.startswith("#~")
        for keyword in ("msgid", "msgstr"):
            if keyword not in values:
                raise FileError(f"this entry has no {keyword}", place)
        id, (comments, references, flags) = values.get("msgctxt", ""), remarks.values()
        comments = _peoples(comments, id)
        file, number, references = ("", "", references) if is_obsolete else _place(references, id)
        needs_review = any(map(_FUZZY.search, flags))
        if flags:
            flags = [*filter(None, map(str.strip, _FUZZY.sub("", ",".join(flags)).split(",")))]
        has_own_flag = any(not each.startswith(_OUR_FLAG) for each in flags)
        spaces = values["msgstr"] if values["msgstr"].isspace() else ""
        return Entry(
            id,
            values["msgid"],
            "" if spaces else values["msgstr"],
            needs_review,
            is_obsolete,
            notes and _notes(notes),
            place,
            values.get("#|", ""),
            file,
            line_number(number),
            position,
            bool(comments or references or has_own_flag or not id),
        ), _Added(notes, comments, references, flags, spaces)

    def _value(self, part: str) -> str:
        """Return the text of a keyword's strings, or raise `ValueError`."""
        if "\\" not in part:
            return "".join(part.split('"')[1::2])

        def unescaped(found: re.Match[str]) -> str:
            octal, hexadecimal, name = found.groups()
            if not name:
                byte = (int(octal, 8) if octal else int(hexadecimal, 16)) % 256
                return bytes([byte]).decode("ascii", "surrogateescape")
            if name in "[]{}:":  # Yarn's escapes, as someone without a PO editor types them.
                return found[0]
            if name not in _LETTERS and name not in "\r\n":
                raise ValueError(f"{found[0]} is no escape; write \\\\ for a backslash")
            return _LETTERS.get(name, "")

        text = "".join(_ESCAPE.sub(unescaped, each[1:-1]) for each in _QUOTED.findall(part))
        if not re.search(r"[\0\udc80-\udcff]", text):
            return text
        with suppress(UnicodeError):
            if "\0" not in text:
                return text.encode(self._encoding, "surrogateescape").decode(self._encoding)
        raise ValueError(f"the escapes in this string are not {self._encoding} text")

    def extras(self, entry: Entry) -> list[str]:
        _, comments, references, flags, _ = self._added[entry.position]
        own = (f"Flag: {each}" for each in flags if not each.startswith(_OUR_FLAG))
        return [*comments, *(f"Reference: {each}" for each in references), *own]

    def updated(self, entries: Sequence[Entry], language: str | None) -> bytes:
        fields = _with_field(self._fields, "Content-Type", "text/plain; charset=UTF-8")
        if language != self.language:
            fields = _with_field(fields, "Language", _locale_name(language or ""))
        header = {"msgid": _keyword("msgid", ""), "msgstr": _keyword("msgstr", fields)}
        blocks = [_with_parts(self._header, header, "\n").lstrip()]
        for entry in entries:
            added = self._added[entry.position]
            flags = [each for each in added.flags if not each.startswith(_OUR_FLAG)]
            if placeholders := entry.for_translator.placeholders:
                flags.append(_OUR_FLAG + ":".join(map(_placeholder, placeholders)))
            added = added._replace(flags=flags)
            # gettext's tools join references, so one with no line seems to start the file's name.
            if (start := entry.file.removesuffix(f" {entry.for_translator.file}")) != entry.file:
                added = added._replace(references=[*added.references, start])
            blocks.append("".join(_spelt(entry, added).values()))
        text = "\n".join([*blocks, f"{self._tail}\n"] if self._tail else blocks)
        return re.sub(_END, self._end, text).encode()

    def _amend(self, changes: Sequence[tuple[Entry, Entry]]) -> None:
        blocks = self._blocks = list(self._blocks)
        for old, new in changes:
            at = old.position or 0
            before, after = (_spelt(each, self._added[at]) for each in (old, new))
            parts = {kind: text for kind, text in after.items() if text != before[kind]}
            text = _with_parts(blocks[at].text, parts, self._end)
            blocks[at] = _Block.of(next(_ENTRY.finditer(text)))._replace(text=text)
        text = "".join([each.text for each in blocks])
        self.data = encode_like(self.data, text, self.path, self._encoding)
        starts = [*accumulate([each.lines for each in blocks], initial=1)]
        for index, entry in enumerate(self.entries):
            line = starts[at := entry.position or 0] + blocks[at].above
            if entry.place and entry.place.line != line:
                self.entries[index] = entry._replace(place=Place(self.path, line))


def _charset(data: bytes) -> str:
    if found := _CHARSET.search(data):
        with suppress(LookupError, ValueError):  # A template says CHARSET.
            "a".encode(name := found[1].decode())
            return name
    return "utf-8"


def _line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _parts(block: str) -> list[tuple[str, str]]:
    """Return the kind and the text of each. Space between them has no kind."""
    return [
        ("#|" if "|" in mark else keyword, text)
        if keyword
        else (_COMMENT_KINDS.get(text[:2], "#") if text[0] == "#" else "", text)
        for text, mark, keyword in _PART.findall(block)
    ]


def _with_parts(block: str, changes: Mapping[str, str], end: str) -> str:
    parts = _parts(block)
    for kind, text in changes.items():
        later = _ORDER[_ORDER.index(kind) :]
        at = next((at for at, (other, _) in enumerate(parts) if other in later), len(parts))
        rest = [each for each in parts[at:] if each[0] != kind]
        parts[at:] = [(kind, re.sub(_END, end, text)), *rest]
    return "".join(text for _, text in parts)


def _notes(comments: str) -> str:
    return "\n".join(re.findall(r"# ?([^\r\n]*)", comments))


def _peoples(comments: list[str], id: str) -> list[str]:
    kept, is_ours = [], False
    for row in comments:
        if not (is_ours and row.startswith(_GOES_ON)):
            is_of_story = id.startswith("line:") and row.startswith("Context: ")
            is_ours = is_of_story or bool(_OUR_COMMENT.match(row))
        kept += [] if is_ours else [row]
    return kept


def _place(lines: list[str], id: str) -> tuple[str, str, list[str]]:
    """Part the source's file and line, whose name may have spaces, from people's references."""
    found = [each for line in lines for each in _REFERENCE.findall(line)]
    numbered = [each for each in found if each[2]]
    if not numbered:
        return "", "", [each[0] for each in found]
    if len(numbered) > 1:
        numbered.sort(
            key=lambda it: it[1].endswith(".yarn") or f"{PurePath(it[1].split()[-1]).stem}:" in id,
            reverse=True,
        )
    _, file, line = ours = numbered[0]
    # gettext puts these marks around a name with spaces.
    return file.strip("\u2068\u2069"), line, [each[0] for each in found if each is not ours]


def _spelt(entry: Entry, added: _Added) -> dict[str, str]:
    """Return an entry's parts by kind, in their order."""

    def lines(start: str, texts: Sequence[str]) -> str:
        return "".join(f"{start} {each}".rstrip() + "\n" for each in texts)

    told, mark = entry.for_translator, "#~ " if entry.is_obsolete else ""
    labels = ("Speaker", told.speaker), ("Room", told.text_area), ("Context", told.comment)
    comments = [f"{name}: {' '.join(text.split())}" for name, text in labels if text]
    comments = [f"\n#. {_GOES_ON}".join(_ROW.findall(it)) for it in (*comments, *told.context)]
    place = [f"{' '.join(told.file.split())}:{told.line}"] if told.file else []
    flags = ", ".join(["fuzzy", *added.flags] if entry.needs_review else added.flags)
    notes = lines("#", re.split(_END, entry.notes) if entry.notes else [])
    return {
        "#": added.notes if entry.notes == _notes(added.notes) else notes,
        "#.": lines("#.", [*comments, *added.comments]),
        "#:": lines("#:", [*place, *added.references]),
        "#,": flags and lines("#,", [flags]),
        "#|": entry.previous and _keyword("msgid", entry.previous, "#~| " if mark else "#| "),
        "msgctxt": entry.id and _keyword("msgctxt", entry.id, mark),
        "msgid": _keyword("msgid", entry.source, mark),
        # msgfmt refuses a line feed at either end unless the source has it, and no unit does.
        "msgstr": _keyword("msgstr", (entry.translation or added.spaces).strip("\n"), mark),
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
