"""`settext check`: each rule where it fires and where it nearly does."""

import re
import subprocess
import sys

import pytest
from support import CODES_WITH_EXAMPLES, ROOT

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."
FULL = "The old mill wheel turns all day"


@pytest.fixture
def check(cli, tmp_path):
    def run(lines, *arguments, name="a.txt"):
        (tmp_path / name).write_text(lines, "utf-8")
        found = cli("check", name, "--json", *arguments).json
        return [f"{each['line']}:{each['column']} {each['code']}" for each in found]

    return run


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("a|color,1 b|next|c", ["1:2 unclosed-command"]),
        ("|colr,1|a|nxt|", ["1:1 unknown-command", "1:10 unknown-command"]),
        ("|goto,1||color,12|\nb", ["1:9 bad-argument"]),
        ("|minibubble,@a{color}x{,1|", ["1:15 bad-argument"]),
        ("|prompt,map,0,1,1,@{wait{|\n|end|", ["1:20 bad-argument"]),
        ("a|next-4|", ["1:2 bad-argument"]),
        ("a |button,4,1|", ["1:3 bad-argument"]),
        ("|checkflag,1,1|\n|partygame|", ["2:1 bad-argument"]),
        ("|prompt,yesno,0,2|\nb", ["1:1 missing-line"]),
        ("a|next||goto,1|\nb|next||goto,0|", ["2:8 endless-loop"]),
        ("|goto,0|", ["1:1 endless-loop"]),
        ("x|call,0|", ["1:2 endless-loop"]),
        ("a|halt|", ["1:2 endless-loop"]),
        ("|minibubble,0,1|", ["1:1 endless-loop"]),
        ("|call,1|\n|call,0|", ["1:1 endless-loop"]),
        (f"|menu,3||call,-9|{WIDE}", ["1:84 too-wide"]),
        (WIDE, ["1:67 too-wide"]),
        (f"{FULL} |string,0|", ["1:34 too-wide"]),
        (f"|checktrue,1,1|\n|call,2|\n{FULL} {FULL}", ["3:40 too-wide"]),
        (f"{FULL}|call,1||checktrue,1,2|\n!\nlong|end|", []),
        ("|minibubble,@Extraordinarilylonger,1|", ["1:33 too-wide"]),
        ("a|line|b|checkflag,1,1|\n|line|c|line|d", ["2:14 too-tall"]),
        ("|minibubble,1,1|\na|line|b|line|c", ["2:15 too-tall"]),
        ("ęę |minibubble,@ж,1|", ["1:1 missing-glyph"]),
        ("a |minibubble,@ж,1|", ["1:16 missing-glyph"]),
        ("|size,0.1||dropshadow,1|" + "a" * 250, ["1:274 too-many-letters"]),
        ("|wavy|a|wavy||shaky|b", ["1:14 open-effect"]),
        ("|wavy|a|next|b|wavy|", ["1:14 history-differs"]),
        ("a|halfline||line|b|halfline|c|next|d", ["1:1 history-differs"]),
        ("a|next||setbreak,3|" + "plain words " * 5, ["1:20 history-differs"]),
        ("a|next||color,1|plain|line|words", []),
    ],
)
def test_findings(check, lines, expected):
    assert check(lines) == expected


@pytest.mark.parametrize(
    "lines",
    [
        "|Next, -4 , Happy||save,8,9||checkmapflag,2,-163,true||name,kabbu|{a}@",
        "|goto,-40||menu,3||currency,5|",
        "a|prompt,yesno,0,1|\nb|next||goto,0|",
        "a|next||checkflag,1,1||goto,0|\nb",
        "|goto,random,0,1|\nb",
        "|minibubble,1,2||minibubble,@{wavy{a{halt{,2|\n|wavy|b|halt|",
        "|minibubble,@Extraordinarily{fwait}1{{blank{Extraordinarily,1|",
        "|minibubble,1,2|\n|call,2|\nb|halt|",
        "|prompt,map,0,1,2,1|\na |button,4,1|\nb",
        "a|line|b|line|c|line|",
        "|size,0.6|a|line|b|line|c|line|d",
        "a|line|b|checkvar,0,0,1|\n|line|c|line|d",
        f"{FULL}|break||blank|The old mill|checkflag,1,1|\n!",
        "a|line|b|line|c|break||blank|d|checkflag,1,1|\n|line|e",
        "|size,0.05|" + "a" * 499,
        "|wavy|a|next,-4|b|wavy|",
        "|addvar,0,v1,/||removeitemat,0,v1||anstring,var0||flag,var,0,true|",
        "Größe, señor, ação",
    ],
)
def test_near_misses(check, lines):
    assert check(lines) == []


