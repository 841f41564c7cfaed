"""One run of the checker over any number of files."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from settext.check.checker import Checker
from settext.check.config import CheckConfig, read_config
from settext.check.excerpts import Excerpts
from settext.check.findings import Finding
from settext.check.rules import never_set
from settext.engine.setup import Setup
from settext.layout.box import Box
from settext.script.script import COMMON, Script
from settext.script.texts import ScriptText


class CheckRun:
    """The files of a language share a checker, since they share their common lines."""

    def __init__(
        self, select: Iterable[str] = (), ignore: Iterable[str] = (), *, keep_boxes: bool = False
    ) -> None:
        self.excerpts = Excerpts()
        self._select, self._ignore, self._keeps_boxes = select, ignore, keep_boxes
        self._checkers: dict[object, Checker] = {}
        self._configs: dict[Checker, CheckConfig] = {}
        self._paths: set[str] = set()
        self._added: dict[Checker, list[Finding]] = defaultdict(list)
        self._slot_uses: dict[Checker, list[never_set.SlotUses]] = defaultdict(list)

    def checker_for(self, script: Script) -> Checker:
        group = script.folder.path.resolve() if script.folder else script.path
        if group not in self._checkers:
            config = read_config(script.settings, self._select, self._ignore)
            self._checkers[group] = Checker(config, keep_boxes=self._keeps_boxes)
            self._configs[self._checkers[group]] = config
        return self._checkers[group]

    def check(self, setup: Setup, texts: Iterable[ScriptText] | None = None) -> None:
        """Check some strings, by default all of the setup's script."""
        script = setup.script
        self._paths.add(script.path)
        self.excerpts.add(script)
        checker = self.checker_for(script)
        checker.check(setup, texts)
        if never_set.RULE.code in self._configs[checker].codes:
            self._slot_uses[checker].append(never_set.SlotUses.of(script, setup.binder))
        if checker.caused_elsewhere and (common := script.table(COMMON)):
            self.excerpts.add(common)

    def codes_for(self, script: Script) -> frozenset[str]:
        return self._configs[self.checker_for(script)].codes

    def codes(self) -> list[frozenset[str]]:
        """Return what was looked for, under each of the settings that were met."""
        return [config.codes for config in self._configs.values()]

    def add(self, script: Script, findings: Iterable[Finding]) -> None:
        """Take findings from elsewhere, as far as the script's settings ask for them."""
        codes = self.codes_for(script)
        self._added[self.checker_for(script)] += (it for it in findings if it.rule.code in codes)

    def findings(self) -> list[Finding]:
        """Return what is wrong with the files checked, but not with those they only lead to."""
        unset = never_set.NeverSet(chain.from_iterable(self._slot_uses.values()))
        found: list[Finding] = []
        for checker, config in self._configs.items():
            in_group = [
                finding
                for finding in checker.findings()
                if finding.place.path in self._paths
                or finding.place.line is None
                or finding in checker.caused_elsewhere
            ]
            explained = {(it.explains, "bad-argument") for it in self._added[checker]}
            in_group = [it for it in in_group if (it.place, it.rule.code) not in explained]
            in_group += self._added[checker]
            if never_set.RULE.code in config.codes:
                for uses in self._slot_uses[checker]:
                    in_group += unset.findings(uses, config.host_sets)
            found += sorted(in_group, key=lambda finding: finding.reading_order)
        return found

    def boxes(self) -> dict[Finding, Box]:
        return {
            finding: box for each in self._checkers.values() for finding, box in each.boxes.items()
        }
