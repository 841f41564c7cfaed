"""A Yarn file as a `Document`. Its entries are its nodes, and it is judged with its whole story."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, Self

from settext.check.config import read_config
from settext.check.stories import check_story
from settext.check.unread import why_unread_in_story
from settext.core.errors import FileError, SetTextError, UsageError, excerpt
from settext.core.files import decode, read_bytes
from settext.core.matching import Item
from settext.core.source import Place, Source
from settext.project.document.interface import (
    Document,
    DocumentScope,
    EntryFinding,
    EntryLink,
    Outline,
    Playable,
    nul_objection,
)
from settext.project.link_labels import jumps_from
from settext.project.story_files import StoryFiles
from settext.project.words import Words, start_of, words_in_node
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import Options
from settext.runtime.stub_host import evaluator_for, stand_ins, story_state
from settext.script.editing import encoded_exactly
from settext.script.formats import LINE_END, split_rows
from settext.script.script import Loader
from settext.script.settings import Settings
from settext.yarn import tree
from settext.yarn.faults import WARNINGS
from settext.yarn.parser import node_ranges
from settext.yarn.script import StoryScript

_KEPT = re.compile(r"\s*(===|<<\s*(declare|enum|case|endenum)\b)")
_END = re.compile(r"^[ \t]*===", re.MULTILINE)
_UNMET = "With this State its when: is false, so play would not choose this node."


class _Story(NamedTuple):
    """What the files of one story share."""

    sources: tuple[Source, ...]
    read: Callable[[tuple[Source, ...]], StoryScript]
    settings: Settings
    encoding: str | None

    def with_texts(self, texts: Mapping[str, str]) -> "_Story":
        sources = (each._replace(text=texts.get(each.path, each.text)) for each in self.sources)
        return self._replace(sources=tuple(sources))


class YarnDocument(Document):
    """A node's id is its title, with a number from the second of a node group on."""

    kind, can_compare, multiline = "yarn", False, True

    def __init__(
        self, path: str, story: _Story, nodes: Mapping[str, Source], scope: DocumentScope
    ) -> None:
        self.path, self._story, self._nodes, self.scope = path, story, nodes, scope
        self.settings = story.settings
        self._text = next(each.text for each in story.sources if each.path == path)

    @classmethod
    def read(cls, path: Path, files: StoryFiles, loader: Loader, scope: DocumentScope) -> Self:
        settings = loader.settings(files.home)
        sources = tuple(files.sources(loader))
        read = lru_cache(maxsize=2)(partial(files.script, settings=settings))
        story = _Story(sources, read, settings, loader.encoding_under(settings))
        own = next(each for each in sources if each.path == str(path))
        rows, nodes, seen = _rows_in(own.text), {}, Counter[str]()
        # A file with no node has an empty one, to be typed in.
        for title, first, last in [*node_ranges(own)] or [("", 1, 1)]:
            seen[title := title or "(no title)"] += 1
            id = title if seen[title] == 1 else f"{title} ({seen[title]})"
            nodes[id] = Source("\n".join(rows[first - 1 : last]), own.path, first, 1, id)
        return cls(own.path, story, nodes, scope)

    @property
    def entries(self) -> Mapping[str, Source]:
        return self._nodes

    @property
    def script(self) -> StoryScript:
        return self._story.read(self._story.sources)

    def words(self, text: str) -> Words:
        return words_in_node(text)

    def summary(self, text: str) -> str:
        return start_of(text.partition("---")[2].removesuffix("==="))

    def within(self, scope: DocumentScope) -> Self:
        return type(self)(self.path, self._story, self._nodes, scope)

    def with_edits(self, edits: Mapping[str, str]) -> Self:
        old, rows, nodes, end = _rows_in(self._text), [], {}, 0
        for id, node in self._nodes.items():
            rows += old[end : node.line - 1]
            nodes[id] = node._replace(text=edits.get(id, node.text), line=len(rows) + 1)
            rows += nodes[id].text.split("\n")
            end = node.line + node.text.count("\n")
        story = self._story.with_texts({self.path: "\n".join([*rows, *old[end:], ""])})
        return type(self)(self.path, story, nodes, self.scope)

    def beside(self, edited: Iterable[Document]) -> Self:
        texts = {each.path: each._text for each in edited if isinstance(each, YarnDocument)}
        return type(self)(self.path, self._story.with_texts(texts), self._nodes, self.scope)

    def bytes_with(self, edits: Mapping[str, str]) -> bytes:
        data, encoding = read_bytes(self.path), self._story.encoding
        text = decode(data, self.path, encoding)
        if _rows_in(text) != _rows_in(self._text):
            raise FileError("it changed after it was read; save again", Place(self.path))
        ends = [*LINE_END.findall(text), ""]
        rows = list(zip(_rows_in(text), ends, strict=False))
        for id in sorted(edits, key=lambda id: -self._nodes[id].line):
            start = self._nodes[id].line - 1
            node = slice(start, start + self.texts[id].count("\n") + 1)
            rows[node] = _with_ends(LINE_END.split(edits[id]), rows[node], ends[0] or "\n")
        return encoded_exactly(data, "".join(map("".join, rows)), self.path, encoding)

    def objection(self, id: str, text: str) -> str | None:
        rows = (row.strip() for row in reversed(LINE_END.split(text)))
        last_row = next((row for row in rows if row and not row.startswith("//")), "===")
        if not last_row.startswith("===") and id != list(self._nodes)[-1]:
            return "this node would run into the next one; end it with a line of ==="
        return nul_objection(text)

    def _lasting_ids(self, old: Outline) -> set[str]:
        """A title names a node unless a group shares it, in either version."""
        counts = Counter(map(title_in, old)) | Counter(map(title_in, self._nodes))
        return {title for title, count in counts.items() if count == 1}

    def _matcher_item(self, text: str) -> Item:
        headers, _, body = text.partition("\n---")
        return Item(text, words=frozenset(body.split()) - {"==="}, shape=headers)

    @property
    def checked_under(self) -> str:
        return "Yarn"

    def findings(self, id: str) -> Iterator[EntryFinding]:
        script, codes = self.script, read_config(self.settings).codes
        found = dict.fromkeys(check_story(script, self.setup))
        for finding in sorted(found, key=lambda each: each.reading_order):
            if finding.rule.code in codes and self._holds(id, finding.place):
                yield EntryFinding(finding, self._nodes[id].offset_of(finding.place) or 0)

    def _holds(self, id: str, place: Place) -> bool:
        down = (place.line or 0) - self._nodes[id].line
        return place.path == self.path and 0 <= down <= self.texts[id].count("\n")

    def _parsed(self, id: str) -> list[tree.Node]:
        """An entry has no node if it cannot be read, and several if more were typed into it."""
        return [it for it in self.script.story.nodes.values() if self._holds(id, it.span.place)]

    def links_from(self, id: str) -> Iterator[EntryLink]:
        jumps = dict.fromkeys(jump for node in self._parsed(id) for jump in jumps_from(node.body))
        titles = self.script.written.titles
        links = (self._link(label, it) for label, title in jumps for it in titles.get(title, ()))
        return filter(None, links)

    def links_to(self, id: str) -> Iterator[EntryLink]:
        titles = {node.title for node in self._parsed(id)}
        for node in self.script.written.nodes.values():
            label = next((label for label, title in jumps_from(node.body) if title in titles), None)
            if label and (link := self._link(label.replace("on to", "on here"), node)):
                yield link

    def _link(self, label: str, node: tree.Node) -> EntryLink | None:
        """A node's id is not always its title: not in a group, nor while that is being retyped."""
        document = self._document_at(node.span.place.path)
        if not (document and (found := document.entry_at(node.span.place))):
            return None
        id, start = found
        text = document.texts[id]
        if not _END.search(text, 0, start) and title_in(id) == node.title:
            return EntryLink(label, document, id)
        return EntryLink(label, document, id, (node.title, start, _END.split(text[start:])[0]))

    def playables(self, id: str, state: Sequence[str]) -> list[Playable]:
        def start() -> Dialogue:
            script = self._runnable(id)[0].playable()
            if not (nodes := self._parsed(id)):
                raise UsageError("there is no node here to play")
            options: Options = {**self.scope.options, "functions": stand_ins(script.story)}
            values = story_state(script.story, state)
            return Dialogue(script[nodes[0].name], state=values, seed=0, **options)

        return [Playable("", start)]

    def remark_on_play(self, id: str, state: Sequence[str]) -> str | None:
        script, emptied = self._runnable(id)
        if emptied:
            names = excerpt(", ".join(emptied))
            return f"Played as if empty, until a fault there is mended: {names}."
        with suppress(SetTextError):  # The findings name a fault in it.
            evaluator = evaluator_for(script.playable().story, state)
            if not all(evaluator.holds(it) for node in self._parsed(id)[:1] for it in node.when):
                return _UNMET
        return None

    def _runnable(self, id: str) -> tuple[StoryScript, list[str]]:
        """Return the story to play a node in, and the others that were emptied for their faults."""
        errors = (each for each in self.script.faults if each.code not in WARNINGS)
        places = [each.place for each in errors if each.place]
        if not places or any(self._holds(id, place) for place in places):
            return self.script, []
        edited, emptied = [], list[str]()
        for path in dict.fromkeys(place.path for place in places):
            if file := self._document_at(path):
                rows = {place.line for place in places if place.path == path}
                texts = {
                    it: text for it in file.entries if (text := _emptied(file.entries[it], rows))
                }
                edited.append(file.with_edits(texts))
                emptied += texts
        script = self.beside(edited).script
        is_sound = all(each.code in WARNINGS for each in script.faults)
        return (script, emptied) if is_sound else (self.script, [])

    def require_state(self, state: Sequence[str]) -> None:
        story_state(self.script.story, state)

    def why_unread(self, assignment: str) -> str | None:
        return why_unread_in_story(assignment, self.script)


