"""Runs the rules over SetText scripts: on each string, on each box of the survey, and on each file.

`read_config` reads the `[check]` table of `settext.toml`. A `Checker` takes the files of one
language. A `CheckRun` takes any, and Yarn stories too, and is what commands use.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from settext.bugfables.tables import are_alike
from settext.check.findings import Finding
from settext.check.outcome import Excerpts
from settext.check.rules import RULES
from settext.check.rules.display import HISTORY_DIFFERS
from settext.check.rules.faults import BAD_ARGUMENT, ENDLESS_LOOP, UNCHECKED, faults_of_markup
from settext.check.rules.files import MOVED_ID
from settext.check.survey import Shown, Survey
from settext.check.walker import MOST_ARRIVALS
from settext.core.errors import FileError, SetTextError, UsageError, excerpt
from settext.core.source import Key, Place, Source, as_key
from settext.core.state import State
from settext.layout.box import Box
from settext.markup.setup import Setup
from settext.script.links import BANKS
from settext.script.script import COMMON, Script, StoryScript
from settext.script.settings import Settings, check_table
from settext.script.texts import ScriptText, texts_of

WORST_NUMBER = 999
WORST_STRING = "Wonderberry"

_HOST_SETS = (*BANKS, "color", "expression", "icon", "frame")


class _Everywhere(dict[Key, Any]):
    """A bank in which every slot that is not listed holds the same value."""

    def __init__(self, listed: Mapping[str, Any], otherwise: object) -> None:
        super().__init__({as_key(key): value for key, value in listed.items()})
        self.otherwise = otherwise

    def __missing__(self, key: Key) -> object:
        return self.otherwise

    def __contains__(self, key: object) -> bool:
        return True


class CheckConfig(NamedTuple):
    codes: frozenset[str]
    worst_case: State


def read_config(
    settings: Settings, select: Iterable[str] = (), ignore: Iterable[str] = ()
) -> CheckConfig:
    """`select` replaces both lists of the file; `ignore` adds to its own."""
    table = check_table(settings)
    chosen = known_codes(select) or (
        known_codes(table.get("select", RULES), settings.place("check.select"))
        - known_codes(table.get("ignore", ()), settings.place("check.ignore"))
    )
    number = table.get("worst_number", WORST_NUMBER)
    state = State(
        vars=_Everywhere(table.get("vars", {}), number),
        strings=_Everywhere(table.get("strings", {}), table.get("worst_string", WORST_STRING)),
        money=number,
    )
    codes = chosen - known_codes(ignore)
    for entry in table.get("host_sets", ()):
        bank, _, name = entry.partition(".")
        if (bank not in _HOST_SETS or not name) and not (entry.startswith("$") and entry[1:]):
            forms = ", ".join(f"{each}.NAME" for each in _HOST_SETS)
            cause = f"in host_sets, '{excerpt(entry)}' must be one of {forms}, $NAME"
            raise FileError(cause, settings.place("check.host_sets"))
    return CheckConfig(codes, state)


def known_codes(codes: Iterable[str], place: Place | None = None) -> frozenset[str]:
    wanted = frozenset(codes)
    if unknown := wanted - RULES.keys():
        raise UsageError(f"'{min(unknown)}' is not a code; the codes are {', '.join(RULES)}", place)
    return wanted


class Checker:
    """Collects findings from the files of one language, each once however it is reached."""

    def __init__(self, config: CheckConfig, *, keep_boxes: bool = False) -> None:
        self.codes = config.codes
        rules = [rule for rule in RULES.values() if rule.code in config.codes]
        self._text_rules = [rule.in_text for rule in rules if rule.in_text]
        self._box_rules = [rule.in_box for rule in rules if rule.in_box]
        self._survey = Survey(config.worst_case, goes_back=HISTORY_DIFFERS in rules)
        self._found: dict[object, Finding] = {}
        self._keeps_boxes = keep_boxes
        self.caused_elsewhere: set[Finding] = set()
        """Findings in one file that only checking another brings out."""
        self.boxes: dict[Finding, Box] = {}
        """With `keep_boxes`, the box at fault for each finding that has one."""

    def check(self, setup: Setup, texts: Iterable[ScriptText] | None = None) -> None:
        """Check some strings, by default all of the setup's script."""
        path, previous = setup.script.path, ScriptText(Source(""))
        for text in texts_of(setup.script, setup.binder) if texts is None else texts:
            if text.source != previous.source:  # It comes once for each place where it shows.
                self._add_faults(faults_of_markup(text.source, setup))
                for in_text in self._text_rules:
                    for finding in in_text(text, setup):
                        self._add(finding)
            elif "|" not in text.source.text and are_alike(text.role, previous.role):
                continue  # Only a command could tell the two places apart.
            previous = text
            for shown in self._survey.walk(text, setup):
                for in_box in self._box_rules if shown.pages else ():
                    for finding in in_box(shown):
                        self._add(finding, shown, path)
        # A file that cannot be read stops this check, but neither its other faults nor the next.
        faults = sorted(self._survey.walks.faults, key=lambda it: isinstance(it, FileError))
        self._survey.walks.faults.clear()
        self._add_faults(faults)

    def findings(self) -> list[Finding]:
        message = "this jump closes a circle that has no prompt or check in it"
        for place in self._survey.endless_jumps():
            self._add(Finding(place, ENDLESS_LOOP, message))
        message = (
            f"there are over {MOST_ARRIVALS} ways into this line, and the rest were not measured"
        )
        for place in self._survey.walks.arrivals.unfollowed:
            self._add(Finding(place, UNCHECKED, message))
        return in_reading_order(self._found.values())

    def _add_faults(self, faults: Iterable[SetTextError]) -> None:
        for fault in faults:
            if isinstance(fault, FileError) or fault.place is None:
                raise fault
            self._add(Finding(fault.place, RULES[fault.code], fault.cause))

    def _add(self, finding: Finding, shown: Shown | None = None, path: str = "") -> None:
        place, key = finding.place, finding.identity
        if finding.rule.code in self.codes and key not in self._found:
            self._found[key] = finding
            if shown and place.path != path and self._is_made_by(path, shown, place):
                self.caused_elsewhere.add(finding)
            if shown and self._keeps_boxes:
                is_past = finding.rule is HISTORY_DIFFERS and shown.in_history
                self.boxes[finding] = is_past or shown.pages[0]

    def _is_made_by(self, path: str, shown: Shown, place: Place) -> bool:
        """Say whether a file has a hand in a box: its own text is in it, or it calls the text."""
        paths = (run.span.source.path for run in shown.passage.runs if run.text)
        return place[:2] in self._survey.walks.called or path in paths


