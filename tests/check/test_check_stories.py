"""`check` and `fix` on Yarn stories."""

import json
from pathlib import Path

import pytest

from settext import Dialogue, Script, SetTextError


def node(body, title="Start"):
    return f"title: {title}\n---\n{body}\n===\n"


@pytest.fixture
def check(cli):
    def run(files, *arguments):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, "utf-8")
        found = cli("check", *(arguments or ["."]), "--json").json
        return ["{0} {line}:{column} {code}".format(Path(it["path"]).name, **it) for it in found]

    return run


@pytest.mark.parametrize(
    "body, found",
    [
        ("Odo: A | is [b]plain[/b], and so is [sparkle]this[/sparkle].", []),
        ("<<jump Nowhere>>", ["3:8 missing-node"]),
        ('Hi <<if visited("Strat")>>', ["3:17 unknown-title"]),
        ('{1 + visited_count("start")}', ["3:20 unknown-title"]),
        ('<<declare $a = has_any_content("No")>>', ["3:32 unknown-title"]),
        ('{visited("Start")} {visited("St" + "art")} {string("No")}', []),
        ("<<Jump Start>>\n<<jmup Start>>", ["3:1 misspelt-keyword", "4:1 misspelt-keyword"]),
        ("<<Set $a = 1>>\n<<delcare $a = 1>>", ["3:1 misspelt-keyword", "4:1 misspelt-keyword"]),
        ('Hi <<if visted("Start")>>', ["3:9 misspelt-keyword"]),
        ('<<bump Odo>>\n<<Set mood>>\n<<go Start>>\nHi <<if visit("Odo")>>', []),
        ("One. #line:a\nTwo. #line:a", ["4:6 repeated-id"]),
        ("Odo: Not open[/b].", ["3:14 bad-markup"]),
        ("-> Fine\n    -> Not open[/b]", ["4:16 bad-markup"]),
        ("\\# a\u0378", ["3:5 missing-glyph"]),
        ('[select value=a a="x" b="\u0378" /]', ["3:26 missing-glyph"]),
        ('[cue name="\u0378" /]Hi. #\u0378 // \u0378', []),
        ("A [color=danger]b[/color] [color=1]c[/color]", ["3:3 unknown-color"]),
        ("<<shake 2>>\n<<sound a b c>>\n<<other x>>", ["4:1 bad-argument"]),
        ("<<shake hard>>", ["3:1 bad-argument"]),
        ("<<declare $n = 1>>\n<<shake {$n}>>\n<<shake {$n} 2>>", ["5:1 bad-argument"]),
        ('<<declare $s = "2">>\n<<shake {$s}>>', []),
    ],
)
def test_findings_and_their_places(check, body, found):
    settings = '[commands]\nshake = "force:int"\nsound = "name:text"'
    assert check({"a.yarn": node(body), "settext.toml": settings}) == [
        f"a.yarn {each}" for each in found
    ]


def test_one_run_finds_faults_of_every_kind(check):
    body = '<<declare $gold = 1>>\n<<set $gold to "a">>\n<<if>>\n<<endif>>\n{$glod + 1}\nHi[/b]'
    found = check({"a.yarn": node(body) + node("Hi", "Lost")})
    assert [each.split()[-1] for each in found][:4] == [
        *("yarn-type", "yarn-syntax", "misspelt-variable", "bad-markup")
    ]


@pytest.mark.parametrize(
    ("code", "severity", "body"),
    [
        ("yarn-syntax", "error", "<<if>>\n<<endif>>"),
        ("yarn-type", "error", '{1 + "a"}'),
        ("yarn-declaration", "error", "<<declare $a = 1>>\n<<declare $a = 2>>"),
        ("missing-node", "error", "<<jump Shop>>"),
        ("repeated-title", "error", "Hi\n===\ntitle: Start\n---\nHo"),
        ("repeated-id", "error", "Hi #line:a\nHo #line:a"),
        ("bad-shadow", "error", "Hi #shadow:a"),
        ("yarn-limit", "error", "{" + "(" * 500 + "1" + ")" * 500 + "}"),
        ("misspelt-variable", "warning", "<<declare $gold = 1>>\n{$gold + $glod}"),
        ("unknown-title", "warning", '{visited("Shop")}'),
    ],
    ids=lambda value: value[:20],
)
def test_every_fault_has_a_rule_of_its_severity(cli, code, severity, body):
    Path("a.yarn").write_text(node(body), "utf-8")
    found = cli("check", "a.yarn", "--json").json
    assert (code, severity) in [(each["code"], each["severity"]) for each in found]
    if severity == "warning" or code == "missing-node":  # An unfinished story plays.
        Script.load("a.yarn")
    else:
        with pytest.raises(SetTextError):
            Script.load("a.yarn")


