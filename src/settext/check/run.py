"""One run of the checker over any number of files."""

from collections.abc import Iterable

from settext.check.checker import Checker
from settext.check.config import read_config
from settext.check.excerpts import Excerpts
from settext.check.findings import Finding
from settext.engine.setup import Setup
from settext.layout.box import Box
from settext.script.script import COMMON, Script


class CheckRun:
    """The files of a language share a checker, since they share their common lines."""

    def __init__(
        self, select: Iterable[str] = (), ignore: Iterable[str] = (), *, keep_boxes: bool = False
    ) -> None:
        self.excerpts = Excerpts()
        self._select, self._ignore, self._keeps_boxes = select, ignore, keep_boxes
        self._checkers: dict[object, Checker] = {}
        self._paths: set[str] = set()

    def checker_for(self, script: Script) -> Checker:
        group = script.folder.path.resolve() if script.folder else script.path
        if group not in self._checkers:
            config = read_config(script.settings, self._select, self._ignore)
            self._checkers[group] = Checker(config, keep_boxes=self._keeps_boxes)
        return self._checkers[group]

    def check(self, setup: Setup) -> None:
        script = setup.script
        self._paths.add(script.path)
        self.excerpts.add(script)
        checker = self.checker_for(script)
        checker.check(setup)
        if checker.caused_elsewhere and (common := script.table(COMMON)):
            self.excerpts.add(common)

    def findings(self) -> list[Finding]:
        """Return what is wrong with the files checked, but not with those they only lead to."""
        return [
            finding
            for checker in self._checkers.values()
            for finding in checker.findings()
            if finding.place.path in self._paths
            or finding.place.line is None
            or finding in checker.caused_elsewhere
        ]

    def boxes(self) -> dict[Finding, Box]:
        return {
            finding: box for each in self._checkers.values() for finding, box in each.boxes.items()
        }
