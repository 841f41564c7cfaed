"""What the page can ask for while a catalog is open: the requests of `api.py`, for units."""

from pathlib import Path

from settext.check.comparing import consistency
from settext.core.errors import SetTextError
from settext.core.files import write_atomically
from settext.editor import Asked, Json, saving
from settext.editor.anchors import Anchor, Location
from settext.editor.api import Preview, Selection, current, selection_asked
from settext.editor.edited import Edited, EditedUnit
from settext.editor.search import search_units
from settext.editor.units import (
    TO_DO,
    Status,
    Units,
    statuses_named,
    to_do,
)
from settext.editor.workspace import CatalogWorkspace, Snapshots, Workspace

_FLAWS = {Status.FAULTY: "faulty", Status.OVERFLOWING: "too long"}


class CatalogPreview(Preview):
    def __init__(
        self, snapshots: Snapshots, commands: dict[str, str], drafts_folder: Path, read_only: bool
    ) -> None:
        """`commands` has what to type to `extract`, `check`, `build` and `play` this catalog."""
        super().__init__(snapshots, drafts_folder, read_only)
        self._commands = commands
        self._measured = 0
        """How often measuring has brought news."""

    @property
    def _revision(self) -> str:
        return f"{super()._revision}.{self._measured}"

    @current
    def revision(self, asked: Asked) -> Json:
        """Also measure some boxes. While it `is_busy`, the page asks again at once."""
        units = self._units
        self._measured += bool(units and units.measure_more())
        is_busy = units is not None and not units.overflows.is_complete
        return {"revision": self._revision, "is_busy": is_busy}

    @property
    def _units(self) -> Units | None:
        last = None if self.snapshots.fault else self.snapshots.last
        return last.units if isinstance(last, CatalogWorkspace) else None

    @current
    def view(self, asked: Asked) -> Json:
        units, removed = self._units, None
        if units:
            if not asked.get("id"):
                asked = {**asked, "id": next(to_do(units.order), units.order[0]).unit.id}
            anchor = self.drafts.find(asked.get("anchor", ""))
            anchor = anchor or selection_asked(asked, self.snapshots, self.drafts).anchor
            if anchor and anchor.location:
                self._show_rewording(anchor, anchor.location)
            elif anchor and not anchor.draft:
                removed = anchor.id
                asked = {**asked, "anchor": self._next(anchor, False, asked)[0].token}
        answer, units = super().view(asked), self._units
        answer["removed"] = removed
        is_filtered = asked.get("only") or not answer["lines"]
        answer["catalog"] = units and {
            **units.progress(),
            "is_measured": units.overflows.is_complete,
            "commands": self._commands,
            "beyond": [None, None] if is_filtered else _beyond(answer["lines"], units),
            "needs_build": units.source.needs_build,
            "is_for_the_game": units.source.shown.rules.is_game,
        }
        for each in filter(None, [answer["selection"], *answer["drafts"]]):
            each["kind"] = "catalog"
        if units and (selection := answer["selection"]) and not units.file.is_table:
            selection["source_then"] = _source_then(self.drafts.find(selection["anchor"]))
        return answer

    def _show_rewording(self, anchor: Anchor, location: Location) -> None:
        """A new source holds back a save only until the page has shown it."""
        then = _source_in(anchor.origin.context)
        if location.is_certain and then != _source_in(location.context):
            anchor.source_then = anchor.source_then or then
            anchor.settle(location, self.snapshots)
            if anchor.draft:
                self.drafts.changed(anchor)

    def _listing(self, asked: Asked, selection: Selection, typed: Asked) -> list[Json]:
        """List the selected unit's file, or what the filter lets through of all files."""
        units, anchor = selection.file, selection.anchor
        assert isinstance(units, Units)
        chosen = units.rows.get(anchor.id) if anchor else None
        if wanted := statuses_named(asked.get("only", "")):
            rows = [row for row in units.order if row.status in wanted or row is chosen]
        else:
            rows = units.files[(chosen or units.order[0]).unit.file]
        return units.listing(typed, rows)

    def _search(self, workspace: Workspace, query: str, language: str) -> Json:
        name, units = next(iter(workspace.paths[language])), self._units
        assert units
        return search_units(units, name, query, workspace.drafts_in(name, language))

    def _edited_at(self, asked: Asked, selection: Selection, workspace: Workspace) -> Edited:
        anchor = selection.anchor
        if not (anchor and anchor.location and isinstance(selection.file, Units)):
            return super()._edited_at(asked, selection, workspace)  # It says why not.
        drafts = workspace.drafts_in(selection.name, selection.language)
        return EditedUnit(selection.file, {**asked, "line": anchor.id}, drafts)

    @current
    def save(self, asked: Asked) -> Json:
        """Also accept an unchanged unit, mark one for `review`, or `accept` a finding.

        The page may name an anchor, `onwards`, that is to stand for the next unit to do.
        """
        anchor = None if asked.get("all") else self.drafts.find(asked.get("anchor", ""))
        is_edited, for_review = bool(anchor and anchor.draft), bool(asked.get("review"))
        note = f"accept: {asked['accept']}" if asked.get("accept") in consistency.CODES else ""
        if not anchor or (is_edited and not (for_review or note)):
            answer = super().save(asked)
        else:
            answer = {"saved": [], "refused": [], "notice": self._mark(anchor, for_review, note)}
            self.drafts.refresh()
        if anchor and (token := asked.get("onwards")):
            is_refused = answer["refused"] or answer.get("notice")
            is_held = is_refused and anchor.location and not self._read_only
            onwards, notice = (anchor, None) if is_held else self._next(anchor, is_edited, asked)
            self.drafts.remember(token, onwards)
            answer["notice"] = notice or answer.get("notice")
        return answer | {"revision": self._revision}

    def _mark(self, anchor: Anchor, for_review: bool, note: str) -> str | None:
        """Save a unit as it is typed, and set or clear its mark or add a note. Return why not."""
        location = anchor.location
        if not location or not isinstance(units := location.file, Units):
            return f"Not saved: {anchor.why_lost}"
        text = anchor.draft.text if anchor.draft else location.saved
        is_marked = units.rows[location.id].status is Status.REVIEW
        for_review = is_marked if note else for_review
        if for_review and not text.strip():
            return "An empty unit cannot be marked for review."
        if not (anchor.draft or note) and is_marked == for_review:
            return None
        why = self._why_not_saved(Selection("", file=units)) or saving.objection(location, text)
        if why or not anchor.is_unchanged or anchor.status == "conflict":
            return f"Not saved: {why or 'this unit has changed on disk; look at it first.'}"
        try:
            write_atomically(
                location.path,
                units.bytes_with({location.id: text}, for_review=for_review, note=note),
            )
        except SetTextError as error:
            return f"Not saved: {error.cause}"
        self.snapshots.refresh(was_written=True)
        if (written := self._units) and location.id in written.rows:
            anchor.settle(location._replace(file=written), self.snapshots)
            anchor.source_then = None
            anchor.end_draft()
            self.drafts.changed(anchor)
        return None

    def _next(self, anchor: Anchor, was_edited: bool, asked: Asked) -> tuple[Anchor, str | None]:
        anchor.follow(self.snapshots)
        if not (units := self._units):
            return anchor, None
        if not (location := anchor.location):
            return self._after_removed(anchor, units, asked), None
        status, at = units.rows[location.id].status, units.positions[location.id]
        if was_edited and status in _FLAWS and not anchor.draft:
            return anchor, f"Saved, but {_FLAWS[status]}: see Findings. Enter goes on all the same."
        later, earlier = units.order[at + 1 :], units.order[:at]
        for wanted in (statuses_named(asked.get("only", "")), TO_DO):
            if row := next(to_do(later + earlier, wanted), None):
                found = self.drafts.at(Location(location.path, row.unit.id, units), anchor.shown_in)
                is_round = units.positions[row.unit.id] < at
                return found, "That was the last unit, so this is the first one left." * is_round
        if status in TO_DO:
            return anchor, "This is the only unit left to do."
        if unsaved := len(self.drafts.all()):
            return anchor, f"No unit is left to do, but {unsaved} unsaved: Ctrl+Shift+S saves all."
        if units.counts[Status.MISSING]:
            return anchor, f"No unit is left to do until you run: {self._commands['extract']}"
        if not units.overflows.is_complete:
            return anchor, "No unit is left to do so far. The boxes are still being measured."
        following = self._commands["build" if units.source.needs_build else "play"]
        return anchor, f"No unit is left to do. Next: {following}"

    def _after_removed(self, anchor: Anchor, units: Units, asked: Asked) -> Anchor:
        """Return the first unit to do from where one was, or else the one that is there now."""
        old = list(anchor.origin.version.outline) if anchor.origin.version else [anchor.id]
        followed = anchor.followed_in(units)
        later = (followed[id][0] for id in old[old.index(anchor.id) :] if id in followed)
        at = next((units.positions[id] for id in later), 0)
        rows = units.order[at:] + units.order[:at]
        row = next(to_do(rows, statuses_named(asked.get("only", "")) or TO_DO), rows[0])
        return self.drafts.at(Location(anchor.path, row.unit.id, units), anchor.shown_in)


def _beyond(lines: list[Json], units: Units) -> list[Json | None]:
    """Return the units just before and after those that are listed."""
    ends = units.positions[lines[0]["id"]] - 1, units.positions[lines[-1]["id"]] + 1
    return [{"id": units.order[at].unit.id} if 0 <= at < len(units.order) else None for at in ends]


def _source_in(context: str) -> str:
    return context.partition(" ")[2]


def _source_then(anchor: Anchor | None) -> str | None:
    """Return the source that was there when the unit was opened, if it is another now."""
    if not anchor or not anchor.location:
        return None
    then = anchor.source_then or _source_in(anchor.origin.context)
    return then if then != _source_in(anchor.location.context) else None
