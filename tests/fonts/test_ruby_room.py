"""Lines with ruby use the room that there is, and keep to it."""

from itertools import pairwise
from random import Random

import pytest
from painting import Stage, where
from test_fonts import CJK_FONT, font_of
from wcwidth import wcswidth

from settext import Cells, Dialogue, Wait, wrap
from settext.cli.output import line_text
from settext.draw import Frame, Theme
from settext.fonts.grid import on_grid
from settext.layout.box import ANY_HEIGHT
from settext.layout.letters import place_letters

KEEPER = "|ruby,灯台守,とうだいもり|"
TWO_LINES = f"やっと|ruby,船,ふね|が来た！わたしは{KEEPER}。でも|ruby,今夜,こんや|はまっくらなの。"
RED = (255, 0, 0)
PIXELS = on_grid(font_of(CJK_FONT, "ja"), 12)
SMOOTH = font_of(CJK_FONT, "ja")


def set_in(text, letters, font=PIXELS, **options):
    return wrap(text, font=font, width=letters * font.em, language="ja", **options)


def framing(**changes):
    """The typesetter must cope with any slack, also with more than a painter leaves today."""
    return wrap("a")[0].area.framing._replace(**changes)


def edges(box, line, is_reading):
    """In pixels, at 12 to the em."""
    letters = [each for each in place_letters(line, box.area) if bool(each.rise) == is_reading]
    unit = 12 / box.area.font.em
    return [(round(it.x * unit, 3), round((it.x + it.width) * unit, 3)) for it in letters]


@pytest.mark.parametrize("breaking", ["best", "greedy"])
@pytest.mark.parametrize("padding", [(4, 1), None])
def test_two_lines_share_a_box_as_soon_as_their_ink_fits(padding, breaking):
    theme = Theme(pixel=True, padding=padding, frames={0: Frame(ink="#ff0000")}, more_mark=False)
    counts = set()
    for height in range(44, 66):
        rect, options = (4, 100, 260, height), {"language": "ja", "breaking": breaking}
        stage = Stage(TWO_LINES, options=options, theme=theme, rect=rect, text_size=12)
        _, top, _, bottom = where(stage.picture(), RED)
        edge = 3  # The border, and a pixel of padding.
        assert 100 + edge <= top < bottom <= 100 + height - edge
        box = stage.dialogue.box
        assert not box.overflows
        counts.add(len(box.lines))
        assert len(box.lines) == 2 or height < 56
    assert counts == {1, 2}


def test_slack_gives_no_further_plain_line():
    boxes = wrap("a|line|b|line|c", height=2, _framing=framing(slack=(0.9, 0.9)))
    assert sorted(line.bottom for box in boxes for line in box.lines) == [1, 1, 2]


def test_lines_are_lifted_only_as_far_as_they_need():
    [box] = set_in(f"{KEEPER}|line|あ", 9, SMOOTH, height=2, _framing=framing(slack=(0.3, 0.3)))
    assert [line.bottom for line in box.lines] == pytest.approx([1.3, 2.3])


@pytest.mark.parametrize(
    ("text", "width", "reading"),
    [
        (f"は{KEEPER}。", 60, (3, 57)),
        (f"大{KEEPER}様", 78, (12, 66)),
        (f"{KEEPER}だ", 57, (0, 54)),
        (f"は{KEEPER}", 57, (3, 57)),
    ],
)
def test_a_reading_hangs_over_kana_and_not_over_kanji_or_the_edge(text, width, reading):
    [box] = set_in(text, 20)
    above = edges(box, box.lines[0], True)
    assert edges(box, box.lines[0], False)[-1][1] == width
    assert (above[0][0], above[-1][1]) == reading


def test_two_readings_over_one_kana_stay_apart():
    [box] = set_in("|ruby,港,みなと|の|ruby,嵐,あらし|", 20)
    above = edges(box, box.lines[0], True)
    assert above[3][0] - above[2][1] >= 4


def chance_text(chance):
    parts = [KEEPER, "|ruby,港,みなと|", "の", "は", "。", "山", " ", "|ruby,志,こころざし|"]
    parts += ["|ruby,東京特許許可局,とうきょうとっきょきょかきょく|", "|ruby,red fox den,a b c d|"]
    return "".join(chance.choices(parts, k=8))


