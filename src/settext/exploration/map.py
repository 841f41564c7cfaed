"""Draws a script's nodes and links as SVG, with what an exploration found. Graphviz lays it out."""

import html
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, Unpack

from settext.core.errors import SetTextError, UsageError
from settext.core.files import how_to_get
from settext.core.source import Key, Source
from settext.exploration.result import TRAP, Exploration
from settext.markup.values import Role
from settext.project.words import words_in_markup
from settext.runtime.options import DialogueOptions, make_setup
from settext.script.links import link_graph
from settext.script.script import Script

MOST_NODES, MOST_LINKS = 1000, 2000
_MOST_ROUTED = 250
"""Routing more links can take minutes. One link then places each node, and the rest go straight."""

_Link = tuple[Key, Key, bool]
_FONT = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": 12}
_LOOKS = {
    "start": ("▶", "#d9f0df", {"peripheries": 2}),
    "undecided": ("?", "#e1ebf8", {}),
    "partly unreached": ("◐", "#fff2c2", {}),
    "unreached": ("○", "#e4e4e4", {"style": "filled,rounded,dashed"}),
    "trap": ("↻", "#ffd9b0", {"penwidth": 2.5}),
    "fault": ("✖", "#ffd0cc", {"penwidth": 2.5}),
    "unwritten": ("✎", "#efe0f7", {"style": "filled,dotted", "shape": "note"}),
}
"""Each mark's sign, fill and outline. A node spells out all of its marks, and the last fills it."""


class StoryMap(NamedTuple):
    svg: str
    lines: dict[str, Source]
    """What each node stands for, by the id of its element. An unwritten one is not here."""


class MapLinks(NamedTuple):
    script: Script
    links: list[_Link]
    lines: dict[Key, Source | None]
    """The line at each end, or None if it is unwritten."""


def map_links(script: Script, /, **options: Unpack[DialogueOptions]) -> MapLinks:
    """Raise a `UsageError` if no map can be drawn. This is quick, so ask before exploring.

    The options are those that the script is explored with, since its rules read its links.
    """
    if find_spec("pygraphviz") is None:
        raise UsageError(f"the map needs settext[map]; {how_to_get('map', 'pygraphviz')}")
    if len(script) > MOST_NODES or len((found := _links(script, options)).links) > MOST_LINKS:
        most = f"{MOST_NODES:,} nodes or lines, and {MOST_LINKS:,} links"
        raise UsageError(f"{script.name} is too large for a map, which holds {most}")
    return found


def story_map(given: MapLinks, found: Exploration) -> StoryMap:
    import pygraphviz

    (script, links, linked), marks = given, _marks(found)
    known = {*marks, *found.reached_nodes}
    lines = linked | {key: script.source(key) for key in script if key in known}
    graph = pygraphviz.AGraph(directed=True, strict=False, label=_legend(), labelloc="t", **_FONT)
    graph.graph_attr.update(labeljust="l", nodesep=0.2, ranksep=0.35, pad=0.15, pack=12)
    graph.graph_attr.update(outputorder="edgesfirst", nslimit=4, mclimit=0.5)
    graph.node_attr.update(_FONT, shape="box", style="filled,rounded", fillcolor="white")
    graph.edge_attr.update(color="#555555", arrowsize=0.7)
    # Only labels hold the user's text.
    ids = {key: f"node-{number}" for number, key in enumerate(lines)}
    for key, line in lines.items():
        own = [mark for mark in _LOOKS if mark in marks[key]] if line else ["unwritten"]
        graph.add_node(ids[key], id=ids[key], label=_label(key, line, own))
        for _, fill, outline in map(_LOOKS.__getitem__, own):
            graph.get_node(ids[key]).attr.update(outline, fillcolor=fill)

    def add(some: Iterable[_Link]) -> None:
        for start, end, is_detour in some:
            look = {"style": "dashed", "arrowhead": "empty"} if is_detour else {}
            graph.add_edge(ids[start], ids[end], **look)

    first = {link[1]: link for link in reversed(links)}
    placing = set(links if len(links) <= _MOST_ROUTED else first.values())
    add(link for link in links if link in placing)
    graph.layout("dot")
    add(link for link in links if link not in placing)
    svg = graph.draw(format="svg")
    return StoryMap(svg.decode(), {ids[key]: line for key, line in lines.items() if line})


def _links(script: Script, options: DialogueOptions) -> MapLinks:
    links: list[_Link] = [*script.unwritten_links()]
    lines: dict[Key, Source | None] = {end: None for _, end, _ in links}
    lines |= {start: script.source(start) for start, _, _ in links}
    given: DialogueOptions = {**options, "script": script}
    for link in link_graph(script, make_setup(**given).binder).links:
        # A common "Yes" would tie together all the lines that ask something.
        if link.role is not Role.LABEL or link.target.path == script.path:
            start, end = _key(link.line, script), _key(link.target, script)
            lines.setdefault(start, link.line)
            lines.setdefault(end, link.target)
            links.append((start, end, link.role is not Role.BOX))
    return MapLinks(script, list(dict.fromkeys(links)), lines)


def _key(line: Source, script: Script) -> Key:
    """Return a line's id, or its file's name with that if the script means another by the id."""
    with suppress(SetTextError):
        if line.line_id is not None and script.source(line.line_id).text == line.text:
            return line.line_id
    return f"{Path(line.path).stem}:{line.line - 1}"


def _marks(found: Exploration) -> dict[Key, set[str]]:
    marks = defaultdict(set)
    marked: dict[str, Iterable[Key | None]] = {
        "start": found.starts,
        "undecided": (text.node for text in found.undecided),
        "partly unreached": {text.node for text in found.unreached} - found.unreached_nodes,
        "unreached": found.unreached_nodes,
        "trap": found.trapped_nodes,
        "fault": (finding.node for finding in found.findings if finding.code != TRAP),
    }
    for mark, keys in marked.items():
        for key in keys:
            if key is not None:
                marks[key].add(mark)
    return marks


def _label(key: Key, line: Source | None, marks: list[str]) -> str:
    rows = [f"<b>{_text(str(key), 40)}</b>"]
    if line and line.text != key and (words := words_in_markup(line.text).start):
        rows[0] += f" {_text(words, 24)}"
    rows += [f'<font point-size="10">{_LOOKS[mark][0]} {mark}</font>' for mark in marks]
    return f"<{'<br/>'.join(rows)}>"


def _text(text: str, most: int) -> str:
    """Graphviz reads `\\N` and its like even in an HTML label, and XML has no control character."""
    text = "".join(it if it.isprintable() else "\ufffd" for it in " ".join(text.split()))
    text = text if len(text) <= most else f"{text[: most - 1]}…"
    return html.escape(text or " ").replace("\\", "\\\\")


def _legend() -> str:
    cells = [f'<td bgcolor="{fill}">{sign} {mark}</td>' for mark, (sign, fill, _) in _LOOKS.items()]
    cells += ["<td>──► jump</td>", "<td>- - ▷ detour or call</td>"]
    rows = "".join(f"<tr>{''.join(row)}</tr>" for row in (cells[:5], cells[5:]))
    return f'<<table border="0" cellpadding="3">{rows}<tr><td height="16"></td></tr></table>>'
