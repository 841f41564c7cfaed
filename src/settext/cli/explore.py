"""Play a story down every choice, and report unreached lines, traps and errors."""

import json
import sys
from argparse import ArgumentParser, Namespace
from itertools import groupby
from pathlib import Path

from settext.cli.options import add_layout_arguments, layout_flags, layout_options, one_path
from settext.cli.output import command_line, on_one_line, say, say_json
from settext.core.errors import UsageError, count, excerpt, first_few
from settext.core.files import write_atomically
from settext.core.source import Place
from settext.exploration.explorer import STATES, explore
from settext.exploration.map import map_links, story_map
from settext.exploration.result import Exploration
from settext.project.project import Project
from settext.translation.files import is_catalog

_STATES_PER_REPORT = 10_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("story", metavar="STORY", help="a Yarn story, a TOML script or a line file")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--map", metavar="FILE.svg", help="draw the nodes and their links")
    parser.add_argument(
        "--start", action="append", metavar="NODE", help="in place of entry_nodes; may be repeated"
    )
    parser.add_argument("--again", action="store_true", help="the game plays Start more than once")
    parser.add_argument(
        "--states", type=int, default=STATES, metavar="N", help=f"the budget (default {STATES:,})"
    )
    add_layout_arguments(parser)


def run(arguments: Namespace) -> int:
    story, options = one_path(arguments.story), layout_options(arguments)
    if is_catalog(story):
        raise UsageError(f"{story} is a catalog; explore the script that it translates")
    script = Project((), options, arguments.encoding, arguments.base).script(Path(story))
    links = map_links(script, **options) if arguments.map else None
    shown, is_live = 0, sys.stderr.isatty()

    def progress(states: int) -> None:
        nonlocal shown
        if is_live and states >= shown + _STATES_PER_REPORT:
            shown = states
            sys.stderr.write(f"exploring: {states:,} of {arguments.states:,} states\r")

    given = {"starts": arguments.start, "again": arguments.again, "states": arguments.states}
    try:
        found = explore(script, progress=progress, **given, **options)
    finally:
        sys.stderr.write("\x1b[K" if shown else "")
    if links:
        write_atomically(arguments.map, story_map(links, found).svg.encode())
    if arguments.json:
        say_json(_as_json(found))
    else:
        _print(found, [story, *layout_flags(arguments)])
    return int(bool(found.findings or found.unreached))


def _as_json(found: Exploration) -> dict[str, object]:
    def flat(place: Place, **fields: object) -> dict[str, object]:
        where = {"path": place.path, "line": place.line or 1, "column": place.column or 1}
        return {"id": place.line_id, **fields, **where}

    return {
        "complete": found.complete,
        "lines": found.lines,
        "unreached": [flat(**it._asdict()) for it in found.unreached],
        "undecided": [flat(**it._asdict()) for it in found.undecided],
        "findings": [flat(**it._asdict()) for it in found.findings],
        "speakers": {name: it._asdict() for name, it in found.speakers.items()},
        "starts": found.starts,
        "states": found.states,
    }


def _print(found: Exploration, story: list[str]) -> None:
    for finding in found.findings:
        say(on_one_line(f"{finding.place}: error: {finding.code}: {finding.message}"))
        say(on_one_line(f"    {command_line('play', *story, '--keys', finding.keys)}"))
    for node, texts in groupby(found.unreached, key=lambda it: it.node):
        lines = list(texts)
        is_whole = len(lines) > 1 and node in found.unreached_nodes
        for line in lines[:1] if is_whole else lines:
            whole, text = f"the node {node}, which has {len(lines)} lines", excerpt(line.text)
            cause = f"no play reaches {whole}" if is_whole else f"no play reaches '{text}'"
            if line.barred_by:
                cause += f"; it depends on {', '.join(line.barred_by)}"
            say(on_one_line(f"{line.place}: warning: unreached: {cause}"))
    if names := sorted({name for line in found.unreached for name in line.barred_by}):
        say("List those variables that your game's code sets under [check] in settext.toml:")
        say(on_one_line(f"    host_sets = {json.dumps(names, ensure_ascii=False)}"))
    if found.findings or found.unreached:
        say()
    say(f"{'lines':>6} {'words':>7}  speaker")
    for name, speech in found.speakers.items():
        say(on_one_line(f"{speech.lines:6} {speech.words:7}  {name or '(nobody)'}"))
    say(on_one_line(f"Started at {first_few(list(map(str, found.starts))) or 'no node'}."))
    totals = f"{len(found.unreached)} unreached, {count(len(found.findings), 'finding')}"
    say(f"{count(found.lines, 'line')}, {totals}.")
    if found.complete:
        say("The search was complete.")
    else:
        left = f"{count(len(found.undecided), 'line')} neither reached nor ruled out"
        say(f"The search was not complete after {found.states:,} states: {left},")
        say("and there may be further traps and errors.")
