"""`settext check --against`: the ordinary slips of someone who translates the files themselves."""

import hashlib
import json
import random
import shutil
from pathlib import Path

import pytest
from pseudo import pseudo

LONG_PROMPT = "|prompt,map,0,2,0,0,@I would like to buy something today,@Nothing for me} thanks,$1|"


@pytest.fixture
def against(cli, tmp_path):
    def run(source, translation, *arguments, name="a.txt"):
        for folder, text in (("en", source), ("pl", translation)):
            (tmp_path / folder).mkdir(exist_ok=True)
            (tmp_path / folder / name).write_text(text, "utf-8")
        return cli("check", f"pl/{name}", "--against", f"en/{name}", *arguments)

    return run


def errors(result):
    return [each for each in result.json if each["severity"] == "error"]


def assert_told(result, *expected):
    """Each of `expected` is a place, a space, and a part of the message."""
    found = [(f"{each['line']}:{each['column']}", each["message"]) for each in errors(result)]
    assert [place for place, _ in found] == [each.split()[0] for each in expected], found
    for (_, message), wanted in zip(found, expected, strict=True):
        assert wanted.partition(" ")[2] in message


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("|minibubble,@Yes.,-4|", "|minibubble,@No, jasne.,-4|", "1:16 ' jasne.' the speaker"),
        ("|minibubble,@Half.,-4|", "|minibubble,@Mam 1,5,-4|", "1:19 makes '5' the speaker"),
        ("|minibubble,@Yes.,-4|", "|minibubble,@No, tak, tak,-4|", "1:16 ' tak' the speaker"),
        (LONG_PROMPT, "|prompt,map,0,2,0,0,@Tak, tak,@Nie,$1|", "1:25 cuts the label"),
        ("|letterprompt,0,1,@Name,9|", "|letterprompt,0,1,@Imie, no,9|", "1:24 cuts the label"),
        ("|minibubble,@Yes.,-4|", "|minibubble,@,-4|", "1:1 an empty text"),
        ("|minibubble,@Yes.,-4|", "|minibubble,Tak.,-4|", "1:1 a line id, or @"),
        ("|minibubble,@Yes.,caller|", "|minibubble,@Tak.,gość|", "1:1 no character 'gość'"),
        (
            "|prompt,map,0,2,0,0,@Yes,@No} thanks|",
            "|prompt,map,0,2,0,0,@Tak,@Nie, dzieki|",
            "1:30 cuts the label after 'Nie', so it loses ' dzieki'",
        ),
        (LONG_PROMPT, "|prompt,map,0,2,0,0,@Tak,@Nie, dzieki,$1|", "1:30 cuts the label"),
        (LONG_PROMPT, "|prompt,map,0,2,0,0,@Za 1,-5,@Nie,$1|", "1:26 cuts the label after 'Za 1'"),
        (LONG_PROMPT, LONG_PROMPT.replace(",$1", ""), "1:1 lacks the source's ,$1"),
        (LONG_PROMPT, LONG_PROMPT.replace("$1", "$0"), "1:1 is $0, and the source's is $1"),
        (LONG_PROMPT, "|prompt,map,0,1,0,@Tak|", "1:1 and the source's has 2"),
        (LONG_PROMPT, "|prompt,map,0,2,0,-1,@Tak,@Nie,$1|", "1:1 option 2 leads to id -1"),
        ("|anim,-4,Happy|a", "|anim,-4,Wesola|b", "1:1 one of the game's animations"),
        ("a|next,caller|b", "c|next,rozmowca|d", "1:2 the source has |next,caller|"),
        ("a|next,caller|b", "c|next,Caller|d", "1:2 no character 'Caller'"),
        ("a|next,-4,Happy|b", "c|next,Happy|d", "1:2 no character 'Happy'"),
        ("|face,elder,this|a", "|face,starzec,this|b", "1:1 no character 'starzec'"),
        ("|face,1,2,true|a", "|face,1,2,prawda|b", "1:1 'prawda' is no name or keyword"),
        ("|sound,Door|a", "|sound,Drzwi|b", "1:1 the source has |sound,Door|"),
        ("|string,0,true|a", "|string,0,prawda|b", "1:1 'prawda'"),
        ("a|goto,-1|", "b|idz,-1|", "1:2 'idz' is not a command"),
        ("a|flag,1,true|", "b|flag,1,prawda|", "1:2 must be true or false"),
        ("a|flag,1,true|", "b|flag 1,true|", "1:2 needs a plain comma"),
        ("a|flag,1,true|", "b/flag,1,true/", "1:15 |flag,1,true| is missing"),
        ("I have |var,1|.", "Mam.", "1:5 the source's |var,1| is missing"),
        ("I have |var,1|.", "Mam |var,2|.", "1:5 |var,2| stands where the source has |var,1|"),
        ("Hi |string,0|.", "Hej |tekst,0|.", "1:5 'tekst' is not a command"),
        ("Hi |string,0|.", "Hej Wonderberry.", "1:17 |string,0| is missing"),
        ("Press |button,5|.", "Daj |button,4|.", "1:5 |button,4| stands where"),
        ("Hi.", "Hej |string,0|.", "1:5 |string,0| is not in the source"),
        ("Won @EVENT@.", "Masz @ZDARZENIE@.", "1:6 the source has @EVENT@"),
        ("Won @EVENT@.", "Masz @event@.", "1:14 @EVENT@ is missing"),
        ("|minibubble,@{var}1{!,1|", "|minibubble,@Ile!,1|", "1:21 |var,1| is missing"),
        ("a|call,-1|", "b|call,-1||call,-1|", "1:11 |call,-1| is not in the source"),
        ("|plural,v0,a,b|", "|plural,v0,c,d,e|", "1:15 two forms"),
        ("|size,0.8|a", "|size,0,8|b", "1:8 two parameters of 0,8"),
        ("a|wait,1.5|", "b|wait,1,5|", "1:9 two parameters of 1,5"),
        ("Go.|goto,-1|", "|goto,-1|Idz.", "1:10 'Idz.' never shows"),
        ("|checkflag,1,-1||flag,1,true|", "|flag,1,true||checkflag,1,-1|", "1:14 changed places"),
        ("a\nb\nc", "d\n\nf", "2:1 the source's is 'b'"),
    ],
)
def test_one_slip_is_one_error(against, source, translation, expected):
    assert_told(against(source, translation, "--json"), expected)


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("|var,1| |string,0| @EVENT@ |button,5|", "|button,5| @EVENT@ |sstring,0| |var,1| |var,1|"),
        ("|call,-1| of |call,-2|", "|call,-2| z |call,-1|"),
        ("a|next,caller|b|next,elder|c", "d|next,elder|e|next,-5|f|next|g|tail,this|h"),
        ("a|next,caller|b", "|define,3,bob|c|next,bob|d"),
        ("|anim,-4,Happy||color,1|a|line|b", "|anim,-4,Sad||wavy|c|wavy||size,0.8|d"),
        ("|minibubble,@Yes.,-4|", "|minibubble,@No} jasne.,-5,2|"),
        ("|minibubble,@Yes.,-4|", "|minibubble,@Tak., -4, 2|"),
        (LONG_PROMPT, "|prompt,map,1.5,2,0,0,@Tak,@Nie} dzieki,$1|"),
        ("|anstring,1| leaf |plural,v0,a,b|", "lisc |plural,v0,c,d|"),
        ("|size,1,1,lock|a", "|size,1,1,force|b"),
        ("|minibubble,@Yes.,-4|\nb", "|minibubble,2,-4|\nc\nNo, jasne."),
        ("a\nb\n\n", "c\nd"),
        ("a\nb", "c\nd\n\n\n"),
    ],
)
def test_what_a_translator_may_change(against, source, translation):
    assert errors(against(source, translation, "--json")) == []


