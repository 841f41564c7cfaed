"""What the editor says of State, of what it left out, and of what `check` and `fix` would say."""

import re
from pathlib import Path

import pytest
from editing import boxes, start, type_in
from translator import Translator, write
from translator import boxes as unit_boxes

GREETING = ['<<declare $name = "">>', "<<declare $gold = 0>>", "Hello ({$name})."]
JAPANESE = "むかしむかしあるところにおじいさんとおばあさんがすんでいました" * 3


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def node(title, *rows, when=None):
    return [f"title: {title}", *[f"when: {when}"] * bool(when), "---", *rows, "==="]


def opened(path, **options):
    return start(Path(path).absolute(), **options)


def found(preview, query):
    return preview.view({"query": query})["search"]["lines"]


def findings(preview, file, id, key="message"):
    return [it[key] for it in preview.view({"file": file, "id": str(id)})["shown"]["findings"]]


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        *((each, "Wren") for each in ("Wren", " Wren ", ' "Wren"', "'Wren'", "“Wren”")),
        (' " Wren"', " Wren"),
        (r'"a \"b\""', 'a "b"'),
        ("'Tis", "'Tis"),
        ('"=)"', "=)"),
        ('""', ""),
    ],
)
def test_a_string_in_state_or_set_is_read_as_it_is_meant(cli, value, meant):
    write({"a.yarn": node("Start", *GREETING), "b.txt": ["Hello (|string,0|)."]})
    for path, name in (("a.yarn", "$name"), ("b.txt", "string.0")):
        entry = f"{name} ={value}"
        assert boxes(opened(path).view({"state": entry})) == [f"Hello ({meant})."]
        assert f"Hello ({meant})." in cli("wrap", path, "--set", entry).out


def test_a_comparison_in_state_is_refused():
    write({"a.yarn": node("Start", *GREETING)})
    assert "write one =" in opened("a.yarn").view({"state": "name == Wren"})["errors"]["state"]


def test_a_node_says_when_play_would_not_choose_it():
    write({"a.yarn": node("Start", *GREETING) + node("Far", "Rich.", when="$gold > 0")})
    poor, rich = (opened("a.yarn").view({"id": "Far", "state": it}) for it in ("", "gold=1"))
    assert boxes(poor) == boxes(rich) == ["Rich."]
    assert "when: is false" in poor["shown"]["panes"][0]["message"]
    assert rich["shown"]["panes"][0]["message"] is None


def test_a_link_names_an_unsaved_node_and_leads_to_where_it_is_typed():
    write({"a.yarn": node("Start", "<<jump New>>") + node("Other", "Old words.")})
    preview = opened("a.yarn")
    text = "\n".join(node("Other", "Old words.") + node("New", "New words."))
    type_in(preview, "a.yarn", "Other", text)
    [link] = preview.view({"id": "Start"})["shown"]["links"]
    assert (link["name"], link["text"], link["id"]) == ("New (unsaved)", "New words.", "Other")
    assert link["hit"]["range"][0] > text.index("===")


def test_one_japanese_letter_too_many_keeps_the_breaks(cli):
    write({"Dialogues0/Items.txt": ["Leaf@x@A leaf.@a"], "Dialogues0/CommonDialogue.txt": ["Hi"]})
    cli("extract", "Dialogues0", "-o", "ja.po", "--language", "ja")
    translator, unit = Translator("ja.po", "Dialogues0"), "Items:0.description#1"
    assert translator.type(unit, JAPANESE[:76])["shown"]["findings"] == []
    view = translator.type(unit, JAPANESE[:77])
    [finding] = view["shown"]["findings"]
    assert finding["message"] == "one line too many for the item list's box, which holds 4"
    assert unit_boxes(view)[1][0].count("\n") == 4
    translator.save()
    cli("build", "Dialogues0", "ja.po", "-o", "out/Dialogues3")
    assert Path("out/Dialogues3/Items.txt").read_text("utf-8").count("|line|") == 4

    place = re.search(r"ja\.po:.*too-tall.*", cli("check", "ja.po", "--against", "Dialogues0").out)
    for query in (place[0], f"(id {unit})"):
        assert [it["id"] for it in found(translator.preview, query)] == [unit]
    assert unit in [it["id"] for it in found(translator.preview, "Dialogues0/Items.txt:1:8")]


@pytest.fixture
def game():
    for slot in "01":
        write({f"g/Dialogues{slot}/CommonDialogue.txt": [f"Hello {slot}|end|", "Two words"]})
    write(
        {
            "g/Dialogues0/Maps/Mill.txt": ["|color,1|One.", "|wait,1|Two.", "|end|Last words."],
            "g/Dialogues1/Maps/Mill.txt": ["|color,1|Uno.", "|wait,1|Dos."],
            "g/Dialogues0/Maps/Inn.txt": ["|color,1|Inn."],
            "g/Dialogues1/Maps/Plain.txt": ["No commands."],
        }
    )


