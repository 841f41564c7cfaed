"""Runs the rules over scripts."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from settext.check.config import CheckConfig, read_config
from settext.check.findings import Finding, Problem, Rule
from settext.check.outcome import Excerpts
from settext.check.rules import RULES, never_set
from settext.check.rules.faults import faults_in
from settext.check.survey import Shown, Survey
from settext.check.walker import MOST_ARRIVALS
from settext.core.errors import FileError, SetTextError
from settext.core.source import Place, Span
from settext.layout.box import Box
from settext.runtime.setup import Setup
from settext.script.script import COMMON, Script
from settext.script.texts import ScriptText, texts_of


class Checker:
    """Collects findings from the files of one language, each once however it is reached."""

    def __init__(self, config: CheckConfig, *, keep_boxes: bool = False) -> None:
        self._codes = config.codes
        rules = [rule for rule in RULES.values() if rule.code in config.codes]
        self._text_rules = [(rule, rule.in_text) for rule in rules if rule.in_text]
        self._box_rules = [(rule, rule.in_box) for rule in rules if rule.in_box]
        self._survey = Survey(config.worst_case)
        self._found: dict[object, Finding] = {}
        self._keeps_boxes = keep_boxes
        self.caused_elsewhere: set[Finding] = set()
        """Findings in one file that only checking another brings out."""
        self.boxes: dict[Finding, Box] = {}
        """With `keep_boxes`, the box at fault for each finding that has one."""

    def check(self, setup: Setup, texts: Iterable[ScriptText] | None = None) -> None:
        """Check some strings, by default all of the setup's script."""
        path, previous = setup.script.path, None
        for text in texts_of(setup.script, setup.binder) if texts is None else texts:
            if text.source != previous:  # It comes once for each place where it shows.
                self._add_faults(faults_in(text.source.text, Span(text.source), setup))
            previous = text.source
            for rule, in_text in self._text_rules:
                for problem in in_text(text, setup):
                    self._add(rule, [problem])
            for shown in self._survey.walk(text, setup):
                for rule, in_box in self._box_rules if shown.pages else ():
                    for problem in in_box(shown):
                        self._add(rule, [problem], shown, path)
        # A file that cannot be read stops this check, but neither its other faults nor the next.
        faults = sorted(self._survey.walks.faults, key=lambda it: isinstance(it, FileError))
        self._survey.walks.faults.clear()
        self._add_faults(faults)

    def findings(self) -> list[Finding]:
        message = "this jump closes a circle that has no prompt or check in it"
        self._add(
            RULES["endless-loop"], (Problem(at, message) for at in self._survey.endless_jumps())
        )
        message = (
            f"there are over {MOST_ARRIVALS} ways into this line, and the rest were not measured"
        )
        unfollowed = self._survey.walks.arrivals.unfollowed
        self._add(RULES["unchecked"], (Problem(at, message) for at in unfollowed))
        return sorted(self._found.values(), key=_reading_order)

    def _add_faults(self, faults: Iterable[SetTextError]) -> None:
        for fault in faults:
            if isinstance(fault, FileError) or fault.place is None:
                raise fault
            self._add(RULES[fault.code], [Problem(fault.place, fault.cause)])

    def _add(
        self, rule: Rule, problems: Iterable[Problem], shown: Shown | None = None, path: str = ""
    ) -> None:
        for problem in problems if rule.code in self._codes else ():
            place, subject = problem.place, problem.subject
            key = rule.code, place.path, place[:3] if subject is None else _spot(subject)
            if key not in self._found:
                finding = self._found[key] = rule.finding(problem)
                if shown and place.path != path and self._is_made_by(path, shown, place):
                    self.caused_elsewhere.add(finding)
                if shown and self._keeps_boxes:
                    is_past = rule.code == "history-differs" and shown.in_history
                    self.boxes[finding] = is_past or shown.pages[0]

    def _is_made_by(self, path: str, shown: Shown, place: Place) -> bool:
        """Say whether a file has a hand in a box: its own text is in it, or it calls the text."""
        paths = (run.span.source.path for run in shown.passage.runs if run.text)
        return place[:2] in self._survey.walks.called or path in paths


def _spot(subject: object) -> object:
    # A common line is the same line whether it is reached as -1 or as 0.
    return subject.place[:3] if isinstance(subject, Span) else subject


def _reading_order(finding: Finding) -> tuple[object, ...]:
    path, line, column, _ = finding.place
    return path, line or 0, column or 0, finding.rule.code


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
        self._setups: dict[Checker, list[Setup]] = defaultdict(list)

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
            self._setups[checker].append(setup)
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
        unset = never_set.NeverSet(chain.from_iterable(self._setups.values()))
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
                for setup in self._setups[checker]:
                    in_group += unset.findings(setup, config.host_sets)
            found += sorted(in_group, key=lambda finding: finding.reading_order)
        return found

    def boxes(self) -> dict[Finding, Box]:
        return {
            finding: box for each in self._checkers.values() for finding, box in each.boxes.items()
        }
