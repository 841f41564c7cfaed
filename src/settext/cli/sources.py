"""The lines that `play`, `wrap` and `render` show, and dialogues for them.

They come from a file, a folder, `--text`, standard input, or the demo.
"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from settext.cli.options import (
    add_layout_arguments,
    heading,
    layout_options,
    one_path,
    standard_input,
)
from settext.cli.output import note, report
from settext.core.errors import FileError, UsageError, excerpt, first_few
from settext.core.source import Place, Source
from settext.core.state import State
from settext.markup.values import Role
from settext.project.project import Project
from settext.runtime.assignments import state_from, why_inapplicable, why_unread
from settext.runtime.options import DialogueOptions, make_setup, options_for
from settext.runtime.reading import Reading
from settext.runtime.wrap import read
from settext.script.links import role_of
from settext.script.script import Script, ScriptLine, demo_script
from settext.script.texts import ScriptText, shown_texts, worst_place

if TYPE_CHECKING:
    from settext.runtime.dialogue import Dialogue
    from settext.script.script import StoryScript


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        metavar="FILE_OR_FOLDER",
        help="a line file, a TOML script, a Yarn story, a folder, or - for standard input",
    )
    parser.add_argument(
        "--id",
        "--line",
        dest="line",
        metavar="ID",
        help="one text, by its id: 3 (ids count from 0), shop, -1 (common) or Map:3; or a node",
    )
    parser.add_argument("--text", help="this markup; with a file, its jumps lead there")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="state, such as flag.5=true, var.0=25, string.0=Mira, money=40 or items=1,2; "
        "in Yarn, gold=12",
    )
    parser.add_argument("--catalog", metavar="FILE", help="show the words of this translation")
    parser.add_argument("--seed", type=int, help="for random jumps and moving letters")
    parser.add_argument(
        "--role",
        choices=[role.value for role in Role if role is not Role.CALL],
        help="what to show the line as (default: as the script uses it)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_layout_arguments(parser)


def pick_lines(arguments: Namespace) -> "PickedLines":
    if arguments.text is not None and arguments.line is not None:
        raise UsageError("give --text or --id, not both")
    source = arguments.source = arguments.source and one_path(arguments.source)
    project = Project((), layout_options(arguments), arguments.encoding, arguments.base)
    if source == "-":
        script = standard_input(project)
    elif source and project.is_story(Path(source)):
        if arguments.text is not None or arguments.role:
            raise UsageError("--text and --role are for SetText; in a story, --id picks a node")
        return PickedNodes(project.files_of_story(Path(source)).read(project.loader), arguments)
    elif source:
        script = project.script(Path(source))
    else:
        script = demo_script() if arguments.text is None else project.loader.loose([], "<script>")
    return PickedLines(script, arguments)


class PickedLines:
    """The lines of a SetText script that the arguments pick."""

    _NOUN = "id"

    def __init__(self, script: Script, arguments: Namespace) -> None:
        self.script, self.arguments = script, arguments
        self.options: DialogueOptions = {**layout_options(arguments), "catalog": arguments.catalog}
        self.setup = make_setup(**self.options | {"script": script})
        self.options["catalog"] = self.setup.catalog  # So that it is read once.
        self._scripts: dict[str, Script] = {}
        self.state = self._state(arguments.set)

    def _state(self, assignments: list[str]) -> State:
        """Say when a `--set` can make no difference. The command runs all the same."""
        state, setup = state_from(assignments), self.setup
        for assignment in assignments:
            flag = f"--set {excerpt(assignment)}"
            scripts = chain(
                [Script([self.arguments.text or ""]), setup.script], setup.script.neighbours()
            )
            if cause := why_inapplicable(assignment, setup.rules):
                report(UsageError(f"{flag} cannot apply: {cause}"), "warning")
            elif remark := why_unread(assignment, scripts, setup.binder):
                note(f"{flag}: {remark}")
        return state

    @property
    def is_one_line(self) -> bool:
        return self.arguments.text is not None or self.arguments.line is not None

    def first(self) -> ScriptText:
        """Return what to play: the line asked for, else `start`, else the first."""
        if self.is_one_line:
            return next(self.texts())
        if not len(self.script):
            raise FileError("it has no lines; pick one with --id", Place(self.script.path))
        start = "start" if "start" in self.script else next(iter(self.script))
        return self._shown(self.script[start])[0]

    def texts(self) -> Iterator[ScriptText]:
        """Yield the line asked for, or else every line that is not empty. Rows come as fields."""
        if self.arguments.text is not None:
            yield ScriptText(Source(self.arguments.text))
        elif self.is_one_line:
            yield from self._shown(self.script[self.arguments.line])
        else:
            for script in self._own_scripts():
                for line in filter(None, map(script.__getitem__, script)):
                    yield from self._shown(line)

    def _own_scripts(self) -> list[Script]:
        """Of a game folder, return the common lines and the maps, unless they are the base's."""
        script, folder = self.script, self.script.folder
        if not (folder and os.path.isdir(self.arguments.source)):
            return [script]
        maps = [script.map(name) for name, it in folder.maps.items() if not folder.is_from_base(it)]
        return maps if folder.is_from_base(script.path) else [script, *maps]

    def _shown(self, line: ScriptLine) -> list[ScriptText]:
        script, binder = line.script, self.setup.binder
        self._scripts[line.source.path] = script
        if line.source.path != script.path:  # A common line, played as from this map.
            return [ScriptText(line.source, role=role_of(line.source, script, binder))]
        texts = shown_texts(script, binder, script.id_of(line.source))
        return [worst_place(text, lambda each: self.reading(each).boxes) for text in texts]

    def line(self, text: ScriptText) -> ScriptLine:
        return ScriptLine.of(text.source, self._scripts.get(text.source.path, self.script))

    def role(self, text: ScriptText) -> Role:
        return Role(self.arguments.role or text.role)

    def _options_for(self, text: ScriptText, overrides: DialogueOptions) -> DialogueOptions:
        return options_for(text._replace(role=self.role(text)), self.options | overrides)

    def dialogue(self, text: ScriptText, **overrides: Unpack[DialogueOptions]) -> "Dialogue":
        from settext.runtime.dialogue import Dialogue  # `wrap` needs nothing for playing.

        state, seed, role = self.state.copy(), self.arguments.seed, self.role(text)
        options = self._options_for(text, overrides)
        return Dialogue(self.line(text), state=state, seed=seed, role=role, **options)

    def reading(self, text: ScriptText) -> Reading:
        options = self._options_for(text, {})
        return read(self.line(text), self.state, self.arguments.seed, self.role(text), options)

    def heading(self) -> str:
        is_loose = self.arguments.source and not self.script.folder and not self.arguments.rules
        return heading(self.setup, offer_other=bool(is_loose) and not self.script.is_story)

    def name(self, text: ScriptText) -> str:
        path, line_id = Path(text.source.path), text.source.line_id
        return "text" if line_id is None else f"{path.name} {self._NOUN} {line_id}"