def test_every_difference_of_a_line_is_told(against):
    source = "|flag,1,true|Hi |var,1|.|next,caller||flag,2,true|Bye.|event,3||goto,-1|"
    translation = "Hej.|next,on||flag,2,true|Pa.|event,4||goto,-1|"
    assert_told(
        against(source, translation, "--json"),
        "1:5 no character 'on'",
        "1:14 |flag,1,true| is missing",
        "1:30 |event,4| stands where the source has |event,3|",
        "1:48 |var,1| is missing",
    )


def test_a_faulty_command_hides_no_other_difference(against):
    result = against("|color,1|a|flag,1,true|", "|kolor,1|b", "--json")
    assert_told(result, "1:1 'kolor'", "1:11 |flag,1,true| is missing")


def test_a_long_command_shows_the_part_that_differs(against):
    jump = "a|goto,random" + ",-1" * 30
    assert_told(against(f"{jump},-2|", f"{jump},-3|", "--json"), "1:2 -1,-3| stands where")


def test_in_a_game_of_ones_own_a_speaker_is_a_word_and_an_animation_is_not(against):
    source = 'start = "|tail,Miller|Hi.|anim,Miller,wave|"\nbye = "Bye."\nlast = "So."'
    translation = 'start = "|tail,Mlynarz|Hej.|anim,Miller,machaj|"\nlast = "No."'
    result = against(source, translation, "--json", name="a.toml")
    assert_told(result, "1:28 'machaj'", "2:1 id bye of the source is missing: 'Bye.'")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("Mol@Raz.}13}Dwa.@a@b |var,1|@c", "1:5 flags are }13}, and the source's are }12}"),
        ("Mol@Raz.}12}Dwa.@a |var,1|@b@c", None),
        ("Mol@Raz.}12}Dwa.@a@b |var,1|", "1:29 field 5 of the source is missing: 'z'"),
        ("Mol@Raz.}12}Dwa.@a@b |var,1|@c@d", "1:1 has 6 fields"),
    ],
)
def test_the_fields_of_a_table(against, row, expected):
    result = against("Moth@One.}12}Two.@x@y |var,1|@z", row, "--json", name="EnemyTattle.txt")
    assert_told(result, *[expected] if expected else ["1:20 not in", "1:29 is missing"])


