"""One node of a Yarn story as it stands in the page's editor."""

import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from settext.check.config import read_config
from settext.check.stories import ReadStory
from settext.check.unread import why_unread_in_story
from settext.core.errors import SetTextError, UsageError, excerpt
from settext.core.source import Key, Place, Source
from settext.draw.pictures import ImagePainter
from settext.editor.editable import NodeFile
from settext.editor.edited import Edited, Json, Playable, finding_json, pane
from settext.editor.words import Text, words_in_line
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import Options
from settext.runtime.stub_host import evaluator_for, stand_ins, story_state
from settext.script.script import Script
from settext.yarn import tree
from settext.yarn.faults import WARNINGS

if TYPE_CHECKING:
    from settext.editor.workspace import Workspace

_KEPT = re.compile(r"\s*(===|<<\s*(declare|enum|case|endenum)\b)")
_END = re.compile(r"^[ \t]*===", re.MULTILINE)
_TEST = re.compile(r"(?:<<)?\s*(?:once\s+)?(?:else)?if\b(.*?)>>")
_UNMET = "With this State its when: is false, so play would not choose this node."


class EditedNode(Edited):
    def __init__(self, workspace: "Workspace", request: Mapping[str, str], file: NodeFile) -> None:
        super().__init__(workspace, request, file)
        self._file = file
        self._source = file.source(self.line_id)

    @cached_property
    def _read(self) -> ReadStory:
        return ReadStory.of(self._file.files, self._file.sources)

    @cached_property
    def _nodes(self) -> list[tree.Node]:
        nodes = self._read.script.story.nodes.values()
        return [node for node in nodes if self._holds(node.span.place)]

    @cached_property
    def _rehearsed(self) -> tuple[ReadStory, list[Key]]:
        """The story to play, and the other nodes that were emptied since they have a fault."""
        errors = (each for each in self._read.faults if each.code not in WARNINGS)
        places = [each.place for each in errors if each.place]
        if not places or any(map(self._holds, places)):
            return self._read, []
        files, emptied = {}, list[Key]()
        for path in dict.fromkeys(place.path for place in places):
            if isinstance(file := self._file_at(path), NodeFile):
                rows = {place.line for place in places if place.path == path}
                texts = {key: text for key in file if (text := _emptied(file.source(key), rows))}
                files[path] = file.with_nodes(texts)
                emptied += texts
        read = ReadStory.of(self._file.files, self._file.beside(files).sources)
        is_sound = all(each.code in WARNINGS for each in read.faults)
        return (read, emptied) if is_sound else (self._read, [])

    def playables(self) -> list[Playable]:
        return [Playable("", self._start)]

    def _start(self) -> Dialogue:
        script = self._rehearsed[0].playable()
        if not self._nodes:
            raise UsageError("there is no node here to play")
        options: Options = {**self.options, "functions": stand_ins(script.story)}
        state = story_state(script.story, self.entries.sound)
        return Dialogue(script[self._nodes[0].name], state=state, seed=0, **options)

    def _judge_entry(self, entry: str) -> str | None:
        story_state(self._read.script.story, [entry])
        return why_unread_in_story(entry, self._read.script)

    def _panes(self, painter: ImagePainter) -> list[Json]:
        shown = pane("", lambda: (self._read.setup(self.options), self.playables()), painter)
        if emptied := excerpt(", ".join(map(str, self._rehearsed[1]))):
            remark = f"Played as if empty, until a fault there is mended: {emptied}."
            shown["message"] = shown["message"] or remark
        shown["message"] = shown["message"] or self._unmet_when()
        return [shown]

    def _unmet_when(self) -> str | None:
        with suppress(SetTextError):  # The findings name a fault in it.
            evaluator = evaluator_for(self._rehearsed[0].playable().story, self.entries.sound)
            if not all(map(evaluator.holds, self._nodes[0].when)):
                return _UNMET
        return None

    def _guard(self) -> str:
        return "Yarn"

    def findings(self) -> Iterator[Json]:
        codes = read_config(self.script.settings).codes
        found = dict.fromkeys(self._read.findings(self._read.setup(self.options)))
        for finding in sorted(found, key=lambda each: each.reading_order):
            if finding.rule.code in codes and self._holds(finding.place):
                yield finding_json(finding, self._source.offset_of(finding.place) or 0)

    def _holds(self, place: Place) -> bool:
        down = (place.line or 0) - self._source.line
        return place.path == self._source.path and 0 <= down <= self.text.count("\n")

    def _links(self) -> Iterator[Json]:
        ways = dict.fromkeys(way for node in self._nodes for way in _ways(node.body, ""))
        for label, title in ways:
            for target in self._read.written.titles.get(title, ()):
                if link := self._link_to(label, target):
                    yield link

    def _sources(self) -> Iterator[Json]:
        titles = {node.title for node in self._nodes}
        for node in self._read.written.nodes.values():
            label = next((label for label, title in _ways(node.body, "") if title in titles), None)
            if label and (link := self._link_to(label.replace("on to", "on here"), node)):
                yield link

    def _link_to(self, label: str, node: tree.Node) -> Json | None:
        """A node's id is not always its title: not in a group, nor while that is being retyped."""
        place = node.span.place
        if not (file := self._file_at(place.path)):
            return None
        above = [each for each in file if file.source(each).line <= (place.line or 0)]
        if not (above and (link := self._link(label, place.path, above[-1]))):
            return None
        holder = file.source(above[-1])
        start = holder.offset_of(place) or 0
        if not _END.search(holder.text, 0, start) and link["id"].partition(" (")[0] == node.title:
            return link
        # Until it is saved, it is part of the text in which it was typed.
        own = Text(_END.split(holder.text[start:])[0], file).gist
        return link | own | {"name": f"{node.title} (unsaved)", "hit": {"range": [start, start]}}

    def _file_at(self, path: str) -> Script | None:
        name = self.workspace.name_of(path, self.language)
        return self.workspace.script(name, self.language) if name else None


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


def _ways(block: tree.Block, cause: str) -> Iterator[tuple[str, str]]:
    """Yield each title that is named, after the option and conditions that lead there."""
    for statement in block:
        match statement:
            case tree.Jump(tree.Literal(title), is_detour):
                yield cause or ("Makes a detour" if is_detour else "Goes on to"), str(title)
            case tree.Options(items):
                for item in items:
                    yield from _ways(item.body, f"“{words_in_line(item.line).start}”")
            case tree.LineGroup(items):
                for item in items:
                    yield from _ways(
                        item.body, cause or f"After “{words_in_line(item.line).start}”"
                    )
            case tree.If(clauses):
                for clause in clauses:
                    when = _spelt(clause.condition)
                    joined = f"{cause}, {when[0].lower()}{when[1:]}" if cause else when
                    yield from _ways(clause.body, joined)


def _spelt(condition: tree.Condition | None) -> str:
    if condition is None:
        return "Otherwise"
    found = _TEST.match(condition.span.source.text, condition.span.start)
    test = found[1].strip() if found else ""
    if condition.once is None:
        return f"If {test}"
    return f"The first time that {test}" if test else "The first time"