@pytest.mark.parametrize("code", CODES_WITH_EXAMPLES)
def test_the_manuals_examples_fire(cli, code):
    heading, explanation, example, _ = cli("explain", code).out.split("\n\n")
    example = example.removeprefix("Example: ").replace("\n", " ")
    whole = re.sub(r"( \w+) ?\w*(…|\.\.\.)$", r"\1" * 150, example)  # A long one is cut short.
    assert code in [each["code"] for each in cli("check", "--text", whole, "--json").json]
    assert f"### {heading}\n\n{explanation[:30]}" in (ROOT / "docs/checks.md").read_text("utf-8")


def test_many_checks_stay_linear(check):
    lines = [
        f"|checkflag,1,{n + 1}|i|checkflag,2,{n + 1}||wavy|i|goto,{n + 1},keep|" for n in range(60)
    ]
    assert check("\n".join([*lines, "|halt|"]), "--select", "endless-loop") == ["61:1 endless-loop"]


def test_tables_by_their_fields(check):
    small_print = "Restores a little health to one ally who needs it."
    rows = f"Leaf@unused | bar@{small_print}@a\n|colr|@@{'m' * 60}@a"
    assert [each.split()[1] for each in check(rows, name="Items.txt")] == [
        "unknown-command",
        "too-wide",
    ]
    assert check("a | b", name="Credits.txt") == []


def test_worst_cases_can_be_set(check, tmp_path):
    (tmp_path / "settext.toml").write_text(
        '[check]\nworst_string = "Al"\n[check.vars]\n1 = 2000000000'
    )
    assert check(f"{FULL}|string,0|\n{FULL}|var,0|\n{FULL}|var,1|") == ["3:33 too-wide"]


def test_a_toml_script_is_checked_under_fit(check):
    assert check(f'a = "{WIDE}|goto,b|"\nc = "あ||"', name="a.toml") == ["1:86 missing-line"]


def test_a_data_folder_is_checked_in_each_language(cli, game_folder):
    japanese = game_folder.with_name("dialogues3")
    (japanese / "maps").mkdir(parents=True)
    (japanese / "maps" / "Mill.bytes").write_text("あ" * 20, "utf-8")
    found = cli("check", game_folder.parent, "--json").json
    assert [(each["path"][-10:], each["code"]) for each in found] == [("Mill.bytes", "too-wide")]


def test_output_and_exit_status(cli, tmp_path):
    (tmp_path / "a.txt").write_text("\n你好|nxt|", "utf-8")
    result = cli("check", "a.txt", "--ignore", "missing-glyph")
    assert result.status == 1
    assert result.out.splitlines()[:3] == [
        "a.txt:2:3: error: unknown-command: 'nxt' is not a command; did you mean 'next'? (id 1)",
        "  > 你好|nxt|",
        "        ^",
    ]
    assert cli("check", "--text", "|wavy|a").status == 0
    assert cli("check", "a.txt", "missing.txt").status == 2


def test_github_annotations_escape_the_scripts_text(cli, tmp_path):
    (tmp_path / "a,b.txt").write_text("|100%0A::error|")
    [line] = cli("check", "a,b.txt", "--format", "github").out.splitlines()
    assert line.startswith("::error file=a%2Cb.txt,line=1,col=1,title=unknown-command::'100%250a")


def test_a_baseline_hides_only_what_was_there(cli, check, tmp_path):
    check("|nxt|")
    assert cli("check", "a.txt", "--write-baseline", "base.json").status == 0
    assert check("|colr|\n|nxt|", "--baseline", "base.json") == ["1:1 unknown-command"]
    assert "no baseline" in cli("check", "a.txt", "--write-baseline", "a.txt").err
    (tmp_path / "base.json").write_text('{"format": "settext baseline", "version": 2}')
    assert "upgrade" in cli("check", "a.txt", "--baseline", "base.json").err


def test_a_baseline_of_version_1_still_opens(check, tmp_path):
    accepted = '"accepted": ["a unknown-command b36f62372e2b797e"]'
    (tmp_path / "b.json").write_text(f'{{"format": "settext baseline", "version": 1, {accepted}}}')
    assert check("|nxt|", "--baseline", "b.json") == []


