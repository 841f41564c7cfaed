"""`settext fix`."""

import os

import pytest

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."
FIXED = "We waited by the water until extraordinarily overwhelming numbers |line|of moths came."


@pytest.fixture
def fix(cli, tmp_path):
    def run(text, *arguments):
        path = tmp_path / "a.txt"
        path.write_text(text, "utf-8")
        status = cli("fix", path, "--write", *arguments).status
        assert cli("fix", path, "--json", *arguments).json["changes"] == []
        assert cli("check", path, "--select", "too-wide,too-tall", *arguments).status == status
        return path.read_text("utf-8"), status

    return run


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        (WIDE, FIXED),
        (
            f"The old mill wheel turns when the brook runs.|next|{WIDE}",
            f"The old mill wheel turns when the brook runs.|next|{FIXED}",
        ),
        ("|color,1|a|line|b|line|c|line|d", "|color,1|a|line|b|line||next||color,1|c|line|d"),
        ("a|line|b|line||color,1|c|line|d", "a|line|b|line||next||color,1|c|line|d"),
        (f"|color,3|{WIDE} Hm, so there.", f"|color,3|{FIXED} Hm, so there."),
        (f"|color,3|{WIDE} {WIDE}", f"|color,3|{FIXED} |next||color,3|{FIXED}"),
        (
            "The old mill wheel turns for |string,0|.",
            "The old mill wheel turns for |line||string,0|.",
        ),
        ("a|minibubble,@Now for {string}0{,1|", "a|minibubble,@Now for {line{{string}0{,1|"),
        (
            "|call,1|\nThe old mill wheel turns when the brook runs.",
            "|call,1|\nThe old mill wheel turns when the |line|brook runs.",
        ),
    ],
)
def test_breaks_are_added_only_where_a_box_overflows(fix, text, fixed):
    assert fix(text) == (fixed, 0)


@pytest.mark.parametrize(
    "fixed",
    [
        "We waited for the miller by the +line+water until extraordinarily late, and then all "
        "went back to our village.",
        "We must now thank the miller +next+who remembers our adventures ...Congratulations "
        "|line|to everyone on all three teams!",
    ],
)
def test_one_insertion_is_made_where_one_will_do(fix, fixed):
    before, _, after = fixed.split("+")
    assert fix(before + after) == (fixed.replace("+", "|"), 0)


def test_a_box_is_cut_where_a_sentence_ends(fix):
    first, second = "The wheel has stopped. ", "Nobody in the village knows why it did, "
    third = "and the miller is not at home to tell us anything about it."
    assert f"{first}|next|{second}" in fix(first + second + third)[0]


@pytest.mark.parametrize("text", ["|size,1,3|Oh|line|dear|line|me", "-|line|-|line|Oh|line|dear"])
def test_no_box_of_one_word_is_made(fix, text):
    assert fix(text) == (text, 1)


@pytest.mark.parametrize(
    "text",
    [
        f"|setbreak,8,true|{WIDE} {WIDE}",
        f"|setbreak,14,true|{WIDE}",
        f"|single||singlebreak,10|{WIDE} {WIDE}",
        f"The old mill wheel turns for |string,0,true| and so on. {WIDE}",
        f"Press |button,4| or |button,0| |size,1.3|{WIDE}|halfline|{WIDE}",
    ],
)
@pytest.mark.parametrize("language", ["en", "ru"])
def test_commands_that_steer_the_breaker_are_minded(fix, text, language):
    fixed, status = fix(text, "--language", language)
    assert status == 0 and fixed != text and "|next||line|" not in fixed


def test_chinese_is_broken_though_the_breaker_takes_it_for_one_word(fix):
    text = "水车已经停了三天，村里没有人知道为什么。磨坊主人不在家，" * 3
    fixed, status = fix(text, "--language", "zh")
    assert status == 0 and fixed.replace("|line|", "").replace("|next|", "") == text
    assert "|，" not in fixed and "|。" not in fixed


def test_japanese(fix):
    text = "きょうはとてもいい天気ですね、すこし。「散歩」に行きませんか。"
    text += "川のそばの水車小屋まで歩いて、お茶を飲みましょう。それから帰りましょう。"
    fixed, status = fix(text, "--language", "ja")
    assert status == 0 and fixed.replace("|line|", "").replace("|next|", "") == text
    assert "。|next|" in fixed and "|。" not in fixed and "「|" not in fixed


@pytest.mark.parametrize(
    "text", ["m" * 40, "a|minibubble,@one{line{two{line{three,1|", f"|ignorenext,1|{WIDE}|end|"]
)
def test_what_cannot_be_fixed_is_reported_and_left(fix, text):
    assert fix(text) == (text, 1)


def test_without_write_there_is_only_a_diff(cli, tmp_path):
    (tmp_path / "a.txt").write_text(f"Hi\n{WIDE}")
    assert f"@@ -2 +2 @@\n-{WIDE}\n+{FIXED}\n" in cli("fix", "a.txt").out
    assert (tmp_path / "a.txt").read_text() == f"Hi\n{WIDE}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["", "\r\n"])
def test_every_other_byte_is_kept(cli, tmp_path, encoding, ending):
    def content(line):
        return ("\ufeff" * ("be" in encoding) + f"ü \r\n\n{line}\r\nend{ending}").encode(encoding)

    path = tmp_path / "a.txt"
    path.write_bytes(content(WIDE))
    path.chmod(0o640)
    mode = path.stat().st_mode
    cli("fix", path, "--write", *["--encoding", encoding] * (encoding == "cp1252"))
    assert (path.read_bytes(), path.stat().st_mode) == (content(FIXED), mode)


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_write_that_fails_midway_loses_nothing(cli, tmp_path, monkeypatch, step):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.txt").write_text(WIDE)
    monkeypatch.setattr(os, step, fail)
    result = cli("fix", "a.txt", "--write")
    assert result.status == 2 and "No space left" in result.err
    assert [path.read_text() for path in tmp_path.iterdir()] == [WIDE]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Hi|minibubble,@ありがとう、また来てね！,-4|", "ja"),
        ("Hi|minibubble,@Hello {string}0{ friend,-4|", "en"),
        (f"|call,2|\nOh dear me, I am sorry, |call,2|\n{WIDE}", "en"),
    ],
)
def test_tight_bubbles_and_text_with_two_callers(fix, text, language):
    assert fix(text, "--language", language)[1] == 0


def test_a_box_is_mended_in_its_map_before_the_common_line_that_it_calls(cli, game_folder):
    (game_folder / "CommonDialogue.txt").write_text("the mill has stopped turning")
    (game_folder / "Maps" / "Mill.txt").write_text("Oh dear me, |call,-1|")
    assert cli("fix", game_folder, "--write").status == 0
    assert (game_folder / "CommonDialogue.txt").read_text() == "the mill has stopped turning"
    assert (game_folder / "Maps" / "Mill.txt").read_text() == "Oh dear me, |line||call,-1|"


def test_a_common_line_is_fixed_for_a_map_that_is_not_named(cli, game_folder):
    (game_folder / "CommonDialogue.txt").write_text("the mill has stopped turning")
    (game_folder / "Maps" / "Mill.txt").write_text("Oh dear me, |call,-1|")
    cli("fix", game_folder / "CommonDialogue.txt", "--write")
    assert (game_folder / "CommonDialogue.txt").read_text() == "the mill has |line|stopped turning"


def test_a_line_that_cannot_be_read_is_reported(cli):
    result = cli("fix", "--text", f"|colour,1|{WIDE}")
    assert result.status == 1 and "unknown-command" in result.out
