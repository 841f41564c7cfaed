"""The files that a tool works on. Every command and the editor open them through a `Project`.

It finds the scripts and stories under some paths, and opens each when it is first asked for. A file
is read once, so a project is a snapshot: to see a change on disk, make a new one.
"""

from collections.abc import Collection, Container, Iterable, Mapping
from copy import copy
from functools import cached_property
from pathlib import Path

from settext.bugfables.folders import LanguageFolder
from settext.core.errors import FileError
from settext.project.discovery import Targets, guarding_setup
from settext.project.story_files import StoryFiles, stories_among, story_at
from settext.runtime.options import Options
from settext.runtime.setup import Setup
from settext.script.script import Loader, Script
from settext.yarn.script import sources_of


class Project:
    def __init__(
        self,
        paths: Iterable[Path] = (),
        options: Options | None = None,
        encoding: str | None = None,
        base: str | None = None,
        *,
        known_names: Container[str] = (),
        leaving_out: Collection[Path] = (),
    ) -> None:
        """`known_names` are further file names to trust, in lower case and without their ending."""
        self.options: Options = options or {}
        self._loader = Loader(encoding, base)
        self._found = found = Targets(encoding, known_names, base)
        for path in paths:
            found.add(path, leaving_out=leaving_out)
        self.passed_over = found.passed_over
        self.faults: list[FileError] = found.faults
        """Of what could not be looked into."""
        self._scripts: dict[Path, Script] = {}
        self._homes: dict[Path, Script] = {}

    @property
    def files(self) -> list[Path]:
        """The SetText files, and then the Yarn files."""
        return [*self._found.openers, *self._stories]

    @cached_property
    def _stories(self) -> dict[Path, StoryFiles]:
        stories = stories_among(self._found.story_files, self.faults.append)
        return {file: story for story in stories for file in story.asked}

    def script(self, path: Path) -> Script:
        """Open any file or folder. A Yarn file gives its whole story, as far as it can be read."""
        if path not in self._scripts:
            if language := self._found.languages.get(path):
                self._scripts[path] = self._in_language(path, language)
            elif self._loader.is_story(path):
                story = self._stories.get(path) or story_at(path)
                sources = sources_of(story.project.files, story.home, self._loader)
                script = story.script(sources, self._loader.settings(story.home))
                self._scripts |= dict.fromkeys([path, *story.asked], script)
            else:
                wanted = self.options.get("slot") or self.options.get("language")
                self._scripts[path] = self._loader.script(path, wanted)
        return self._scripts[path]

    def _in_language(self, path: Path, language: Path) -> Script:
        if language not in self._homes:
            settings = self._loader.settings(language)
            folder = LanguageFolder(language, settings.base)
            self._homes[language] = self._loader.home(folder, settings)
        home = self._homes[language]
        assert home.folder
        if home.folder.tables.get(path.stem.lower()) == path:
            return home.table(path.stem) or home
        return home.map(home.folder.map_key(path))

    def setup(self, path: Path) -> Setup:
        """Return a file's script with the options under which the tools judge it."""
        return guarding_setup(self.script(path), self.options)

    def with_unsaved(self, files: Mapping[Path, bytes]) -> "Project":
        """Return this project as it would be with these bytes in those scripts and stories."""
        other = copy(self)
        other._loader, other._scripts, other._homes = self._loader.with_unsaved(files), {}, {}
        return other
