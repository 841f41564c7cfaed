"""Pace, lines, key caps and Unity's rich text in a story, and which colon names a speaker."""

from pathlib import Path

import pytest
from catalogs import catalog_of
from support import warns
from yarn_running import node, rest_of, script_of

from settext import Dialogue, Script, SetTextError, wrap

pytestmark = pytest.mark.usefixtures("cli")  # For its empty folder.


def said(body, **options):
    dialogue = Dialogue(script_of(body)["Start"], **options)
    dialogue.settle()
    return dialogue.passage


def styled(passage, field):
    return [(run.text, getattr(run.style, field)) for run in passage.runs]


def messages(cli, text):
    Path("a.yarn").write_text(text, "utf-8")
    return [(it["line"], it["code"], it["message"]) for it in cli("check", "a.yarn", "--json").json]


def test_speed_is_a_factor_on_the_pace():
    paces = styled(said("a[speed=0.5]b[speed=2]c[/speed]d[/speed]e"), "seconds_per_letter")
    assert paces == [("a", 0.02), ("b", 0.04), ("c", 0.01), ("d", 0.04), ("e", 0.02)]


@pytest.mark.parametrize("body", ["[speed=0]a[/speed]", "[speed]a[/speed]", "[button=jump/]a"])
def test_a_marker_that_makes_no_sense_is_left_out_and_reported(cli, body):
    with warns("MarkupWarning"):
        assert said(body).text == "a"
    assert [code for _, code, _ in messages(cli, node(body))] == ["bad-markup"]


def test_a_key_cap_has_the_same_names_in_both_languages():
    def caps(runs):
        return [run.sprite.label for run in runs if run.sprite]

    body, markup = "[button=confirm/] [button=backlog/] x", "|button,confirm| |button,backlog| x"
    assert said(body).text == "\ufffc \ufffc x"
    assert caps(said(body).runs) == caps(wrap(markup)[0].lines[0].runs) == ["Enter", "L"]
    assert caps(said(body, key_labels=list("0123456789")).runs) == ["4", "L"]
    assert caps(wrap("|button,4|")[0].lines[0].runs) == ["C"]
    for text, rules in (("|button,confirm|", "game"), ("|button,jump|", "fit")):
        with pytest.raises(SetTextError, match="from 0 to 9"):
            wrap(text, rules=rules)


@pytest.mark.parametrize(
    ("body", "field", "runs"),
    [
        ("a[u]b[/u]<U>c</u>d", "underline", [("a", 0), ("b", 1), ("c", 1), ("d", 0)]),
        ("a[s]b[/s]<s>c", "strike", [("a", 0), ("b", 1), ("c", 1)]),
        ("a</b>b<b><b>c</b>d[x][/]e", "bold", [("a", 0), ("b", 0), ("c", 1), ("d", 1), ("e", 1)]),
        (
            r"<color=\#F88>a<\#00f>b</color>c",
            "color",
            [("a", "#ff8888"), ("b", "#0000ff"), ("c", "#ff8888")],
        ),
        ('<color="Yellow">a</color><color="red>b', "color", [("a", "#ffff00"), ("b", "#ff0000")]),
        ('<color={"blue"}>a</color><color=x>b', "color", [("a", "#0000ff"), ("b", 0)]),
        ("<size=50%>a<size=2em>b<size=+18>c", "size_y", [("a", 0.5), ("b", 2), ("c", 1.5)]),
        (
            "<size=-9>a<size=72px>b</size></size><size=0>c",
            "size_y",
            [("a", 0.75), ("b", 2), ("c", 1)],
        ),
    ],
)
def test_styles(body, field, runs):
    assert styled(said(body), field) == runs


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("a<br>b<BR/>c", "a\nb\nc"),
        ('<style="int">(Hm.)</style> <sprite name="x"> <align=center>Go', "(Hm.) Go"),
        (r"\<b> <noparse><i></noparse> [nomarkup]<u>[/nomarkup]", "<b> <i> <u>"),
        ("<i>" * 500 + "a", "a"),
        *(
            (each, each)
            for each in ("a < b > c", "<3 >_<", "<whispers> <a b> <i am>", "<wave>a</wave>")
        ),
    ],
)
def test_what_shows_of_angle_brackets(body, shown):
    assert said(body).text == shown


def test_check_tells_once_of_each_tag_without_effect(cli):
    body = "<b>a</b> <sighs> <3\n<font=A>a</font>\n<FONT=B><wave>a</wave>\n<size=big>a\nA <#f00>b"
    assert messages(cli, node(body)) == [
        (4, "unity-tag", "Unity's <font> has no effect here, so it is left out"),
        (5, "unity-tag", "<wave> looks like a tag, but shows as it is written"),
        (6, "unity-tag", "<size=big> has no value that can be used, so it is left out"),
        (
            7,
            "unity-tag",
            "the # of this colour starts a hashtag, which cuts the line short; write \\#",
        ),
    ]


@pytest.mark.parametrize(
    "line",
    [
        *("The clock says 10:30 now.", "10:30", "We won 3:1, he said: yes", "時計は10:30です"),
        *(r"See https:\/\/example.org", "Nice :)", "Nice:-) Go", "Oh :D", "ENDING 1/5: Alone"),
        *("I have one rule: never lie.", "The sign says: Keep out", "Wait! Listen: it stopped."),
        *("After a while, a warning shows on the screen: no air.", "Only one thing left:"),
    ],
)
def test_a_colon_that_names_nobody(line):
    passage = said(line)
    assert (passage.speaker, passage.text) == (None, line.replace("\\", ""))


