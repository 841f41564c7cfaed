"""What the preview works out for a line or node: findings, State, the source, and links."""

import shutil

import pytest
from editing import played, start

MILL, COMMON = "Maps/Mill.txt", "CommonDialogue.txt"
WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."
FULL = "One|line|two|line|three"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def opened(path, against=None, base=None, **options):
    return start(path, against=against, base=base, **options)


def view(preview, file, line, **inputs):
    """Return a selection's panels, with the faults that they have."""
    answer = preview.view({"file": file, "id": str(line), **inputs})
    return answer["shown"] | {"errors": {name: it for name, it in answer["errors"].items() if it}}


def boxes(pane):
    return [box["text"] for box in pane["boxes"]]


def links(found):
    return [(each["label"], each["file"], each["id"]) for each in found]


def assert_findings_are_those_of_check(cli, folder, against=None):
    def keys(findings):
        return {(it["path"], it["line"], it["column"], it["message"]) for it in findings}

    flags = ["--against", against] if against else []
    preview = opened(folder, against)
    files = [each["name"] for each in preview.view({})["files"]]
    lines = [(file, it["id"]) for file in files for it in preview.view({"file": file})["lines"]]
    found = [it for file, id in lines for it in view(preview, file, id)["findings"]]
    assert found and keys(found) == keys(cli("check", folder, "--each", "--json", *flags).json)


MENU = "seed\nseeds\nmenu 2\nmenu 3\nmenu 4\nAye\nNay"  # Each row costs a picture.
LEADING_IN = {
    MILL: f"{FULL}|goto,1,keep|\n|line|four\n{FULL}|call,-1|\n{FULL}|goto,-2,keep|\n|line|back"
    "\nSo?|prompt,map,0,1,0,-3|\n|line|elsewhere",
    "Maps/TestRoom.txt": "|line|lent",
    COMMON: f"|line|called\n|goto,4,keep|\n{WIDE}\nLast.|end|",
    "Maps/Far.txt": f"{FULL}|getfrommap,0,0|",
}


def test_findings_that_arise_when_another_line_leads_in(cli, game_folder):
    write(game_folder, LEADING_IN | {"MenuText.txt": MENU})
    assert_findings_are_those_of_check(cli, game_folder)
    preview = opened(game_folder)
    for file, line, via in [
        (MILL, 1, (MILL, "0")),
        (COMMON, 0, (MILL, "2")),
        (MILL, 4, (MILL, "3")),
        ("Maps/TestRoom.txt", 0, ("Maps/Far.txt", "0")),
    ]:
        (finding,) = view(preview, file, line)["findings"]
        assert (finding["code"], finding["via"]["file"], finding["via"]["id"]) == ("too-tall", *via)


def test_the_findings_of_a_translation_whose_lines_have_shifted(cli, game_folder, tmp_path):
    write(game_folder, LEADING_IN | {"MenuText.txt": MENU})
    german = shutil.copytree(game_folder, tmp_path / "Mod" / "Dialogues4")
    write(german, {name: f"Zu viel.\n{LEADING_IN[name]}" for name in (MILL, COMMON)})
    assert_findings_are_those_of_check(cli, german, game_folder)


def test_a_bad_entry_spoils_only_itself(game_folder):
    write(game_folder, {MILL: f"|var,0||next|{WIDE}"})
    state = "var.0=7\n\nflag.5\nflag.99999=true\nflag.met=true\nvar.1=many\nflag.6=true"
    shown = view(opened(game_folder), MILL, 0, state=state)
    assert [(it["line"], it["severity"]) for it in shown["state_notes"]] == [
        *((line, "error") for line in (2, 3, 4, 5)),
        (6, "note"),
    ]
    assert list(shown["errors"]) == ["state"] and "'flag.5'" in shown["errors"]["state"]
    assert boxes(shown["panes"][0])[0] == "7"
    assert shown["findings"][0]["code"] == "too-wide" and "|line|" in shown["fixed"]


