"""Pictures."""

import pytest
from PIL import Image, ImageChops, ImageSequence
from support import settled

from settext import Controls, Dialogue, SetTextError, wrap
from settext.draw import Frame, Theme, View, picture


def drawn(text, theme=None, **view):
    return picture(View(wrap(text)[0], **view), theme=theme)


def difference(a, b):
    """Return the rectangle in which two pictures differ, or None."""
    return ImageChops.difference(a.convert("RGB"), b.convert("RGB")).getbbox()


def colors(image):
    return {color[:3] for _, color in image.convert("RGBA").getcolors(image.width * image.height)}


@pytest.mark.parametrize("number", [each for each in range(10) if each != 7])
def test_colours(number):
    assert Theme().color(number)[:3] in colors(drawn(f"|boxstyle,5||size,2||color,{number}|H"))


def test_ink_lies_where_layout_says():
    box = wrap("MMMM MMMM")[0]
    left, _, right, _ = difference(picture(box), picture(box._replace(lines=())))
    start = 2 * 36  # The picture's edge and the box's padding are an em each.
    assert 0 <= left - start < 5 and 0 <= start + box.lines[0].width * 36 / 0.7 - right < 4


@pytest.mark.parametrize("effect", ["wavy", "shaky", "rainbow", "glitchy,1"])
def test_motion_is_a_function_of_time(effect):
    text = f"|{effect}|Moving letters"
    assert difference(drawn(text, time=0.4), drawn(text, time=0.4)) is None
    assert difference(drawn(text, time=0.4), drawn(text, time=0.7))


def test_shaking_follows_the_seed():
    assert difference(drawn("|shaky|Moving", seed=1), drawn("|shaky|Moving", seed=2))


def test_letters_fade_in():
    dialogue, darkest = Dialogue("|fadeletter||tail,null|H|wait,9|"), []
    blank = picture(Dialogue("|tail,null|").box)
    for seconds in (0, 0.3, 1):
        dialogue.update(seconds)
        darkest.append(
            picture(View.of(Controls(dialogue)))
            .convert("L")
            .crop((70, 60, 110, 110))
            .getextrema()[0]
        )
    assert darkest[0] == blank.convert("L").getpixel((90, 90)) > darkest[1] > darkest[2] == 0


def test_an_icon_shows_only_when_typing_reaches_it():
    dialogue = Dialogue("a|wait,1||icon,heart|")
    dialogue.update(0.5)
    assert difference(picture(dialogue.box), drawn("a")) is None
    dialogue.update(1)
    assert (240, 70, 90) in colors(picture(dialogue.box))


@pytest.mark.filterwarnings("ignore:no font has")
def test_every_kind_of_thing_leaves_its_own_mark():
    texts = [
        *(f"|boxstyle,{number}|a" for number in range(-1, 8)),
        *(
            "|dropshadow,0.1|a",
            "|center|a",
            "|size,2|a",
            "|backbox,1|a",
            "|tail,Mira|a",
            "|tail,null|a",
        ),
        *("a|stars,1|", "a|icon,1|", "a|mothfly|", "a|button,0|", "a|button,4|", "a\U0010fffd"),
    ]
    assert len({drawn(text).tobytes() for text in texts}) == len(texts)


def test_history_is_dimmed():
    view = View.of(Controls(settled("H|next|B", "confirm", "back")))
    assert view.history_position == (1, 2)
    assert (0, 0, 0) in colors(drawn("H")) and (0, 0, 0) not in colors(picture(view))


def test_the_more_mark_blinks():
    assert difference(drawn("a", has_more=True, time=0.1), drawn("a"))
    assert difference(drawn("a", has_more=True, time=0.9), drawn("a")) is None


def test_text_outside_the_box_is_drawn_and_marked():
    fits = picture(wrap("a", rules="game")[0], background="white")
    wide = picture(wrap("m" * 40, rules="game")[0], background="white")
    outside = colors(wide.crop((fits.width, 0, wide.width, wide.height)))
    assert (0, 0, 0) in outside and (249, 188, 188) in outside
    assert picture(wrap("a|line,9|b", rules="game")[0]).height > fits.height + 5 * 36