class PickedNodes(PickedLines):
    """The node that the arguments pick, or else those of the Yarn files that they name."""

    _NOUN = "node"

    def __init__(self, script: "StoryScript", arguments: Namespace) -> None:
        # Yarn is slow to load, so this class imports it only when it is used.
        from settext.runtime.stub_host import stand_ins

        self._story = script.playable()
        nodes = script.story.nodes.values()
        self._nodes = [node for node in nodes if node.span.source.path in script.asked]
        super().__init__(script, arguments)
        self.options["functions"] = functions = stand_ins(script.story)
        if functions:
            names = first_few(list(functions))
            note(f'with no game here, its functions give false, 0 or "": {names}')

    def _state(self, assignments: list[str]) -> State:
        from settext.runtime.stub_host import story_state, why_unread_in_story

        state = story_state(self._story.story, assignments)
        for assignment in assignments:
            if remark := why_unread_in_story(assignment, self.script):
                note(f"--set {excerpt(assignment)}: {remark}")
        return state

    def first(self) -> ScriptText:
        from settext.yarn.loading import START

        titles = [self.arguments.line] if self.is_one_line else [it.title for it in self._nodes]
        if not titles:
            raise FileError("it has no nodes", Place(self.script.path))
        return ScriptText(self.script.source(START if START in titles else titles[0]))

    def texts(self) -> Iterator[ScriptText]:
        from settext.runtime.stub_host import without_jumps

        if not self.is_one_line:
            whole = self._story
            apart = type(whole)(without_jumps(whole.story), whole.path, whole.settings)
            self._scripts = dict.fromkeys(apart.story.paths, apart)
        names = [self.arguments.line] if self.is_one_line else [it.name for it in self._nodes]
        return (ScriptText(self.script.source(name)) for name in names)
