"""One line as it stands in the page's editor: its boxes, findings, fix and links."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from settext.check.checker import Checker
from settext.check.comparing.files import Comparison
from settext.check.config import CheckConfig, read_config
from settext.check.findings import Finding
from settext.check.fix.fixer import fixed_line
from settext.check.rules import never_set
from settext.check.targets import guarding_setup
from settext.commands.binding import Binder
from settext.commands.values import LineRef
from settext.draw.pictures import ImagePainter, draw_view
from settext.draw.view import still_views
from settext.engine.api import read
from settext.engine.assignments import state_from
from settext.engine.dialogue import Dialogue
from settext.engine.places import worst_place
from settext.engine.reading import Reading
from settext.engine.rules import RULE_SETS
from settext.engine.setup import Options, Setup, options_for
from settext.markup.errors import SetTextError, UsageError
from settext.markup.source import Place, as_key
from settext.markup.tokens import Command
from settext.preview.images import data_url
from settext.preview.workspace import Workspace
from settext.script.script import Script, ScriptLine
from settext.script.texts import ScriptText, shown_texts, texts_of

_BOXES_SHOWN = 40
FINDINGS_SHOWN = 100
_CLEAR = "#0000"

Json = dict[str, Any]


def _setup(script: Script, options: Options) -> Setup:
    chosen: Options = {**options, "script": script}
    return Setup.of(**chosen)


@lru_cache(maxsize=1)
def _saved_slot_uses(
    workspace: Workspace, language: str, binder: Binder
) -> dict[str, never_set.SlotUses]:
    """Read every open file once, not at each key."""
    uses = {}
    for name, opener in workspace.files(language).items():
        with suppress(SetTextError):  # Its message shows when it is picked.
            uses[name] = never_set.SlotUses.of(opener(), binder)
    return uses


def pane(
    label: str, start: Callable[[], tuple[Setup, Iterable[Dialogue]]], painter: ImagePainter
) -> Json:
    """Draw the boxes of some dialogues. A fault, even in starting them, is the pane's message."""
    shown: Json = {"title": label, "boxes": [], "message": None}
    try:
        setup, dialogues = start()
        shown["title"] += f"{setup.rules.name} rules, {setup.area.language}"
        views = chain.from_iterable(still_views(painter.fitted(each)) for each in dialogues)
        for index, view in enumerate(islice(views, _BOXES_SHOWN + 1)):
            if index == _BOXES_SHOWN:
                shown["message"] = f"Only the first {_BOXES_SHOWN} boxes are shown."
                break
            image = draw_view(view, painter, _CLEAR)
            shown["boxes"].append(
                {"image": data_url(image), "text": view.box.text, "width": image.width}
            )
    except SetTextError as error:
        shown["message"] = str(error)
    return shown


