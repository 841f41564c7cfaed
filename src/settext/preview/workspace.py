"""The files that a preview has open. A page names them by their keys here, never by a path."""

from functools import cache
from pathlib import Path

from settext.check.originals import Originals
from settext.check.targets import Opener, openers
from settext.engine.setup import Options
from settext.markup.errors import FileError, UsageError, excerpt
from settext.script.demo import demo_script
from settext.script.folders import folder_around, folders_within
from settext.script.script import Script
from settext.script.settings import find_settings

_HITS_SHOWN = 200


class Workspace:
    """A snapshot: when anything changes on disk, the server makes a new one."""

    def __init__(
        self, path: Path | None, against: str | None, encoding: str | None, options: Options
    ) -> None:
        self.options = options
        self.title = path.resolve().name if path else "Playground"
        self.originals = Originals(against, encoding) if against else None
        self.by_language: dict[str, dict[str, Opener]] = {}
        """Each language folder's files by name. Files in no such folder are under ""."""
        if path is None:
            self.by_language[""] = {"Demo": cache(demo_script)}
        elif path.is_dir():
            roots = {each.language or "": each.path for each in folders_within(path)} or {"": path}
            for language, root in roots.items():
                self.by_language[language] = _named(openers(root, encoding), root)
        else:
            found = openers(path, encoding)
            folder = folder_around(path) if path.is_file() else None
            self.by_language[""] = {path.name: cache(found[path])}
            if folder and (common := folder.tables.get("commondialogue")):
                self.by_language[""] |= _named(openers(common, encoding), folder.path)

    def files(self, language: str) -> dict[str, Opener]:
        wanted = language or str(self.options.get("language", ""))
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
        if path.resolve().is_relative_to(root.resolve())
    }
    return {path.relative_to(root).as_posix(): cache(opener) for path, opener in inside.items()}


def watched_paths(path: Path | None, against: str | None) -> list[tuple[Path, bool]]:
    """Return the folders in which a change matters, and whether their subfolders do too."""
    watched = []
    for each in filter(None, (path, Path(against) if against else None)):
        folder = None if each.is_dir() else folder_around(each)
        is_tree = each.is_dir() or folder is not None
        watched.append((folder.path if folder else each if is_tree else each.parent, is_tree))
        if settings := find_settings(watched[-1][0]).path:
            watched.append((Path(settings).parent, False))
    return watched
