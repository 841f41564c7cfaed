"""One line, table row or TOML string as it stands in the page's editor."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from settext.check.findings import Finding
from settext.check.fix.fixer import fixed_line
from settext.check.fix.plans import Obstacle
from settext.check.recheck import comparison_of, leads_to_overflow, line_findings, starts_reaching
from settext.check.unread import why_unread, with_neighbours
from settext.core.errors import SetTextError, UsageError, excerpt
from settext.core.files import real_path
from settext.core.source import Key, Place, Source
from settext.draw.pictures import ImagePainter
from settext.editor.edited import Edited, Json, Playable, empty_pane, finding_json, pane, told
from settext.editor.fields import field_name, fields_of
from settext.editor.links import ways_from
from settext.markup.binding import Binder
from settext.project.project import guarding_setup
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import Options, make_setup, options_for
from settext.runtime.reading import Reading
from settext.runtime.rules import RULE_SETS
from settext.runtime.setup import Setup
from settext.runtime.stub_host import state_from, why_inapplicable
from settext.runtime.wrap import read
from settext.script.links import LinkGraph
from settext.script.script import Script, ScriptLine
from settext.script.texts import ScriptText, file_key, shown_texts, worst_place

if TYPE_CHECKING:
    from settext.editor.workspace import Workspace


def is_source(workspace: "Workspace", script: Script) -> bool:
    original = _paired(workspace, script)
    return bool(original and real_path(Path(original.path)) == real_path(Path(script.path)))


def source_of(workspace: "Workspace", script: Script) -> Script | None:
    """A file is no translation of itself."""
    if not (original := _paired(workspace, script)) or is_source(workspace, script):
        return None
    # A source that is one map says nothing of the common lines that were opened with it.
    is_extra = script.is_table and real_path(Path(script.path)).name != workspace.title
    if is_extra and file_key(original.path) != file_key(script.path):
        return None
    for language in workspace.by_language:
        if name := workspace.name_of(original.path, language):
            return workspace.script(name, language)  # With its unsaved edits.
    return original


def on_base_of(script: Script, original: Script) -> Script:
    """Lend a mod's base to its source, unless that would put the source in another language."""
    if not script.settings.base or original.settings.base:
        return original
    based = Script.load(original.path, encoding=original.encoding, base=script.settings.base)
    languages = {make_setup(script=each).area.language for each in (original, based)}
    return based if len(languages) == 1 else original


def _paired(workspace: "Workspace", script: Script) -> Script | None:
    return workspace.originals.original_of(Path(script.path)) if workspace.originals else None


_LINE_BREAK = re.compile("[\r\n]")


