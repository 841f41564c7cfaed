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

from corpus import boxes_of, game_lines, prose, script_lines, without_commands
from japanese import japanese_lines

os.environ |= {"SDL_VIDEODRIVER": "dummy", "QT_QPA_PLATFORM": "offscreen"}

EM_PIXELS = 36
LINE_PIXELS = 540  # 10.5 units at 0.7 to the em.
COLUMNS = 34  # About as many letters as the game's English line holds.
FRAMES = 300
BOX_LIMIT = 100_000
LOOP = "|addvar,0,1|a|next||goto,0|"
LETTERS = " ".join(["abcdefghijklmnopqrst"[start % 10 :][:10] for start in range(12)])


def nunito_path():
    from settext.fonts.faces import packaged_font

    return packaged_font("fontpkg_nunito", "files", "Nunito[wght].ttf")


def cjk_path():
    from settext.fonts.faces import packaged_font

    path = packaged_font("noto_cjk_sans_jp_regular", "NotoSansCJKjp-Regular.otf")
    return path or sys.exit("The Japanese rows need the cjk extra.")


def _japanese_options():
    return {"language": "ja", "font": cjk_path(), "width": 10.5}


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


def _wrapping(strings, **options):
    import icu  # noqa: F401 - as for the peers, loading libraries is not timed
    import uharfbuzz  # noqa: F401

    nunito_path()
    return _each(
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

    return _each(lines_of, strings)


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


def _long_string(**options):
    def workload(game, scale):
        from settext import wrap

        text = " ".join(_marked_up(prose()[: 400 * scale]))
        return lambda: wrap(text, **options)

    return workload


def _inserts(game, scale):
    from settext import wrap

    return lambda: wrap("|var,0|" * 4000 * scale)


def _many_breaks(game, scale):
    from settext import Dialogue

    text = " |break|".join(each[:40] for each in prose()[: 400 * scale])

    def work():
        dialogue = Dialogue(text)
        dialogue.settle()
        while not dialogue.finished:
            assert dialogue.box.lines
            dialogue.confirm()
            dialogue.settle()

    return work


def _checking(lines, rules):
    from settext import Script
    from settext.check.checker import Checker
    from settext.check.config import read_config
    from settext.engine.setup import Setup

    script = Script(lines)
    return lambda: Checker(read_config(script.settings)).check(Setup.of(script=script, rules=rules))


def _many_lines(game, scale):
    return _checking(_marked_up(prose()[: 400 * scale]), "game")


def _chain(rules):
    def workload(game, scale):
        links = range(70 * scale)  # The game has 750 flags.
        lines = [f"Hi {n}.|checktrue,{n},{n + 1}| more|goto,{n + 1},keep|" for n in links]
        return _checking([*lines, "Bye."], rules)

    return workload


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


def _shifted_catalog(game, scale):
    from settext.translation.records import Record
    from settext.translation.updating import updated

    texts = [text if n % 3 else "Yes." for n, text in enumerate(prose()[: 400 * scale])]
    old = [Record(f"a:{n}#1", text, "x") for n, text in enumerate(texts)]
    new = [Record(f"a:{n + 1}#1", text + "!" * (n % 2)) for n, text in enumerate(texts)]
    return lambda: updated(old, new)


YARN_NODE = """title: Room{n}
---
Odo: {words} #line:room{n}
<<if $gold >= {n} and not $seen{n}>>
    <<set $seen{n} to true>>
    Odo: You have {{$gold}} [b]coins[/b].
<<else>>
    <<sound till>>
<<endif>>
-> {words} <<once>>
    <<set $gold -= 10>>
    Mira: {words}
-> Leave. <<if visited("Room{n}")>>
    <<detour Room0>>
// A bark.
=> Odo: Come again.
=> Odo: Mind the step. <<if $gold > 5>>

<<jump Room{next}>>
===
"""


def _story(game, scale):
    """A story of 1,000 lines for each step of the scale."""
    from settext.markup.source import Source
    from settext.yarn.loading import load_story

    count, words = 50 * scale, LETTERS[:60]
    text = "".join(YARN_NODE.format(n=n, next=(n + 1) % count, words=words) for n in range(count))
    return lambda: load_story(Source(text))


GROWING = {
    "a Yarn story of 10,000 lines, loaded": _story,
    "one long passage, best": _long_string(breaking="best"),
    "one long passage, greedy": _long_string(breaking="greedy"),
    "one long string, game": _long_string(rules="game"),
    "one passage of many breaks, played": _many_breaks,
    "one string of var commands": _inserts,
    "many lines, checked": _many_lines,
    "a chain of kept boxes, checked, fit": _chain("fit"),
    "a chain of kept boxes, checked, game": _chain("game"),
    "a catalogue whose text moved and changed": _shifted_catalog,
    "a long history, fit": _long_history("fit"),
    "a long history, game": _long_history("game"),
}


def _seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(name, game, scale=None):
    work = GROWING[name](Path(game), int(scale)) if scale else globals()[name](Path(game))
    result = {"cold": _seconds(work)}
    if not name.endswith("_loop"):  # It takes seconds, and is warm after its first box.
        result["warm"] = _seconds(work)
    if scale:
        tracemalloc.start()
        work()
        result["bytes"] = tracemalloc.get_traced_memory()[1]
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
