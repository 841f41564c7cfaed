"""Which line of a script a string is, what it does, and which lines it leads to."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from settext.core.errors import FileError, MissingLineError, SetTextError
from settext.core.matching import Item
from settext.core.source import Key, Source, Span
from settext.markup.binding import Binder
from settext.markup.tokens import Command
from settext.markup.values import Nested
from settext.runtime.catalogs import untranslated, untranslated_script
from settext.runtime.setup import Setup
from settext.script.links import LinkGraph
from settext.script.outline import Reference, commands_in, digest, masked, references_in
from settext.script.script import COMMON, Script

_WITHOUT_EFFECT = {
    *("line", "backline", "size", "center", "single", "singlebreak", "setbreak", "color"),
    *("toggle", "glitchy", "dropshadow", "icon", "button", "stars", "mothfly", "ruby"),
    *("spd", "wait", "forcewait", "stopskip", "noskip", "next", "blank", "break", "nothing"),
    *("tail", "faketail", "boxstyle", "hide", "backbox", "waitminibubble", "destroyminibubble"),
    *("string", "menu", "currency", "anstring", "area", "flagvalue", "getstorage", "plural"),
    *("cberrytotal", "medaltotal", "maxmedals", "language_plural", "language_currency"),
    *("goto", "common", "prompt", "end", "breakend", "halt"),
}


def effects_in(markup: str, binder: Binder) -> list[str]:
    """Return the commands for which it matters how often they run, without ids and words."""
    return [each for command in commands_in(markup) for each in _effects_of(command, binder)]


@lru_cache(maxsize=4096)
def _effects_of(command: str, binder: Binder) -> tuple[str, ...]:
    try:
        call = binder.bind(Command(command, Span(Source(command))))
    except SetTextError:
        return ()
    nested = [each.text for each in call.references() if isinstance(each, Nested)]
    inner, action = effects_in("".join(nested), binder), call.spec.action
    if action in _WITHOUT_EFFECT or (action == "var" and call.arguments["value"] is None):
        return tuple(inner)
    name, *parts = map(str.strip, masked(command, binder)[1:-1].split(","))
    return ",".join([name.lower(), *("@" if it.startswith("@") else it for it in parts)]), *inner


def item_of(text: str, binder: Binder, line_id: Key | None = None) -> Item:
    """Describe a line or a box to the matcher. Its words are the same whatever its effects."""
    whole, parts = masked(text, binder), re.split(r"(\|[^|]*\|)", text)
    words = masked("".join([each for each in parts if not effects_in(each, binder)]), binder)
    shape = whole.count("|next"), whole.count("#"), *effects_in(text, binder)
    name = line_id if isinstance(line_id, str) else None
    return Item(digest(whole), name, words or whole, shape=shape)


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
        named = (it for each in commands_in(markup) for it in references_in(each, self.binder))
        return [line for *_, reference in named if (line := self._line_at(reference))]

    def digest_of_targets(self, markup: str) -> str | None:
        texts = [masked(line.text, self.binder) for line in self.targets(markup)]
        return digest("\n".join(texts)) if texts else None

    def reached_from(self, texts: Iterable[str]) -> set[Source]:
        first = [line for text in texts for line in self.targets(text)]
        reached = LinkGraph([self.script], self.binder).reached_from(first)
        return set(filter(None, map(self.line_of, reached)))