PROJECT = {
    "game/story.yarnproject": '{"sourceFiles": ["**/*.yarn"], "excludeFiles": ["draft.yarn"]}',
    "game/start.yarn": node("<<declare $gold = 1>>\n<<jump Shop>>"),
    "game/town/shop.yarn": node("{$gold}\n<<detour Start>>\nHi[/b]", "Shop"),
    "game/draft.yarn": node("A second start."),
}


@pytest.mark.parametrize(
    "path", ["game/town/shop.yarn", "game/town", "game/story.yarnproject", "."]
)
def test_the_files_of_a_project_are_one_story(check, path):
    assert check(PROJECT, path) == ["shop.yarn 5:3 bad-markup"]


@pytest.mark.parametrize("path", [".", "game/draft.yarn"])
def test_a_file_that_its_project_leaves_out_may_use_the_projects_names(check, path):
    draft = node("{$gold} {$silver}\n<<detour Shop>>\n<<jump Inn>>")
    found = check(PROJECT | {"game/draft.yarn": draft}, path)
    assert found[:2] == ["draft.yarn 3:10 yarn-type", "draft.yarn 5:8 missing-node"]


def test_only_the_files_asked_for_are_reported(check, cli):
    assert check(PROJECT, "game/start.yarn") == []
    assert "3 files checked: 1 error" in cli("check", "game").out


def test_with_no_project_a_file_is_read_with_those_that_it_is_linked_to(check, cli):
    files = {"a.yarn": node("<<jump B>>"), "b.yarn": node("Hi", "B"), "b.yarn.bak": "?"}
    assert check(files) == check(files, "*.yarn") == []
    assert check(files, "a.yarn") == []
    assert "Hi" in cli("play", "a.yarn").out


LINKED = {
    "my tale/the start.yarn": node("<<set $gold = 1>>\nHi\n<<jump Shop>>"),
    "my tale/shop.yarn": node('{$gold} {$name} {Food.Pie} {visited("Inn")}\n<<jump Far>>', "Shop"),
    "my tale/names.yarn": node('<<declare $name = "Odo">>', "Names"),
    "my tale/food.yarn": node("<<enum Food>>\n<<case Pie>>\n<<endenum>>", "Foods"),
    "my tale/inn.yarn": node("Hi", "Inn"),
    "my tale/far.yarn": node("Never.", "Far\nwhen: false"),
    "my tale/farther.yarn": node("Far away.", "Far\nwhen: always"),
    "my tale/version 2.yarn": node("<<jump Shop>>\n<<if>>"),
    "my tale/unlinked.yarn": node("<<if>>", "Draft"),
}


@pytest.mark.parametrize("name", ["my tale/the start.yarn", "my tale/shop.yarn"])
def test_every_kind_of_link_is_followed_and_other_stories_are_left_out(check, cli, name):
    assert check(LINKED, name) == []
    Path("my tale/binary.yarn").write_bytes(b"\xff\0\x81")
    assert "Far away." in cli("play", name).out
    assert cli("wrap", name).status == cli("render", name, "-o", "a b.png").status == 0


def test_a_broken_project_stops_no_other_file(check, cli):
    assert check({"a/p.yarnproject": "{", "a/a.yarn": node("Hi"), "b.yarn": node("[/b]")}) == [
        "b.yarn 3:1 bad-markup"
    ]
    result = cli("check", ".")
    assert result.status == 2 and result.err.count("it is not JSON") == 1


