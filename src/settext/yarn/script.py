"""A story as a `Script`, whose lines are its nodes by title."""

import os
from pathlib import Path

from settext.markup.errors import MissingLineError, excerpt
from settext.markup.source import Key, Source
from settext.script.script import Script
from settext.script.settings import Settings
from settext.yarn.loading import load_story
from settext.yarn.tree import Story


class StoryScript(Script):
    """The text of each line is the node's title, which is all that `Dialogue` needs."""

    is_story = True

    def __init__(
        self, story: Story, path: str = "<story>", settings: Settings | None = None
    ) -> None:
        super().__init__()
        self.story, self.path = story, path
        self.settings = settings or Settings()
        if story.language and "language" not in self.settings.options:
            options = {**self.settings.options, "language": story.language}
            self.settings = self.settings._replace(options=options)
        self._lines = {
            title: Source(title, *_start_of(nodes[0].span.source), title)
            for title, nodes in story.titles.items()
        }

    def source(self, line_id: Key) -> Source:
        if line_id not in self:
            cause = f"{self.name} has no node {excerpt(repr(line_id))}{self._hint(line_id)}"
            raise MissingLineError(cause)
        return super().source(line_id)


def _start_of(source: Source) -> tuple[str, int, int]:
    return source.path, source.line, 1


def open_story(path: Path, settings: Settings, encoding: str | None) -> StoryScript:
    """Open a `.yarn` file, a `.yarnproject`, or a folder of either."""
    encoding = encoding or settings.encoding
    script = StoryScript(load_story(path, encoding=encoding), os.fspath(path), settings)
    script.encoding = encoding
    return script
