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
    assert messages(cli) == [(10, "colour 'clue' needs a theme, and settext.toml names none")]


def test_a_theme_that_is_not_there(cli, project):
    (project / "look.toml").unlink()
    result = cli("check", "game")
    assert result.status == 2 and "look.toml" in result.err


def test_render_takes_the_theme(cli, project):
    (project / "story.toml").write_text('start = "|color,clue|H"')
    assert cli("render", "game/story.toml", "--scale", 1, "-o", "game/a.png").status == 0
    with Image.open(project / "a.png") as image:
        assert (0x12, 0x34, 0x56) in colors(image)