SOURCE = [
    "Will you help us with the mill?|prompt,yesno,2,3|",
    "",
    "|flag,1,true|Thank you, dear friend.|goto,4|",
    "What a pity.|minibubble,5,-4|",
    "Off we go!|event,3|",
    "Hm.|halt|",
]
POLISH = [
    "Pomozesz nam z mlynem?|prompt,yesno,2,3|",
    "",
    "|flag,1,true|Dzieki, drogi przyjacielu.|goto,4|",
    "Jaka szkoda.|minibubble,5,-4|",
    "Ruszamy!|event,3|",
    "Ech.|halt|",
]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("drogi ", "drogi\n", ["4:1 a stray Enter"]),
        ("Dzieki, drogi ", "Dzieki,\n\ndrogi ", ["4:1 a stray Enter"]),
        ("|goto,4|", "|go\nto,4|", ["4:1 a stray Enter"]),
        ("true|Dzieki, drogi ", "trueDzieki, drogi\n", ["3:1 has no partner", "4:1 a stray Enter"]),
        ("Pomozesz", "\nPomozesz", ["1:1 this line is not in the source"]),
        ("Jaka", "\n\nJaka", ["4:1 2 lines here are not in the source"]),
        ("Jaka", "Do sprawdzenia przez kogos innego.\nJaka", ["4:1 "]),
        ("\n\n", "\n", ["2:1 id 1 of the source is missing"]),
        (POLISH[2] + "\n", "", ["3:1 '|flag,1,true|Thank you, dear friend.|goto,4|'"]),
        ("|\nJaka", "|Jaka", ["3:1 id 3 has run into this"]),
        ("\nEch.|halt|", "", ["6:1 id 5 of the source is missing: 'Hm.|halt|'"]),
        ("Ruszamy!|event,3|", "\nRuszamy!|event,4|", ["5:1 not in the", "6:9 |event,4| stands"]),
        ("\n\n|flag,1,true|Dzieki", "\n|flag,1,true|Dzieki", ["2:1 missing"]),
    ],
)
def test_a_shift_is_named_once(against, old, new, expected):
    translation = "\n".join(POLISH).replace(old, new)
    assert_told(against("\n".join(SOURCE), translation, "--json"), *expected)


