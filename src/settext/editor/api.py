"""What the page can ask for. Each of `REQUESTS` is a method, served as `POST /api/NAME`."""

import os
import secrets
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from settext.core.errors import SetTextError, UsageError, excerpt
from settext.editor import Asked, Json, saving
from settext.editor.anchors import Anchor, Location
from settext.editor.drafts import Drafts
from settext.editor.panels import EntryPanels, Panels, error_message, gist
from settext.editor.playing import Plays
from settext.editor.saving import Refusal, SaveRequest
from settext.editor.search import search
from settext.editor.workspace import Editable, OpenFile, Snapshots, Texts
from settext.script.recognition import LINE_FILE_ENDINGS
from settext.yarn.line_parser import UNITY_TAGS

REQUESTS = "revision", "view", "edit", "save", "discard", "play", "step", "map"
_READ_ONLY = "This preview was started with --read-only."


class Selection:
    """As much as exists of the text that a request names, by its anchor or its file and id."""

    def __init__(self, asked: Asked, snapshots: Snapshots, drafts: Drafts) -> None:
        self._workspace, self._drafts = snapshots.last, drafts
        self.name, self.language = "", asked.get("language", "")
        self.file: Editable | None = None
        self.anchor: Anchor | None = None
        self.errors: dict[str, str] = {}
        anchor, languages = drafts.find(asked.get("anchor", "")), snapshots.last.paths
        if not self.language or self.language not in languages:
            self.language = snapshots.last.default_language
            if anchor and anchor.shown_in.language in languages:
                self.language = anchor.shown_in.language
        if snapshots.fault:
            self.anchor = anchor if anchor and anchor.draft else None
            self.errors["file"] = error_message(snapshots.fault)
        elif anchor:
            self._follow(anchor)
        else:
            self._pick(asked.get("file", ""), asked.get("id", ""), blamed="file")

    def _follow(self, anchor: Anchor) -> None:
        names, was_in = self._workspace.open_files.get(anchor.path, ()), anchor.shown_in.language
        if own := next((it for it in names if it.language == self.language), None):
            self._open(own.name)
        elif was_in != self.language and was_in in self._workspace.paths:
            self._pick(anchor.shown_in.name, anchor.id, blamed="language")
            return
        if anchor.draft or (own and anchor.is_unchanged):
            self.anchor = anchor
        elif own and anchor.location:
            # The old anchor stays as it is, for keystrokes that are still on their way.
            self.anchor = self._drafts.at(anchor.location._replace(is_certain=True), own)
        else:
            self.errors.setdefault("file", anchor.why_lost)

    def _pick(self, name: str, id: str, blamed: str) -> None:
        languages, language = self._workspace.paths, self.language
        paths = languages[language]
        if not (found := _namesake(name, paths) if name else next(iter(paths))):
            if any(_namesake(name, each) for each in languages.values()):
                self.errors["language"] = f"{language_label(language)} has no {excerpt(name)}."
            else:
                self.errors["file"] = f"'{excerpt(name)}' is not one of the open files."
            return
        self._open(found)
        if not self.file:
            return
        id = id or next(iter(self.file.texts), "")
        if id in self.file.texts:
            self.anchor = self._drafts.at(Location(paths[found], id, self.file), self.shown_in)
        elif not id:
            self.errors["file"] = f"{found} is empty."
        else:
            where = f" in {language_label(language)}" if len(languages) > 1 else ""
            self.errors[blamed] = f"{found} has no id {excerpt(id)}{where}."

    def _open(self, name: str) -> None:
        self.name = name
        try:
            self.file = self._workspace.editable(self._workspace.paths[self.language][name])
        except SetTextError as error:
            self.errors["file"] = error_message(error)

    @property
    def shown_in(self) -> OpenFile:
        if self.anchor and not self.anchor.location:
            return self.anchor.shown_in
        return OpenFile(self.language, self.name)

    def located(self) -> Location:
        """Return where the text is, or raise a `UsageError` that says why there is none."""
        if not (anchor := self.anchor) or not anchor.location:
            raise UsageError(anchor.why_lost if anchor else next(iter(self.errors.values())))
        return anchor.location


