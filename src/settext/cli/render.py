"""Draw a line's or a file's boxes as a PNG, or a conversation as an animated GIF."""

from argparse import ArgumentParser, Namespace
from collections import deque
from functools import partial
from pathlib import Path

from settext.cli.options import add_source_arguments, pick_lines
from settext.cli.output import progress, report, say, say_json
from settext.core.errors import NotAtHandError, SetTextError, UsageError
from settext.core.files import write_atomically
from settext.draw.context import View
from settext.draw.pictures import BACKGROUND, ImagePainter, gif_bytes, png_bytes, sheet, still_views
from settext.draw.theme import Theme, rgba
from settext.project.picking import PickedLines
from settext.runtime.autoplay import KEY_NAMES, KeyPress, autoplay, confirms_by_itself, parse_keys
from settext.runtime.controls import Controls
from settext.runtime.dialogue import Dialogue

_FILE_SCALE = 0.6


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="a .png or .gif")
    parser.add_argument("--box", type=int, metavar="N", help="only this box, counting from 1")
    parser.add_argument(
        "--keys", metavar="KEY,...", help=f"{KEY_NAMES}; a PNG shows where they lead"
    )
    parser.add_argument("--scale", type=float, help="of the picture (default 1; 0.6 for a file)")
    parser.add_argument("--theme", metavar="FILE", help="a TOML file of colours and pictures")
    parser.add_argument("--background", default=BACKGROUND, help="a colour; #0000 is clear")


def run(arguments: Namespace) -> int:
    ending = Path(arguments.output).suffix.lower()
    if ending not in (".png", ".gif"):
        raise UsageError(f"the output must end in .png or .gif, and {arguments.output} does not")
    if ending == ".gif" and (arguments.box is not None or rgba(arguments.background)[3] < 255):
        raise UsageError("--box and a see-through --background are for a PNG, not a GIF")
    arguments.seed = arguments.seed or 0
    picked = pick_lines(arguments)
    keys = None if arguments.keys is None else parse_keys(arguments.keys)
    is_whole_file = ending == ".png" and arguments.source and not picked.is_one_line and not keys
    theme = Theme.load(path) if (path := arguments.theme or picked.script.settings.theme) else None
    default_scale = _FILE_SCALE if is_whole_file else 1.0
    painter = ImagePainter(theme, default_scale if arguments.scale is None else arguments.scale)
    background = rgba(arguments.background)
    drawing = partial(progress, doing="drawing")

    status = 0
    if ending == ".gif":
        dialogue = picked.dialogue(picked.first())._without_host()
        data = gif_bytes(dialogue, keys, painter, background, drawing)
    else:
        if is_whole_file:
            views, status = _file_views(picked, painter)
        else:
            views = _line_views(
                painter.fitted(picked.dialogue(picked.first())._without_host()), keys
            )
        if arguments.box is not None and not 1 <= arguments.box <= len(views):
            raise UsageError(f"there is no box {arguments.box}; there are {len(views)}")
        if not views:
            raise UsageError("there is no text to draw")
        views = views if arguments.box is None else [("", views[arguments.box - 1][1])]
        data = png_bytes(sheet(views, painter, background, drawing))
    write_atomically(arguments.output, data)
    if arguments.json:
        say_json({"path": arguments.output})
    else:
        say(f"{picked.heading()}\nwrote {arguments.output}")
    return status


def _line_views(dialogue: Dialogue, keys: list[KeyPress] | None) -> list[tuple[str, View]]:
    if confirms_by_itself(keys):
        return [("", view) for view in still_views(dialogue, keys)]
    deque(autoplay(dialogue, keys), maxlen=0)
    return [("", View.of(Controls(dialogue)))]


def _file_views(picked: PickedLines, painter: ImagePainter) -> tuple[list[tuple[str, View]], int]:
    views, status = [], 0
    for line in progress(list(picked.texts()), "laying out"):
        try:
            dialogue = painter.fitted(picked.dialogue(line))
            for number, view in enumerate(still_views(dialogue), 1):
                views.append((f"{picked.name(line)}, box {number}", view))
        except NotAtHandError as error:
            report(error, "note")
        except SetTextError as error:
            report(error)
            status = 2
    return views, status
