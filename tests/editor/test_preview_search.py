"""What the preview's search finds, and what its lists show of a line."""

import unicodedata

import pytest
from editing import start


def opened(path, text):
    path.write_text(text, encoding="utf-8", newline="\n")
    return start(path)


def search(preview, query):
    return preview.view({"query": query})["search"]


def marked(hit):
    return hit["text"][slice(*hit["mark"])]


@pytest.mark.parametrize(
    ("markup", "query", "shown", "selected"),
    [
        ("A new |color,1|wheel|color,0|!", "NEW  wheel", "new wheel", "new |color,1|wheel"),
        ("The old|line|mill.", "old mill", "old mill", "old|line|mill"),
        ("Go. |next,-4| Now!", "go. now", "Go. Now", "Go. |next,-4| Now"),
        ("A well-|line|known fact", "well-known", "well-known", "well-|line|known"),
        ("水車が|line|止まった", "が止ま", "が止ま", "が|line|止ま"),
        ("山\ufa11|line|さん", "\ufa11さ", "\ufa11さ", "\ufa11|line|さ"),
        ("ไป|line|มา", "ไปมา", "ไปมา", "ไป|line|มา"),
        ("Oh 😀|line|no", "😀 no", "😀 no", "😀|line|no"),
        ("물레가|line|멈췄다", "가 멈", "가 멈", "가|line|멈"),
        ("あの|ruby,水車,すいしゃ|だ", "の水車だ", "の水車だ", "の|ruby,水車,すいしゃ|だ"),
        ("Don\u2019t say “no”", 'don\'t say "no"', "Don\u2019t say “no”", "Don\u2019t say “no”"),
        ("Un cafe\u0301 noir", "café", "cafe\u0301", "cafe\u0301"),
        ("Un café noir", unicodedata.normalize("NFD", "É N"), "é n", "é n"),
        ("Die Straße… da", "STRASSE... d", "Straße… d", "Straße… d"),
        ("Müh\xadle\xa0da", "mühle da", "Müh\xadle\xa0da".replace("\xa0", " "), "Müh\xadle\xa0da"),
        ("a || b", "a | b", "a | b", "a || b"),
        ("Press |button,4| now", "press now", "Press ◆ now", "Press |button,4| now"),
        ("So?|prompt,map,0,1,0,@Yes} do|", "yes, do", "Yes, do", "Yes} do"),
        ("So?|prompt,0=Tell {wavy{all|", "tell all", "Tell all", "Tell {wavy{all"),
        ("Look |minibubble,@Oh{line{no,1|here", "oh no", "Oh no", "Oh{line{no"),
        ("A |minibubble,@Oh,1|b", "a b", "A b", "A |minibubble,@Oh,1|b"),
        ("Hi|flag,5,true|", "flag,5", "flag,5", "flag,5"),
        ("One |bar too few", "too few", "too few", "too few"),
    ],
)
def test_a_phrase_is_found_as_it_is_read(tmp_path, markup, query, shown, selected):
    preview = opened(tmp_path / "x.txt", f"Other.|end|\n{markup}")
    (hit,) = search(preview, query)["lines"]
    assert (hit["id"], marked(hit), markup[slice(*hit["range"])]) == ("1", shown, selected)


@pytest.mark.parametrize(
    ("line", "query", "selected"),
    [
        ("Odo: A new [b]wheel[/b]!", "new wheel", "new [b]wheel"),
        (r"Number \#1 \[sic\] here", "#1 [sic] h", r"\#1 \[sic\] h"),
        (r"[b]Number[/b] \#1", "number #", r"Number[/b] \#"),
        ("[b]Odd[/b] }", "odd }", "Odd[/b] }"),
        ("One[br/]two", "one two", "One[br/]two"),
        ("You have {$gold} left. #line:a", "{$gold} left", "{$gold} left"),
        ('[plural value={$n} one="a" other="pies"/] go', "pies go", 'pies"/] go'),
        ("-> Tell [i]the[/i] rest", "the rest", "the[/i] rest"),
        ("Never [b]closed at all", "at all", "at all"),
        ("<<set $gold to 3>>", "set $gold", "set $gold"),
    ],
)  # fmt: skip
def test_a_phrase_in_a_story(tmp_path, line, query, selected):
    node = f"title: Start\n---\nFirst.\n  {line}\n==="
    (hit,) = search(opened(tmp_path / "a.yarn", f"title: A\n---\nX\n===\n{node}"), query)["lines"]
    assert (hit["id"], node[slice(*hit["range"])]) == ("Start", selected)


def test_names_come_first(tmp_path):
    text = 'a = "|tail,mill|Hi"\nb = "The mill."\nold_mill = "Yes."\nmill = "No."'
    hits = search(opened(tmp_path / "mill.toml", f'start = "Go"\n{text}'), "Mill")["lines"]
    assert [(hit["id"], hit["kind"], hit["name_mark"]) for hit in hits] == [
        ("mill", "name", [0, 4]),
        ("old_mill", "name", [4, 8]),
        ("start", "file", [0, 4]),
        ("b", "words", None),
        ("a", "markup", None),
    ]


@pytest.mark.parametrize("query", ["Mill:2", "mill 2", "Maps/Mill.txt, id 2"])
def test_a_line_is_found_by_its_file_and_id(game_folder, query):
    hits = search(start(game_folder), query)["lines"]
    assert [(hit["file"], hit["id"]) for hit in hits] == [("Maps/Mill.txt", "2")]


def test_the_excerpt_is_around_the_match_and_the_total_counts_all(tmp_path):
    preview = opened(tmp_path / "x.txt", f"{'far ' * 99}needle{' off' * 99}|end|\n" * 250)
    found = search(preview, "needle")
    assert (found["total"], len(found["lines"])) == (250, 200)
    assert marked(hit := found["lines"][0]) == "needle"
    assert hit["text"].startswith("…far") and len(hit["text"]) < 140
    assert search(preview, " \xad ") == {"lines": [], "total": 0}


@pytest.mark.parametrize(
    ("name", "markup", "shown", "is_markup"),
    [
        ("x.txt", "|tail,1|Hi,|line||string,0|!|next|Bye.", "Hi, |string,0|! Bye.", False),
        ("x.txt", "|checktrue,5,1||goto,2|", "|checktrue,5,1||goto,2|", True),
        ("x.txt", "|call,3|", "|call,3|", True),
        ("x.txt", "Well?|prompt,map,0,2,0,0,@Yes,@No|", "Well? / Yes / No", False),
        ("Skills.txt", "Toss@Throws |color,1|it", "Toss / Throws it", False),
        ("x.yarn", "title: A\n---\nOdo: [b]Well[/b]?\n-> Yes\n===", "Odo: Well? / Yes", False),
        ("x.yarn", "title: A\n---\n<<jump B>>\n===", "<<jump B>>", True),
    ],
)
def test_a_list_shows_words_or_else_markup(tmp_path, name, markup, shown, is_markup):
    line = opened(tmp_path / name, markup).view({})["lines"][0]
    assert (line["text"], line["is_markup"]) == (shown, is_markup)
