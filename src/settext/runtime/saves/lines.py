"""The save's table of lines: where each stood, where it led, and which of today's it is."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from settext.core.errors import FileError, LostPlaceError, MissingLineError, SetTextError, excerpt
from settext.core.matching import Match, MatchItem, Verdict, match, unknown
from settext.core.source import Key, Place, Source
from settext.core.stored import Data, filled
from settext.markup.binding import Binder
from settext.markup.setup import NO_SCRIPT, Setup
from settext.markup.spec import Category
from settext.markup.tokens import COMMAND, FEED, REPLACED, CommandToken, Text, Token
from settext.markup.values import Nested
from settext.runtime.options import translated, untranslated, untranslated_script
from settext.runtime.replay import trace_of
from settext.script import outline
from settext.script.links import link_graph
from settext.script.outline import (
    Reference,
    digest,
    items_of,
    masked,
    references_in,
    with_ids,
)
from settext.script.script import COMMON, Script

_WITH_EFFECT = Category.CALL, Category.CHECK, Category.EFFECT


def effects_in(markup: str, binder: Binder) -> list[str]:
    """Return the commands for which it matters how often they run, without ids and words."""
    return [each for command in COMMAND.findall(markup) for each in _effects_of(command, binder)]


@lru_cache(maxsize=4096)
def _effects_of(command: str, binder: Binder) -> tuple[str, ...]:
    try:
        call = binder.bind(CommandToken(command, Source(command)))
    except SetTextError:
        return ()
    nested = [each.text for each in call.references() if isinstance(each, Nested)]
    inner = effects_in("".join(nested), binder)
    if call.category not in _WITH_EFFECT:
        return tuple(inner)
    name, *parts = map(str.strip, masked(command, binder)[1:-1].split(","))
    return ",".join([name.lower(), *("@" if it.startswith("@") else it for it in parts)]), *inner


def item_of(text: str, binder: Binder, line_id: Key | None = None) -> MatchItem:
    """Describe a line or a box to the matcher. Its words are the same whatever its effects."""
    whole, parts = masked(text, binder), COMMAND.split(text)
    words = masked("".join([each for each in parts if not effects_in(each, binder)]), binder)
    shape = whole.count("|next"), whole.count("#"), *effects_in(text, binder)
    name = line_id if isinstance(line_id, str) else None
    return MatchItem(digest(whole), name, words or whole, shape=shape)


def target(script: Script, reference: Reference) -> tuple[Script, Key]:
    """Return the file that a reference leads to, and the id in it."""
    line_id, table, map_id = reference
    if map_id is not None:
        return script.map(map_id), line_id
    if not table and isinstance(line_id, int) and line_id < 0 and line_id not in script:
        table, line_id = COMMON, -line_id - 1
    if file := script.table(table) if table else script:
        return file, line_id
    raise MissingLineError(f"{table} is not at hand")


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].strip("<>")


class Links:
    """It gives lines in the source's words, each as its own file has it."""

    def __init__(self, setup: Setup) -> None:
        self.script, self.binder = untranslated_script(setup.script), setup.binder
        self._homes: dict[Source, Reference | None] = {}

    def home(self, source: Source) -> Reference | None:
        """Return where a string stands in the script, if it is one of its lines or a copy."""
        source = untranslated(source)
        if source not in self._homes:
            self._homes[source] = next(self._homes_of(source), None)
        return self._homes[source]

    def _homes_of(self, source: Source) -> Iterator[Reference]:
        script, line_id = self.script, source.line_id
        if line_id is None:
            yield from (Reference(it) for it in script if script.source(it).text == source.text)
            return
        places = [Reference(line_id, it) for it in (None, stem(source.path), COMMON, "MenuText")]
        if script.folder:
            places.append(Reference(line_id, map=script.folder.map_key(Path(source.path))))
        for place in places:
            if (line := self._line_at(place)) and (line.text, line.path) == source[:2]:
                yield place

    def _line_at(self, reference: Reference) -> Source | None:
        with suppress(MissingLineError, FileError):
            file, line_id = target(self.script, reference)
            return file.source(line_id) if line_id in file else None
        return None

    def line_of(self, source: Source) -> Source | None:
        home = self.home(source)
        return self._line_at(home) if home else None

    def targets(self, markup: str) -> list[Source]:
        named = (it for each in COMMAND.findall(markup) for it in references_in(each, self.binder))
        return [line for *_, reference in named if (line := self._line_at(reference))]

    def digest_of_targets(self, markup: str) -> str | None:
        texts = [masked(line.text, self.binder) for line in self.targets(markup)]
        return digest("\n".join(texts)) if texts else None

    def reached_from(self, texts: Iterable[str]) -> set[Source]:
        first = [line for text in texts for line in self.targets(text)]
        reached = link_graph(self.script, self.binder).reached_from(first)
        return set(filter(None, map(self.line_of, reached)))


