"""What was read stays read when the script is edited, and nothing else becomes so."""

import json
from pathlib import Path

import pytest
from catalogs import catalog_of
from pseudo import pseudo

from settext import Controls, Dialogue, Script

LINES = ["The mill has stopped.", "Why?|next|Nobody knows.", "Go and see.", "Farewell."]
RELEASED = Path(__file__).parents[1] / "data" / "read-1.json"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("settext.toml").write_text("")


def write(lines, name="Mill.txt"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return Script.load(name)


def story(*lines, name="a.yarn"):
    return write(["title: Start", "---", *lines, "==="], name)


def play(controls, passages=99):
    """Read so many passages of the dialogue that shows."""
    controls.update(60)
    for _ in range(passages - 1):
        controls.press("confirm")
        controls.update(60)


def read_of(*starts, read=(), passages=9, **options):
    controls = Controls(read=read, **options)
    for start in starts:
        controls.show(start)
        play(controls, passages)
    return json.loads(json.dumps(sorted(controls.read)))


def skipped(read, *starts, **options):
    """Return the passages that the skip key passes, each tried before it has shown."""
    controls, passed = Controls(read=read, **options), []
    for start in starts:
        dialogue = controls.show(start)
        dialogue.update(0)
        while passage := dialogue.passage:
            controls.skipping = True
            controls.update(0)
            if controls.skipping:
                passed.append(passage.text)
            controls.skipping = False
            dialogue.settle()
            dialogue.confirm()
            dialogue.update(0)
    return passed


def every(script):
    return [script[each] for each in script]


@pytest.mark.parametrize("rules", ["fit", "game"])
@pytest.mark.parametrize(
    ("edited", "wanted"),
    [
        (LINES, ["Why?", "Nobody knows.", "Go and see."]),
        (["New.", *LINES], ["Why?", "Nobody knows.", "Go and see."]),
        (LINES[1:], ["Why?", "Nobody knows.", "Go and see."]),
        ([LINES[0], *LINES[2:]], ["Go and see."]),
        (LINES[::-1], ["Go and see.", "Why?", "Nobody knows."]),
        (["New.", *LINES[:2], "Go and look.", LINES[3]], ["Why?", "Nobody knows.", "Go and look."]),
        ([LINES[0], "Hush.|next|" + LINES[1], *LINES[2:]], ["Go and see."]),
        ([*LINES[:2], "Wait.", "Stay here.", LINES[3]], ["Why?", "Nobody knows."]),
    ],
)
def test_read_follows_the_lines_of_a_file(edited, wanted, rules):
    read = read_of(*every(write(LINES))[1:3], rules=rules)
    assert skipped(read, *every(write(edited)), rules=rules) == wanted


def test_the_set_holds_todays_ids_and_one_version_of_a_file():
    read = read_of(write(LINES)[2])
    controls = Controls(write(["New.", *LINES])[0], read=read)
    controls.update(0)
    assert {each for each in controls.read if each[0] != "~"} == {"Mill:3#1"}
    assert len(controls.read) == len(read)


def test_equal_lines_are_told_apart_by_their_neighbours():
    lines = ["Tired?", "I am.", "The keeper?", "I am."]
    read = read_of(write(lines)[3])
    script = write(["Hungry?", "I am.", *lines])
    assert [at for at in script if skipped(read, script[at])] == [5]


def test_common_and_called_lines_follow_their_own_files():
    write(["Welcome!", "Come again."], "Dialogues0/CommonDialogue.txt")
    read = read_of(write(["|call,1||next||goto,-2|", "Hm.", "Oh."], "Dialogues0/Maps/Mill.txt")[0])
    common = write(["Closed.", "Welcome!", "Come again."], "Dialogues0/CommonDialogue.txt")
    mill = write(["|call,2||next||goto,-3|", "Ah.", "Hm.", "Oh."], "Dialogues0/Maps/Mill.txt")
    assert skipped(read, mill[0]) == ["Hm.", "Come again."]
    assert skipped(read, mill[1], mill[3], mill[-1], mill[-2]) == []
    assert skipped(read, *every(common)) == ["Come again."]


def test_a_translation_that_plays_shares_what_was_read_in_the_source():
    german = catalog_of(("Mill:2#1", "Go and see.", "Sieh nach."))
    read = read_of(write(LINES)[2], catalog=german)
    assert read == read_of(write(LINES)[2])
    assert skipped(read, *every(write(["New.", *LINES]))) == ["Go and see."]


def test_a_built_translation_shares_it_too():
    read = read_of(write(LINES, "en/Mill.txt")[2])
    assert skipped(read, *every(write(map(pseudo, LINES), "de/Mill.txt"))) == [pseudo(LINES[2])]


def test_a_renamed_file_is_unread_and_lends_nothing_to_its_successor():
    read = read_of(*every(write(LINES)))
    assert skipped(read, *every(write(LINES, "Old.txt")), *every(write(["One.", "Two."]))) == []


def test_lists_of_two_versions_can_be_merged():
    first = read_of(write(LINES)[0])
    second = read_of(write(["New.", *LINES])[3])
    script = write(["Newer.", "New.", *LINES])
    assert skipped(first + second, *every(script)) == [LINES[0], LINES[2]]


def test_the_host_may_change_the_set_during_play():
    stored = read_of(write(LINES)[0])
    script, read = write(["New.", *LINES]), set()
    controls = Controls(script[3], read=read)
    play(controls)
    controls.show(script[0])
    read.update(stored, ["Mill:4#1", "the host's own"])
    read.remove("Mill:3#1")
    controls.update(0)
    assert {each for each in read if each[0] != "~"} == {"Mill:1#1", "Mill:4#1", "the host's own"}


def test_a_script_that_is_loaded_anew_during_play():
    controls = Controls(write(LINES)[0])
    play(controls)
    script = write(["New.", *LINES])
    for line_id, is_read in enumerate([False, True]):
        controls.show(script[line_id])
        controls.skipping = True
        controls.update(0)
        assert controls.skipping is is_read


def test_a_list_of_the_release_is_taken_as_todays_and_follows_edits_from_then_on():
    read = json.loads(RELEASED.read_text())
    wanted = ["Why?", "Nobody knows.", "Go and see."]
    assert skipped(read, *every(write(LINES))) == wanted
    assert skipped(read, story("Hi.", "Hm.", "Bye. #line:bye", "Hm.")["Start"]) == [
        "Hi.",
        "Hm.",
        "Bye.",
    ]
    read = read_of(write(LINES)[1], read=read)
    assert skipped(read, *every(write(["New.", *LINES]))) == wanted


def test_damaged_strings_only_make_text_unread():
    read = read_of(*every(write(LINES))[2:])
    cut = [each[:20] + each[-6:] if "|" in each else each for each in read]
    assert skipped([*cut, "~", "~a 1", "~a:|"], *every(write(["New.", *LINES]))) == []


def test_equal_untagged_lines_of_a_story():
    lines = ["Tired?", "I am.", "The keeper?", "I am."]
    read = read_of(story(*lines)["Start"], passages=2)
    assert skipped(read, story("Hungry?", "I am.", *lines)["Start"]) == ["Tired?", "I am."]
    controls = Controls(story("Hungry?", "I am.", *lines)["Start"], read=read)
    play(controls, 1)
    controls.press("confirm")
    controls.skipping = True
    controls.update(0)
    assert controls.dialogue.passage.text == "I am." and not controls.skipping


def test_a_reworded_line_of_a_story_stays_read_only_with_a_tag():
    read = read_of(story("Helo.", "By. #line:bye")["Start"])
    assert skipped(read, story("Hello.", "Bye. #line:bye")["Start"]) == ["Bye."]


def test_two_stories_with_one_title_keep_their_lines():
    starts = story("One.")["Start"], story("Two.", name="b.yarn")["Start"]
    assert skipped(read_of(*starts), *starts) == ["One.", "Two."]


def test_a_passage_that_was_read_only_in_part_is_not_skipped():
    script = write(["Well, |call,1|", "yes."])
    assert skipped(read_of(script[0]), script[0]) == ["Well, yes."]
    assert skipped(read_of(script[1]), script[0]) == []
    assert skipped(["Mill:0#1"], script[0]) == []


@pytest.mark.parametrize("rules", ["fit", "game"])
@pytest.mark.parametrize("above", [[], ["New.|next|Newer."]])
def test_a_loaded_save_marks_its_history_as_read(rules, above):
    def chain(above):
        return write([*above, f"One.|next|Two.|next||goto,{len(above) + 1}|", "Three.|next|Four."])

    controls = Controls(chain([])[0], rules=rules)
    play(controls, 3)
    controls.dialogue.confirm()
    controls.update(0.03)
    script = chain(above)
    loaded = Controls(Dialogue.load(controls.dialogue.save(), script=script))
    starts = every(script)[:-1]
    assert skipped(sorted(loaded.read), *starts, rules=rules) == ["One.", "Two.", "Three."]


def test_a_loaded_story_marks_its_history_as_read():
    controls = Controls(story("One.", "Two.", "Three.", "Four.")["Start"])
    play(controls, 2)
    controls.dialogue.confirm()
    controls.update(0.03)
    script = story("New.", "One.", "Two.", "Three.", "Four.")
    loaded = Controls(Dialogue.load(controls.dialogue.save(), script=script))
    assert skipped(sorted(loaded.read), script["Start"]) == ["One.", "Two."]


def test_a_loaded_story_marks_the_right_one_of_equal_lines():
    lines = ["Tired?", "I am.", "The keeper?", "Yes."]
    controls = Controls(story(*lines)["Start"])
    play(controls, 3)
    script = story("Hungry?", "I am.", "Good.", *lines)
    loaded = Controls(Dialogue.load(controls.dialogue.save(), script=script))
    ids = list(script.story.lines)
    assert [at for at, each in enumerate(ids) if each in loaded.read] == [3, 4]


def test_a_passage_of_which_only_a_part_was_read_is_not_skipped():
    script = write(["Hello, |goto,1,keep|", "friend."])
    assert skipped(read_of(script[0]), script[0]) == ["Hello, friend."]
    assert skipped(read_of(script[1]), script[0]) == []