def test_the_games_rules_refuse_a_story_and_check_the_rest(check, cli):
    files = {"a.yarn": node("Hi"), "b.txt": "|color,12|"}
    assert check(files, ".", "--rules", "game") == ["b.txt 1:1 bad-argument"]
    assert "a.yarn: error:" in cli("check", ".", "--rules", "game").err


def test_an_older_project_does_not_keep_its_files_from_being_checked(check, cli):
    files = {"p.yarnproject": node("", "Project"), "a.yarn": node("[/b]")}
    assert check(files) == check(files, "a.yarn") == ["a.yarn 3:1 bad-markup"]
    assert cli("check", ".").status == 1
    assert "older Yarn Spinner" in cli("check", "p.yarnproject").err


def test_formats_and_baselines(cli):
    story = Path("a.yarn")
    story.write_text(node("Odo: Hi[/b]"))
    assert "  > Odo: Hi[/b]\n           ^" in cli("check", story, "--html", "r.html").out
    assert "Odo: Hi<mark><code>[/b]</code></mark>" in Path("r.html").read_text("utf-8")
    assert cli("check", story, "--format", "github").out.startswith(
        "::error file=a.yarn,line=3,col=8,title=bad-markup::"
    )
    assert cli("check", story, "--ignore", "bad-markup").status == 0
    cli("check", story, "--write-baseline", "b.json")
    story.write_text(node("New[/i]\nOdo: Hi[/b]"))
    assert [it["line"] for it in cli("check", story, "--baseline", "b.json", "--json").json] == [3]


def test_fix_leaves_a_story_alone_and_says_so(cli):
    Path("a.yarn").write_text(text := node("|color,1|word " * 90))
    result = cli("fix", ".", "--write", "--json")
    assert (result.status, Path("a.yarn").read_text()) == (0, text)
    assert "left a.yarn alone" in result.err
    assert result.json["passed_over"] == [{"path": "a.yarn", "reason": "story"}]


def test_a_header_may_ask_about_a_member_of_a_group(check, cli):
    first = node("Hi", 'Start\nsubtitle: a\nwhen: not visited("Start.a")')
    files = {"a.yarn": first + node("Hi", 'Start\nwhen: visited("Strat")')}
    assert check(files) == ["a.yarn 8:15 unknown-title"]
    assert "did you mean 'Start'?" in cli("check", ".").out
    assert cli("play", ".").status == 0


def entries(*names):
    return {"settext.toml": f"[check]\nentry_nodes = {list(names)}"}


def test_many_unreached_nodes_are_one_warning(check, cli):
    files = {"a.yarn": node("Hi") + "".join(node("Hi", f"Folk{n}") for n in range(12))}
    assert check(files) == []
    files |= entries("Start")
    assert len(check(files, ".", "--each")) == 12
    said = cli("check", ".").out
    assert "12 nodes are not reached: Folk0, Folk1" in said and "Folk9 and 2 more" in said


@pytest.mark.parametrize(
    "body, found",
    [
        ("Hi", ["5:8 unreached-node"]),
        ("<<detour Far1>>", []),
        ('<<set $to = "Far1">>\n<<jump {$to}>>', []),
        ("<<later Far1>>", []),
        ("<<jump Fra1>>", ["3:8 missing-node"]),
        ("<<jump Far1", ["3:1 yarn-syntax"]),
        ('<<jump {"Fa" + "r1"}>>', ["5:8 unnamed-node"]),
    ],
)
def test_reach_is_judged_from_the_entry_nodes(check, body, found):
    story = node(body, "Intro") + node("Hi", "Far1") + node("<<jump Inn>>", "Folk_a")
    files = {"a.yarn": story + node("Hi", "Inn"), **entries("Intro", "Folk_*")}
    assert check(files) == [f"a.yarn {each}" for each in found]


def test_an_entry_node_must_be_in_one_of_the_stories(check, cli):
    files = {f"{it}/p.yarnproject": "{}" for it in "ab"}
    files |= {"a/a.yarn": node("Hi") + node("Hi", "Lost"), "b/b.yarn": node("Hi", "Shop")}
    assert check(files | entries("Start")) == ["a.yarn 5:8 unreached-node"]
    assert check(entries("Start", "Lost", "Shop"), "a") == []
    check(entries("Start", "Shpo"))
    result = cli("check", "a")
    assert result.status == 2 and "settext.toml:2:" in result.err
    assert "no node matches 'Shpo'; did you mean 'Shop'?" in result.err