def test_files_that_are_passed_over_or_missing_are_named(game):
    passed_over, missing = opened("g/Dialogues1", against="g/Dialogues0").view({})["notices"]
    assert passed_over.startswith(f"passed over {Path('Maps/Plain.txt')} (no SetText commands")
    assert missing == "files of the source are missing: Maps/Inn.txt"
    whole = opened("g", against="g/Dialogues0")
    assert missing in whole.view({"language": "es"})["notices"]
    assert missing not in whole.view({"language": "en"})["notices"]


def test_a_file_that_the_base_has_is_not_missing(game):
    write({"mod/Dialogues0/Maps/Mill.txt": ["|color,1|One."]})
    assert opened("mod/Dialogues0", against="g/Dialogues0", base="g").view({})["notices"] == []


def test_a_missing_last_line_shows_on_the_one_above(game):
    preview = opened("g/Dialogues1", against="g/Dialogues0")
    assert findings(preview, "Maps/Mill.txt", 0) == []
    [message] = findings(preview, "Maps/Mill.txt", 1)
    assert message.startswith("id 2 of the source is missing")


@pytest.mark.parametrize(("lost", "above"), [("a", "b"), ("b", "a"), ("c", "b")])
def test_a_missing_key_shows_on_its_neighbour(lost, above):
    kept = [key for key in "abc" if key != lost]
    write(
        {"en.toml": [f'{it} = "Yes."' for it in "abc"], "de.toml": [f'{it} = "Ja."' for it in kept]}
    )
    preview = opened("de.toml", against="en.toml")
    told = [(key, it) for key in kept for it in findings(preview, "de.toml", key)]
    assert told == [(above, f"id {lost} of the source is missing: 'Yes.'")]


@pytest.mark.parametrize("against", ["en", "en/a.yarn"])
def test_against_is_said_to_be_of_no_use_for_a_story(against):
    write({"en/a.yarn": node("Start", "Hello."), "de/a.yarn": node("Start", "Hallo.")})
    view = opened("de", against=against).view({})
    [notice] = view["notices"]
    assert "translated in a catalog" in notice and not view["has_source"]


def test_an_overflow_says_why_fix_will_not_help(cli):
    word, rows = "Supercali" * 9, "One|line|two|line|three|line|four and five."
    write({"a.txt": [word, rows, f"{rows}|next|{word}"]})
    preview, why = opened("a.txt"), cli("fix", "a.txt", "--json").json["unfixed"][0]["reason"]
    assert findings(preview, "a.txt", 0, "advice") == [f"'settext fix' adds no break here: {why}."]
    assert findings(preview, "a.txt", 1, "advice")[0].endswith("adds the breaks for you.")
    assert findings(preview, "a.txt", 2, "advice")[-1].endswith(f"all of this line: {why}.")


@pytest.mark.parametrize(
    ("query", "language", "caret"),
    [
        ("CommonDialogue.txt:2:5", "es", 4),
        ("CommonDialogue.txt:2", "es", 0),
        ("g/Dialogues0/CommonDialogue.txt:2:5: warning: too-wide: about (id -2)", "en", 4),
        (r"C:\my game\Dialogues0\commondialogue.txt:2:5", "en", 4),
    ],
)
def test_search_finds_a_place_in_the_language_that_it_names(game, query, language, caret):
    [hit] = found(opened("g", language="es"), query)
    assert (hit["file"], hit["id"], hit["language"]) == ("CommonDialogue.txt", "1", language)
    assert hit["range"] == [caret, caret]


def test_search_finds_a_common_line_by_its_id_in_a_map_and_no_place_past_the_end(game):
    for query in ("id -2", "(id -2)", "-2"):
        hits = found(opened("g"), query)
        assert [(it["file"], it["id"]) for it in hits] == [("CommonDialogue.txt", "1")]
    assert found(opened("g"), "Mill.txt:99:1") == found(opened("g"), "Well.txt:1:1") == []


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("a.yarn", node("Start", "Hi.") + node("far", "Hi.", "<<jump Lost>>")),
        ("a.toml", ['start = "Hi."', "# Far", 'far = """', "Hi.", 'Go |Lost|"""', 'z = "Z"']),
    ],
)
def test_search_finds_what_check_prints(cli, name, rows):
    write({f"tale/{name}": rows})
    printed = next(it for it in cli("check", "tale").out.splitlines() if ": error: " in it)
    preview = opened("tale")
    [hit] = found(preview, printed)
    text = preview.view({"file": hit["file"], "id": hit["id"]})["selection"]["text"]
    assert hit["id"] == "far" and text[hit["range"][0] :].lstrip("|").startswith("Lost")
