"""What is timed. Each runs in a process of its own: `python timing.py NAME GAME_FOLDER`.

A workload sets up, then returns the work. The first call of that is cold and the second warm.
"""

import sys

EM_PIXELS = 36
LETTERS = " ".join(["abcdefghijklmnopqrst"[start % 10 :][:10] for start in range(12)])


def nunito_path():
    from settext.fonts.faces import packaged_font

    return packaged_font("fontpkg_nunito", "files", "Nunito[wght].ttf")


def cjk_path():
    from settext.fonts.faces import packaged_font

    path = packaged_font("noto_cjk_sans_jp_regular", "NotoSansCJKjp-Regular.otf")
    return path or sys.exit("The Japanese rows need the cjk extra.")


def each_of(function, strings):
    def work():
        for text in strings:
            function(text)

    return work