@pytest.mark.parametrize("listed", ["$hero", "$h*o", "string.hero"])
def test_a_variable_that_the_host_sets_needs_no_type(check, listed):
    story = node("<<declare $heros = 1>>\n{$hero} {$other}")
    assert len(check({"a.yarn": story})) == 3
    settings = f'[check]\nhost_sets = ["{listed}"]\nentry_nodes = ["S*"]'
    assert check({"settext.toml": settings}) == ["a.yarn 4:10 yarn-type"]
    script = Script.load("a.yarn")
    assert (script.host_variables(), script.entry_nodes()) == (["hero"], ["Start"])


@pytest.mark.parametrize(
    "body, found",
    [
        ("A [bolld]b[/bolld] [colr=1]c[/colr]", ["3:3 misspelt-name", "3:20 misspelt-name"]),
        ("[wave]a[/wave] [shake]b[/shake] [cold/] [faded]c[/faded] [is/]", []),
        ("[wavey]a[/wavey] [italics]c[/italics]", ["3:1 misspelt-name", "3:18 misspelt-name"]),
        ("a [boom size=1]b[/boom] [boom size=1][/boom]", ["3:3 bad-tag"]),
        ("-> Go[boom size=1/]\n    Gone[boom size=1/]", ["3:6 bad-tag"]),
        ('<i>[select value=a a="<b>a</b> <sighs>"/]</i>', ["3:23 unity-tag"]),
        *[
            (f"<<{name} a>>", ["3:1 misspelt-name"])
            for name in ("play_musik", "play_muzic", "ply_music", "play-music")
        ],
        *[
            (f'<<declare $name = "">>\nA #{tag}\n-> B', ["4:1 bad-tag"])
            for tag in (
                *("timout:3", "Timeout:3", "timeout=3", "timeout", "bubbel", "norolback"),
                *("imput:pet", "timeout:3 #input:name"),
            )
        ],
        ("A #flame:1 #fame:2 #bubbles #bubble:big #callback #Default #inputs:a #time:3", []),
        ('<<declare $name = "">>\nA #input:nmae', ["4:1 misspelt-variable"]),
        ('<<declare $name = "">>\nA #input:name\nB #input:name2\nC #input:pet', []),
        ("A\n-> B #input:name", ["4:4 bad-tag"]),
        ("A #timeout:1\n-> B #defualt", ["4:4 bad-tag"]),
        ("A #timeout:1\n-> B #default\n-> C #default", ["5:4 bad-tag"]),
        ("A #timeout:1\n-> B <<if false>> #default\n-> C #default", []),
        ("[bomo size=1/] [boom size=2/] [boom size={1}/]", ["3:1 misspelt-name"]),
        ("a [boom size=big/] [boom/]", ["3:3 bad-argument", "3:20 bad-argument"]),
        ("<<play_musc a>>\n<<playMusic a>>", ["3:1 misspelt-name", "4:1 misspelt-name"]),
        (
            "<<Play_Music a>>\n<<clay_music>>\n<<play_music2>>\n<<stomp>>\n<<Wait>>",
            [],
        ),
        ("<<jmup Unwritten>>\n<<stpo>>", ["3:1 misspelt-keyword", "4:1 misspelt-keyword"]),
        ("<<shwo_bg>>\n<<show_cg>>\n" + "<<show_bg>>\n" * 5, ["3:1 misspelt-name"]),
        ("<<shwo_bg>>\n" + "<<show_bg>>\n" * 4, []),
        ("[icon=key/] [icon=heart/] [icon=mine/] [icon=kye/]", ["3:40 unknown-icon"]),
        ("A #frame:letter\nB #frame:3\nC #frame:leter", ["5:1 unknown-frame"]),
        ("A #frame:-1\nB #frame:9", ["4:1 unknown-frame"]),
        ('[color=01]A[/color] [color="01"]B[/color]', []),
        ("[color=_dim]A[/color]", ["3:1 unknown-color"]),
        ("A[boom size=1][/boom] B[boom size=big][/boom]", ["3:24 bad-argument"]),
        ("[b]A[boom][/b]B[/boom]", ["3:5 bad-tag"]),
        ("A #timeout:soon\n-> B", ["3:1 bad-tag"]),
        ("<<declare $a = true>>\nA #input:a", ["4:1 bad-tag"]),
        ("A #timeout:1\nB\n-> C #timeout:1\n    -> D", ["3:1 bad-tag", "5:4 bad-tag"]),
        ("A #timeout:1\n<<stop>>\n-> C\nD #timeout:1", ["3:1 bad-tag", "6:1 bad-tag"]),
        ("A #timeout:1\n<<tick>>\n<<if true>>\n-> B #default\n<<endif>>", []),
        ("<<if true>>\nA #timeout:1\n<<endif>>\nB <<if false>>\n-> C #fallback", []),
        ("-> B #default\nA #timeout:1\n<<jump Start>>", []),
        ("A\n-> B #default", []),
        ("A\n-> B #fallback\nC #timeout:1\n-> D #default", ["4:4 bad-tag"]),
        ("<<set $a += 1>>\n<<jump Start>>", ["4:1 endless-loop"]),
        ("<<wait 1>>\n<<jump Start>>", []),
        ("<<if dice(2) == 1>>\n<<jump Start>>\n<<endif>>", []),
    ],
)
def test_slips_are_found_and_what_the_writer_means_is_not(check, body, found):
    settings = 'theme = "t.toml"\n[commands]\nplay_music = "name:text"\nboom = "size:int"\n'
    files = {
        "settext.toml": settings + '[check]\nhost_sets = ["icon.m*"]',
        "t.toml": '[icons]\nkey = "key.png"\n[frames.letter]\nfill = "#fff"',
    }
    assert check({"a.yarn": node(body), **files}, "a.yarn") == [f"a.yarn {it}" for it in found]