def test_an_entry_is_judged_by_the_rules_that_are_shown(game_folder):
    write(game_folder, {MILL: "|flagvalue,99999|"})

    def severities(**inputs):
        shown = view(opened(game_folder), MILL, 0, state="flag.99999=true", **inputs)
        return [each["severity"] for each in shown["state_notes"]]

    assert (severities(), severities(rules="fit")) == (["error"], [])
    assert severities(compare="rules") == ["note"]


def test_entries_for_a_story(tmp_path):
    write(tmp_path, {"a.yarn": "title: A\n---\n<<set $met to true>>\n{$gold + 1}\n==="})
    shown = view(opened(tmp_path), "a.yarn", "A", state="glod=1\ngold=x\ngold=2\nmet=true")
    assert [(it["line"], it["severity"]) for it in shown["state_notes"]] == [
        (0, "error"),
        (1, "error"),
        (3, "note"),
    ]
    assert boxes(shown["panes"][0]) == ["3"]


def test_a_findings_mark_ends_with_its_field(tmp_path):
    write(tmp_path, {"EnemyTattle.txt": "Moth@Pages@|oops@Second.|next|@Third."})
    shown = view(opened(tmp_path / "EnemyTattle.txt"), "EnemyTattle.txt", 0)
    assert [(it["offset"], it["end"]) for it in shown["findings"]] == [(11, 12)]


def test_a_fault_in_one_field_leaves_the_others(tmp_path):
    write(tmp_path, {"EnemyTattle.txt": "Moth@Pages@|oops|@Second.@Third."})
    preview = opened(tmp_path / "EnemyTattle.txt")
    shown = view(preview, "EnemyTattle.txt", 0)
    (pane,) = shown["panes"]
    assert [(it["field"], it["text"]) for it in pane["boxes"]] == [
        ("Kabbu", "Second."),
        ("Leif", "Third."),
    ]
    assert pane["message"].startswith("EnemyTattle.txt, id 0: 'oops' is not a command")
    assert shown["fields"][1] == {"name": "Biography", "text": "Pages", "range": [5, 10]}
    assert shown["plays"] == ["Vi", "Kabbu", "Leif"]
    for _ in range(2):  # Each play starts afresh.
        assert played(preview, field="Leif")["said"] == ["Third."]


def test_broken_check_settings_leave_the_boxes(tmp_path):
    write(tmp_path, {"a.txt": "Hi.|end|", "settext.toml": "[check]\nnonsense = 1"})
    shown = view(opened(tmp_path / "a.txt"), "a.txt", 0)
    assert shown["findings"] is None and "settext.toml" in shown["errors"]["file"]
    assert boxes(shown["panes"][0]) == ["Hi."]


@pytest.fixture
def two_languages(tmp_path):
    english = {MILL: "Hi.|goto,2|\nSo.|flag,1,true|\nBye.|end|", COMMON: "Shared."}
    german = {
        MILL: "Hallo.|goto,2|\nZu viel.\nNun.|flag,1,true|\nAde.|end|",
        "Maps/New.txt": "|end|",
    }
    write(tmp_path / "Dialogues0", english)
    write(tmp_path / "Dialogues4", german)
    return opened(tmp_path, tmp_path / "Dialogues0")


def test_the_source_is_paired_by_the_aligned_id(two_languages):
    source, translation = view(two_languages, MILL, 2, language="de", compare="source")["panes"]
    assert (source["title"], source["markup"]) == (
        "Source, id 1 (a guess): game rules, en",
        "So.|flag,1,true|",
    )
    assert (translation["title"], boxes(translation)) == ("Translation: game rules, de", ["Nun."])


@pytest.mark.parametrize(
    ("file", "line", "language", "message"),
    [
        (MILL, 1, "de", "The source has no line that this one translates."),
        ("Maps/New.txt", 0, "de", "The source has no New.txt."),
        (MILL, 0, "en", "Mill.txt is the source itself, and no translation."),
    ],
)
def test_a_side_that_is_lacking_says_so(two_languages, file, line, language, message):
    panes = view(two_languages, file, line, language=language, compare="source")["panes"]
    assert [(pane["message"], pane["boxes"]) for pane in panes if pane["message"]] == [
        (message, [])
    ]