def test_a_lost_line_and_a_stray_enter_do_not_cancel_out(against):
    translation = "\n".join(POLISH).replace("\n\n", "\n").replace("Ruszamy", "Rusza\nmy")
    assert_told(against("\n".join(SOURCE), translation, "--json"), "2:1 missing", "5:1 Enter")


def test_a_file_that_was_cut_short_lacks_its_last_lines(against):
    assert_told(against("One.\nTwo.\nThree.", "Raz.", "--json"), "2:1 'Two.'", "3:1 'Three.'")


def test_a_stray_enter_among_lines_with_no_commands(against):
    source = "Good morning.\nThe mill has stopped again.\nFarewell."
    translation = "Dzien dobry.\nMlyn znowu\nsie zatrzymal.\nZegnaj."
    assert_told(against(source, translation, "--json"), "3:1 a stray Enter")


def test_a_line_lost_from_the_common_lines_is_no_fault_of_the_maps(cli, game_folder):
    (game_folder / "Maps" / "Mill.txt").write_text("Bye.|goto,-3|")
    polish = shutil.copytree(game_folder, game_folder.with_name("Dialogues1"))
    (polish / "CommonDialogue.txt").write_text("Jeden.|goto,-1|\n|end|")
    [error] = errors(cli("check", polish, "--against", game_folder, "--json"))
    assert (error["line"], error["id"]) == (1, 0)
    assert "'Common zero.'" in error["message"] and "CommonDialogue.txt:1" in error["advice"]


def test_a_stray_enter_is_found_in_real_files(against, sample_game):
    dice = random.Random(1)
    for path in sorted(sample_game.glob("*/Maps/*.txt"))[::4]:
        lines = path.read_text("utf-8").splitlines()
        ours = [*map(pseudo, lines)]
        if not (long := [at for at, line in enumerate(lines) if len(line) > 20]):
            continue
        at = dice.choice(long)
        ours[at : at + 1] = ours[at][:10], ours[at][10:]
        only = "--json", "--select", "translation-mismatch"
        [error] = against("\n".join(lines), "\n".join(ours), *only).json
        assert abs(error["line"] - at - 2) <= 1, path


@pytest.mark.parametrize("other", ["Ech.|halt||event,1|", "Ech.halt|", "Ech.\nNo.|halt|"])
def test_each_lost_bar_is_named_though_another_line_differs(against, other):
    text = "\n".join([*POLISH[:5], other])
    for bar in (at for at, each in enumerate("\n".join(POLISH[:5])) if each == "|"):
        found = errors(against("\n".join(SOURCE), text[:bar] + text[bar + 1 :], "--json"))
        assert [(each["line"], each["code"]) for each in found if each["line"] < 6] == [
            (text.count("\n", 0, bar) + 1, "unclosed-command")
        ]
        assert found[-1]["line"] >= 6


PLAIN = "Good morning.\nThe mill has stopped.\nGo and see why.\nThe river is low.\nFarewell."


def test_a_guess_says_so_and_advises_no_removal(against):
    lines = "Dzien dobry.\nMlyn sie zatrzymal.\nDo sprawdzenia.\nIdz i zobacz.\nRzeka opadla.\nPa."
    [error] = against(PLAIN, lines, "--json").json
    assert "a guess" in error["message"] and error["advice"].startswith("Compare lines 1 to 6 ")


def test_a_line_that_has_moved_is_not_to_be_removed(against):
    moved = [*POLISH[1:], POLISH[0]]
    found = errors(against("\n".join(SOURCE), "\n".join(moved), "--json"))
    assert [each["line"] for each in found] == [1, 6]
    assert found[1]["advice"].startswith("Compare")


def test_a_line_of_ones_own_does_not_hide_a_shift(against):
    lines = [POLISH[0], "|flag,1,true|Dzieki, drogi", "przyjacielu.|goto,4|", *POLISH[3:], "Oj."]
    lines[3] = lines[3].replace(",5,", ",6,")
    found = against("\n".join(SOURCE), "\n".join(lines), "--json", "--ignore", "endless-loop")
    assert_told(found, "2:1 id 1 of the source is missing", "3:1 a stray Enter")