LineNumber = Callable[[Source], int]
"""Puts a line in the save's table, and returns its position there."""


def write_source(source: Source) -> Data:
    where = [source.line, source.column]
    return {"text": source.text} | filled(
        {
            "file": None if source.path == "<text>" else re.split(r"[/\\]", source.path)[-1],
            "id": source.line_id,
            "at": None if where == [1, 1] else where,
            "quoted": source.quoted,
        }
    )


def read_source(data: Data) -> Source:
    line, column = data.get("at", (1, 1))
    # Earlier saves call the texts of a script that was given as a mapping <line ID>.
    place = re.sub("^<line ", "<id ", data.get("file", "<text>")), line, column, data.get("id")
    return Source(data["text"], *place, data.get("quoted", ""))


def is_in_its_line(token: Token) -> bool:
    source, start, pinned = token.span
    return not pinned and source.text.startswith(token.text, start)


def write_token(token: Token, number: LineNumber) -> Data:
    source, start, pinned = token.span
    if token is FEED:
        return {"feed": True}
    if is_in_its_line(token):
        return {"line": number(source), "from": start, "to": start + len(token.text)}
    piece: Data = {"text" if type(token) is Text else "markup": token.text}
    piece |= {"line": number(source), "at": start}
    # The game's breaker replaces these two commands, adds `line`, and takes feeds out of commands.
    replaced = REPLACED if pinned else "|"
    stands_in = source.text.startswith(replaced, start) or (pinned and token.text == "|line|")
    return piece | filled({"pinned": pinned, "stands_in": stands_in})


def write_level(tokens: Sequence[Token], index: int, number: LineNumber) -> list[Data]:
    """Return the tokens from `index` on. A line that is used up leaves an empty range."""
    pieces: list[Data] = []
    last = next((tokens[at] for at in range(index - 1, -1, -1) if tokens[at] is not FEED), None)
    if last and is_in_its_line(last):
        anchor = write_token(last, number)
        pieces.append(anchor | {"from": anchor["to"]})
    for token in tokens[index:]:
        piece = write_token(token, number)
        before = pieces[-1] if pieces else {}
        if "to" in piece and (before.get("line"), before.get("to")) == (
            piece["line"],
            piece["from"],
        ):
            before["to"] = piece["to"]
        else:
            pieces.append(piece)
    return pieces


_LATEST_LINES = 16
"""So many of the lines entered are kept whole. The others are known by the outline alone."""

Found = tuple[Source | None, bool]
"""The line of today's script that a saved one may be, and whether that is certain."""


class LostError(LostPlaceError):
    """A saved line, or the place in it, is not in today's script for certain."""

    def __init__(self, line: Source, why: str) -> None:
        file = "the script" if line.path.startswith("<") else line.path
        name = "the line" if line.line_id is None else f"id {line.line_id!r}"
        cause = f"{name} of {file}, {excerpt(line.text)!r}, {why}"
        super().__init__(cause, Place(line.path, line_id=line.line_id))


class LineWriter:
    def __init__(self, setup: Setup) -> None:
        self.rows: list[Data] = []
        self.targets: dict[Reference, Data] = {}
        self.files: list[Data] = []
        self.links = Links(setup)
        self._script, self._binder = setup.script, setup.binder
        self._files: dict[Script, tuple[int, dict[Key, int]]] = {}
        self._numbers: dict[Source, int] = {}

    def number(self, source: Source) -> int:
        if source not in self._numbers:
            self._numbers[source] = len(self.rows)
            row, original = write_source(source) | self._home(source), untranslated(source)
            if original is not source:
                is_own = "loose" in row or self._script is NO_SCRIPT
                row["original" if is_own else "source"] = original.text
            self.rows.append(row)
        return self._numbers[source]

    def tables(self) -> Data:
        """Return the lines that all the rest names by position, and what finds them again."""
        return {"lines": self.rows, "files": self.files, "targets": list(self.targets.values())}

    def note_targets(self, command: str) -> None:
        """Keep the lines that a command names, since no edit of the script will renumber it."""
        for *_, reference in references_in(command, self._binder):
            with suppress(MissingLineError):
                file, line_id = target(self._script, reference)
                line = self.number(file.source(line_id))
                self.targets[reference] = filled(reference._asdict()) | {"line": line}

    def _home(self, source: Source) -> Data:
        if self.links.script is NO_SCRIPT:
            return {"loose": True} if source.line_id is None else {}
        if (home := self.links.home(source)) is None:
            return {"loose": True}
        leads = self.links.digest_of_targets(untranslated(source).text)
        return filled(home._asdict() | {"position": self._position(home), "targets": leads})

    def _position(self, home: Reference) -> tuple[int, int]:
        file, line_id = target(self.links.script, home)
        if file not in self._files:
            self._files[file] = len(self.files), {each: at for at, each in enumerate(file)}
            where = {"table": home.table if line_id == home.id else COMMON, "map": home.map}
            kept = {"outline": outline.written(items_of(file, self._binder)), "entered": []}
            self.files.append(filled(where) | kept)
        number, positions = self._files[file]
        return number, positions[line_id]

    def note_entered(self, lines: list[Source]) -> None:
        for age, line in enumerate(lines):
            if home := self.links.home(line):
                number, at = self._position(home)
                self.files[number]["entered"].append(at)
                if age < _LATEST_LINES:
                    self.number(line)