def test_icons_of_settext_and_frames_of_headers_are_looked_for_too(check):
    files = {"a.txt": "|icon,heart||icon,24||icon,hart|", "b.yarn": node("Hi", "A\nframe: page")}
    found = check(files, ".", "--rules", "fit")
    assert found == ["a.txt 1:22 unknown-icon", "b.yarn 1:8 unknown-frame"]


def test_a_frame_that_settext_names_is_looked_for_under_fit(check):
    files = {
        "settext.toml": 'theme = "theme.toml"\n[check]\nhost_sets = ["frame.mine"]',
        "theme.toml": '[frames.letter]\nshape = "paper"',
        "a.txt": "|boxstyle,letter||boxstyle,3||boxstyle,-1||boxstyle,mine|A\n|BoxStyle,leter|B",
    }
    assert check(files, "a.txt", "--rules", "fit") == ["a.txt 2:1 unknown-frame"]
    found = check(files, "a.txt", "--rules", "game")
    assert found == [f"a.txt {place} bad-argument" for place in ("1:1", "1:43", "2:1")]


@pytest.mark.parametrize(
    "common, slips, others",
    [
        ("Mira", ["Mria", "mira", "Mirra"], ["Mara", "Mia", "Kira", "Mira?", "Miras", "Mira 2"]),
        ("Guard 1", ["Gaurd 1"], ["Guard 2", "Guard", "Guard 11", "Guards"]),
        ("Narrator", ["Narator", "Narrater", "Narrtor"], ["Narrators"]),
        ("Julian", ["Juilan"], ["Julia", "Juliana", "Julien"]),
        ("Мира", ["Мриа"], ["Кира"]),
    ],
)
def test_a_rare_speaker_may_be_a_slip_for_a_common_one(check, common, slips, others):
    story = node("\n".join(f"{name}: Hi." for name in [*slips, *others, *[common] * 5]))
    assert check({"a.yarn": story}) == [
        f"a.yarn {3 + n}:1 misspelt-name" for n in range(len(slips))
    ]


