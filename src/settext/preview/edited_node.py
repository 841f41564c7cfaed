"""One node of a Yarn story as it stands in the page's editor."""

from collections.abc import Iterator, Mapping

from settext.check.config import read_config
from settext.check.stories import ReadStory
from settext.draw.pictures import ImagePainter
from settext.engine.dialogue import Dialogue
from settext.engine.rehearsal import stand_ins, story_state
from settext.engine.setup import Options
from settext.markup.errors import UsageError
from settext.markup.source import Place, as_key
from settext.preview.editing import FINDINGS_SHOWN, Json, pane
from settext.preview.nodes import NodeFile, gist
from settext.preview.workspace import Workspace
from settext.yarn import tree


class EditedNode:
    def __init__(self, workspace: Workspace, request: Mapping[str, str], file: NodeFile) -> None:
        self.workspace, self.request, self.script = workspace, request, file
        self.language = request.get("language", "")
        self.line_id = as_key(request.get("line", ""))
        if self.line_id not in file:
            raise UsageError(f"{file.name} has no node {self.line_id}")
        self.text = request.get("text", file[self.line_id])
        self._source = file.source(self.line_id)._replace(text=self.text)
        self.options: Options = {**workspace.options}
        if self.language:
            self.options["language"] = self.language

    def describe(self, painter: ImagePainter) -> Json:
        read = self._read()
        setup = read.setup(self.options)
        codes = read_config(self.script.settings).codes
        findings = [
            {**finding.as_json(), "offset": self._offset(finding.place)}
            for finding in sorted(read.findings(setup), key=lambda it: it.reading_order)
            if finding.rule.code in codes and self._holds(finding.place)
        ]
        return {
            "panes": [pane("", lambda: (setup, [self._dialogue(read)]), painter)],
            "guard": "Yarn",
            "findings": findings[:FINDINGS_SHOWN],
            "fixed": None,
            "links": list(self._links(read.script.story)),
        }

    def dialogue(self) -> Dialogue:
        return self._dialogue(self._read())

    def _read(self) -> ReadStory:
        return ReadStory.of(self.script.files, self.script.sources_with(self.line_id, self.text))

    def _dialogue(self, read: ReadStory) -> Dialogue:
        script = read.playable()
        if not (nodes := self._nodes(script.story)):
            raise UsageError("there is no node here to play")
        assignments = filter(str.strip, self.request.get("state", "").splitlines())
        options: Options = {**self.options, "functions": stand_ins(script.story)}
        state = story_state(script.story, assignments)
        return Dialogue(script[nodes[0].name], state=state, seed=0, **options)

    def _nodes(self, story: tree.Story) -> list[tree.Node]:
        return [node for node in story.nodes.values() if self._holds(node.span.place)]

    def _holds(self, place: Place) -> bool:
        down = (place.line or 0) - self._source.line
        return place.path == self._source.path and 0 <= down <= self.text.count("\n")

    def _offset(self, place: Place) -> int:
        return self._source.offset_of(place) or 0

    def _links(self, story: tree.Story) -> Iterator[Json]:
        jumps = {
            (jump.detour, jump.target.value): None
            for node in self._nodes(story)
            for jump in tree.walk(node.body)
            if isinstance(jump, tree.Jump) and isinstance(jump.target, tree.Literal)
        }
        for is_detour, title in jumps:
            for target in story.titles.get(str(title), ())[:1]:
                if name := self.workspace.name_of(target.span.source.path, self.language):
                    file = self.workspace.script(name, self.language)
                    if target.title in file:
                        label = f"{'detour' if is_detour else 'jump'} {title}"
                        text = gist(file, target.title)[:80]
                        yield {"label": label, "file": name, "id": title, "text": text}
