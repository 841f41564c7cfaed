"""A Yarn file as a `Document`.

A file's entries are its nodes, and it is always judged and played with its whole story.
"""

import re
import warnings
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Self

from settext.check.checker import in_reading_order, read_config
from settext.check.findings import Finding
from settext.check.story_checker import check_story
from settext.core.errors import FileError, SetTextError, UsageError, excerpt
from settext.core.files import decode, read_bytes
from settext.core.matching import MatchItem
from settext.core.source import LINE_END, Place, Source, split_rows
from settext.layout.box import Box, layout
from settext.markup.setup import Setup
from settext.markup.values import Role
from settext.project.document.highlighting import BODY, pieces_in_node
from settext.project.document.hints import hints_in_node
from settext.project.document.interface import (
    Document,
    DocumentScope,
    EntryFinding,
    EntryLink,
    Hints,
    Outline,
    Playable,
    nul_objection,
)
from settext.project.link_labels import jumps_from
from settext.project.picking import Pick, PickedNodes
from settext.project.project import Project
from settext.project.story_files import StoryFiles
from settext.project.symbols import COMMAND, NODE, VARIABLE, Symbol, symbols_in_story
from settext.project.words import start_of, words_in_node
from settext.runtime.dialogue import Dialogue
from settext.runtime.stub_host import evaluator_for
from settext.runtime.yarn_passages import passage_of
from settext.script.editing import encoded_exactly
from settext.script.script import StoryScript
from settext.yarn import faults, tree
from settext.yarn.line_ids import tag_place
from settext.yarn.machine import Say
from settext.yarn.markup import MarkupWarning
from settext.yarn.parser import node_ranges, parse
from settext.yarn.scanner import NAME

_KEPT = re.compile(r"\s*(===|<<\s*(declare|enum|case|endenum)\b)")
_END = re.compile(r"^[ \t]*={3,}", re.MULTILINE)
_UNMET = "With this State its when: is false, so play would not choose this node."
_HIDING = (faults.SYNTAX, faults.LIMIT, faults.REPEATED_TITLE, faults.DECLARATION)
"""The faults for which some of a story is left out."""


