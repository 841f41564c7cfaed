"""A Yarn story as `play`, `wrap` and `render` open it."""

from argparse import Namespace
from pathlib import Path

from settext.check.findings import first_few
from settext.check.stories import ReadStory
from settext.check.unread import why_unread_in_story
from settext.cli.output import note
from settext.core.errors import FileError, UsageError, excerpt
from settext.core.source import Place
from settext.project.story_files import story_at
from settext.runtime.stub_host import stand_ins, story_state, without_jumps
from settext.script.texts import ScriptText
from settext.yarn.script import StoryScript
from settext.yarn.titles import START


class OpenStory:
    def __init__(self, arguments: Namespace) -> None:
        if arguments.text is not None or arguments.role:
            raise UsageError("--text and --role are for SetText; in a story, --id picks a node")
        files = story_at(Path(arguments.source))
        self.script = ReadStory.of(files, files.sources(arguments.encoding)).playable()
        story, asked = self.script.story, set(map(str, files.asked))
        self.state = story_state(story, arguments.set)
        for assignment in arguments.set:
            if remark := why_unread_in_story(assignment, self.script):
                note(f"--set {excerpt(assignment)}: {remark}")
        self.functions = stand_ins(story)
        if self.functions:
            names = first_few(list(self.functions))
            note(f'with no game here, its functions give false, 0 or "": {names}')
        nodes = [node for node in story.nodes.values() if node.span.source.path in asked]
        self._names, self._titles = [it.name for it in nodes], [it.title for it in nodes]
        if arguments.line is not None:
            self._names = self._titles = [arguments.line]

    def nodes(self) -> list[ScriptText]:
        """Return the node asked for, or else those of the files asked for."""
        return [ScriptText(self.script.source(name)) for name in self._names]

    def node_by_node(self) -> StoryScript:
        return StoryScript(without_jumps(self.script.story), self.script.path, self.script.settings)

    def first(self) -> ScriptText:
        if not self._titles:
            raise FileError("it has no nodes", Place(self.script.path))
        return ScriptText(self.script.source(START if START in self._titles else self._titles[0]))