class LineReader:
    def __init__(self, document: Data, setup: Setup) -> None:
        self._rows: list[Data] = document.get("lines", [])
        self._script, self._binder = setup.script, setup.binder
        self._targets = {
            Reference(each["id"], each.get("table"), each.get("map")): each["line"]
            for each in document.get("targets", ())
        }
        self._files: list[Data] = document.get("files", [])
        self._matches: dict[int, tuple[list[Key], list[Match]]] = {}
        self._found: dict[int, Found] = {}
        self.links, self.has_script = Links(setup), setup.script is not NO_SCRIPT
        self._translated = partial(
            translated, script=setup.script, catalog=setup.catalog, binder=setup.binder
        )

    def saved(self, number: int) -> Source:
        row = self._rows[number]
        source = read_source(row)
        return source if "file" in row else source._replace(line_id=None)

    def is_loose(self, number: int) -> bool:
        return bool(self._rows[number].get("loose"))

    def today(self, number: int) -> Source:
        """Return a line as it is now. With no script at hand, that is as it was saved."""
        row, saved = self._rows[number], self.saved(number)
        if not self.has_script or self.is_loose(number):
            if isinstance(original := row.get("original", saved.text), str):
                return self._translated(saved._replace(text=original))
            return saved
        found, is_certain = self.likeliest(number)
        if found is None or not is_certain:
            if "id" in row:
                raise LostError(read_source(row), "is gone, or too changed to be known for certain")
            return self._translated(saved)
        if "file" not in row and row.get("source", saved.text) == untranslated(found).text:
            return self._translated(saved._replace(text=untranslated(found).text))
        return found

    def likeliest(self, number: int) -> Found:
        if number not in self._found:
            self._found[number] = self._find(self._rows[number])
        return self._found[number]

    def entered(self) -> list[Found]:
        files = enumerate(self._files)
        return [self._find(it | {"position": (n, at)}) for n, it in files for at in it["entered"]]

    def unchanged_targets(self, number: int) -> list[Source] | None:
        """Return the lines that a saved one leads to, if they are known to be as they were."""
        text = untranslated(self.today(number)).text
        is_same = _targets(self._rows[number]) == self.links.digest_of_targets(text)
        return self.links.targets(text) if is_same else None

    def _find(self, row: Data) -> Found:
        where = Reference(row.get("id", 0), row.get("table"), row.get("map"))
        if "file" in row and not ("position" in row or "clues" in row):
            where = self._by_file_name(where, row["file"])
        try:
            file, own_id = target(self._script, where)
        except MissingLineError:
            return None, False
        if "position" in row:
            number, at = row["position"]
            if number not in self._matches:
                self._matches[number] = list(file), match(self._outline(number), self._items(file))
            ids, matches = self._matches[number]
        else:
            ids = list(file)
            at = ids.index(own_id) if own_id in file else own_id if type(own_id) is int else 0
            line = item_of(self._source_text(row, file), self._binder, own_id)
            old, new, at = _outlines_from_clues(row.get("clues", {}), line, at, self._items(file))
            matches = match(old, new)
        verdict, index = matches[at]
        if index is None:
            return None, False
        line_id = ids[index]
        is_common = own_id != where.id and isinstance(line_id, int)
        found = self._script.source(-int(line_id) - 1) if is_common else file.source(line_id)
        is_named = isinstance(own_id, str) and line_id == own_id
        return found, is_named or (verdict is Verdict.SAME and not self._is_twin(row, found, file))

    def _outline(self, number: int) -> list[MatchItem]:
        old = outline.read(self._files[number]["outline"])
        for row in self._rows:
            file, at = row.get("position", (None, 0))
            if file == number:
                old[at] = item_of(row.get("source") or row["text"], self._binder, row["id"])
        return old

    def _items(self, file: Script) -> list[MatchItem]:
        file = untranslated_script(file)
        return [item_of(file.source(each).text, self._binder, each) for each in file]

    def _is_twin(self, row: Data, found: Source, file: Script) -> bool:
        """Lines that differ only in their ids have one digest, and may have changed places."""
        text, saved = untranslated(found).text, _targets(row)
        if saved in (None, self.links.digest_of_targets(text)):
            return False
        originals, words = untranslated_script(file), masked(text, self._binder)
        return any(
            item.words == words and self.links.digest_of_targets(originals.source(it).text) == saved
            for it, item in zip(originals, items_of(originals, self._binder), strict=True)
        )

    def _source_text(self, row: Data, file: Script) -> str:
        """Of a translated line's source, format 2 has only the trace."""
        if not isinstance(trace := row.get("original", row["text"]), int):
            return str(trace)
        lines = list(map(file.source, file))
        same = [each for each in lines if trace_of(each, self._binder) == trace]
        words = masked(row["text"], self._binder)
        same += [each for each in lines if masked(each.text, self._binder) == words]
        return untranslated(same[0]).text if same else str(row["text"])

    def _by_file_name(self, where: Reference, name: str) -> Reference:
        """Tell which file a line is from, if the save has only that file's name."""
        script, name = self._script, stem(name)
        if name == stem(script.path) or (isinstance(where.id, int) and where.id < 0):
            return where
        if script.table(name):
            return where._replace(table=name)
        maps = script.folder.maps if script.folder else ()
        return where._replace(map=next((each for each in maps if stem(each) == name.lower()), None))

    def renumbered(self, command: str) -> str:
        """Return a command that stands in no line, naming the same lines by today's ids."""
        ids = []
        for start, end, reference in references_in(command, self._binder):
            if (number := self._targets.get(reference)) is not None:
                then, now = self.saved(number).line_id, self.today(number).line_id
                if now is not None and now != then:
                    # A common line is counted down from -1 by a map.
                    is_common = then != reference.id and isinstance(now, int)
                    ids.append((start, end, -int(now) - 1 if is_common else now))
        return with_ids(command, ids)


