"""Boxes and findings in the form in which the page takes them."""

import os
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

from settext.check.findings import Finding
from settext.draw.pictures import ImagePainter, draw_view
from settext.draw.view import still_views
from settext.engine.dialogue import Dialogue
from settext.engine.setup import Setup
from settext.markup.errors import SetTextError
from settext.preview.images import data_url

FINDINGS_SHOWN = 100
_BOXES_SHOWN = 40
_CLEAR = "#0000"

Json = dict[str, Any]


class Playable(NamedTuple):
    name: str
    """That of a table row's field. A line or node has none."""
    start: Callable[[], Dialogue]
    """Makes a fresh dialogue at each call."""


def empty_pane(title: str, message: str | None = None) -> Json:
    return {"title": title, "markup": None, "boxes": [], "message": message}


def pane(
    label: str, start: Callable[[], tuple[Setup, Iterable[Playable]]], painter: ImagePainter
) -> Json:
    """Draw the boxes of some dialogues. A fault, even in starting them, is the pane's message."""
    shown = empty_pane(label)
    try:
        setup, playables = start()
        shown["title"] = f"{label}: " * bool(label) + title_of(setup)
        for playable in playables:
            _add_boxes(shown, playable, painter)
    except SetTextError as error:
        shown["message"] = told(error)
    return shown


def title_of(setup: Setup) -> str:
    return f"{setup.rules.name} rules, {setup.area.language}"


def _add_boxes(shown: Json, playable: Playable, painter: ImagePainter) -> None:
    """A fault in one field of a row leaves the others to be drawn."""
    boxes = shown["boxes"]
    try:
        for view in islice(still_views(painter.fitted(playable.start())), _BOXES_SHOWN + 1):
            if len(boxes) == _BOXES_SHOWN:
                shown["message"] = f"Only the first {_BOXES_SHOWN} boxes are shown."
                break
            image = draw_view(view, painter, _CLEAR)
            picture = {"image": data_url(image), "width": image.width}
            boxes.append({**picture, "text": view.box.text, "field": playable.name or None})
    except SetTextError as error:
        shown["message"] = shown["message"] or told(error)


def told(error: SetTextError) -> str:
    """Return a fault with its place as the page names places: by file and id."""
    if error.place is None:
        return error.cause
    path, line, _, line_id = error.place
    parts = [] if path.startswith("<") else [os.path.basename(path)]
    if isinstance(line_id, int) and line and line_id < 0:
        line_id = line - 1  # A common line, which its own file counts from 0.
    if line_id is not None:
        parts.append(f"id {line_id}")
    elif line and parts:
        parts.append(f"line {line} of the file")
    return f"{', '.join(parts)}: {error.cause}" if parts else error.cause


def finding_json(finding: Finding, offset: int, via: Json | None = None) -> Json:
    """`via` is the line that leads into this one, if the finding needs it."""
    return {**finding.as_json(), "offset": offset, "via": via}