SOURCE = "Hi|flag,1,true||prompt,map,0,2,1,1,@Yes,@No|\nBye|breakend|"


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        (
            "|wavy|Ha|wavy||next|lo|FLAG, 1,True||prompt,map,2,2,1,1,@Ja,@Nein|\n"
            "A|line|de|break||end|",
            [],
        ),
        ("Hallo|flag,2,true||prompt,map,0,2,1,1,@Ja,@Nein|\nAde|breakend|", ["1:6"]),
        ("Hallo|flag,1,true||prompt,map,0,2,1,0,@Ja,@Nein|\nAde|breakend|", ["1:19"]),
        ("Hallo|flag,1,true||prompt,map,0,2,1,1,@Ja,@Nein|\nAde", ["2:4"]),
        ("Hallo|flag,1,true||prompt,map,0,2,1,1,@Ja,@Nein|", ["2:1"]),
    ],
)
def test_a_translation_against_its_source(check, tmp_path, translation, expected):
    (tmp_path / "source.txt").write_text(SOURCE)
    found = check(translation, "--against", "source.txt", "--select", "translation-mismatch")
    assert [each.split()[0] for each in found] == expected


def test_a_translated_folder_lacks_a_file_and_a_field(cli, game_folder):
    german = game_folder.with_name("Dialogues4")
    german.mkdir()
    (german / "items.txt").write_text("Blatt@@Ein Blatt.@ein\nEichel@Eine Eichel.")
    messages = [
        each["message"] for each in cli("check", german, "--against", game_folder, "--json").json
    ]
    assert messages.count("this file of the source is missing") == 7
    assert "field 3 of the source is missing: 'An acorn.'" in messages
    (german / "settext.toml").write_text('[check]\nignore = ["translation-mismatch"]')
    assert cli("check", german, "--against", game_folder, "--json").json == []


def test_a_map_answers_for_common_text_that_it_calls_but_not_for_lines_it_jumps_to(
    cli, game_folder
):
    (game_folder / "CommonDialogue.txt").write_text(f"{FULL}\n{WIDE}")
    (game_folder / "Maps" / "Mill.txt").write_text("Oh dear, |call,-1|\n|goto,-2|")
    [finding] = cli("check", game_folder / "Maps" / "Mill.txt", "--json").json
    assert (finding["path"][-18:], finding["line"]) == ("CommonDialogue.txt", 1)


@pytest.mark.parametrize(
    ("source", "translation", "mismatches"),
    [
        ("|minibubble,@Oh{flag}3}true{,1|", "|minibubble,@Ach,1|", 1),
        ("|minibubble,@Oh{flag}3}true{,1|", "|minibubble,@{flag}3}true{Ach,1|", 0),
        ("|prompt,map,0,2,0,0,-1,-2|", "|prompt,map,0,2,0,0,-2,-1|", 1),
        ("|prompt,map,0,2,0,0,-1,-2|", "|prompt,map,0,2,0,0,@Ja,-2|", 0),
    ],
)
def test_bubbles_and_labels_of_a_translation(check, tmp_path, source, translation, mismatches):
    (tmp_path / "source.txt").write_text(source)
    assert (
        len(check(translation, "--against", "source.txt", "--select", "translation-mismatch"))
        == mismatches
    )


@pytest.mark.parametrize(
    ("tail", "expected"),
    [("m", "one letter"), ("mmm", "three letters"), ("m" * 20, "20 letters")],
)
def test_too_wide_counts_the_letters_that_stick_out(cli, tail, expected):
    texts = ("m" * length for length in range(40, 0, -1))
    fitting = next(text for text in texts if cli("check", "--text", text).status == 0)
    [finding] = cli("check", "--text", fitting + tail, "--json").json
    assert finding["message"].startswith(f"about {expected} too wide for the box: 'mmm")
    assert finding["column"] == len(fitting) + 1


def test_checking_settext_loads_no_yarn_parser():
    program = (
        "import sys; from settext.cli.main import main; main(['check', '--text', 'Hi']); "
        "sys.exit('settext.yarn.tree' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": "settext baseline"', "not whole JSON"),
        ('{"format": "settext baseline", "version": 1, "accepted": [1]}', "is damaged"),
    ],
)
def test_a_damaged_baseline_is_refused(cli, tmp_path, content, message):
    (tmp_path / "known.json").write_text(content)
    result = cli("check", "--text", "Hi.", "--baseline", "known.json")
    assert result.status == 2 and message in result.err


def test_a_third_form_of_a_plural_is_found_in_a_bubble_too(cli):
    text = "|minibubble,@{plural}5}a}b}c{,1||plural,5,a}b,c|"
    [found] = cli("check", "--text", text, "--json").json
    assert (found["code"], found["column"]) == ("not-shown", 27)
