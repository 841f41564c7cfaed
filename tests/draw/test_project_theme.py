"""The theme that settext.toml names."""

import pytest
from PIL import Image
from test_draw import colors


@pytest.fixture
def project(tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "game/settext.toml").write_text('theme = "look.toml"')
    (tmp_path / "game/look.toml").write_text('[colors]\nclue = "#123456"')
    (tmp_path / "game/story.toml").write_text(
        'start = "|color,clue|H|minibubble,@{color}clew{a,1|"'
    )
    return tmp_path / "game"


def messages(cli):
    return [(each["column"], each["message"]) for each in cli("check", "game", "--json").json]


def test_check_knows_the_themes_colours(cli, project):
    assert messages(cli) == [(36, "the theme has no colour 'clew'; did you mean 'clue'?")]
    assert cli("check", "game").status == 1


def test_a_host_can_vouch_for_colours(cli, project):
    (project / "settext.toml").write_text('[check]\nhost_sets = ["color.*ew"]')
    assert messages(cli) == [(10, "colour 'clue' needs a theme, and the project names none")]


def test_a_theme_that_is_not_there(cli, project):
    (project / "look.toml").unlink()
    result = cli("check", "game")
    assert result.status == 2 and "look.toml" in result.err


def test_render_takes_the_theme(cli, project):
    (project / "story.toml").write_text('start = "|color,clue|H"')
    assert cli("render", "game/story.toml", "--scale", 1, "-o", "game/a.png").status == 0
    with Image.open(project / "a.png") as image:
        assert (0x12, 0x34, 0x56) in colors(image)


@pytest.mark.parametrize("pixel", ["true", "false"])
def test_a_sheets_caption_leaves_a_long_name_clear(cli, project, pixel):
    name = 'name = "Mira the Lamplighter of the Northern Road"\ncolor = "#ffff00"'
    (project / "look.toml").write_text(f"pixel = {pixel}\n[characters.Mira]\n{name}")
    (project / "story.toml").write_text('a_rather_long_name_for_a_line = "|tail,Mira|H|next|I"')

    def name_pixels(*arguments):
        cli("render", "game/story.toml", "--scale", 1, "-o", "game/a.png", *arguments)
        with Image.open(project / "a.png") as image:
            return {
                each: n for n, each in image.convert("RGB").getcolors(image.width * image.height)
            }[255, 255, 0]

    assert name_pixels() == 2 * name_pixels("--keys", "confirm")


def test_a_transcript_has_the_themes_names(cli, project):
    (project / "look.toml").write_text('[characters.Mira]\nname = "Lamplighter"')
    (project / "story.toml").write_text('start = "|tail,Mira|H|minibubble,@a,Mira|"')
    printed = cli("play", "game/story.toml").out
    assert "Lamplighter:\n" in printed and "(Lamplighter, in a bubble)" in printed
    assert cli("play", "game/story.toml", "--theme", "none.toml").status == 2