class EditedLine(Edited):
    def __init__(self, workspace: "Workspace", request: Mapping[str, str]) -> None:
        script = workspace.script(request.get("file", ""), request.get("language", ""))
        super().__init__(workspace, request, script)
        if request.get("rules"):
            self.options["rules"] = request["rules"]
        if self._error_offset() is not None:
            # With a space for each line break, the rest can be judged, and no offset moves.
            self.script = script.with_line(self.line_id, _LINE_BREAK.sub(" ", self.text))
        self._line = self.script.source(self.line_id)

    def playables(self) -> list[Playable]:
        return self._playables(self.script, self.line_id, self.options)

    def _playables(self, script: Script, line_id: Key, options: Options) -> list[Playable]:
        state = state_from(self.entries.sound)

        def reading_of(text: ScriptText) -> Reading:
            line = ScriptLine.of(text.source, script)
            return read(line, state.copy(), 0, text.role, options_for(text, options))

        def start(shown: ScriptText) -> Dialogue:
            text = worst_place(shown, lambda each: reading_of(each).boxes)
            line, chosen = ScriptLine.of(text.source, script), options_for(text, options)
            return Dialogue(line, state=state.copy(), seed=0, role=text.role, **chosen)

        return [
            Playable(field_name(script, line_id, text.source), partial(start, text))
            for text in shown_texts(script, _setup(script, options).binder, line_id)
        ]

    @cached_property
    def _guarding(self) -> Setup:
        return guarding_setup(self.script, self.options)

    @cached_property
    def _binder(self) -> Binder:
        return _setup(self.script, self.options).binder

    @cached_property
    def _scripts(self) -> list[Script]:
        """The open files of SetText in this language, which `check` would take together."""
        scripts = []
        for opener in self.workspace.files(self.language).values():
            with suppress(SetTextError):  # Its message shows when it is picked.
                if not (script := opener()).path.lower().endswith(".yarn"):
                    scripts.append(self.script if script.path == self.script.path else script)
        return scripts

    def _guard(self) -> str:
        return f"{self._guarding.rules.name} rules"

    def _error_offset(self) -> int | None:
        found = _LINE_BREAK.search(self.text)
        is_line_file = not self.script.is_toml and os.path.isfile(self.script.path)
        return found.start() if found and is_line_file else None

    def _judge_entry(self, entry: str) -> str | None:
        state_from([entry])
        setups = [_setup(self.script, options) for options in self._options_shown()]
        causes = [why_inapplicable(entry, setup.rules.dialect) for setup in setups]
        if all(causes):
            raise UsageError(f"'{excerpt(entry)}' cannot apply: {causes[0]}")
        scripts = chain(self._scripts, with_neighbours(self.script))
        return next(filter(None, causes), None) or why_unread(entry, scripts, setups[0].binder)

    def _options_shown(self) -> list[Options]:
        if self.request.get("compare") == "rules":
            return [{**self.options, "rules": name} for name in reversed(RULE_SETS)]
        return [self.options]

    def _fields(self) -> list[Json]:
        return [
            {"name": name, "text": self.text[start:end], "range": [start, end]}
            for name, start, end in fields_of(self.script, self.line_id)
        ]

    def _panes(self, painter: ImagePainter) -> list[Json]:
        def own(label: str, options: Options) -> Json:
            return self._pane(label, self.script, self.line_id, options, painter)

        if self.request.get("compare") != "source" or not self.workspace.originals:
            return [own("", options) for options in self._options_shown()]
        try:
            if is_source(self.workspace, self.script):
                message = f"{self.script.name} is the source itself, and no translation."
                return [own("Source", self.options), empty_pane("Translation", message)]
            source = self._source_pane(painter)
        except SetTextError as error:
            source = empty_pane("Source", told(error))
        translation = own("Translation", self.options)
        if translation["title"].partition(":")[2] == source["title"].partition(":")[2] != "":
            translation["title"] += " (as the source; name its own with --language)"
        return [source, translation]

    def _pane(
        self, label: str, script: Script, line_id: Key, options: Options, painter: ImagePainter
    ) -> Json:
        return pane(
            label,
            lambda: (_setup(script, options), self._playables(script, line_id, options)),
            painter,
        )

    def _source_pane(self, painter: ImagePainter) -> Json:
        if not (original := source_of(self.workspace, self.script)):
            return empty_pane("Source", f"The source has no {self.script.name}.")
        comparison = comparison_of(self.script, original, self._guarding.binder)
        line_id = comparison.id_at(self.line_id)
        if line_id is None or line_id not in original:
            return empty_pane("Source", "The source has no line that this one translates.")
        options: Options = {**self.options, "language": None, "slot": None}
        label = "Source" if line_id == self.line_id else f"Source, id {line_id}"
        label += " (a guess)" * comparison.is_guess(self.line_id)
        shown = self._pane(label, on_base_of(self.script, original), line_id, options, painter)
        return {**shown, "markup": original.source(line_id).text}

    def findings(self) -> Iterator[Json]:
        setup, sources = self._guarding, cache(partial(source_of, self.workspace))
        found = line_findings(setup, self.line_id, self._scripts, sources)
        for finding, offset, start in found:
            shown = finding_json(finding, offset, start and self._link_to("", start))
            yield shown | {"advice": self._advice(finding)}

    def _advice(self, finding: Finding) -> str:
        """An overflow's own advice is to run `fix`, which may be of no use."""
        advice, place = finding.advice, finding.place._replace(line_id=None)
        if finding.rule.code not in ("too-wide", "too-tall"):
            return advice
        fixed, obstacles = self._fix
        why = obstacles.get(place) or obstacles.get(place._replace(column=None))
        why = Obstacle.TOML if self.script.is_toml else why
        if why in (None, Obstacle.OTHER_FILE):  # Only this line was tried.
            return advice
        if fixed != self.text:
            return f"{advice} It cannot mend all of this line: {why}."
        return f"'settext fix' adds no break here: {why}."

    @cached_property
    def _fix(self) -> tuple[str, dict[Place, str]]:
        is_plain = not (self.script.is_toml or _LINE_BREAK.search(self.text))
        if not (is_plain and isinstance(self.line_id, int)):
            return self.text, {}
        # The fixer is too slow to run at every key, or from every line of the file.
        if not leads_to_overflow(self._guarding, self.line_id, self._scripts):
            return self.text, {}
        starts = starts_reaching(self._guarding, self.line_id, self._scripts)
        return fixed_line(self._guarding, self.line_id, starts)

    def _fixed(self) -> str | None:
        return self._fix[0] if self._fix[0] != self.text else None

    def _links(self) -> Iterator[Json]:
        ways = ways_from(self._line, self.script, self._binder)
        return filter(None, (self._link_to(*way) for way in ways))

    def _sources(self) -> Iterator[Json]:
        by_path = {each.path: each for each in self._scripts}
        for script in self._scripts if self.script.folder else [self.script]:
            before = (link.line for link in LinkGraph([script], self._binder).into(self._line))
            for line in dict.fromkeys(each for each in before if each.path == script.path):
                ways = ways_from(line, script.beside(by_path), self._binder)
                labels = (label for label, target in ways if target[1:4] == self._line[1:4])
                label = next(labels, "")
                if link := self._link_to("Goes on here" if label == "Goes on to" else label, line):
                    yield link

    def _link_to(self, label: str, line: Source) -> Json | None:
        is_by_name = line.path.lower().endswith(".toml") or line.path.startswith("<")
        line_id = line.line_id if is_by_name and line.line_id is not None else line.line - 1
        return self._link(label, line.path, line_id)


def _setup(script: Script, options: Options) -> Setup:
    chosen: Options = {**options, "script": script}
    return make_setup(**chosen)