def test_a_folder_keeps_the_language_that_its_settings_give(tmp_path):
    write(tmp_path, {f"en/Dialogues0/{MILL}": "Hi.|end|", f"pl/Dialogues0/{MILL}": "Hej.|end|"})
    write(tmp_path, {"pl/settext.toml": 'language = "pl"'})
    preview = opened(tmp_path / "pl", tmp_path / "en")
    panes = view(preview, MILL, 0, language="en", compare="source")["panes"]
    assert [pane["title"][-2:] for pane in panes] == ["en", "pl"]


def test_both_sides_of_a_mod_read_the_base(game_folder, tmp_path):
    write(tmp_path, {f"en/{MILL}": "Hi.|goto,-1|", f"de/{MILL}": "Hallo.|goto,-1|"})
    preview = opened(tmp_path / "de", tmp_path / "en", game_folder, language="de")
    shown = view(preview, MILL, 0, compare="source")
    assert [(boxes(pane)[-1:], pane["message"]) for pane in shown["panes"]] == [
        (["Common zero."], None)
    ] * 2


@pytest.mark.parametrize(
    ("markup", "labels"),
    [
        ("|prompt,yesno,1,2|", ["“Aye”", "“Nay”"]),
        ("|prompt,1=Tell the {wavy{rest,2=No} thanks|", ["“Tell the rest”", "“No, thanks”"]),
        ("|prompt,map,0,2,1,1,@Go,2|", ["“Go”", "“Two.”", "Label of option 2"]),
        ("|prompt,menu,0,1,7,8|", ["“menu 8”", "Label of option 1"]),
        (
            "|checktrue,5@-6,1||checkflag,7,2|",
            ["If flag 5 is on and flag 6 is off", "If flag 7 is off"],
        ),
        ("|checkvar,atleast,3,9,1|", ["If variable 3 is less than 9"]),
        (
            "|checkmoney,5,1||battlewon,2|",
            ["If the money is less than 5", "If the battle was not won"],
        ),
        ("|numberprompt,0,2,1,2|", ["After the player enters a number", "If the player cancels"]),
        ("|minibubble,@{call}1{,1||minibubble,2,1|", ["Inserts", "In a bubble"]),
        ("|goto,99|", []),
    ],
)
def test_a_link_says_what_leads_there(game_folder, markup, labels):
    write(game_folder, {MILL: f"{markup}\nOne.\nTwo."})
    assert [
        it["label"] for it in view(opened(game_folder), MILL, 0, rules="fit")["links"]
    ] == labels


def test_links_across_files_and_back(game_folder):
    shown = view(opened(game_folder), COMMON, 1)
    assert links(shown["links"]) == [("Goes on to", COMMON, "0")]
    assert shown["links"][0]["text"] == "Common zero."
    assert links(shown["sources"]) == [("Goes on here", MILL, "2")]


def test_links_between_named_lines(tmp_path):
    write(tmp_path, {"a.toml": 'start = "So?|prompt,rest=Tell the rest|"\nrest = "No."'})
    preview = opened(tmp_path)
    assert links(view(preview, "a.toml", "start")["links"]) == [
        ("“Tell the rest”", "a.toml", "rest")
    ]
    assert links(view(preview, "a.toml", "rest")["sources"]) == [
        ("“Tell the rest”", "a.toml", "start")
    ]


def test_links_in_a_story(tmp_path):
    body = (
        "-> Tell [i]the[/i] rest\n  <<jump B>>\n-> Pay\n  <<if $gold > 2>>\n  <<jump B>>\n"
        "  <<else>>\n  <<jump A>>\n  <<endif>>\n<<once>>\n<<jump B>>\n<<endonce>>\n<<detour B>>"
    )
    write(tmp_path, {"a.yarn": f"title: A\n---\n{body}\n===", "b.yarn": "title: B\n---\nHi.\n==="})
    assert links(view(opened(tmp_path), "a.yarn", "A")["links"]) == [
        ("“Tell the rest”", "b.yarn", "B"),
        ("“Pay”, if $gold > 2", "b.yarn", "B"),
        ("“Pay”, otherwise", "a.yarn", "A"),
        ("The first time", "b.yarn", "B"),
        ("Makes a detour", "b.yarn", "B"),
    ]
    sources = view(opened(tmp_path), "b.yarn", "B")["sources"]
    assert links(sources) == [("“Tell the rest”", "a.yarn", "A")]


