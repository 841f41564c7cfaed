"""`fix` says why it leaves an overflow."""

import pytest

TALL = "One.|line|Two.|line|Three.|line|Four."
FULL = "The old mill wheel turns all day"


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ([f"{TALL}|fwait,1||end|"], "runs on a timer"),
        ([f"|noskip|{TALL}|next|Five."], "|noskip| times it"),
        ([f"Oh, {'w' * 40}!"], "a word is too wide"),
        (["|prompt,map,0,1,1,2|", "ok", f"{FULL} and {FULL}"], "an option"),
        (["|minibubble,1,1|", TALL], "the bubble takes no |next|"),
        (["|call,1|", f"|ignorenext,0|{TALL}"], "|ignorenext| counts"),
        (["One|line|two|line|three|line|four|line|", "|size,4|a|line|b"], "no choice of breaks"),
        (["((((((((|call,2|))))))))", "a|line|b|line||call,2||fwait,1||end|", FULL], "another use"),
        ([f"{FULL} and {FULL} and {FULL} and {FULL}.|next|{TALL}|fwait,1||end|"], "on a timer"),
    ],
)
def test_each_overflow_that_is_left_has_its_reason(lines, reason, cli, tmp_path):
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    left = cli("fix", "lines.txt", "--json").json["unfixed"]
    assert left and all(reason in each["reason"] for each in left)
    assert f"Not fixed: {left[0]['reason']}." in cli("fix", "lines.txt").out


def test_a_value_that_is_too_wide_is_named(cli, tmp_path):
    (tmp_path / "settext.toml").write_text(f'[check]\nworst_string = "{FULL} and all night"')
    assert "an inserted value" in cli("fix", "--text", "Oh my, |string,0|.").out


def test_a_toml_script_is_said_to_be_left_alone(cli, tmp_path):
    (tmp_path / "story.toml").write_text(f'start = "{TALL}"')
    assert "TOML scripts are not edited" in cli("fix", "story.toml", "--rules", "game").out
    [finding] = cli("check", "story.toml", "--rules", "game", "--json").json
    assert finding["advice"] == "Add |next| or shorten the text."


def test_a_common_line_has_its_reason_after_its_map_changed(cli, game_folder):
    (game_folder / "CommonDialogue.txt").write_text(f"{TALL}|next|{TALL}|fwait,1||end|")
    (game_folder / "Maps" / "Mill.txt").write_text(f"{TALL}|next||goto,-1|")
    [left] = cli("fix", game_folder, "--json").json["unfixed"]
    assert "on a timer" in left["reason"]


def test_an_error_alone_brings_no_advice_to_shorten(cli):
    result = cli("fix", "--text", "|colour,1|Hi")
    assert result.status == 1 and "Correct the name" in result.out and "Shorten" not in result.out


def test_a_file_that_stays_for_an_error_is_not_blamed_for_its_text(cli, game_folder):
    (game_folder / "CommonDialogue.txt").write_text(TALL)
    (game_folder / "Maps" / "Mill.txt").write_bytes(b"|goto,-1|\ncaf\xe9")
    [left] = cli("fix", game_folder / "CommonDialogue.txt", "--json").json["unfixed"]
    assert "could not be changed" in left["reason"]


def test_every_finding_in_a_long_chain_has_a_reason(cli, tmp_path):
    lines = [f"Hi {i}.|checktrue,{i},{i + 1}| more|goto,{i + 1},keep|" for i in range(60)]
    (tmp_path / "lines.txt").write_text("\n".join([*lines, "End."]))
    left = cli("fix", "lines.txt", "--json").json["unfixed"]
    assert left and all(each["reason"] for each in left)