@pytest.mark.parametrize("font", [PIXELS, SMOOTH], ids=["pixels", "smooth"])
def test_no_ruby_overflows_or_overlaps(font):
    chance = Random(1)
    for _ in range(60):
        text, letters = chance_text(chance), chance.randint(2, 12)
        for box in set_in(text, letters, font):
            for line in box.lines:
                assert line.finish.squeeze == 1, text
                assert edges(box, line, False)[-1][1] == pytest.approx(
                    line.width * 12 / font.em, abs=0.01
                )
                assert all(it.squeeze > 0.999 for it in place_letters(line, box.area)), text
                for is_reading in False, True:
                    places = [(0, 0), *edges(box, line, is_reading), (12 * letters, 0)]
                    assert all(a[1] <= b[0] + 0.01 for a, b in pairwise(places)), text


def test_no_ruby_overflows_a_terminal():
    chance = Random(2)
    for _ in range(60):
        text, width = chance_text(chance), chance.randint(2, 30)
        boxes = wrap(text, font=Cells(scalable=False), width=width, language="ja")
        assert all(wcswidth(line_text(line)) <= width for box in boxes for line in box.lines), text


def test_a_split_base_keeps_all_of_its_reading():
    text = "|ruby,東京特許,とうきょうとっきょ|"
    [box] = wrap(text, font=Cells(scalable=False), width=18, language="ja")
    runs = [run for line in box.lines for run in line.runs]
    assert len(box.lines) == 2
    assert "".join(run.text for run in runs) == "東京特許"
    assert "".join(run.ruby for run in runs) == "とうきょうとっきょ"


def test_one_letter_shows_the_start_of_its_reading():
    [box] = wrap("|ruby,志,こころざし|", font=Cells(scalable=False), width=10, language="ja")
    assert line_text(box.lines[0]) == "志(ここ…)"


@pytest.mark.parametrize("height", [4, ANY_HEIGHT])
@pytest.mark.parametrize("letters", range(17, 24))
def test_a_line_ends_with_a_phrase_beside_ruby_and_styles(letters, height):
    text = "このコインで、オドから|color,1||ruby,油,あぶら||color,0|を"
    text += "|ruby,買,か|ってきて。|wavy|いそいで！"
    [box] = set_in(text, letters, height=height)
    assert box.lines[0].text[-1] in "らを。"


@pytest.mark.parametrize("breaking", ["best", "greedy"])
@pytest.mark.parametrize("font", [PIXELS, SMOOTH], ids=["pixels", "smooth"])
def test_lines_keep_to_their_slack_and_stay_put_when_the_rest_changes(font, breaking):
    chance = Random(3)
    for _ in range(60):
        above, below = chance.randrange(9) / 16, chance.randrange(9) / 16
        options = {"height": chance.choice([1, 2, 3, 14]), "breaking": breaking}
        options["_framing"] = framing(leading=16 / 12, slack=(above, below))
        text = f"{chance_text(chance)}{KEEPER}|break||string,0|{chance_text(chance)}"
        dialogue = Dialogue(text, font=font, width=9 * font.em, language="ja", **options)
        dialogue.state.strings[0] = "の"
        while not dialogue.finished:
            dialogue.settle()
            box = dialogue.box
            assert not box.overflows, text
            bottoms = [-above, *(line.bottom for line in box.lines)]
            assert all(
                line.bottom - line.height >= top - 1e-5
                for line, top in zip(box.lines, bottoms, strict=False)
            ), text
            if dialogue.wait is Wait.BREAK:
                dialogue.state.strings[0] = "山"
                dialogue.confirm()
                dialogue.settle()
                if (now := dialogue.box).lines[0].start == box.lines[0].start:
                    old, new = box.lines[-1], now.lines[len(box.lines) - 1]
                    shown = edges(box, old, True)[: sum(len(it.ruby) for it in old.typed_runs)]
                    assert new.bottom == old.bottom
                    assert edges(now, new, True)[: len(shown)] == shown, text
            else:
                dialogue.confirm()
