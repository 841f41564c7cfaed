"""What the page can ask for. Each public method is served as `POST /api/NAME`."""

import os
import secrets
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import TypeVar

from settext.core.errors import SetTextError, UsageError, excerpt
from settext.draw.pictures import ImagePainter
from settext.draw.theme import Theme
from settext.editor import Asked, Json, saving
from settext.editor.anchors import Anchor, Location
from settext.editor.drafts import Drafts
from settext.editor.edited import Edited, EditedEntry, error_message, gist
from settext.editor.playing import Plays
from settext.editor.search import search
from settext.editor.units import Units
from settext.editor.workspace import Editable, OpenFile, Snapshots, Workspace


@dataclass
class Selection:
    """As much of a selection as exists."""

    language: str
    name: str = ""
    file: Editable | None = None
    anchor: Anchor | None = None
    errors: dict[str, str] = field(default_factory=dict)


def language_label(language: str) -> str:
    import icu

    if language.isdigit():
        return f"Dialogues{language}"
    return f"{icu.Locale(language).getDisplayLanguage(icu.Locale('en'))} ({language})"


def selection_asked(asked: Mapping[str, str], snapshots: Snapshots, drafts: Drafts) -> Selection:
    workspace, anchor = snapshots.last, drafts.find(asked.get("anchor", ""))
    language = asked.get("language", "")
    if language not in workspace.paths or not language:
        is_open = anchor and anchor.shown_in.language in workspace.paths
        language = anchor.shown_in.language if anchor and is_open else workspace.default_language
    selection = Selection(language)
    if snapshots.fault:
        selection.anchor = anchor if anchor and anchor.draft else None
        selection.errors["file"] = error_message(snapshots.fault)
        return selection
    name, id, blamed = asked.get("file", ""), asked.get("id", ""), "file"
    if anchor:
        here = (it for it in snapshots.files.get(anchor.path, ()) if it.language == language)
        own, was_in = next(here, None), anchor.shown_in.language
        if own or was_in == language or was_in not in workspace.paths:
            return _at_anchor(selection, own and own.name, anchor, snapshots, drafts)
        name, id, blamed = anchor.shown_in.name, anchor.id, "language"
    paths = workspace.paths[language]
    if not (found := _namesake(name, paths) if name else next(iter(paths))):
        is_elsewhere = any(_namesake(name, each) for each in workspace.paths.values())
        if is_elsewhere:
            selection.errors["language"] = f"{language_label(language)} has no {excerpt(name)}."
        else:
            selection.errors["file"] = f"'{excerpt(name)}' is not one of the open files."
        return selection
    if not (file := _open(selection, found, snapshots)):
        return selection
    if (id := id or next(iter(file.texts), "")) in file.texts:
        selection.anchor = drafts.at(Location(paths[found], id, file), OpenFile(language, found))
    elif not id:
        selection.errors["file"] = f"{found} is empty."
    else:
        where = f" in {language_label(language)}" if len(workspace.paths) > 1 else ""
        selection.errors[blamed] = f"{found} has no id {excerpt(id)}{where}."
    return selection


def _at_anchor(
    selection: Selection, name: str | None, anchor: Anchor, snapshots: Snapshots, drafts: Drafts
) -> Selection:
    if name:
        _open(selection, name, snapshots)
    location = anchor.location
    if anchor.draft:
        selection.anchor = anchor
    elif location and name:
        # The old anchor stays as it is, for keystrokes that are still on their way.
        seen, shown_in = location._replace(is_certain=True), OpenFile(selection.language, name)
        selection.anchor = anchor if anchor.is_unchanged else drafts.at(seen, shown_in)
    else:
        selection.errors.setdefault("file", anchor.why_lost)
    return selection


def _open(selection: Selection, name: str, snapshots: Snapshots) -> Editable | None:
    selection.name = name
    try:
        selection.file = snapshots.last.editable(snapshots.last.paths[selection.language][name])
    except SetTextError as error:
        selection.errors["file"] = error_message(error)
    return selection.file


def _namesake(name: str, names: Mapping[str, str]) -> str | None:
    """To the game, the letter case and the ending of a file's name do not matter."""

    def key(each: str) -> str:
        stem, ending = os.path.splitext(each.lower())
        return stem if ending in (".txt", ".bytes") else stem + ending

    return name if name in names else next((it for it in names if key(it) == key(name)), None)


_Preview = TypeVar("_Preview", bound="Preview")
_READ_ONLY = "This preview was started with --read-only."


def current(answer: Callable[[_Preview, Asked], Json]) -> Callable[[_Preview, Asked], Json]:
    """Answer one request at a time, and from what is on disk now."""

    @wraps(answer)
    def fresh(preview: _Preview, asked: Asked) -> Json:
        # Scripts, fonts and the painter all fill caches as they work.
        with preview.lock, preview.snapshots.watch.listening():
            preview.snapshots.refresh()
            preview.drafts.refresh()
            return answer(preview, asked)

    return fresh