class YarnDocument(Document):
    """A node's id is its title, with a number from the second of a node group on."""

    syntax, entry_kind, can_compare, has_titles = "yarn", NODE, False, True
    checked_under, renamable_kinds = "Yarn", (NODE, VARIABLE)
    words, pieces = staticmethod(words_in_node), staticmethod(pieces_in_node)

    def __init__(
        self, project: Project, path: Path, story: StoryFiles, scope: DocumentScope
    ) -> None:
        self._project, self._story, self.path, self.scope = project, story, str(path), scope
        self.settings = project.loader.settings(story.home)
        self._encoding = project.loader.encoding_under(self.settings)
        self._text = project.story_texts(story)[self.path]
        self._runnable = cache(self._without_faults)

    @cached_property
    def entries(self) -> Mapping[str, Source]:
        return _nodes_in(Source(self._text, self.path))

    @property
    def script(self) -> StoryScript:
        return self._project.story(self._story)

    def summary(self, text: str) -> str:
        return start_of(_headers_and_body(text)[1])

    def hints(self, before: str) -> Hints:
        return hints_in_node(self, self.script, before)

    def within(self, scope: DocumentScope) -> Self:
        return self._divided_into(self.entries, scope)

    def _divided_into(self, nodes: Mapping[str, Source], scope: DocumentScope) -> Self:
        other = type(self)(self._project, Path(self.path), self._story, scope)
        other.entries = nodes
        return other

    def text_with(self, edits: Mapping[str, str]) -> str:
        return self._edited("".join(f"{row}\n" for row in _rows_in(self._text)), edits)

    def _edited(self, text: str, edits: Mapping[str, str]) -> str:
        """Replace the last node first, so that replacing one does not move the next."""
        ends = [*LINE_END.findall(text), ""]
        rows = list(zip(_rows_in(text), ends, strict=False))
        for id in sorted(edits, key=lambda id: -self.entries[id].line):
            start = self.entries[id].line - 1
            node = slice(start, start + self.texts[id].count("\n") + 1)
            rows[node] = _with_ends(LINE_END.split(edits[id]), rows[node], ends[0] or "\n")
        return "".join(map("".join, rows))

    def as_typed(self, saved: Self, edits: Mapping[str, str]) -> Self:
        nodes, shift = {}, 0
        for id, node in saved.entries.items():
            nodes[id] = node._replace(text=edits.get(id, node.text), line=node.line + shift)
            shift += nodes[id].text.count("\n") - node.text.count("\n")
        return self._divided_into(nodes, self.scope)

    def bytes_with(self, edits: Mapping[str, str]) -> bytes:
        data, encoding = read_bytes(self.path), self._encoding
        text = decode(data, self.path, encoding)
        if _rows_in(text) != _rows_in(self._text):
            raise FileError("it changed after it was read; save again", Place(self.path))
        return encoded_exactly(data, self._edited(text, edits), self.path, encoding)

    def objection(self, id: str, text: str) -> str | None:
        rows = (row.strip() for row in reversed(LINE_END.split(text)))
        last_row = next((row for row in rows if row and not row.startswith("//")), "===")
        if not _END.match(last_row) and id != list(self.entries)[-1]:
            return "this node would run into the next one; end it with a line of ==="
        return nul_objection(text)

    def _lasting_ids(self, old: Outline) -> set[str]:
        """A title names a node unless a group shares it, in either version."""
        counts = Counter(map(title_in, old)) | Counter(map(title_in, self.entries))
        return {title for title, count in counts.items() if count == 1}

    def _matcher_item(self, text: str) -> MatchItem:
        headers, body = _headers_and_body(text)
        return MatchItem(text, words=frozenset(body.split()), shape=headers)

    def findings(self, id: str) -> Iterator[EntryFinding]:
        for finding in self.all_findings():
            if self._holds(id, finding.place):
                yield EntryFinding(finding, self.entries[id].offset_of(finding.place) or 0)

    def all_findings(self, earlier: Document | None = None) -> list[Finding]:
        script, setup, codes = self.script, self.setup, read_config(self.settings).codes
        found = script.derived(
            repr(self.scope.options), lambda: dict.fromkeys(check_story(script, setup))
        )
        own = (it for it in found if it.place.path == self.path)
        return in_reading_order(it for it in own if it.rule.code in codes)

    def _holds(self, id: str, place: Place) -> bool:
        down = (place.line or 0) - self.entries[id].line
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

    @cached_property
    def symbols(self) -> Sequence[Symbol]:
        return symbols_in_story(self.script, self.path, self.entries)

    def _syntax_faults(self, id: str) -> Iterator[Place]:
        places = (it.place for it in self.script.faults if it.code in _HIDING)
        return (place for place in places if place and self._holds(id, place))

    def is_valid_name(self, word: str, uses: Sequence[Symbol]) -> bool:
        """`#input:`, which leaves out the `$`, takes fewer names than an expression does."""
        is_asked = any(it.kind != NODE and it.respelt(word) == word for it in uses)
        return bool(NAME.fullmatch(word)) and (word.isidentifier() or not is_asked)

    def pinned_ids(self, title: str) -> Iterator[tuple[Place, str]]:
        nodes = self.script.written.titles.get(title, ())
        for line in tree.statements_of(it for it in nodes if it.source.path == self.path):
            if isinstance(line, tree.Line) and not (line.tagged or line.shadow):
                yield tag_place(line).place, f" #line:{line.id}"

    def doubtful_uses(self, title: str) -> Iterator[str]:
        """Only the game knows whether a word that it is handed is a title."""
        for it in (each for each in self.symbols if each.kind == COMMAND):
            entry = self.entries[id := str(it.place.line_id)]
            if title in NAME.findall(entry.text[entry.offset_of(it.end) :].partition(">>")[0]):
                yield f"<<{it.name}>> in {id} still says {title}. Does it mean the node?"

    def related(self, kind: str = "") -> Iterator[Document]:
        for path in self._story.files:
            is_own = str(path) == self.path
            yield self if is_own else YarnDocument(self._project, path, self._story, self.scope)

    def playables(self, id: str, state: Sequence[str]) -> list[Playable]:
        def start() -> Dialogue:
            script = self._runnable(id)[0].playable()
            if not (nodes := self._parsed(id)):
                raise UsageError("there is no node here to play")
            picked = PickedNodes(script, self.scope.options, Pick(nodes[0].name, state, seed=0))
            return picked.dialogue(picked.first())

        return [Playable("", start)]

    def boxes_in(self, rows: range, setup: Setup) -> Iterator[list[Box]]:
        story = self.script.story
        evaluator = evaluator_for(story, ())
        options = tree.option_ids(story)
        for line in tree.statements_of(story.nodes.values()):
            is_here = line.span.source.path == self.path and line.span.place.line in rows
            if is_here and isinstance(line, tree.Line):
                role = Role.LABEL if line.id in options else Role.BOX
                with suppress(SetTextError):  # Its findings name the fault.
                    with warnings.catch_warnings(action="ignore", category=MarkupWarning):
                        said = Say(line, tuple(map(evaluator.value, line.values)))
                        passage = passage_of(said, setup, role)
                    yield layout(passage, setup.area_for(role))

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

    def _without_faults(self, id: str) -> tuple[StoryScript, list[str]]:
        """Return the story to play a node in, and the others that were emptied for their faults."""
        errors = (each for each in self.script.faults if each.is_fatal)
        places = [each.place for each in errors if each.place]
        if not places or any(self._holds(id, place) for place in places):
            return self.script, []
        edited, emptied = {}, list[str]()
        for path in dict.fromkeys(place.path for place in places):
            if file := self._document_at(path):
                rows = {place.line for place in places if place.path == path}
                texts = {
                    it: text for it in file.entries if (text := _emptied(file.entries[it], rows))
                }
                edited[Path(path)] = file.text_with(texts)
                emptied += texts
        script = self._project.with_unsaved(edited).story(self._story)
        is_sound = not any(each.is_fatal for each in script.faults)
        return (script, emptied) if is_sound else (self.script, [])