def test_a_time_of_values_names_nobody():
    assert said("It is {10}:{30}.").text == "It is 10:30."


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Guard 2",
            "Dr. Who",
            "Mira",
            "R2",
            "???",
            "Mira?",
            "은채",
            "兵士",
            "You",
            "You and Mira",
        ),
        *("The old man at the gate", "Mira (on the phone)", "Mira, out of breath", "It"),
    ],
)
@pytest.mark.parametrize(
    "rest", [": 30 left", ":Hi", ":(sighs)", ": :)", " : At 10:30", ":D-don't"]
)
def test_a_name_keeps_its_colon(name, rest):
    passage = said(name + rest)
    assert (passage.speaker, passage.text) == (name, rest.partition(":")[2].strip())


@pytest.mark.parametrize("line", ["<b>Mira</b>: Hi", "<color=red>Mira:</color> Hi", '{"Mira"}:Hi'])
def test_a_name_may_have_tags_and_values(line):
    assert (said(line).speaker, said(line).text) == ("Mira", "Hi")


def test_yarn_1_is_named_with_the_new_form(cli):
    found = messages(cli, node("[[Yes|A.Go]]\n[[Go]]") + node("a", "A.Go") + node("a", "A.B"))
    assert [message for _, code, message in found if code in ("bad-markup", "yarn-syntax")] == [
        "[[…]] is from Yarn 1; since Yarn 2, write '-> Yes', and indent <<jump A_Go>> under it",
        "[[…]] is from Yarn 1; since Yarn 2, write <<jump Go>>",
        "a dot in a title is from Yarn 1; since Yarn 2, write 'A_Go', and likewise for the file's "
        "other titles",
    ]


@pytest.mark.parametrize(
    ("source", "translation", "is_played"),
    [
        ("<i>one two</i>", "<I>eins</I> und <i>zwei", True),
        ('<color="red">one</color><br>', "<color=Red>eins</color>", True),
        ("<i>one</i>", "eins", True),
        ("<i>one</i> <sighs>", "<<eins>> <seufzt> <3 ->", True),
        ("<i>one</i>", "<kursiv>eins</kursiv>", False),
        ("<i>one</i>", "<i>eins</i", False),
        ("<i>one</i>", "i>eins", False),
        ("<i>one</i>", '[select value=a a="<i>eins</i>"/]', False),
        ("<link=a>one</link>", "eins", False),
        ("[i]one[/i]", "eins", False),
        ("<size=50%>one", "<size=50>eins", True),
        ("<sprite=1>one", "<sprite=2>eins", False),
        ("one", "<b>eins", True),
        ("[button=skip/]one", "[button=confirm/]eins", False),
        ("one[boom size=3/]", '[boom size="3"/]eins', True),
        ("one[boom size=3/]", "eins", False),
        ("one[boom size=3/]", "eins[boom size=4/]", False),
        ("one[boom size=3/]", "eins[boom size=3/][boom size=3/]", False),
        ("one[boom size=3/]", "eins[nomarkup][boom size=3/][/nomarkup]", False),
        ("one[boom size=3][/boom]", "[boom size=3]eins[/boom]", False),
        ("[boom size=3]one[/boom]", "eins[boom size=3][b][/b][/boom]", False),
        ('one[boom size="1{2}"/]', 'eins[boom size="{0}1"/]', False),
    ],
)
def test_a_translation_keeps_tags_and_events(source, translation, is_played):
    catalog = catalog_of(("line:a", source.replace("{2}", "{0}"), translation))
    passage = said(f"{source} #line:a", catalog=catalog, commands={"boom": "size:int"})
    assert ("eins" in passage.text) is is_played


def test_an_escaped_tag_is_letters_in_a_translation_too():
    catalog = catalog_of(("line:a", "Type <b> <i>now</i>", "<i>Jetzt</i> <b> tippen"))
    assert said(r"Odo: Type \<b> <i>now</i> #line:a", catalog=catalog).text == "Jetzt <b> tippen"


def test_a_released_catalog_and_save_still_play():
    data = Path(__file__).parents[1] / "data" / "rich-text-1"
    options = {"script": Script.load(data / "story.yarn"), "catalog": data / "de.po"}
    dialogue = Dialogue.load((data / "save.json").read_text("utf-8"), **options)
    assert rest_of(dialogue) == ["Die Uhr zeigt 10:30 an.", "Geh."]
    assert dialogue.history[0].text == "Das ist mein Boot."
    assert [each.id for each in dialogue.history[:2]] == ["91b17c4a", "b30a02f1"]


def test_a_translated_name_is_one_however_it_looks():
    name = "der alte Mann, der an dem Tor steht und wartet"
    catalog = catalog_of(("speaker:Odo", "Odo", name), ("line:a", "Hi", "Tag"))
    passage = said("Odo: Hi #line:a", catalog=catalog)
    assert (passage.speaker, passage.look.speaker_name, passage.text) == ("Odo", name, "Tag")