def _targets(row: Data) -> str | None:
    """Return the digest of the lines that a saved line led to."""
    digests: list[str] = row.get("clues", {}).get("around", [])[2:]
    return digests[0] if digests else row.get("targets")


_NO_LINE = "-"


def _outlines_from_clues(
    clues: Data, line: MatchItem, at: int, today: list[MatchItem]
) -> tuple[list[MatchItem], list[MatchItem], int]:
    """Return the old file as far as a line's clues tell, the new one, and the line's position.

    Formats 1 and 2 have no outlines, and only say something of each line's surroundings.
    """
    size = clues.get("count", at + 2)
    at = min(at, size - 1)
    around = zip((at - 1, at + 1), clues.get("around", ()), strict=False)
    kept = {index: MatchItem(key) for index, key in around if key != _NO_LINE and 0 <= index < size}
    # Where the size is not known, the position alone says nothing.
    kept[at] = line if clues else line._replace(shape=unknown().shape)
    keys = [item.key for item in today]
    is_as_kept = all(keys[index : index + 1] == [item.key] for index, item in kept.items())
    if is_as_kept and clues.get("count", len(keys)) == len(keys):
        return today, today, at
    # A neighbour that has changed was like any other line.
    kept = {index: it for index, it in kept.items() if it.key in keys or it.key == line.key}
    # Twins and lookalikes were other lines, wherever they stood.
    beside = Counter(item.key for item in kept.values())
    alike = set(clues.get("alike", "").split()) - set(beside)
    twins = [line.key] * (clues.get("twins", 0) + 1 - beside[line.key])
    free = sorted(set(range(size)) - set(kept), key=lambda index: -abs(index - at))
    kept.update(zip(free, map(MatchItem, [*twins, *sorted(alike - set(keys))]), strict=False))
    new = [item._replace(kind="alike") if item.key in alike else item for item in today]
    # If every lookalike is listed, the other lines had hardly a word in common with this one.
    words = frozenset([None] if clues and "others_within" not in clues else [])
    return [kept.get(index) or unknown()._replace(words=words) for index in range(size)], new, at
