"""Opens the story that a catalogue translates, if its source is one."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from settext.building.target import setups_of
from settext.engine.setup import Options, Setup
from settext.script.script import is_story
from settext.script.settings import Settings, find_settings
from settext.translation.records import Document

if TYPE_CHECKING:
    from settext.yarn.tree import Story


def settings_at(path: Path, base: str | None) -> Settings:
    return find_settings(path if os.path.isdir(path) else path.parent, base)


def names_story(path: Path, base: str | None) -> bool:
    return is_story(path, settings_at(path, base))


def story_and_setup(
    path: Path,
    catalog: str,
    document: Document,
    options: Options,
    encoding: str | None,
    base: str | None,
) -> tuple["Story", Path, Setup]:
    """Return the whole story that a path is part of, and the folder that its files are named from.

    The setup says how its translation is shown, under the settings by its catalogue.
    """
    from settext.check.stories import ReadStory
    from settext.check.story_files import story_at, with_catalogued

    found = story_at(path)
    files, root = with_catalogued(found, (each.file for each in document.records if each.file))
    whole = found._replace(project=found.project._replace(files=files))
    script = ReadStory.of(whole, whole.sources(encoding)).playable()
    settings = find_settings(Path(catalog).parent, base)
    options = {**options, "rules": options.get("rules", "fit")}
    return script.story, root, setups_of(script, options, settings)[1]
