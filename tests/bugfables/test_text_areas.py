"""The texts of the game's tables, in each place where the game shows them."""

import pytest

from settext import WidthTable, wrap
from settext.draw import picture

ROWS = {
    "Items": "Leaf@old@{}@a",
    "BadgeName": "Luck@{}@the",
    "Skills": "Toss@{}",
    "ActionCommands": "{}",
    "BoardQuests": "Lost@{}@Ann",
    "MenuText": "\n" * 69 + "{}",
}
FONT = WidthTable({"a": 1.0})


@pytest.fixture
def table(game_folder):
    def write(name, text):
        path = game_folder / f"{name}.txt"
        path.write_text(ROWS[name].format(text), "utf-8")
        return path

    return write


@pytest.fixture
def messages(cli, table):
    return lambda *row: [each["message"] for each in cli("check", table(*row), "--json").json]


def lines(count, command="line"):
    return f"|{command}|".join(["word"] * count)


@pytest.mark.parametrize(
    ("name", "most", "place"),
    [
        ("Items", 4, "item list's box"),
        ("BadgeName", 4, "item list's box"),
        ("Skills", 4, "battle list's box"),
        ("MenuText", 4, "battle list's box"),
        ("ActionCommands", 2, "battle's help box"),
    ],
)
def test_one_line_too_many_is_one_finding(messages, name, most, place):
    assert messages(name, lines(most)) == []
    assert messages(name, lines(most + 1)) == [
        f"one line too many for the {place}, which holds {most}"
    ]
    assert len(messages(name, lines(most + 3))) == 1


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (lines(5, "pauseline"), "pause menu's box"),
        (lines(5, "shopline"), "item list's box"),
        ("|battlesize,2,2|" + lines(3), "battle list's box"),
        ("|listsize,2,2|" + lines(3), "battle list's box"),
        ("|size,1,1.1|" + lines(3), "shop's box"),
    ],
)
def test_each_place_has_its_context(messages, text, place):
    [message] = messages("Items", text)
    assert f"too many for the {place}" in message


def test_a_line_that_is_too_wide_everywhere_is_one_finding(messages):
    [message] = messages("Items", "a few more words " * 3 + "m" * 40)
    assert "too wide for the item list's box" in message
    assert len(messages("Items", f"{'m' * 40}|line|{'w' * 40}")) == 2


@pytest.mark.parametrize(
    ("role", "language", "size", "fitting"),
    [
        ("list", "en", 0.75, 11),
        ("list", "es", 0.75, 10),
        ("shop", "en", 0.675, 12),
        ("description", "en", 0.675, 12),
        ("help", "en", 0.75, 9),
        ("quest", "en", 0.65, 7),
        ("quest", "de", 0.8, 10),
    ],
)
def test_sizes_and_wrap_limits(role, language, size, fitting):
    def shown(words):
        [box] = wrap(" ".join("a" * words), rules="game", role=role, language=language, font=FONT)
        return box.lines

    [line] = shown(fitting)
    assert line.runs[0].style.size_x == size
    assert len(shown(fitting + 1)) == 2


def test_the_board_shows_a_quests_first_page(messages):
    wide = "m" * 25
    [message] = messages("BoardQuests", wide)
    assert "too wide for the quest board's page" in message
    assert messages("BoardQuests", f"Short.{{{wide}") == []
    assert messages("BoardQuests", f"Short.}}54}}{wide}") == []
    assert messages("BoardQuests", f"|questsize,0.3,1|{wide}") == []


def test_a_quests_later_pages_are_still_read(cli, table):
    [finding] = cli("check", table("BoardQuests", "One.{Two |colr|"), "--json").json
    assert (finding["code"], finding["column"]) == ("unknown-command", 15)


@pytest.mark.parametrize(
    ("text", "role", "count"), [("word", "list", 1), (lines(5, "pauseline"), "pause-list", 5)]
)
def test_wrap_shows_the_place_that_overflows(cli, table, text, role, count):
    [box] = cli("wrap", table("Items", text), "--json").json
    assert (box["role"], len(box["lines"])) == (role, count)


def test_wrap_prints_the_markup_of_the_place(cli, table):
    [row] = cli("wrap", table("BoardQuests", "word " * 6 + "end"), "--markup", "--json").json
    assert row["markup"].startswith("|single||singlebreak,6|word ")
    assert row["markup"].count("|line|") == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "Skills",
            f"We waited by the water till {'m' * 18} moths came from all the far hills",
        ),
        ("Items", f"We waited by the water till {'m' * 18} moths came from all the far hills"),
    ],
)
def test_fix_mends_a_text_in_its_place(cli, table, name, text):
    path = table(name, text)
    assert [each["code"] for each in cli("check", path, "--json").json] == ["too-wide"]
    cli("fix", "--write", path)
    assert path.read_text("utf-8").replace("|line|", "") == ROWS[name].format(text)
    assert cli("check", path, "--json").json == []


def test_fix_leaves_a_quest_whose_other_place_is_undocumented(cli, table):
    path = table("BoardQuests", f"We waited by the {'m' * 12} of many more moths")
    result = cli("fix", path, "--json").json
    assert not result["changes"] and [each["code"] for each in result["unfixed"]] == ["too-wide"]


def test_small_print_is_drawn_in_a_box_of_its_own_lines():
    [small], [main] = (wrap("a", rules="game", role=role) for role in ("list", "box"))
    assert picture(small).height == picture(main).height  # Four lines at 0.75 are three at 1.


def test_the_sample_games_tables_are_never_too_tall(cli, sample_game):
    paths = [sample_game / "Dialogues0" / f"{name}.txt" for name in ROWS]
    assert cli("check", *paths, "--select", "too-tall", "--json").json == []


def test_a_role_brings_its_context(cli, table):
    text = "a|pauseline|b|shopline|c"
    assert wrap(text, rules="game", role="pause-list")[0].text == "a\nbc"
    [box] = cli("wrap", table("Items", text), "--role", "description", "--json").json
    assert [line["text"] for line in box["lines"]] == ["abc"]


def test_render_draws_the_place_that_overflows(cli, table, tmp_path):
    path = table("Items", lines(5, "pauseline"))
    for name, *role in (("auto",), ("pause", "--role", "pause-list"), ("list", "--role", "list")):
        cli("render", path, "--line", 0, "-o", f"{name}.png", *role)
    auto, pause, listed = (tmp_path / f"{name}.png" for name in ("auto", "pause", "list"))
    assert auto.read_bytes() == pause.read_bytes() != listed.read_bytes()
