"""The files that a preview has open. A page names them by their keys here, never by a path."""

import os
from collections.abc import Collection
from functools import cache, partial
from pathlib import Path

from settext.check.originals import Originals
from settext.check.targets import Opener, Reason, Targets, no_script_cause
from settext.engine.setup import Options
from settext.languages import language_tag
from settext.markup.errors import FileError, UsageError, excerpt
from settext.markup.files import real_path
from settext.markup.source import Place
from settext.preview.nodes import NodeFile
from settext.script.demo import demo_script
from settext.script.folders import folder_around, folders_within
from settext.script.script import STORY_SUFFIXES, Script
from settext.script.settings import find_settings
from settext.script.texts import file_key

_HITS_SHOWN = 200


class Workspace:
    """A snapshot: when anything changes on disk, the server makes a new one."""

    def __init__(
        self,
        path: Path | None,
        against: str | None,
        encoding: str | None,
        options: Options,
        known_names: set[str] | None = None,
        base: str | None = None,
    ) -> None:
        """Snapshots share `known_names`, so that a file stays open when its last command goes."""
        self.options = options
        self.title = real_path(path).name if path else "Playground"
        self.originals = Originals(against, encoding) if against else None
        self.by_language: dict[str, dict[str, Opener]] = {}
        """Each language folder's files by name. Files in no such folder are under ""."""
        self.passed_over: dict[Path, Reason] = {}
        self.faults: list[FileError] = []
        self._encoding, self._base = encoding, base
        self._known_names = set() if known_names is None else known_names
        if path is None:
            self.by_language[""] = {"Demo": cache(demo_script)}
        elif os.path.isdir(path):
            self._open_folder(path)
        elif path.suffix.lower() in STORY_SUFFIXES:
            self._open_story(path)
        else:
            targets = self._search(path)
            targets.require_any(path)
            self.by_language[""] = {path.name: cache(targets.openers[path])}
            folder = folder_around(path) if os.path.isfile(path) else None
            if folder and (common := folder.tables.get("commondialogue")):
                self.by_language[""] |= _named(self._search(common).openers, folder.path)

    def _open_story(self, path: Path) -> None:
        """Open a file with the rest of its project, so that jumps can be followed."""
        from settext.check.story_files import story_at

        story = story_at(path)
        self.by_language[""] = {
            Path(os.path.relpath(real_path(file), real_path(story.home))).as_posix(): cache(
                partial(NodeFile, file, story, self._encoding)
            )
            for file in dict.fromkeys([*story.asked, *story.project.files])
        }

    def _story_openers(self, targets: Targets) -> dict[Path, Opener]:
        if not targets.story_files:
            return {}
        from settext.check.story_files import stories_among

        return {
            file: partial(NodeFile, file, story, self._encoding)
            for story in stories_among(targets.story_files, self.faults.append)
            for file in story.asked
        }

    def _open_folder(self, path: Path) -> None:
        roots = {each.slot or "": each.path for each in folders_within(path)}
        outside = self._search(path, leaving_out=roots.values())
        # Scripts that stand beside the language folders show in every language.
        is_above = all(real_path(root) not in real_path(path).parents for root in roots.values())
        beside = _named(outside.openers | self._story_openers(outside), path) if is_above else {}
        for language, root in roots.items():
            own = _named(self._search(root).openers, root)
            if files := own | {name: each for name, each in beside.items() if name not in own}:
                self.by_language[language] = files
        if not roots and beside:
            self.by_language[""] = beside
        if self.faults and not self.by_language:
            raise self.faults[0]
        if not self.by_language:
            raise FileError(no_script_cause(self.passed_over.values()), Place(str(path)))

    def _search(self, path: Path, leaving_out: Collection[Path] = ()) -> Targets:
        names = self._known_names.union(self.originals.names if self.originals else ())
        targets = Targets(self._encoding, names, self._base)
        targets.add(path, leaving_out=leaving_out)
        self._known_names.update(file_key(str(file)) for file in targets.openers)
        self.passed_over |= targets.passed_over
        self.faults += targets.faults
        return targets

    def files(self, language: str) -> dict[str, Opener]:
        wanted = language or language_tag(
            self.options.get("slot") or self.options.get("language") or ""
        )
        return self.by_language.get(wanted) or next(iter(self.by_language.values()))

    def script(self, name: str, language: str) -> Script:
        opener = self.files(language).get(name)
        if opener is None:
            raise UsageError(f"'{excerpt(name)}' is not one of the open files")
        return opener()

    def name_of(self, path: str, language: str) -> str | None:
        """Return the key of the open file at a path."""
        stem = Path(path).name
        names = (name for name in self.files(language) if name.rpartition("/")[2] == stem)
        return next(
            (name for name in names if Path(self.script(name, language).path).samefile(path)), None
        )

    def search(self, query: str, language: str) -> tuple[list[dict[str, object]], int]:
        """Return the first lines that hold the query, and how many do."""
        query = query.lower()
        hits: list[dict[str, object]] = []
        total = 0
        for name, opener in self.files(language).items():
            try:
                script = opener()
            except FileError:
                continue  # Its message shows when it is picked.
            for line_id in script:
                position = script[line_id].lower().find(query)
                total += position >= 0
                if position >= 0 and len(hits) < _HITS_SHOWN:
                    text = "…" * (position > 20) + script[line_id][max(position - 20, 0) :][:120]
                    hits.append({"file": name, "id": line_id, "text": text})
        return hits, total


def _named(found: dict[Path, Opener], root: Path) -> dict[str, Opener]:
    # A link to a file elsewhere is not part of the opened script.
    inside = {
        path: opener
        for path, opener in found.items()
        if real_path(path).is_relative_to(real_path(root))
    }
    return {path.relative_to(root).as_posix(): cache(opener) for path, opener in inside.items()}


def watched_paths(path: Path | None, against: str | None) -> list[tuple[Path, bool]]:
    """Return the folders in which a change matters, and whether their subfolders do too."""
    watched = []
    for each in filter(None, (path, Path(against) if against else None)):
        folder = None if os.path.isdir(each) else folder_around(each)
        is_tree = os.path.isdir(each) or folder is not None
        watched.append((folder.path if folder else each if is_tree else each.parent, is_tree))
        if each.suffix.lower() in STORY_SUFFIXES:
            from settext.check.story_files import story_at

            watched.append((story_at(each).home, True))
        if settings := find_settings(watched[-1][0]).path:
            watched.append((Path(settings).parent, False))
    return watched