def test_what_a_game_uses_is_not_said_to_be_passed_over(check, cli):
    files = {"a.yarn": node("Hi #line:a"), "a.ysls.json": "{}", "t.toml": "pixel = true"}
    files |= {"settext.toml": 'theme = "t.toml"\nvoice = "v/{id}.ogg"', "v/a.ogg": "x"}
    files["mira.jpg"] = "x"
    assert check(files) == []
    result = cli("check", ".")
    assert "passed over" not in result.out + result.err
    check({"other.toml": "pixel = true"})
    result = cli("check", ".")
    assert "1 path passed over" in result.out and "passed over other.toml (" in result.err


def test_a_ring_of_jumps_is_one_finding(check, cli):
    story = node("<<jump A>>") + node("<<jump B>>", "A") + node("<<detour A>>", "B")
    assert check({"a.yarn": story}) == ["a.yarn 7:1 endless-loop"]
    assert "from A to B to A" in cli("check", ".").out


FADE = [
    {"name": "seconds", "type": "number"},
    {"name": "wait", "type": "bool", "defaultValue": "false"},
]
ADD = [{"name": "terms", "type": "number", "isParamsArray": True}]
NEW = {
    "version": 2,
    "commands": [{"yarnName": "fade_out", "parameters": FADE, "documentation": "To black."}],
    "functions": [{"yarnName": "total", "parameters": ADD, "return": {"type": "number"}}],
}
OLD = """{ // by hand
  "Commands": [{"YarnName": "fade_out", "Documentation": "To black.", "Parameters": [
    {"Name": "seconds", "Type": "Number"}, {"Name": "wait", "Type": "bool", "DefaultValue": ""}]}],
  "Functions": [{"YarnName": "total", "ReturnType": "number", "Parameters": [
    {"Name": "terms", "Type": "number", "IsParamsArray": true},]}]}"""
CALLS = """\
<<fade_out>>
<<fade_out slow>>
<<fade_out 1 wait 2>>
<<fade_otu 1>>
{total(1, "a")}
{totla(1)}
<<fade_out .5 wait>>
<<unlisted>>
<<set $sum = total()>>"""
UNITY = "ProjectSettings/Packages/dev.yarnspinner/"


@pytest.mark.parametrize("text", [json.dumps(NEW), OLD])
@pytest.mark.parametrize(
    "path, named",
    [
        ("Assets/Talk/a.ysls.json", "absent.ysls.json"),
        (UNITY + "Game.ysls.json", None),
        ("Assets/my code/a.json", "../my code/a.json"),
        ("code/a.ysls.json", ["${workspaceRoot}/code/*.ysls.json"]),
    ],
)
def test_the_hosts_definitions_are_checked_and_change_no_event(check, text, path, named):
    files = {"Assets/Talk/p.yarnproject": json.dumps({"definitions": named}), path: text}
    files |= {"Assets/Talk/a.yarn": node(CALLS), "ProjectSettings/ProjectVersion.txt": ""}
    assert [it.split(" ", 1)[1] for it in check(files, "Assets/Talk/a.yarn")] == [
        *(f"{line}:1 bad-argument" for line in (3, 4, 5)),
        *("6:1 misspelt-name", "7:11 yarn-type", "8:2 misspelt-name"),
    ]
    script = Script.load("Assets/Talk")
    assert script.definitions().commands["fade_out"].documentation == "To black."
    events = Dialogue(script["Start"], functions={"total": lambda *terms: 0}).settle()
    assert [it.text for it in events] == [it.strip("<>") for it in CALLS.split("\n")[:4]]


def test_unitys_older_definitions_give_only_names(check):
    files = {
        UNITY + "generated.ysls.json": OLD,
        "a.yarn": node("<<fade_out Camera>>\n<<fade_otu>>"),
    }
    assert check(files, "a.yarn") == ["a.yarn 4:1 misspelt-name"]


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"commands": 1}', '{"functions": [{"yarnName": "a", "parameters": [1]}]}']
)
def test_broken_definitions_stop_check_and_not_play(check, cli, text):
    check({"a.yarn": node("Hi"), "a.ysls.json": text})
    result = cli("check", "a.yarn")
    assert result.status == 2 and "a.ysls.json" in result.err
    assert cli("play", "a.yarn").status == 0
