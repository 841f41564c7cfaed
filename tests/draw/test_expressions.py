"""A script picks its speaker's expression, in SetText and in Yarn."""

import pytest
from support import BOTH_RULES, settled, transcript

from settext import Dialogue, Script, wrap

THEME = '[characters.Mira]\nportraits = { calm = "a.png", angry = "b.png", 3 = "c.png" }\n'


def german(folder, unit, source, translation):
    entry = f'msgctxt "{unit}"\nmsgid "{source}"\nmsgstr "{translation}"\n'
    (folder / "de.po").write_text(f'msgid ""\nmsgstr "Language: de\\n"\n\n{entry}', "utf-8")
    return folder / "de.po"


def story(folder, *lines):
    path = folder / "story.yarn"
    path.write_text("title: Start\n---\n" + "\n".join(lines) + "\n===\n", encoding="utf-8")
    return Script.load(path)


def faces(dialogue):
    """Type to the next wait. Return each expression, after the text that showed when it began."""
    seen = []
    while not seen or dialogue.wait is None:
        dialogue.update(0.005)
        if not seen or seen[-1][1] != dialogue.box.look.expression:
            seen.append((dialogue.box.text, dialogue.box.look.expression))
    return seen


@pytest.mark.parametrize(
    ("text", "expressions"),
    [
        ("|tail,Mira,angry|A|next|B|next,Mira|C", ["angry", "angry", None]),
        ("A|next,Mira,angry|B|blank,Odo,sad|C", [None, "angry", "sad"]),
        ("|tail,Mira,angry|A|next,Mira,instant|B", ["angry", None]),
        ("|tail,Mira,0|A|next||anim,Mira,12|B", ["0", "12"]),
        ("|tail,Mira||anim,this,angry|A", ["angry"]),
        ("|anim,caller,angry|A", ["angry"]),
        ("|tail,Mira,calm||anim,Odo,angry|A|next,Odo|B", ["calm", None]),
        ("|define,3,Mira||tail,Mira||anim,3,angry|A|next,3||anim,Mira,sad|B", ["angry", "sad"]),
        ("|tail,Mira,angry|A|next||boxstyle,-1||anim,this,sad|B", ["angry", None]),
    ],
)
def test_an_expression_lasts_until_a_speaker_is_named(text, expressions):
    assert [box.look.expression for box in wrap(text)] == expressions


@BOTH_RULES
def test_the_host_still_hears_of_each_animation(rules):
    dialogue = Dialogue("|define,3,Mira||tail,Mira,Happy|A|anim,this,5||anim,4,6|", rules=rules)
    heard = [(each.entity, each.animation) for each in dialogue.settle()]
    assert (heard, dialogue.box.look.expression) == ([(3, "Happy"), (3, 5), (4, 6)], "5")


@pytest.mark.parametrize(
    ("line", "seen"),
    [
        ("Go! #expression:angry", [("G", "angry")]),
        ("Hm. [expression=angry/]Go! #expression:calm", [("H", "calm"), ("Hm. G", "angry")]),
        ("[expression=angry/]Go[expression/]!", [("G", "angry"), ("Go!", None)]),
        ("A[expression=3]B[/expression]C", [("A", None), ("AB", "3"), ("ABC", None)]),
        ("A[expression=sad/][pause/]B", [("A", None), ("A", "sad")]),
        ("A[pause/][expression=sad/]B", [("A", None), ("AB", "sad")]),
        ("A[expression=sad/]", [("A", None), ("A", "sad")]),
    ],
)
def test_a_story_changes_it_where_the_line_says(tmp_path, line, seen):
    dialogue = Dialogue(story(tmp_path, f"Mira: {line}", "Mira: Next.")["Start"])
    assert faces(dialogue) == seen
    dialogue.confirm()
    assert faces(dialogue) == [("N", None)]


@pytest.fixture(params=["settext", "yarn"])
def angry(request, tmp_path):
    """A start, and its translation."""
    if request.param == "yarn":
        lines = "Mira: Hm. [expression=angry/][pause/]Go! #line:a #expression:calm", "Odo: Oh."
        said = "Hm. [expression=angry/][pause/]Go!", "Na. [expression=angry/][pause/]Geh!"
        return story(tmp_path, *lines)["Start"], german(tmp_path, "line:a", *said)
    script = Script(["|tail,Mira,calm|Hm. |anim,Mira,angry||wait,1|Go!|next,Odo|Oh."])
    return script[0], german(tmp_path, "0#1", "Hm. |1||2|Go!", "Na. |1||2|Geh!")


