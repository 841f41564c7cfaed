"""The files that a tool works on. Every command and the editor open them through a `Project`.

It finds the scripts and stories under some paths, and opens each when it is first asked for. A file
is read once, so a project is a snapshot. `with_unsaved` lays an editor's texts over it, and a
`Watch` says when the disk has changed, so that it is time to make a new one.

`make_setup` decides which option wins. The tools only add to what it is given: a default for the
rules, and for a translation, the settings and the slot of the place where it goes.
"""

import os
import re
from collections.abc import Collection, Container, Iterable, Mapping
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from settext.bugfables.folders import LanguageFolder, folder_around, folders_within, slot_around
from settext.bugfables.names import slot_number
from settext.core.errors import FileError, UsageError
from settext.core.languages import GAME_LANGUAGES, language_fault, language_tag
from settext.markup.commands import COMMANDS
from settext.markup.setup import Setup
from settext.project.discovery import ScriptFinder, no_script_error
from settext.runtime.options import DialogueOptions, make_setup
from settext.script.recognition import Reason, has_script_name, holds_commands
from settext.script.script import Loader, Script, wanted_slot
from settext.script.settings import Settings
from settext.yarn.faults import Speller

# The Yarn parser is imported where it is needed, to keep it out of start-up.
if TYPE_CHECKING:
    from settext.project.story_files import StoryFiles
    from settext.script.script import StoryScript


class Project:
    def __init__(
        self,
        paths: Iterable[Path] = (),
        options: DialogueOptions | None = None,
        encoding: str | None = None,
        base: str | None = None,
        *,
        known_names: Container[str] = (),
        leaving_out: Collection[Path] = (),
    ) -> None:
        """`known_names` are further file names to trust, in lower case and without their ending."""
        self.paths = list(paths)
        self.options: DialogueOptions = options or {}
        self.loader = Loader(encoding, base)
        found = ScriptFinder(self.loader, known_names)
        self.faults = found.faults
        """Of what could not be looked into."""
        for path in self.paths:
            try:
                found.add(path, leaving_out or self._other_languages(path))
            except FileError as error:
                self.faults.append(error)
        self._search_faults = tuple(self.faults)
        self._not_scripts = found.passed_over
        self.script_files = list(found.scripts)
        """The SetText files."""
        self.story_files = found.story_files
        """The Yarn files and Yarn projects."""
        self._folders = found.scripts
        self._scripts: dict[Path, Script] = {}
        self._homes: dict[LanguageFolder, Script] = {}
        self._stories: dict[StoryFiles, StoryScript] = {}
        self._texts: dict[StoryFiles, dict[str, str]] = {}

    def _other_languages(self, path: Path) -> list[Path]:
        """In a data folder, the language picks a folder; it would make no sense for the rest."""
        wanted = wanted_slot(self.options)
        if wanted is None or not os.path.isdir(path) or len(folders := folders_within(path)) < 2:
            return []
        others = [each.path for each in folders if each.slot != language_tag(wanted)]
        if len(others) == len(folders):
            cause = f"{path} has no folder for the language '{wanted}'; name a slot"
            raise UsageError(language_fault(language_tag(wanted)) or cause)
        return others

    def require_scripts(self) -> None:
        """Refuse paths that gave no SetText file, or that could not be searched whole."""
        if self.faults:
            raise self.faults[0]
        if not self.script_files:
            raise no_script_error(self.passed_over.values(), str(self.paths[0]))

    @cached_property
    def stories(self) -> list["StoryFiles"]:
        """The Yarn files, grouped. A faulty Yarn project joins `faults`."""
        if not self.story_files:
            return []
        from settext.project.story_files import stories_among

        return stories_among(self.story_files, self.loader, self.faults)

    @cached_property
    def story_of(self) -> dict[Path, "StoryFiles"]:
        return {file: story for story in self.stories for file in story.asked}

    @property
    def passed_over(self) -> dict[Path, Reason]:
        """A Yarn project may make a story of a file that is no script by its name."""
        return {it: why for it, why in self._not_scripts.items() if it not in self.story_of}

    @property
    def files(self) -> list[Path]:
        """The SetText files, and then the Yarn files."""
        return [*self.script_files, *self.story_of]

    def settings(self, path: Path) -> Settings:
        return self.loader.settings_at(path)

    def is_story(self, path: Path) -> bool:
        return path not in self._folders and self.loader.is_story(path)

    def needs_build(self, path: Path) -> bool:
        """Say whether a translation of this is files of its own, and not only a catalog."""
        return not self.is_story(path)

    def script(self, path: Path) -> Script:
        """Open any file or folder. A Yarn file gives its whole story, as far as it can be read."""
        if path not in self._scripts:
            if member := self._folders.get(path):
                self._scripts[path] = self._in_folder(*member)
            elif self.is_story(path):
                self._scripts[path] = self.story(self.files_of_story(path))
            else:
                self._scripts[path] = self.loader.script(path, wanted_slot(self.options))
        return self._scripts[path]

    def _in_folder(self, folder: LanguageFolder, key: str) -> Script:
        if folder not in self._homes:
            self._homes[folder] = self.loader.home(folder, self.loader.settings(folder.path))
        home = self._homes[folder]
        return home.neighbour(key) or home

    def files_of_story(self, path: Path) -> "StoryFiles":
        """Return the story that a file is part of, or that a folder or a Yarn project holds."""
        from settext.project.story_files import stories_at

        return self.story_of.get(path) or stories_at([path], self.loader)[0]

    def story(self, files: "StoryFiles") -> "StoryScript":
        if files not in self._stories:
            self._stories[files] = files.read(self.loader)
        return self._stories[files]

    def story_texts(self, files: "StoryFiles") -> Mapping[str, str]:
        """Return the text of each file by its path, with nothing parsed."""
        if files not in self._texts:
            self._texts[files] = {each.path: each.text for each in files.sources(self.loader)}
        return self._texts[files]

    def setup(self, path: Path) -> Setup:
        return guarding_setup(self.script(path), self.options)

    def with_unsaved(self, texts: Mapping[Path, str]) -> "Project":
        """Return this project as it would be with these texts in those scripts and stories."""
        other = copy(self)
        other.loader = self.loader.with_unsaved(texts)
        other._scripts, other._homes, other._stories, other._texts = {}, {}, {}, {}
        if any(path.suffix.lower() == ".yarn" for path in texts):  # A new jump may link a file.
            other.faults = list(self._search_faults)
            new = [it for it in texts if it.suffix.lower() == ".yarn" and not os.path.lexists(it)]
            joining = {it: top for top in self.paths for it in new if top in it.parents}
            other.story_files = self.story_files | joining
            for grouped in ("stories", "story_of"):
                vars(other).pop(grouped, None)
        return other


