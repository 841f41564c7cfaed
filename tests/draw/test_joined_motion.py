"""Letters that join wave and shake as one."""

import fontpkg
import pytest
from pixel_fonts import letters

from settext import wrap
from settext.fonts.grid import on_grid
from settext.fonts.loading import load_font

pytestmark = pytest.mark.filterwarnings("ignore:no font has")


def ways(text, language, pixel):
    """Return the different paths that a line's letters take."""
    font = on_grid(load_font(fontpkg.path("Noto Kufi Arabic"), language), 24 if pixel else None)
    [box] = wrap(text, font=font, language=language)

    def places(time):
        return [at for _, at in letters(box, pixel, 24, time=time)]

    still = places(None)
    assert len(still) > 2
    frames = [places(step / 17) for step in range(17)]
    return {
        tuple((frame[index][0] - x, frame[index][1] - y) for frame in frames)
        for index, (x, y) in enumerate(still)
    }


@pytest.mark.parametrize("pixel", [False, True])
@pytest.mark.parametrize("effect", ["wavy", "shaky"])
@pytest.mark.parametrize(
    ("text", "language", "count"),
    [
        ("{0}مظلمة", "ar", 1),
        ("{0}ليلة مظلمة", "ar", 2),
        ("مظ{0}ل{0}مة", "ar", 1),
        ("{0}مظ|color,1|لمة", "ar", 1),
        ("{0}कमल नगर", "hi", 2),
        ("{0}কলম", "bn", 1),
        ("{0}dark", "en", 4),
    ],
)
def test_each_word_that_joins_takes_one_path(text, language, count, effect, pixel):
    paths = ways(text.format(f"|{effect}|"), language, pixel)
    assert len(paths) == count
    assert all(len(set(path)) > 1 for path in paths)