@lru_cache(maxsize=256)
def _nodes_in(file: Source) -> Mapping[str, Source]:
    rows, nodes, seen = _rows_in(file.text), {}, Counter[str]()
    # A file with no node has an empty one, to be typed in.
    for title, first, last in [*node_ranges(file)] or [("", 1, 1)]:
        seen[title := title or "(no title)"] += 1
        id = title if seen[title] == 1 else f"{title} ({seen[title]})"
        nodes[id] = Source("\n".join(rows[first - 1 : last]), file.path, first, 1, id)
    return nodes


def repeats_title(project: Project, story: StoryFiles) -> bool:
    files: dict[str, str] = {}
    nodes = (it for each in story.sources(project.loader) for it in parse([each]).nodes)
    places = ((it.title, it.span.source.path) for it in nodes if it.title and not it.when)
    return any(files.setdefault(title, path) != path for title, path in places)


def title_in(id: str) -> str:
    return id.partition(" (")[0]


def _headers_and_body(node: str) -> tuple[str, str]:
    headers, *body = BODY.split(node, maxsplit=1)
    return headers, _END.sub("", "".join(body))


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
    kept, is_in_body = [], not BODY.search(node.text)
    for number, row in rows.items():
        is_sound = _KEPT.match(row) and number not in faulty_rows
        kept.append(row if is_sound or not is_in_body or number == node.line else "")
        # An unsaved edit may hold several nodes.
        is_in_body = not _END.match(row) if is_in_body else bool(BODY.match(row))
    return "\n".join(kept)