def language_label(language: str) -> str:
    import icu

    if language.isdigit():
        return f"Dialogues{language}"
    return f"{icu.Locale(language).getDisplayLanguage(icu.Locale('en'))} ({language})"


def _namesake(name: str, names: Mapping[str, str]) -> str | None:
    """To the game, the letter case and the ending of a file's name do not matter."""

    def key(each: str) -> str:
        stem, ending = os.path.splitext(each.lower())
        return stem if ending in LINE_FILE_ENDINGS else stem + ending

    return name if name in names else next((it for it in names if key(it) == key(name)), None)


class Preview:
    """Answers for scripts. `CatalogPreview` has all that differs for a catalog."""

    def __init__(self, snapshots: Snapshots, drafts_folder: Path, read_only: bool) -> None:
        if read_only:  # No preview that saves may come upon these drafts.
            drafts_folder = drafts_folder.parent / "read-only" / drafts_folder.name
        self.snapshots = snapshots
        self.drafts = Drafts(self.snapshots, drafts_folder)
        self._lock = threading.Lock()
        self._read_only, self._run = read_only, secrets.token_hex(4)
        self._plays = Plays()

    def answer(self, name: str, asked: Asked) -> Json:
        """Answer one request at a time, and from what is on disk now."""
        # Scripts, fonts and the painter all fill caches as they work.
        with self._lock, self.snapshots.watch.listening():
            if name != "step":  # A play goes on with what it has read.
                self.snapshots.refresh()
                self.drafts.refresh()
            method: Callable[[Asked], Json] = getattr(self, name)
            return method(asked)

    @property
    def _revision(self) -> str:
        return f"{self._disk}.{self.drafts.number}"

    @property
    def _disk(self) -> str:
        return f"{self._run}.{self.snapshots.number}"

    def revision(self, asked: Asked) -> Json:
        return {"revision": self._revision}

    def view(self, asked: Asked) -> Json:
        selection, workspace = Selection(asked, self.snapshots, self.drafts), self.snapshots.last
        is_open, language = not self.snapshots.fault, selection.language
        shown = self._shown(asked, selection)
        query = asked.get("query", "").strip() if is_open else ""
        file = selection.file
        why_not = file and saving.why_unwritable(workspace, file)
        why_not = _READ_ONLY if self._read_only else why_not
        names = workspace.paths[language] if is_open else ()
        stories = workspace.story_names(language)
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
            "files": [{"name": name, "is_story": name in stories} for name in names],
            "file": file
            and {"name": selection.name, "noun": file.noun, "compares": file.can_compare},
            "unity_tags": sorted(UNITY_TAGS),
            "lines": self._listing(asked, selection) if file else [],
            "selection": selection.anchor and _described(selection.anchor, selection.shown_in),
            "drafts": [_described(anchor, anchor.shown_in) for anchor in self.drafts.all()],
            "shown": shown,
            "search": self._search(query, language) if query else None,
            "errors": dict.fromkeys(("text", "state", "language", "file")) | selection.errors,
        }

    def _typed(self) -> Texts:
        texts: dict[str, dict[str, str]] = {}
        for anchor in self.drafts.all():
            if anchor.location:
                texts.setdefault(anchor.path, {})[anchor.id] = saving.drawable(anchor.text)
        return texts

    def _listing(self, asked: Asked, selection: Selection) -> list[Json]:
        workspace = self.snapshots.last
        path = workspace.paths[selection.language][selection.name]
        document = workspace.saved.document(selection.name, selection.language)
        texts = {**document.texts, **self._typed().get(path, {})}
        return [{"id": id, **gist(document, text)} for id, text in texts.items()]

    def _search(self, query: str, language: str) -> Json:
        return search(self.snapshots.last.with_drafts(self._typed()), query, language)

    def _panels(self, asked: Asked, selection: Selection) -> Panels:
        drafted = self.snapshots.last.with_drafts(self._typed())
        return EntryPanels(drafted, selection.shown_in, selection.located().id, asked)

    def _shown(self, asked: Asked, selection: Selection) -> Json | None:
        """Return the selection's panels, and add their faults to its errors."""
        if not (anchor := selection.anchor) or not anchor.location:
            return None
        if anchor.draft and (objection := saving.objection(anchor.location, anchor.draft.text)):
            selection.errors["text"] = objection
        try:
            shown = self._panels(asked, selection).describe()
        except SetTextError as error:
            selection.errors["file"] = error_message(error)
            return None
        except Exception as error:  # A draft outlives the page, so it must always open.
            selection.errors.setdefault("text", f"settext failed to show this: {error!r:.300}")
            return None
        selection.errors = shown.pop("errors", {}) | selection.errors
        return shown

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

    def save(self, asked: Asked) -> Json:
        one = self.drafts.find(asked.get("anchor", ""))
        anchors = [it for it in self.drafts.all() if asked.get("all") or it is one]
        # Consent to overwrite a changed text is none to overwrite what may be another.
        is_as_shown = one and asked.get("why", one.why) == one.why
        is_forced = asked.get("force") and is_as_shown and not asked.get("all")
        overwrite, caret = asked.get("overwrite") if is_forced else None, asked.get("caret", "")
        carets = {one: int(caret[:9])} if one and caret.isdecimal() else {}
        refused = self._save(anchors, SaveRequest(overwrite, bool(asked.get("fields")), carets))
        return {
            "revision": self._revision,
            "disk": self._disk,
            "saved": [anchor.token for anchor in anchors if anchor not in refused],
            "refused": [
                {"anchor": it.token, "file": it.shown_in.name, "id": it.id, **refusal._asdict()}
                for it, refusal in refused.items()
            ],
        }

    def _save(self, anchors: list[Anchor], request: SaveRequest) -> dict[Anchor, Refusal]:
        if self._read_only:
            return dict.fromkeys(anchors, Refusal("other", _READ_ONLY))
        refused = saving.save(anchors, request, self.drafts, self.snapshots)
        self.drafts.refresh()
        return refused

    def discard(self, asked: Asked) -> Json:
        if (anchor := self.drafts.find(asked.get("anchor", ""))) and anchor.draft:
            if asked.get("others"):
                anchor.draft.others = []
            else:
                anchor.draft = None
            self.drafts.changed(anchor)
        return {"revision": self._revision}

    def play(self, asked: Asked) -> Json:
        panels = self._panels(asked, Selection(asked, self.snapshots, self.drafts))
        return self._plays.start(panels.playables(), panels.painter.context.theme, asked)

    def step(self, asked: Asked) -> Json:
        return self._plays.step(asked)

    def map(self, asked: Asked) -> Json:
        selection = Selection(asked, self.snapshots, self.drafts)
        drawn = self._panels(asked, selection).story_map()
        return drawn | {"revision": self._revision, "language": selection.language}


def _described(anchor: Anchor, shown_in: OpenFile) -> Json:
    location, draft = anchor.location, anchor.draft
    saved = location and ((anchor.is_unchanged and anchor.as_typed) or location.saved)
    return {
        "anchor": anchor.token,
        "file": shown_in.name,
        "id": anchor.id,
        "language": shown_in.language,
        "noun": location and location.file.noun,
        "syntax": location and location.file.syntax,
        "file_line": location and location.file.line_of(location.id),
        "multiline": location.file.multiline if location else True,
        "text": draft.text if draft else saved,
        "saved": saved,
        "status": anchor.status,
        "started_from": draft.started_from if draft else saved,
        "why": anchor.why,
        "is_doubtful": bool(location and not location.is_certain),
        "others": list(draft.others) if draft else [],
    }