def title_in(id: str) -> str:
    return id.partition(" (")[0]


def _rows_in(text: str) -> list[str]:
    return split_rows(text) or [""]


def _with_ends(new: list[str], old: list[tuple[str, str]], usual: str) -> list[tuple[str, str]]:
    """Give each row that stays its own line end, and the last row that of the old last."""
    ends = [old[0][1] or usual] * len(new)
    for was, now, count in SequenceMatcher(None, [it for it, _ in old], new).get_matching_blocks():
        ends[now : now + count] = [end or usual for _, end in old[was : was + count]]
    return list(zip(new, [*ends[:-1], old[-1][1]], strict=True))


def _emptied(node: Source, faulty_rows: Container[int | None]) -> str | None:
    """Return a node with only its headers and sound declarations, or None if it has no fault."""
    rows = dict(enumerate(node.text.split("\n"), node.line))
    if not any(number in faulty_rows for number in rows):
        return None
    kept, is_in_body = [], "---" not in map(str.strip, rows.values())
    for number, row in rows.items():
        is_sound = _KEPT.match(row) and number not in faulty_rows
        kept.append(row if is_sound or not is_in_body or number == node.line else "")
        # An unsaved edit may hold several nodes.
        is_in_body = not row.lstrip().startswith("===") if is_in_body else row.strip() == "---"
    return "\n".join(kept)