@pytest.mark.parametrize(("seconds", "now"), [(0.01, "calm"), (0.6, "angry"), (5, "angry")])
def test_a_save_and_a_resize_keep_it(angry, seconds, now):
    start, _ = angry
    dialogue = Dialogue(start)
    dialogue.update(seconds)
    dialogue = Dialogue.load(dialogue.save(), script=start.script)
    dialogue.configure(width=20)
    assert dialogue.box.look.expression == now
    dialogue.settle()
    assert dialogue.box.look.expression == "angry"


def test_a_switch_of_language_keeps_it_live_and_in_history(angry):
    start, catalog = angry
    dialogue = Dialogue(start)
    dialogue.update(0.6)
    dialogue.configure(catalog=catalog)
    assert [expression for _, expression in faces(dialogue)] == ["calm", "angry"]
    assert dialogue.box.text == "Na. Geh!"
    dialogue.confirm()
    dialogue.settle()
    dialogue = Dialogue.load(dialogue.save(), script=start.script, catalog=catalog)
    dialogue.back()
    assert (dialogue.box.text, dialogue.box.look.expression) == ("Na. Geh!", "angry")


def test_a_translation_that_loses_it_is_not_played(tmp_path):
    script = story(tmp_path, "Mira: Hm. [expression=angry/]Go! #line:a")
    catalog = german(tmp_path, "line:a", "Hm. [expression=angry/]Go!", "Na. Geh!")
    assert transcript(script["Start"], catalog=catalog) == "[Hm. Go!] ."


def test_a_box_says_whether_it_is_hidden():
    assert (settled("A|hide|").box.hidden, settled("A").box.hidden) == (True, False)


@pytest.fixture
def found(cli, tmp_path):
    (tmp_path / "settext.toml").write_text('theme = "theme.toml"\n')
    (tmp_path / "theme.toml").write_text(THEME)

    def check(name):
        findings = cli("check", name, "--json").json
        return [(each["code"], each["message"]) for each in findings]

    return check


TYPO = [("unknown-expression", "Mira has no portrait 'angy'; did you mean 'angry'?")]


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("|tail,Mira,angy|A", TYPO),
        ("A|next,Mira,angy|B", TYPO),
        ("|tail,Mira|A|anim,Mira,angy|", TYPO),
        ("|tail,Mira|A|next,this,angy|B", TYPO),
        ("|define,2,Mira||tail,Mira|A|anim,2,angy|", TYPO),
        ("|tail,Mira,angry|A|next,Mira,3|B|next,Mira,instant|C", []),
        ("|tail,Odo,angy|A|anim,Mira,walk|", []),
        ("|tail,Mira,angy|A|next|B|next,Mira,angy|C", TYPO * 2),
        ("|tail,Mira||minibubble,@{tail}Odo{Hi,Odo|A|anim,Mira,angy|B", TYPO),
        ("|minibubble,@{tail}Mira}angy{Hi,Odo|A", []),
        ("|tail,Mira|A|boxstyle,-1||anim,Mira,angy|B", []),
    ],
)
def test_check_reports_an_expression_that_the_portraits_lack(found, tmp_path, text, findings):
    (tmp_path / "talk.toml").write_text(f'start = "{text}"\n')
    assert found("talk.toml") == findings


@pytest.mark.parametrize(
    ("line", "findings"),
    [
        ("Mira: Go! #expression:angy", TYPO),
        ("Mira: [expression=angy/]Go!", TYPO),
        ("Mira: [expression=angry/]Go! #expression:calm", []),
        ("Odo: Go! #expression:angy", []),
        ('Mira: [expression=""/]Go!', []),
        ("Mira: [expression=03/]Go!", []),
        (
            "Mira: Go![/b] #expression:angy",
            [*TYPO, ("bad-markup", "[/b] closes nothing that is open")],
        ),
        ('Mira: [expression={"angry"}/]Go!', []),
    ],
)
def test_check_reports_it_in_a_story(found, tmp_path, line, findings):
    story(tmp_path, line)
    assert found("story.yarn") == findings


def test_an_expression_of_the_games_own_can_be_listed(found, tmp_path):
    with (tmp_path / "settext.toml").open("a") as settings:
        settings.write('[check]\nhost_sets = ["expression.an*"]\n')
    story(tmp_path, "Mira: Go! #expression:angy")
    assert found("story.yarn") == []