def file_findings(setup: Setup, codes: frozenset[str], is_compared: bool) -> Iterator[Finding]:
    """If a file `is_compared` with its source, that comparison names the lines that have moved."""
    for rule in RULES.values():
        if rule.in_file and rule.code in codes and not (is_compared and rule is MOVED_ID):
            yield from rule.in_file(setup)


def in_reading_order(findings: Iterable[Finding]) -> list[Finding]:
    def order(it: Finding) -> tuple[str, int, int, str]:
        return it.place.path, it.place.line or 0, it.place.column or 0, it.rule.code

    return sorted(findings, key=order)


def unexplained(findings: Iterable[Finding], causes: Iterable[Finding]) -> list[Finding]:
    """Leave out each `bad-argument` whose cause another finding names."""
    explained = {(each.explains, BAD_ARGUMENT) for each in causes}
    return [each for each in findings if (each.place, each.rule) not in explained]


class CheckRun:
    """The files of a language share a checker, since they share their common lines."""

    def __init__(
        self, select: Iterable[str] = (), ignore: Iterable[str] = (), *, keep_boxes: bool = False
    ) -> None:
        self.excerpts = Excerpts()
        self._select, self._ignore, self._keeps_boxes = select, ignore, keep_boxes
        self._checkers: dict[object, Checker] = {}
        self._real_path = cache(Path.resolve)
        self._setups: dict[str, Setup] = {}
        self._added: dict[Checker, list[Finding]] = defaultdict(list)
        self._in_stories: dict[Finding, None] = {}

    def _checker_for(self, script: Script) -> Checker:
        group = self._real_path(script.folder.path) if script.folder else script.path
        if group not in self._checkers:
            config = read_config(script.settings, self._select, self._ignore)
            self._checkers[group] = Checker(config, keep_boxes=self._keeps_boxes)
        return self._checkers[group]

    def check(
        self, setup: Setup, texts: Iterable[ScriptText] | None = None, *, is_compared: bool = False
    ) -> None:
        """Check some strings, by default all of the setup's script."""
        script = setup.script
        self.excerpts.add(script)
        checker = self._checker_for(script)
        if isinstance(script, StoryScript):
            from settext.check.story_checker import check_story  # It loads the Yarn parser.

            asked = (it for it in check_story(script, setup) if it.place.path in script.asked)
            self._in_stories |= {it: None for it in asked if it.rule.code in checker.codes}
            return
        self._setups[script.path] = setup
        checker.check(setup, texts)
        self._added[checker] += file_findings(setup, checker.codes, is_compared)
        if checker.caused_elsewhere and (common := script.table(COMMON)):
            self.excerpts.add(common)

    def codes_for(self, script: Script) -> frozenset[str]:
        return self._checker_for(script).codes

    def codes(self) -> list[frozenset[str]]:
        """Return what was looked for, under each of the settings that were met."""
        return [checker.codes for checker in self._checkers.values()]

    def add(self, script: Script, findings: Iterable[Finding]) -> None:
        """Take findings from elsewhere, as far as the script's settings ask for them."""
        checker = self._checker_for(script)
        self._added[checker] += (it for it in findings if it.rule.code in checker.codes)

    def findings(self) -> list[Finding]:
        """Return what is wrong with the files checked, but not with those they only lead to."""
        found = {
            checker: [
                finding
                for finding in unexplained(checker.findings(), self._added[checker])
                if finding.place.path in self._setups
                or finding.place.line is None
                or finding in checker.caused_elsewhere
            ]
            + self._added[checker]
            for checker in self._checkers.values()
        }
        setups = list(self._setups.values())
        for rule in RULES.values():
            if rule.in_files:
                wanted = [it for it in setups if rule.code in self.codes_for(it.script)]
                for setup, finding in rule.in_files(wanted, setups) if wanted else ():
                    found[self._checker_for(setup.script)].append(finding)
        groups = [*found.values(), list(self._in_stories)]
        return [finding for each in groups for finding in in_reading_order(each)]

    def boxes(self) -> dict[Finding, Box]:
        return {it: box for each in self._checkers.values() for it, box in each.boxes.items()}
