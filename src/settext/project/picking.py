"""The lines or nodes that `play`, `wrap`, `render` and the editor show, and dialogues for them.

As with `Document`, there is one class for each language, and only `picked_at` chooses. This is
apart from `document/`, since showing a line must not wait for the checks and catalogs to load.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from settext.core.errors import FileError, UsageError, excerpt, first_few
from settext.core.source import Place, Source
from settext.core.state import State
from settext.markup.setup import Setup
from settext.markup.values import Role
from settext.project.project import Project, heading
from settext.runtime.assignments import state_from, why_inapplicable, why_unread
from settext.runtime.options import DialogueOptions, make_setup, options_for
from settext.runtime.reading import Reading
from settext.runtime.wrap import read
from settext.script.links import role_of
from settext.script.script import Script, ScriptLine, StoryScript
from settext.script.texts import ScriptText, shown_texts, worst_place

if TYPE_CHECKING:
    from settext.runtime.dialogue import Dialogue


class Pick(NamedTuple):
    """What is to be shown, by the names of the command line's arguments."""

    line: str | None
    set: Sequence[str]
    seed: int | None
    source: str | None = None
    text: str | None = None
    role: str | None = None


def state_for(script: Script, assignments: Sequence[str]) -> State:
    """Read `--set` values, or raise a `UsageError`."""
    if not isinstance(script, StoryScript):
        return state_from(assignments)
    from settext.runtime.stub_host import story_state  # Yarn is slow to load.

    return story_state(script.story, assignments)


def why_refused(assignment: str, setup: Setup) -> str | None:
    """Say why the rules have no place for a value."""
    return None if setup.script.is_story else why_inapplicable(assignment, setup.rules)


def why_idle(assignment: str, setup: Setup, others: Iterable[Script]) -> str | None:
    """Say so if nothing reads a value. SetText shares its state with `others`."""
    if not (script := setup.script).is_story:
        return why_unread(assignment, chain([script], others, script.neighbours()), setup.binder)
    from settext.runtime.stub_host import why_unread_in_story

    return why_unread_in_story(assignment, script)


def picked_at(path: Path, project: Project, pick: Pick) -> "PickedLines":
    if not project.is_story(path):
        return PickedLines(project.script(path), project.options, pick)
    if pick.text is not None or pick.role:
        raise UsageError("--text and --role are for SetText; in a story, --id picks a node")
    return PickedNodes(project.story(project.files_of_story(path)), project.options, pick)


class PickedLines:
    _NOUN = "id"
    is_settext = True

    def __init__(self, script: Script, options: DialogueOptions, pick: Pick) -> None:
        self.script, self.pick = script, pick
        self.setup = make_setup(**options | {"script": script})
        # With the open catalog in place of its path, that is read only once.
        self.options: DialogueOptions = {**options, "catalog": self.setup.catalog}
        self.state = state_for(script, pick.set)
        self._scripts: dict[str, Script] = {}

    def remarks(self) -> Iterator[tuple[str, str]]:
        """Say when a `--set` can make no difference, and how severe that is."""
        setup, typed = self.setup, Script([self.pick.text or ""])
        for assignment in self.pick.set:
            flag = f"--set {excerpt(assignment)}"
            if cause := why_refused(assignment, setup):
                yield f"{flag} cannot apply: {cause}", "warning"
            elif remark := why_idle(assignment, setup, [typed]):
                yield f"{flag}: {remark}", "note"

    @property
    def is_one_line(self) -> bool:
        return self.pick.text is not None or self.pick.line is not None

    def first(self) -> ScriptText:
        """Return what to play: the line asked for, else `start`, else the first."""
        if self.is_one_line:
            return next(self.texts())
        if (start := self.script.first_id()) is None:
            raise FileError("it has no lines; pick one with --id", Place(self.script.path))
        return self._shown(self.script[start])[0]

    def texts(self) -> Iterator[ScriptText]:
        """Yield the line asked for, or else every line that is not empty. Rows come as fields."""
        if self.pick.text is not None:
            yield ScriptText(Source(self.pick.text))
        elif self.pick.line is not None:
            yield from self._shown(self.script[self.pick.line])
        else:
            for script in self._own_scripts():
                for line in filter(None, map(script.__getitem__, script)):
                    yield from self._shown(line)

    def _own_scripts(self) -> list[Script]:
        """Of a game folder, return the common lines and the maps, unless they are the base's."""
        script, folder = self.script, self.script.folder
        if not (folder and os.path.isdir(self.pick.source or "")):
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
        return Role(self.pick.role or text.role)

    def dialogue(self, text: ScriptText, **overrides: Unpack[DialogueOptions]) -> "Dialogue":
        from settext.runtime.dialogue import Dialogue  # `wrap` needs nothing for playing.

        state, seed, role = self.state.copy(), self.pick.seed, self.role(text)
        options = options_for(text._replace(role=role), self.options | overrides)
        return Dialogue(self.line(text), state=state, seed=seed, role=role, **options)

    def reading(self, text: ScriptText) -> Reading:
        role = self.role(text)
        options = options_for(text._replace(role=role), self.options)
        return read(self.line(text), self.state, self.pick.seed, role, options)

    def heading(self) -> str:
        is_loose = self.pick.source and not self.script.folder and not self.options.get("rules")
        return heading(self.setup, offer_other=bool(is_loose) and self.is_settext)

    def name(self, text: ScriptText) -> str:
        path, line_id = Path(text.source.path), text.source.line_id
        return "text" if line_id is None else f"{path.name} {self._NOUN} {line_id}"


class PickedNodes(PickedLines):
    """The node that is picked, or else those of the Yarn files that were named."""

    _NOUN = "node"
    is_settext = False

    def __init__(self, script: StoryScript, options: DialogueOptions, pick: Pick) -> None:
        # Yarn is slow to load, so this class imports it only when it is used.
        from settext.runtime.stub_host import stand_ins

        self._story = script.playable()
        super().__init__(script, options, pick)
        self.options["functions"] = stand_ins(script.story)

    def remarks(self) -> Iterator[tuple[str, str]]:
        yield from super().remarks()
        if names := list(self._story.story.functions):
            yield (
                f'with no game here, its functions give false, 0 or "": {first_few(names)}',
                "note",
            )

    def first(self) -> ScriptText:
        title = self.script.first_id() if self.pick.line is None else self.pick.line
        if title is None:
            raise FileError("it has no nodes", Place(self.script.path))
        return ScriptText(self.script.source(title))

    def texts(self) -> Iterator[ScriptText]:
        from settext.runtime.stub_host import without_jumps

        if not self.is_one_line:
            whole = self._story
            apart = StoryScript(without_jumps(whole.story), whole.path, whole.settings)
            self._scripts = dict.fromkeys(apart.story.paths, apart)
        line = self.pick.line
        names = [it.name for it in self._story.asked_nodes] if line is None else [line]
        return (ScriptText(self.script.source(name)) for name in names)
