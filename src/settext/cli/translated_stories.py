"""Opens the story that `extract`, `build` or `check --against` is given, if it is one."""

import os
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from settext.building.target import setups_of
from settext.engine.setup import Options, Setup
from settext.script.script import Script, is_story
from settext.script.settings import find_settings

if TYPE_CHECKING:
    from settext.yarn.script import StoryScript
    from settext.yarn.tree import Story


def names_story(path: Path, arguments: Namespace) -> bool:
    folder = path if os.path.isdir(path) else path.parent
    return is_story(path, find_settings(folder, arguments.base))


def story_and_setup(
    path: Path, catalog: str, options: Options, arguments: Namespace
) -> tuple["Story", Setup]:
    """Return the story, and how its translation is shown under the settings by its catalogue."""
    script = cast("StoryScript", Script.load(path, encoding=arguments.encoding))
    settings = find_settings(Path(catalog).parent, arguments.base)
    options = {**options, "rules": options.get("rules", "fit")}
    return script.story, setups_of(script, options, settings)[1]
