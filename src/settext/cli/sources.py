"""Where the text comes from: a file, a folder, `--text`, standard input, or the demo."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from settext.bugfables.folders import LanguageFolder
from settext.bugfables.names import slot_number
from settext.bugfables.worst_area import worst_place
from settext.cli.options import add_layout_arguments, layout_options, one_path, wanted_folder
from settext.core.errors import FileError, UsageError
from settext.core.files import decode, read_stream
from settext.core.source import Place, Source
from settext.markup.values import Role
from settext.runtime.options import Options, make_setup, options_for
from settext.runtime.reading import Reading
from settext.runtime.setup import Setup
from settext.runtime.stub_host import state_from
from settext.runtime.wrap import read
from settext.script.demo import demo_script
from settext.script.formats import split_lines
from settext.script.links import role_of
from settext.script.script import Script, ScriptLine, is_story
from settext.script.settings import find_settings
from settext.script.texts import ScriptText, shown_texts

if TYPE_CHECKING:
    from settext.runtime.dialogue import Dialogue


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


def loose_script(lines: list[str], name: str, base: str | None = None) -> Script:
    """Return a script that is in no file, under the settings of the working folder."""
    script = Script(lines)
    script.path, script.settings = name, find_settings(Path(), base)
    if script.settings.base:
        script.folder = LanguageFolder(Path(), script.settings.base)
    return script


def open_script(source: str, arguments: Namespace) -> Script:
    if source != "-":
        wanted = wanted_folder(arguments)
        return Script.load(
            source, encoding=arguments.encoding, language=wanted, base=arguments.base
        )
    encoding = arguments.encoding or find_settings(Path()).encoding
    text = decode(read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>", encoding)
    return loose_script(split_lines(text), "<stdin>", arguments.base)


class Selection:
    """The lines that the arguments pick, and dialogues for them."""

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        if arguments.text is not None and arguments.line is not None:
            raise UsageError("give --text or --id, not both")
        arguments.source = arguments.source and one_path(arguments.source)
        self._story = None
        if arguments.source and _is_story(Path(arguments.source), arguments.base):
            from settext.cli.stories import OpenStory

            self._story = OpenStory(arguments)
            self.script: Script = self._story.script
        elif arguments.source:
            self.script = open_script(arguments.source, arguments)
        elif arguments.text is not None:
            self.script = loose_script([], "<script>", arguments.base)
        else:
            self.script = demo_script()
        self.options: Options = {**layout_options(arguments), "script": self.script}
        self.options["catalog"] = arguments.catalog
        self.setup = make_setup(**self.options)
        self.state = self._story.state if self._story else state_from(arguments.set)
        if arguments.set and not self._story:
            from settext.cli.assignments import note_idle_assignments

            note_idle_assignments(arguments.set, self.setup, arguments.text)
        self._scripts: dict[str, Script] = {}

    @property
    def is_one_line(self) -> bool:
        return self.arguments.text is not None or self.arguments.line is not None

    def first(self) -> ScriptText:
        """Return what to play: the line asked for, else `start`, else the first."""
        if self.is_one_line:
            return next(self.texts())
        if self._story:
            return self._story.first()
        if not len(self.script):
            raise FileError("it has no lines; pick one with --id", Place(self.script.path))
        return self._shown(
            self.script["start" if "start" in self.script else next(iter(self.script))]
        )[0]

    def texts(self) -> Iterator[ScriptText]:
        """Yield the line asked for, or else every line that is not empty. Rows come as fields."""
        if self._story:
            if not self.is_one_line:
                apart = self._story.node_by_node()
                self._scripts = dict.fromkeys(apart.story.paths, apart)
            yield from self._story.nodes()
        elif self.arguments.text is not None:
            yield ScriptText(Source(self.arguments.text))
        elif self.is_one_line:
            yield from self._shown(self.script[self.arguments.line])
        else:
            scripts = [self.script]
            if (folder := self.script.folder) and os.path.isdir(self.arguments.source):
                own = [name for name, path in folder.maps.items() if not folder.is_from_base(path)]
                scripts *= not folder.is_from_base(self.script.path)
                scripts += map(self.script.map, own)
            for script in scripts:
                yield from (
                    text for each in script if script[each] for text in self._shown(script[each])
                )

    def _shown(self, line: ScriptLine) -> list[ScriptText]:
        self._scripts[line.source.path] = line.script
        if line.source.path != line.script.path:  # A common line, played as from this map.
            return [
                ScriptText(line.source, role=role_of(line.source, line.script, self.setup.binder))
            ]
        texts = shown_texts(line.script, self.setup.binder, line.script.id_of(line.source))
        return [worst_place(text, self.reading) for text in texts]

    def line(self, text: ScriptText) -> ScriptLine:
        return ScriptLine.of(text.source, self._scripts.get(text.source.path, self.script))

    def role(self, text: ScriptText) -> Role:
        return Role(self.arguments.role or text.role)

    def _options_for(self, text: ScriptText, overrides: Options) -> Options:
        chosen: Options = {**layout_options(self.arguments), **overrides}
        chosen["catalog"] = self.setup.catalog
        if self._story:
            chosen["functions"] = self._story.functions
        return options_for(text._replace(role=self.role(text)), chosen)

    def dialogue(self, text: ScriptText, **overrides: Unpack[Options]) -> "Dialogue":
        from settext.runtime.dialogue import Dialogue

        state, seed, options = (
            self.state.copy(),
            self.arguments.seed,
            self._options_for(text, overrides),
        )
        return Dialogue(self.line(text), state=state, seed=seed, role=self.role(text), **options)

    def reading(self, text: ScriptText) -> Reading:
        options = self._options_for(text, {})
        return read(self.line(text), self.state, self.arguments.seed, self.role(text), options)

    def heading(self) -> str:
        is_loose = self.arguments.source and not self.script.folder and not self.arguments.rules
        return heading(self.setup, offer_other=bool(is_loose) and not self._story)

    def name(self, text: ScriptText) -> str:
        path, line_id = Path(text.source.path), text.source.line_id
        noun = "node" if self._story else "id"
        return "text" if line_id is None else f"{path.name} {noun} {line_id}"


def _is_story(path: Path, base: str | None) -> bool:
    return is_story(path, find_settings(path if os.path.isdir(path) else path.parent, base))


def heading(setup: Setup, *, offer_other: bool) -> str:
    """Name the rules and language in force."""
    text = f"rules: {setup.rules.name}, language: {setup.area.language}"
    if setup.game.slot != setup.area.language:
        text += f", slot: Dialogues{slot_number(setup.game.slot)}"
    other = {"fit": "game predicts Bug Fables", "game": "fit is for your own game"}
    return f"{text} (--rules {other[setup.rules.name]})" if offer_other else text
