import random

import pytest

from settext import SetTextError
from settext.core.source import Source, Span
from settext.translation.glossary import plain_yarn
from settext.yarn.line_parser import RawText
from settext.yarn.markup import check_markup, mark_up


def raw(text, **more):
    return RawText(text, Span(Source("    " + text, "a.yarn", 3), 4), **more)


def marked(text, *values, language="en"):
    return mark_up(raw(text), values, language)


@pytest.mark.parametrize(
    ("text", "values", "speaker", "shown"),
    [
        ("Odo: a |wavy| bar: yes", (), "Odo", "a |wavy| bar: yes"),
        (r"Odo\: \[a\] \{0\} \\", (), None, "Odo: [a] {0} \\"),
        (":) hi", (), None, ":) hi"),
        ("{0}: {1}", ("A: [b]", "[/b]{0}\\["), "A: [b]", "[/b]{0}\\["),
        ("{0}", ("Odo: hi",), None, "Odo: hi"),
        ("{0} {1}", (1.0, True), None, "1 True"),
        ('[character name="Al"]Al: [/character]Go: now', (), "Al", "Go: now"),
        ("[b]Odo[/b]: hi", (), "Odo", "hi"),
        ('[mood is="a: b"/] A [x/] B[x/] C', (), None, "A B C"),
        ("A [x trimwhitespace=false/] B[x trimwhitespace=true/] C", (), None, "A  BC"),
        ("[nomarkup][b]{0}:][/b][/nomarkup]", ("[/nomarkup]",), None, "[b][/nomarkup]:][/b]"),
        ('[select value={0} m="he" other="% \\%"/] is', ('"/]%',), None, '"/]% % is'),
        ("[select value={0} true=yes false=no/]", (False,), None, "no"),
        ('[plural value={0} one="a" other="% {1}"/]', ("1.5", "%"), None, "1.5 %"),
    ],
)
def test_speaker_and_text(text, values, speaker, shown):
    check_markup(raw(text))
    line = marked(text, *values)
    assert (line.speaker, line.text) == (speaker, shown)


@pytest.mark.parametrize(
    ("marker", "language", "forms"),
    [
        ("plural", "en", {0: "other", 1: "one", 21: "other"}),
        ("plural", "ru", {21: "one", 3: "few", 11: "many", 1.5: "other", 10**12 + 1: "one"}),
        ("plural", "ja", {1: "other"}),
        ("ordinal", "en", {1: "one", 22: "two", 3: "few", 11: "other"}),
        ("ordinal", "fr", {1: "one", 2: "other"}),
    ],
)
def test_forms_follow_the_language(marker, language, forms):
    text = f"[{marker} value={{0}} one=one two=two few=few many=many other=other/]"
    assert {number: marked(text, number, language=language).text for number in forms} == forms


def test_styles_overlap_and_come_back():
    line = marked(r"[color=#f00]a[b]b[color=3]c[/color][size=2]d[/b][i]e[/]f")
    assert [
        (run.text, run.style.color, run.style.bold, run.style.size_y, run.style.italic)
        for run in line.runs
    ] == [
        ("a", "#ff0000", False, 1, False),
        ("b", "#ff0000", True, 1, False),
        ("c", 3, True, 1, False),
        ("d", "#ff0000", True, 2, False),
        ("e", "#ff0000", False, 2, True),
        ("f", 0, False, 1, False),
    ]


def test_ruby_icons_pauses_and_the_hosts_markup():
    line = marked(
        "O: [ruby=こうぎ]講{0}[/ruby][pause=250/][icon=key/] "
        '[mood=2 on=true as="7"]hm[/mood][pause=0.5/]',
        "義",
    )
    assert (line.runs[0].text, line.runs[0].ruby) == ("講義", "こうぎ")
    assert line.runs[1].sprite.name == "key"
    assert [(line.attributes[at].start, time) for at, time in line.pauses] == [(2, 0.25), (6, 0.5)]
    assert line.attributes[3] == ("mood", 4, 6, {"mood": 2, "on": True, "as": "7"})


def test_a_reading_stays_on_one_line():
    assert marked("[ruby={0}]x[/ruby]", "a\nb").runs[0].ruby == "a b"


def test_letters_know_their_place_and_values_are_pinned():
    line = marked(r'Odo:  a\[[x/] b {0} [plural value={0} other="c"/]', 5, 5)
    for run in line.runs:
        written = run.span.source.text[run.span.start :]
        assert written.startswith("{0}" if run.span.pinned else run.text)
    assert [run.text for run in line.runs if run.span.pinned] == ["5"]


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("a [b]c", 7, "never closed"),
        ("a [/b]", 7, "closes nothing"),
        ("a [.]", 7, "needs a name"),
        ("[a b]c[/a]", 5, "name=value"),
        ('[a b="c]', 10, "closing quote"),
        ("[size=big]a[/size]", 5, "factor"),
        ("[color]a[/color]", 5, "needs color="),
        ("[ruby=a]b[br/][/ruby]", 14, "only letters"),
        ("[pause=-1/]", 5, "milliseconds"),
        ("[pause]a[/pause]", 5, "encloses nothing"),
        ("[plural one=a other=b/]", 5, "needs value="),
        ("[plural value={0} one=a/]", 5, "needs other="),
        ("[select value=x a=b/]", 5, "no form for 'x'"),
        ("[b]" * 65, 197, "64 deep"),
    ],
)
def test_bad_markup_is_found_without_values(text, column, cause):
    with pytest.raises(SetTextError, match=cause) as caught:
        check_markup(raw(text))
    assert str(caught.value.place) == f"a.yarn:3:{column}"


def test_a_translation_keeps_the_storys_speaker():
    line = mark_up(raw("Одо: {1} {0}", original=raw("Odo: {0} {1}")), "xy")
    assert (line.speaker, line.speaker_name, line.text) == ("Odo", "Одо", "y x")
    line = mark_up(raw("Attention : lui", original=raw("Mind him")))
    assert (line.speaker, line.text) == (None, "Attention : lui")


def test_any_text_gives_runs_or_our_error():
    words = [*'[]/{}"\\:= %a1', "[b]", "[/]", "[ruby=a]", "[/ruby]", "[plural value=", "{0}", "/]"]
    words += ["[nomarkup]", "[/nomarkup]", " other=", "[size=", "[character name=a]", "[icon="]
    chance, shown = random.Random(1), 0
    for _ in range(5000):
        text = "".join(chance.choices(words, k=chance.randint(1, 7)))
        try:
            line = marked(text, *[chance.choice(["", 2.5, "x", float("inf")])] * 7)
        except SetTextError as error:
            assert error.place.line == 3
        else:
            shown += 1
            assert all(0 <= each.start <= each.end <= len(line.text) for each in line.attributes)
    assert shown > 500


@pytest.mark.parametrize("tag", ["<b>", "<COLOR = red>", "<#f00>", "<#{0}>", "<br/>", "<sighs>"])
def test_the_tools_take_for_a_tag_what_play_does(tag):
    shown = mark_up(RawText(f"a{tag}b", Span(Source(""))), ["f00"]).text
    assert plain_yarn(f"a{tag}b") == shown