def typed(preview, file, line, text, **inputs):
    """Leave a draft, and return the page's view of it."""
    selection = preview.view({"file": file, "id": str(line), **inputs})["selection"]
    preview.edit({"anchor": selection["anchor"], "text": text})
    return preview.view({"anchor": selection["anchor"]})


def codes(shown):
    return [finding["code"] for finding in shown["findings"]]


def test_a_draft_counts_in_the_lines_that_call_it_or_follow_it(game_folder):
    write(game_folder, {MILL: f"{FULL} |call,-1|\nTaken.|itemname,0||string,0|\nWe |call,-3|"})
    write(game_folder, {COMMON: "Common zero.\nCommon one.\n|end|"})
    preview = opened(game_folder)
    assert codes(view(preview, COMMON, 0)) == codes(view(preview, COMMON, 1)) == []

    assert codes(typed(preview, COMMON, 0, "|line|four")["shown"]) == ["too-tall"]
    assert boxes(view(preview, MILL, 0)["panes"][0])[0].endswith("four")
    typed(preview, COMMON, 0, "|call,-2|")
    assert codes(typed(preview, COMMON, 1, "|line|four")["shown"]) == ["too-tall"]
    assert links(view(preview, COMMON, 1)["sources"]) == [("Inserts", COMMON, "0")]
    typed(preview, MILL, 0, "One |call,-1|")
    assert codes(view(preview, COMMON, 1)) == []

    typed(preview, "Items.txt", 0, "Petal@old@A petal.@a")
    assert boxes(view(preview, MILL, 1)["panes"][0]) == ["Taken.Petal"]
    assert preview.view({"query": "a petal"})["search"]["total"] == 1


def test_a_draft_counts_in_the_fix_of_another_line(game_folder):
    write(game_folder, {MILL: "One|goto,1,keep|\n numbers of moths came."})
    preview = opened(game_folder)
    assert view(preview, MILL, 1)["fixed"] is None
    typed(preview, MILL, 0, "We waited by the water until|goto,1,keep|")
    assert "|line|" in view(preview, MILL, 1)["fixed"]


def test_a_line_break_is_an_error_at_its_offset(game_folder):
    answer = typed(opened(game_folder), MILL, 0, "One\ntwo |nxt|")
    assert "line break" in answer["errors"]["text"] and answer["shown"]["error_offset"] == 3
    assert [(it["code"], it["offset"]) for it in answer["shown"]["findings"]] == [
        ("unknown-command", 8)
    ]


def test_a_draft_of_the_source_shows_beside_its_translation(two_languages):
    preview = two_languages
    typed(preview, MILL, 0, "Howdy.|goto,2|", language="en")
    source, _ = view(preview, MILL, 0, language="de", compare="source")["panes"]
    assert source["markup"] == "Howdy.|goto,2|"


def test_drafts_in_other_files_of_a_story(tmp_path):
    far = "title: B\n---\n<<declare $gold = 5>>\nFar.\n==="
    write(tmp_path, {"a.yarn": "title: A\n---\n{$gold}\n<<jump B>>\n===", "b.yarn": far})
    preview = opened(tmp_path)
    typed(preview, "b.yarn", "B", far.replace("Far.", "Further."))
    assert boxes(view(preview, "a.yarn", "A")["panes"][0]) == ["5", "Further."]

    (own,) = typed(preview, "b.yarn", "B", far.replace("Far.", "<<if $gold"))["shown"]["panes"]
    assert own["boxes"] == [] and own["message"].startswith("b.yarn, line 4 of the file")
    (pane,) = view(preview, "a.yarn", "A")["panes"]
    assert boxes(pane) == ["5"] and pane["message"].endswith("mended: B.")

    typed(preview, "b.yarn", "B", far.replace("title: B", "title: C"))
    assert "missing-node" in codes(view(preview, "a.yarn", "A"))
