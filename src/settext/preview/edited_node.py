"""One node of a Yarn story as it stands in the page's editor."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from settext.check.config import read_config
from settext.check.stories import ReadStory
from settext.check.unread import why_unread_in_story
from settext.draw.pictures import ImagePainter
from settext.engine.dialogue import Dialogue
from settext.engine.rehearsal import stand_ins, story_state
from settext.engine.setup import Options
from settext.markup.errors import UsageError
from settext.markup.source import Place
from settext.preview.edited import Edited
from settext.preview.node_words import words_in_line
from settext.preview.nodes import NodeFile
from settext.preview.panes import Json, Playable, finding_json, pane
from settext.yarn import tree

if TYPE_CHECKING:
    from settext.preview.workspace import Workspace

_TEST = re.compile(r"(?:<<)?\s*(?:once\s+)?(?:else)?if\b(.*?)>>")


class EditedNode(Edited):
    def __init__(self, workspace: "Workspace", request: Mapping[str, str], file: NodeFile) -> None:
        super().__init__(workspace, request, file)
        self._file = file
        self._source = file.source(self.line_id)._replace(text=self.text)

    @cached_property
    def _read(self) -> ReadStory:
        return ReadStory.of(self._file.files, self._file.sources_with(self.line_id, self.text))

    @cached_property
    def _nodes(self) -> list[tree.Node]:
        nodes = self._read.script.story.nodes.values()
        return [node for node in nodes if self._holds(node.span.place)]

    def playables(self) -> list[Playable]:
        return [Playable("", self._start)]

    def _start(self) -> Dialogue:
        script = self._read.playable()
        if not self._nodes:
            raise UsageError("there is no node here to play")
        options: Options = {**self.options, "functions": stand_ins(script.story)}
        state = story_state(script.story, self.entries.sound)
        return Dialogue(script[self._nodes[0].name], state=state, seed=0, **options)

    def _judge_entry(self, entry: str) -> str | None:
        story_state(self._read.script.story, [entry])
        return why_unread_in_story(entry, self._read.script.story)

    def _panes(self, painter: ImagePainter) -> list[Json]:
        return [pane("", lambda: (self._read.setup(self.options), self.playables()), painter)]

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
        if not (name := self.workspace.name_of(place.path, self.language)):
            return None
        file = self.workspace.script(name, self.language)
        above = [each for each in file if file.source(each).line <= (place.line or 0)]
        return self._link(label, place.path, above[-1]) if above else None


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