class Preview:
    def __init__(self, snapshots: Snapshots, drafts_folder: Path, read_only: bool) -> None:
        if read_only:  # No preview that saves may come upon these drafts.
            drafts_folder = drafts_folder.parent / "read-only" / drafts_folder.name
        self.snapshots = snapshots
        self.drafts = Drafts(self.snapshots, drafts_folder)
        self.lock = threading.RLock()
        self._read_only, self._run = read_only, secrets.token_hex(4)
        self._painters: dict[str | None, ImagePainter] = {}
        self._painted_snapshot = 0
        self._plays = Plays()

    @property
    def _revision(self) -> str:
        return f"{self._disk}.{self.drafts.number}"

    @property
    def _disk(self) -> str:
        return f"{self._run}.{self.snapshots.number}"

    @current
    def revision(self, asked: Asked) -> Json:
        return {"revision": self._revision}

    @current
    def view(self, asked: Asked) -> Json:
        selection, workspace = selection_asked(asked, self.snapshots, self.drafts), self._drafted()
        is_open, language = not self.snapshots.fault, selection.language
        drafted = self.drafts.all()
        counts = Counter(anchor.path for anchor in drafted)
        paths = workspace.paths[language] if is_open else {}
        shown = self._shown(asked, selection, workspace)
        lines = self._lines(asked, selection, workspace)
        query = asked.get("query", "").strip() if is_open else ""
        why_not = self._why_not_saved(selection)
        if selection.anchor:
            self.drafts.folder.keep_selection(selection.anchor)
        return {
            "revision": self._revision,
            "disk": self._disk,
            "title": workspace.title,
            "saving": {"allowed": not why_not, "why_not": why_not},
            "notices": [
                *self.drafts.folder.notices,
                *(workspace.notices(language) if is_open else ()),
            ],
            "languages": [
                {"value": each, "label": language_label(each)}
                for each in filter(None, workspace.paths)
            ],
            "language": language,
            "layouts": [{"value": it, "label": language_label(it)} for it in workspace.layouts],
            "has_source": workspace.originals is not None,
            "files": [{"name": name, "drafts": counts[path]} for name, path in paths.items()],
            "file": selection.file
            and {"name": selection.name, "kind": selection.file.kind, "total": len(lines)},
            "lines": lines,
            "selection": selection.anchor
            and _described(selection.anchor, self._name_of(selection)),
            "drafts": [_described(anchor, anchor.shown_in) for anchor in drafted],
            "shown": shown,
            "search": self._search(workspace, query, language) if query else None,
            "errors": dict.fromkeys(("text", "state", "language", "file")) | selection.errors,
        }

    def _drafted(self) -> Workspace:
        texts: dict[str, dict[str, str]] = defaultdict(dict)
        for anchor in self.drafts.all():
            if anchor.location and anchor.draft:
                texts[anchor.location.path][anchor.id] = saving.drawable(anchor.draft.text)
        return self.snapshots.last.with_drafts(dict(texts))

    def _name_of(self, selection: Selection) -> OpenFile:
        if selection.anchor and not selection.anchor.location:
            return selection.anchor.shown_in
        return OpenFile(selection.language, selection.name)

    def _why_not_saved(self, selection: Selection) -> str | None:
        if self._read_only:
            return _READ_ONLY
        file = selection.file
        return saving.why_unwritable(self.snapshots.last, file) if file else None

    def _lines(self, asked: Asked, selection: Selection, workspace: Workspace) -> list[Json]:
        if not selection.file:
            return []
        typed = workspace.drafts_in(selection.name, selection.language)
        conflicts = {
            anchor.id
            for anchor in self.drafts.all()
            if anchor.location
            and anchor.location.file is selection.file
            and anchor.status == "conflict"
        }
        return [
            {**line, "edited": line["id"] in typed, "conflict": line["id"] in conflicts}
            for line in self._listing(asked, selection, typed)
        ]

    def _listing(self, asked: Asked, selection: Selection, typed: Mapping[str, str]) -> list[Json]:
        document = selection.file
        assert document and not isinstance(document, Units)
        return [{"id": id, **gist(document, it)} for id, it in {**document.texts, **typed}.items()]

    def _search(self, workspace: Workspace, query: str, language: str) -> Json:
        return search(workspace, query, language)

    def _shown(self, asked: Asked, selection: Selection, workspace: Workspace) -> Json | None:
        """Return the selection's panels, and add their faults to its errors."""
        if not (anchor := selection.anchor) or not anchor.location:
            return None
        if anchor.draft and (objection := saving.objection(anchor.location, anchor.draft.text)):
            selection.errors["text"] = objection
        try:
            edited = self._edited_at(asked, selection, workspace)
            shown = edited.describe(self._painter_for(edited))
        except SetTextError as error:
            selection.errors["file"] = error_message(error)
            return None
        except Exception as error:  # A draft outlives the page, so it must always open.
            selection.errors.setdefault("text", f"settext failed to show this: {error!r:.300}")
            return None
        selection.errors = shown.pop("errors", {}) | selection.errors
        return shown

    def _edited_at(self, asked: Asked, selection: Selection, workspace: Workspace) -> Edited:
        if not (anchor := selection.anchor) or not anchor.location:
            raise UsageError(anchor.why_lost if anchor else next(iter(selection.errors.values())))
        request = {**asked, "line": anchor.id}
        return EditedEntry(workspace, selection.name, selection.language, request)

    def _painter_for(self, edited: Edited) -> ImagePainter:
        if self._painted_snapshot != self.snapshots.number:
            self._painters, self._painted_snapshot = {}, self.snapshots.number
        path = edited.settings.theme
        if path not in self._painters:
            self._painters[path] = ImagePainter(Theme.load(path) if path else None)
        return self._painters[path]

    @current
    def edit(self, asked: Asked) -> Json:
        if "text" not in asked:
            raise UsageError("an edit needs its text")
        token, was = asked.get("anchor", ""), asked.get("was")
        if not (anchor := self.drafts.find(token)):
            language = asked.get("language") or self.snapshots.last.default_language
            file = OpenFile(language, asked.get("file", ""))
            anchor = self.drafts.forgotten(token, file, asked.get("id", ""), was or "")
        was = anchor.origin.text if was is None else was
        self.drafts.type(anchor, asked["text"], was, asked.get("tab", ""))
        return {"revision": self._revision, "anchor": anchor.token}

    @current
    def save(self, asked: Asked) -> Json:
        one = self.drafts.find(asked.get("anchor", ""))
        anchors = self.drafts.all() if asked.get("all") else [one] if one and one.draft else []
        if self._read_only:
            refused = dict.fromkeys(anchors, saving.Refusal("other", _READ_ONLY))
        else:
            # Consent to overwrite a changed text is none to overwrite what may be another.
            is_as_shown = one and asked.get("why", one.why) == one.why
            is_forced = asked.get("force") and is_as_shown and not asked.get("all")
            overwrite = asked.get("overwrite") if is_forced else None
            consent = saving.Consent(overwrite, bool(asked.get("fields")))
            caret = asked.get("caret", "")
            carets = {one: int(caret[:9])} if one and caret.isdecimal() else {}
            refused = saving.save(anchors, consent, self.drafts, self.snapshots, carets)
            self.drafts.refresh()
        return {
            "revision": self._revision,
            "disk": self._disk,
            "saved": [anchor.token for anchor in anchors if anchor not in refused],
            "refused": [
                {"anchor": it.token, "file": it.shown_in.name, "id": it.id, **refusal._asdict()}
                for it, refusal in refused.items()
            ],
        }

    @current
    def discard(self, asked: Asked) -> Json:
        if (anchor := self.drafts.find(asked.get("anchor", ""))) and anchor.draft:
            if asked.get("others"):
                anchor.draft.others = []
            else:
                anchor.draft = None
            self.drafts.changed(anchor)
        return {"revision": self._revision}

    @current
    def play(self, asked: Asked) -> Json:
        selection = selection_asked(asked, self.snapshots, self.drafts)
        edited = self._edited_at(asked, selection, self._drafted())
        theme = self._painter_for(edited).context.theme
        return self._plays.start(edited.playables(), theme, asked)

    @current
    def map(self, asked: Asked) -> Json:
        selection = selection_asked(asked, self.snapshots, self.drafts)
        edited = self._edited_at(asked, selection, self._drafted())
        return edited.story_map() | {"revision": self._revision, "language": selection.language}

    def step(self, asked: Asked) -> Json:
        with self.lock, self.snapshots.watch.listening():
            return self._plays.step(asked)


def _described(anchor: Anchor, shown_in: OpenFile) -> Json:
    location, draft = anchor.location, anchor.draft
    saved = location and ((anchor.is_unchanged and anchor.as_typed) or location.saved)
    return {
        "anchor": anchor.token,
        "file": shown_in.name,
        "id": anchor.id,
        "language": shown_in.language,
        "kind": location.file.kind if location else "script",
        "file_line": location and _file_line(location.file, location.id),
        "multiline": location.file.multiline if location else True,
        "text": draft.text if draft else saved,
        "saved": saved,
        "status": anchor.status,
        "started_from": draft.started_from if draft else saved,
        "why": anchor.why,
        "is_doubtful": bool(location and not location.is_certain),
        "others": list(draft.others) if draft else [],
    }


def _file_line(file: Editable, id: str) -> int | None:
    if isinstance(file, Units):
        return None  # A translator has more use for the unit's place in the source.
    return file.entries[id].line if os.path.isfile(file.path) else None