def test_a_theme_replaces_colours_frames_and_icons():
    frame, icon = Image.new("RGB", (9, 9), (1, 2, 3)), Image.new("RGB", (4, 4), (4, 5, 6))
    theme = Theme(
        colors={1: "#c8c809"}, frames={0: Frame(fill="#010203", image=frame)}, icons={"key": icon}
    )
    assert {(1, 2, 3), (4, 5, 6), (200, 200, 9)} <= colors(drawn("|color,1|H|icon,key|", theme))


def test_a_theme_file(tmp_path):
    Image.new("RGB", (4, 4), (4, 5, 6)).save(tmp_path / "key.png")
    (tmp_path / "theme.toml").write_text('[icons]\n7 = "key.png"\n[frames.0]\nfill = "#010203"')
    assert {(1, 2, 3), (4, 5, 6)} <= colors(drawn("|icon,7|", Theme.load(tmp_path / "theme.toml")))


@pytest.mark.parametrize(
    "text",
    [
        '[colors]\n1 = "reddish"',
        "colours = 1",
        '[frames.0]\nshape = "rond"',
        "[frames.8]",
        '[icons]\n1 = "no.png"',
        "[frames.0]\nfil = 1",
    ],
)
def test_a_bad_theme_file(tmp_path, text):
    (tmp_path / "theme.toml").write_text(text)
    with pytest.raises(SetTextError, match=r"theme\.toml|no\.png"):
        Theme.load(tmp_path / "theme.toml")


def test_render_a_box_a_line_and_a_file(cli, tmp_path):
    (tmp_path / "a.txt").write_text("A|next|B|next|C\nD")
    heights = []
    for arguments in (["--line", 0, "--box", 2], ["--line", 0], ["--scale", 1]):
        assert cli("render", "a.txt", "-o", "a.png", *arguments).status == 0
        with Image.open(tmp_path / "a.png") as image:
            heights.append(image.height)
    assert [round(height / 232) for height in heights] == [1, 3, 4]


def test_render_an_animation(cli, tmp_path):
    assert (
        cli("render", "--text", "One two|next|B", "--keys", "confirm,back", "-o", "a.gif").status
        == 0
    )
    with Image.open(tmp_path / "a.gif") as image:
        frames = [
            frame.convert("L").crop((70, 55, 400, 115)) for frame in ImageSequence.Iterator(image)
        ]
    ink = [sum(frame.histogram()[:200]) for frame in frames]
    assert ink[0] < ink[1] < max(ink)
    assert frames[-1].getextrema()[0] > 80 > frames[2].getextrema()[0]


@pytest.mark.parametrize(
    "text",
    ["|size,1e30|a b", "a|line,1e30|b", "|icon,1,1e30|", "|size,-1|a", "m" * 9000],
    ids=lambda text: text[:20],
)
def test_absurd_sizes_are_drawn_or_refused(cli, text):
    result = cli("render", "--rules", "game", "--text", text, "-o", "a.png")
    assert result.status == 0 or "over the limit" in result.err


def test_a_bubble_makes_way_for_a_wide_prompt():
    prompt = "|prompt,0=Yes please I would like that very much,0=No|"
    views = [
        View.of(Controls(settled(text, script=[""])))
        for text in (prompt, f"|minibubble,@Oh,1|{prompt}")
    ]
    without, with_bubble = map(picture, views)
    assert with_bubble.height > without.height + 60


@pytest.mark.parametrize("fill", ["#2b2347", "#ffffff"])
def test_a_rainbow_stands_out_from_its_frame(fill):
    theme = Theme(pixel=True, frames={0: Frame(fill=fill, border=fill)}, more_mark=False)
    dialogue = Dialogue("|tail,null||rainbow|" + "H" * 12)
    dialogue.settle()
    ground = Image.new("RGB", (1, 1), fill).convert("L").getpixel((0, 0))
    inks = colors(picture(dialogue.box, theme=theme)) - colors(
        picture(dialogue.box._replace(lines=()), theme=theme)
    )
    assert len(inks) >= 12
    assert all(abs(0.3 * r + 0.59 * g + 0.11 * b - ground) > 70 for r, g, b in inks)
