"""Breaking lines: ours, and the same text through textwrap, Qt and Pango."""

import ctypes
import ctypes.util
import importlib
import sys
import textwrap

from corpus import boxes_of, game_lines, japanese_lines, prose, script_lines, without_commands

from workloads import EM_PIXELS, cjk_path, each_of, nunito_path

LINE_PIXELS = 540  # 10.5 units at 0.7 to the em.
COLUMNS = 34  # About as many letters as the game's English line holds.
BOX_LIMIT = 100_000
LOOP = "|addvar,0,1|a|next||goto,0|"


def _japanese_options():
    return {"language": "ja", "font": cjk_path(), "width": 10.5}


def organise_prose(game):
    from settext import organise_lines

    return each_of(lambda text: organise_lines(text, 9.75), prose())


def textwrap_prose(game):
    return each_of(lambda text: textwrap.wrap(text, COLUMNS), prose())


def organise_game(game):
    from settext import Script, organise_lines

    script = Script.load(game)
    return each_of(lambda text: organise_lines(text, 9.75, script=script), game_lines(game))


def textwrap_game(game):
    return each_of(
        lambda text: textwrap.wrap(text, COLUMNS), [*map(without_commands, game_lines(game))]
    )


def _wrapping(strings, **options):
    # As for the peers, loading libraries is not timed.
    for library in ("icu", "settext.fonts.shaped", "find_system_fonts_filename", "ctypes.util"):
        importlib.import_module(library)

    nunito_path()
    return each_of(
        lambda text: [[line.text for line in box.lines] for box in boxes_of(text, **options)],
        strings,
    )


def wrap_prose_greedy(game):
    return _wrapping(prose(), breaking="greedy")


def wrap_prose_best(game):
    return _wrapping(prose(), breaking="best")


def wrap_game(game):
    return _wrapping(script_lines(game))


def wrap_japanese(game):
    return _wrapping(japanese_lines(), **_japanese_options())


def wrap_loop(game):
    from settext import SetTextError, wrap

    def work():
        try:
            wrap(LOOP, script=[LOOP])
        except SetTextError as error:
            if f"{BOX_LIMIT:,} boxes" not in str(error):
                raise
        else:
            sys.exit("The loop ended before the limit.")

    return work


def _plain_passages(strings, **options):
    """Return each passage's text with only its author's line breaks, which Qt takes as U+2028."""
    options |= {"width": 100_000, "height": 100_000}
    return [
        "\u2028".join(line.text for line in box.lines)
        for text in strings
        for box in boxes_of(text, **options)
    ]


def qt_prose(game):
    return _qt(prose(), nunito_path(), "DemiBold")


def qt_game(game):
    return _qt(_plain_passages(script_lines(game)), nunito_path(), "DemiBold")


def qt_japanese(game):
    return _qt(_plain_passages(japanese_lines(), **_japanese_options()), cjk_path(), "Normal")


def qt_loop(game):
    return _qt(["a"] * BOX_LIMIT, nunito_path(), "DemiBold")


def _qt(strings, font_path, weight):
    from PySide6.QtGui import QFont, QFontDatabase, QGuiApplication, QTextLayout

    _qt.application = QGuiApplication([])
    font = QFont(
        QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(font_path))[0]
    )
    font.setPixelSize(EM_PIXELS)
    font.setWeight(QFont.Weight[weight])

    def lines_of(text):
        layout, lines = QTextLayout(text, font), []
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(LINE_PIXELS)
            start = line.textStart()
            lines.append(text[start : start + line.textLength()])
        layout.endLayout()
        return lines

    return each_of(lines_of, strings)


def pango_prose(game):
    pango, fontconfig = (
        ctypes.CDLL(ctypes.util.find_library(name)) for name in ("pangocairo-1.0", "fontconfig")
    )
    fontconfig.FcConfigAppFontAddFile(None, nunito_path().encode())

    def made(function, *arguments):
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    context = made(
        pango.pango_font_map_create_context, made(pango.pango_cairo_font_map_get_default)
    )
    layout = made(pango.pango_layout_new, context)
    font = made(
        pango.pango_font_description_from_string, f"Nunito Semi-Bold {EM_PIXELS}px".encode()
    )
    pango.pango_layout_set_font_description(layout, font)
    pango.pango_layout_set_width(layout, LINE_PIXELS * 1024)

    def count_lines(text):
        pango.pango_layout_set_text(layout, text.encode(), -1)
        return pango.pango_layout_get_line_count(layout)

    return each_of(count_lines, prose())
