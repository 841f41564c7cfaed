"""A mod's lines keep the ids that they have in the base."""

from pathlib import Path

import pytest
from editing import start
from pseudo import pseudo

SHOP = [
    "Buy it?|prompt,map,0,2,1,2,@Yes,@No|",
    "Sold.",
    "Another time, then.",
    "The mill has stopped.",
    "|hide||event,4|",
    "Farewell.",
]
ASK, SOLD, LATER, MILL, EVENT, BYE = SHOP
MAP = "Dialogues0/Maps/Shop.txt"


def write(name, lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


@pytest.fixture
def moved(cli):
    def moved(lines, *arguments, base=SHOP, name=MAP):
        write(f"game/{name}", base)
        write(f"mod/{name}", lines)
        write("mod/settext.toml", ['base = "../game"'])
        found = cli("check", "mod", "--json", *arguments).json
        return [(each["line"], each["message"]) for each in found if each["code"] == "moved-id"]

    return moved


def test_an_inserted_line_is_an_error_at_that_line(moved, cli):
    message = "the base lacks this line, so the base's ids 1 to 5 are now 2 to 6; id 1 was 'Sold.'"
    assert moved([ASK, "Welcome!", *SHOP[1:]]) == [(2, message)]
    result = cli("check", "mod", "--html", "report.html")
    assert result.status == 1 and "Put new lines at the end of the file" in result.out
    assert "Lines have moved" in Path("report.html").read_text("utf-8")
    assert cli("check", "mod", "--ignore", "moved-id").status == 0
    assert cli("check", "game").status == 0


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (
            ["Hi.", "Ho.", "Buy it?|prompt,map,0,2,3,4,@Yes,@No|", *SHOP[1:]],
            [(1, "the base lacks these 2 lines, so the base's ids 0 to 5 are now 2 to 7")],
        ),
        ([*SHOP[:5], "", BYE], [(6, "the base lacks this line, so the base's id 5 is now 6")]),
        (
            [*SHOP[:3], *SHOP[4:]],
            [(4, "the base has 1 line more before this one, so the base's ids 4 to 5 are now")],
        ),
        (SHOP[:4], [(4, "the file ends here, without the base's ids 4 to 5")]),
        (
            [ASK, "Hi.", SOLD, LATER, EVENT, BYE],
            [(2, "the base lacks this line, so the base's ids 1 to 2 are now 2 to 3")],
        ),
        (
            [ASK, "Hi.", SOLD, LATER, "Ho.", MILL, EVENT, BYE],
            [(2, "ids 1 to 2 are now 2 to 3"), (5, "ids 3 to 5 are now 5 to 7")],
        ),
        (
            [ASK, LATER, SOLD, *SHOP[3:]],
            [(2, "changed places, so the base's id 2 is now 1"), (3, "id 1 is now 2")],
        ),
        (
            [ASK, SOLD, SOLD, *SHOP[2:]],
            [(2, "1 line fewer somewhere from here to id 3, so the base's ids 2 to 5 are now")],
        ),
        (
            [*map(pseudo, [ASK, "Welcome!", *SHOP[1:]])],
            [(2, "somewhere from here to id 5, so the base's ids 4 to 5 are now 5 to 6")],
        ),
    ],
)
def test_each_shifted_run_is_one_finding(moved, lines, wanted):
    found = moved(lines)
    assert [line for line, _ in found] == [line for line, _ in wanted]
    assert all(part in message for (_, message), (_, part) in zip(found, wanted, strict=True))


@pytest.mark.parametrize(
    "lines",
    [
        SHOP,
        [*SHOP, "Welcome!", SOLD],
        [ASK, "It is yours.", "Another day, then.", *SHOP[3:]],
        [ASK, "", "", *SHOP[3:], ""],
        [ASK, "|goto,6|", *SHOP[2:], SOLD],
        [*map(pseudo, SHOP), "Welcome!"],
        [
            "买吗？|prompt,map,0,2,1,2,@是,@否|",
            "成交。",
            "下次吧。",
            "停了。",
            "|goto,6|",
            "再见。",
            EVENT,
        ],
    ],
)
def test_lines_may_be_appended_reworded_emptied_and_translated(moved, lines):
    assert moved(lines) == []


@pytest.mark.parametrize(
    ("name", "base"),
    [
        ("CommonDialogue.txt", ["Yes.", "No."]),
        ("Items.txt", ["Leaf@x@Heals.@a", "Honey@x@Restores.@some"]),
        ("Maps/town/Inn.txt", ["Rest?", "Good night."]),
    ],
)
def test_tables_and_maps_in_folders(moved, name, base):
    found = moved([base[0], "New@x@Odd.@a", base[1]], base=base, name=f"Dialogues0/{name}")
    assert [line for line, _ in found] == [2]


def test_a_new_map_and_the_credits_have_no_ids_to_keep(moved):
    write("mod/Dialogues0/Maps/New.txt", SHOP[::-1])
    assert moved(["Us", "A", "B"], base=["A", "B"], name="Dialogues0/Credits.txt") == []


def test_a_comparison_with_the_source_does_not_report_it_twice(moved, cli):
    assert moved([ASK, "Welcome!", *SHOP[1:]], "--against", "game") == []
    assert "gives every later line the wrong id" in cli("check", "mod", "--against", "game").out


def test_the_editor_shows_it_at_the_line_that_causes_it(moved):
    moved([ASK, "Welcome!", *SHOP[1:]])
    preview = start("mod")
    for line, codes in (1, ["moved-id"]), (2, []):
        shown = preview.view({"file": "Maps/Shop.txt", "id": str(line)})["shown"]
        assert [each["code"] for each in shown["findings"]] == codes
