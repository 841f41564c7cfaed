"""What is timed. Each runs in a process of its own: `python workloads.py NAME GAME_FOLDER`.

A workload sets up, then returns the work. The first call of that is cold and the second warm.
"""

import ctypes
import ctypes.util
import json
import os
import sys
import textwrap
import time
import tracemalloc
from pathlib import Path

from corpus import game_lines, prose, without_commands

os.environ |= {"SDL_VIDEODRIVER": "dummy", "QT_QPA_PLATFORM": "offscreen"}

EM_PIXELS = 36
LINE_PIXELS = 540  # 10.5 units at 0.7 to the em.
COLUMNS = 34  # About as many letters as the game's English line holds.
FRAMES = 300
LETTERS = " ".join(["abcdefghijklmnopqrst"[start % 10 :][:10] for start in range(12)])


def nunito_path():
    from settext.fonts.faces import packaged_font

    return packaged_font("fontpkg_nunito", "files", "Nunito[wght].ttf")


def _each(function, strings):
    def work():
        for text in strings:
            function(text)

    return work


def organise_prose(game):
    from settext import organise_lines

    return _each(lambda text: organise_lines(text, 9.75), prose())


def textwrap_prose(game):
    return _each(lambda text: textwrap.wrap(text, COLUMNS), prose())


def organise_game(game):
    from settext import Script, organise_lines

    script = Script.load(game)
    return _each(lambda text: organise_lines(text, 9.75, script=script), game_lines(game))


def textwrap_game(game):
    return _each(
        lambda text: textwrap.wrap(text, COLUMNS), [*map(without_commands, game_lines(game))]
    )


def wrap_prose(game):
    import icu  # noqa: F401 - as for the peers, loading libraries is not timed

    from settext import wrap

    nunito_path()
    return _each(lambda text: [[line.text for line in box.lines] for box in wrap(text)], prose())


def qt_prose(game):
    from PySide6.QtGui import QFont, QFontDatabase, QGuiApplication, QTextLayout

    qt_prose.application = QGuiApplication([])
    font = QFont(
        QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(nunito_path()))[0]
    )
    font.setPixelSize(EM_PIXELS)
    font.setWeight(QFont.Weight.DemiBold)

    def lines_of(text):
        layout, lines = QTextLayout(text, font), []
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(LINE_PIXELS)
            start = line.textStart()
            lines.append(text[start : start + line.textLength()])
        layout.endLayout()
        return lines

    return _each(lines_of, prose())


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

    return _each(count_lines, prose())


def _screen():
    import pygame

    pygame.init()
    return pygame.display.set_mode((960, 540))


def _moving_box(opening):
    from settext.pygame import DialogueBox

    screen = _screen()
    box = DialogueBox(f"{opening}|spd,0||wavy|{LETTERS}", scale=0.6, width=18)
    box.update(0)
    assert len("".join(box.dialogue.box.text.split())) == 120

    def frame(_):
        box.update(1 / 60)
        box.draw(screen)

    return _each(frame, range(FRAMES))


def box_frames(game):
    return _moving_box("")


def box_frames_bare(game):
    return _moving_box("|boxstyle,-1|")


def fblits_frames(game):
    import pygame

    screen, font = _screen(), pygame.Font(nunito_path(), round(EM_PIXELS * 0.6))
    glyphs = {letter: font.render(letter, True, "black").convert_alpha() for letter in LETTERS}
    letters = LETTERS.replace(" ", "")
    blits = [
        (glyphs[letter], (index % 40 * 13, index // 40 * 28))
        for index, letter in enumerate(letters)
    ]
    return _each(lambda _: screen.fblits(blits), range(FRAMES))


def pygame_gui_frames(game):
    import pygame
    import pygame_gui

    screen = _screen()
    manager = pygame_gui.UIManager(screen.get_size())
    html = "".join(
        each if each == " " else f"<effect id=l{n}>{each}</effect>"
        for n, each in enumerate(LETTERS)
    )
    box = pygame_gui.elements.UITextBox(html, pygame.Rect(0, 0, 600, 110), manager)
    for n in (n for n, each in enumerate(LETTERS) if each != " "):
        box.set_active_effect(pygame_gui.TEXT_EFFECT_BOUNCE, {"loop": True}, effect_tag=f"l{n}")

    def frame(_):
        manager.update(1 / 60)
        manager.draw_ui(screen)

    return _each(frame, range(FRAMES))


def _marked_up(strings):
    return [f"|color,1|{text.replace(' ', '|color,0| ', 1)}" for text in strings]


def _long_string(rules):
    def workload(game, scale):
        from settext import wrap

        text = " ".join(_marked_up(prose()[: 400 * scale]))
        return lambda: wrap(text, rules=rules)

    return workload


def _inserts(game, scale):
    from settext import wrap

    return lambda: wrap("|var,0|" * 4000 * scale)


def _many_lines(game, scale):
    from settext import Script
    from settext.check.checker import Checker
    from settext.check.config import read_config
    from settext.engine.setup import Setup

    script = Script(_marked_up(prose()[: 400 * scale]))
    return lambda: Checker(read_config(script.settings)).check(
        Setup.of(script=script, rules="game")
    )


def _long_history(rules):
    def workload(game, scale):
        from settext import Dialogue

        text = "|next|".join(each[:40] for each in prose()[: 400 * scale])

        def work():
            dialogue = Dialogue(text, rules=rules)
            for _ in range(400 * scale - 1):
                dialogue.settle()
                dialogue.confirm()
            dialogue.settle()
            while dialogue.can_back:
                dialogue.back()
                assert dialogue.box.lines

        return work

    return workload


GROWING = {
    "one long string, fit": _long_string("fit"),
    "one long string, game": _long_string("game"),
    "one string of var commands": _inserts,
    "many lines, checked": _many_lines,
    "a long history, fit": _long_history("fit"),
    "a long history, game": _long_history("game"),
}


def _seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(name, game, scale=None):
    work = GROWING[name](Path(game), int(scale)) if scale else globals()[name](Path(game))
    result = {"cold": _seconds(work), "warm": _seconds(work)}
    if scale:
        tracemalloc.start()
        work()
        result["bytes"] = tracemalloc.get_traced_memory()[1]
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