def is_script(path: Path, text: str) -> bool:
    """Say whether a file that an editor has open, with this text, is one of dialogue."""
    if path.suffix.lower() == ".yarn" or not path.name:
        return bool(path.name)
    speller = Speller(COMMANDS)  # A new file's only command may be the misspelt one.
    text = re.sub(r"(?<=\|)\w{4,}", lambda word: speller.nearest(word[0]) or word[0], text)
    try:
        return not ScriptFinder(Loader(), ()).reason_against(path, folder_around(path), False, text)
    except FileError:  # Its settings cannot be read, which its findings will say.
        return has_script_name(path) and holds_commands(text, COMMANDS)


def guarding_setup(script: Script, options: DialogueOptions) -> Setup:
    """Checks guard against the game, so a loose line file is taken under `game` too."""
    given: DialogueOptions = {**options, "script": script}
    return make_setup(None if script.is_toml or script.is_story else {"rules": "game"}, **given)


def heading(setup: Setup, *, offer_other: bool = False) -> str:
    """Name the rules and language in force."""
    text = f"rules: {setup.rules.name}, language: {setup.area.language}"
    if setup.game.slot != setup.area.language:
        text += f", slot: Dialogues{slot_number(setup.game.slot)}"
    other = {"fit": "game predicts Bug Fables", "game": "fit is for your own game"}
    return f"{text} (--rules {other[setup.rules.name]})" if offer_other else text


def translation_setups(
    script: Script, options: DialogueOptions, own: Settings
) -> tuple[Setup, Setup]:
    """Return how a script is read, and how its translation is shown under its `own` settings."""
    shown = script.beside({})
    shown.settings = _over(script.settings, own)
    language, slot = options.get("language"), options.get("slot")
    if language is None:
        language = shown.settings.options.get("language")
    if not slot and language is not None:
        # A language that the game lacks takes the place of the one that it is made from.
        own_slot = script.folder.slot if script.folder else None
        slot = language if language_tag(language) in GAME_LANGUAGES else own_slot
    setup = guarding_setup(shown, {**options, "language": language, "slot": slot})
    return guarding_setup(script, {"rules": setup.rules.name}), setup


def _over(source: Settings, own: Settings) -> Settings:
    """Return the translation's settings over the source's, whose language is not its own."""
    if own.path in (None, source.path):
        return source
    kept = {name: each for name, each in source.options.items() if name not in ("language", "slot")}
    commands = {**kept.get("commands", {}), **own.options.get("commands", {})}
    return own._replace(
        options={**kept, **own.options, "commands": commands},
        check=own.check or source.check,
        voice=own.voice or source.voice,
        nearest_letters=(source if own.nearest_letters is None else own).nearest_letters,
        game_fonts={**source.game_fonts, **own.game_fonts},
    )


def slot_of_build(options: DialogueOptions, out: Path, settings: Settings) -> str | None:
    """Return the slot that is named for a build. Its folder's name and `--slot` must agree."""
    by_name, given = slot_around(out), options.get("slot")
    wanted = given if given is not None else by_name or settings.options.get("slot")
    if wanted is None:
        return None
    slot = make_setup(slot=wanted, rules="game").game.slot
    if by_name and slot != by_name:
        raise UsageError(f"{out} is in slot {slot_number(by_name)}, and --slot says {given}")
    return slot