class EditedLine:
    def __init__(self, workspace: Workspace, request: Mapping[str, str]) -> None:
        self.workspace, self.request = workspace, request
        self.language = request.get("language", "")
        self.line_id = as_key(request.get("line", ""))
        saved = workspace.script(request.get("file", ""), self.language)
        if self.line_id not in saved:
            raise UsageError(f"{saved.name} has no line {self.line_id}")
        self.text = request.get("text", saved[self.line_id])
        if "\n" in self.text and os.path.isfile(saved.path) and not saved.is_toml:
            cause = "a line break here would shift the id of every later line in the file"
            raise UsageError(f"{cause}; write |line| or |next| instead")
        self.script = (
            saved if self.text == saved[self.line_id] else saved.with_line(self.line_id, self.text)
        )
        self.state = state_from(filter(str.strip, request.get("state", "").splitlines()))
        self.options: Options = {**workspace.options}
        if self.language:
            self.options["language"] = self.language
        if request.get("rules"):
            self.options["rules"] = request["rules"]

    def describe(self, painter: ImagePainter) -> Json:
        guard = guarding_setup(self.script, self.options)
        return {
            "panes": [self._pane(*each, painter) for each in self._compared()],
            "guard": f"{guard.rules.name} rules",
            "findings": self._findings(guard),
            "fixed": self._fixed(guard),
            "links": list(self._links(guard)),
        }

    def dialogue(self) -> Dialogue:
        """Return the line, or the first field of a row that shows, ready to play."""
        return next(self._dialogues(self.script, self.options))

    def _dialogues(self, script: Script, options: Options) -> Iterator[Dialogue]:
        def reading_of(text: ScriptText) -> Reading:
            line = ScriptLine.of(text.source, script)
            return read(line, self.state, 0, text.role, options_for(text, options))

        for shown in shown_texts(script, _setup(script, options).binder, self.line_id):
            text = worst_place(shown, reading_of)
            line, chosen = ScriptLine.of(text.source, script), options_for(text, options)
            yield Dialogue(line, state=self.state.copy(), seed=0, role=text.role, **chosen)

    def _compared(self) -> list[tuple[str, Script, Options]]:
        compare, originals = self.request.get("compare"), self.workspace.originals
        if compare == "rules":
            return [
                ("", self.script, {**self.options, "rules": name}) for name in reversed(RULE_SETS)
            ]
        if compare == "source" and originals and (original := originals.of(Path(self.script.path))):
            options: Options = {**self.options, "language": None, "slot": None}
            return [("Source: ", original(), options), ("Translation: ", self.script, self.options)]
        return [("", self.script, self.options)]

    def _pane(self, label: str, script: Script, options: Options, painter: ImagePainter) -> Json:
        return pane(
            label, lambda: (_setup(script, options), self._dialogues(script, options)), painter
        )

    def _findings(self, setup: Setup) -> list[Json]:
        config = read_config(self.script.settings)
        checker = Checker(config)
        script, line_id, compared = self.script, self.line_id, []
        originals = self.workspace.originals
        if originals and (original := originals.of(Path(script.path))):
            comparison = Comparison(script, original(), setup.binder)
            if (paired := comparison.id_at(line_id)) is not None:
                script, line_id = comparison.aligned, paired
                compared += comparison.untranslated(line_id)[0]
            compared += comparison.mismatches(line_id)
        checker.check(setup._replace(script=script), texts_of(script, setup.binder, line_id))
        findings = [*checker.findings(), *self._never_set(setup.binder, config)]
        findings += (each for each in compared if each.rule.code in config.codes)
        findings.sort(key=lambda finding: finding.reading_order)
        placed = ((self._offset(finding.place), finding) for finding in findings)
        found = (
            {**finding.as_json(), "offset": offset}
            for offset, finding in placed
            if offset is not None
        )
        return list(islice(found, FINDINGS_SHOWN))

    def _never_set(self, binder: Binder, config: CheckConfig) -> Iterator[Finding]:
        edited = never_set.SlotUses.of(self.script, binder, self.line_id)
        if edited.reads and never_set.RULE.code in config.codes:
            saved = _saved_slot_uses(self.workspace, self.language, binder).values()
            yield from never_set.NeverSet([edited, *saved]).findings(edited, config.host_sets)

    def _offset(self, place: Place) -> int | None:
        """Return where a place is in the edited text, in code points; None if it is elsewhere."""
        source = self.script.source(self.line_id)
        # Text that has grown in the editor can reach the places of the strings after it.
        is_elsewhere = self.script.is_toml and place.line_id != self.line_id
        return None if is_elsewhere else source.offset_of(place)

    def _fixed(self, setup: Setup) -> str | None:
        if not isinstance(self.line_id, int) or self.script.is_toml or "\n" in self.text:
            return None
        fixed = fixed_line(setup, self.line_id)
        return fixed if fixed != self.text else None

    def _links(self, setup: Setup) -> Iterator[Json]:
        seen = set()
        with suppress(SetTextError):
            for token in setup.binder.tokenize(self.text):
                if not isinstance(token, Command):
                    continue
                call = setup.binder.bind(token)
                for reference in call.references():
                    if isinstance(reference, LineRef) and reference not in seen:
                        seen.add(reference)
                        yield from self._link(call.spec.name, reference)

    def _link(self, command: str, reference: LineRef) -> Iterator[Json]:
        with suppress(SetTextError):
            target = self.script.target(reference)
            is_here = target.path == self.script.path
            name = (
                self.request["file"]
                if is_here
                else self.workspace.name_of(target.path, self.language)
            )
            if name:
                line_id = self.workspace.script(name, self.language).id_of(target)
                yield {
                    "label": f"{command} {reference.id}",
                    "file": name,
                    "id": line_id,
                    "text": target.text[:80],
                }