def test_untranslated_text_is_counted_and_named_on_request(against):
    source = "One.|next|Two.|minibubble,@Three.,1|\n...\nFour and five."
    translation = "Raz.|next|Two.|minibubble,@Three.,1|\n...\nFour and|line|five."
    result = against(source, translation)
    assert result.status == 0
    assert result.out.endswith("1 file checked: 1 note; 3 of 4 untranslated\n")
    for request in (["--each"], ["--select", "untranslated"]):
        notes = against(source, translation, "--json", *request).json
        assert [(each["line"], each["column"]) for each in notes] == [(1, 11), (1, 28), (3, 1)]
    assert against(source, translation, "--ignore", "untranslated").out.endswith(
        "no findings; did not look for untranslated\n"
    )


def test_missing_letters_are_one_list(against):
    texts = "a\nb\nc", "ąę\nę\nść"
    [warning] = against(*texts, "--json").json
    assert [*warning] == ["path", "line", "column", "id", "code", "severity", "message", "advice"]
    assert "in 3 lines from here on: ą (U+0105), ć (U+0107), ę (U+0119), ś" in warning["message"]
    assert len(against(*texts, "--json", "--each").json) == 5


def released_baseline(folder, *entries):
    accepted = [
        f"a {code} {hashlib.sha256(line.encode()).hexdigest()[:16]}" for code, line in entries
    ]
    content = {"format": "settext baseline", "version": 1, "accepted": accepted}
    (folder / "old.json").write_text(json.dumps(content))
    return "--json", "--baseline", "old.json"


def test_a_released_baseline_hides_its_letters_and_no_others(against, tmp_path):
    flags = released_baseline(tmp_path, *[("missing-glyph", "ąę")] * 2, ("missing-glyph", "ę"))
    assert against("a\nb", "ąę\nę", *flags).json == []
    [warning] = against("a\nb\nc", "ąę\nę\nść", *flags).json
    assert warning["line"] == 3 and "ą" not in warning["message"]


def test_a_released_baseline_hides_the_mismatches_that_it_hid(against, tmp_path):
    code = "translation-mismatch"
    flags = released_baseline(tmp_path, (code, "b|event,3||event,4|"))
    assert against("a|event,1||event,2|", "b|event,3||event,4|", *flags).json == []
    source = "a|event,1|\nb|event,2|\nc|event,3|"
    flags = released_baseline(tmp_path, *[(code, "f|event,3|")] * 2)
    assert against(source, "d|event,1|\nf|event,3|", *flags).json == []
    assert len(against(source, "\nd|event,1|\ne|event,2|\nf|event,3|", *flags).json) == 1


def test_a_released_baseline_hides_a_shift_that_it_placed_elsewhere(against):
    flags = "--json", "--baseline", Path(__file__).parents[1] / "data" / "baseline-shifted-1.json"
    lines = "Dzien dobry.\nMlyn sie zatrzymal. Idz i zobacz.\nRzeka opadla.\nZegnaj."
    assert [each["line"] for each in against(PLAIN, lines, "--json").json] == [2]
    assert against(PLAIN, lines, *flags).json == []
    assert len(against(PLAIN, lines.replace("Dzien dobry.\n", ""), *flags).json) == 1


def test_many_missing_files_are_one_error(cli, game_folder):
    for number in range(12):
        (game_folder / "Maps" / f"Room{number}.txt").write_text("Hi.|next|Bye.")
    mod = game_folder.with_name("Dialogues1")
    (mod / "Maps").mkdir(parents=True)
    (mod / "Maps" / "Mill.txt").write_text("Zero.|next|Dwa.\n\nDwa.|goto,-2|")
    [error] = cli("check", mod, "--against", game_folder, "--json").json
    assert "19 files of the source are missing" in error["message"] and "--base" in error["advice"]
    each = cli("check", mod, "--against", game_folder, "--json", "--each").json
    assert len(each) == 19 and "starts with 'Meadow'" in each[0]["advice"]


def test_a_command_that_a_comma_spoilt_is_invalid_where_mismatches_are_ignored(against):
    lines = "|minibubble,@Yes.,-4|", "|minibubble,@No, tak, tak,-4|"
    result = against(*lines, "--json", "--ignore", "translation-mismatch")
    assert [each["code"] for each in errors(result)] == ["bad-argument"]
