"""The HTML report, read as by someone who has no settext."""

import base64
import html
import io
import re
from pathlib import Path

import pytest
from catalogs import ALL_FORMATS, extract, translate
from PIL import Image
from support import CODES_WITH_EXAMPLES, SEVERITIES, lower_limit

from settext.check.rules import RULES

WIDE = "m" * 30
NOT_UTF8 = b"Hi|next|\nGr\xfc\xdfe"
FOR_TOOLS = re.compile(r"settext|(?<![\w-])--[a-z]|baseline|host_sets|\[check\]|`", re.IGNORECASE)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def words(markup):
    markup = re.sub(r"<(style|title)>.*?</\1>", "", markup, flags=re.DOTALL)
    markup = re.sub(r"</?(code|mark|b|i|bdi)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def marks(page):
    return [words(each) for each in re.findall(r"<mark[^>]*>(.*?)</mark>", page, re.DOTALL)]


def headings(page, level):
    return [words(each) for each in re.findall(rf"<h{level}[^>]*>(.*?)</h{level}>", page)]


@pytest.fixture
def report(cli, tmp_path):
    """Checks, and returns the page. Every page must be fit to send."""

    def run(*arguments):
        run.result = cli("check", *arguments, "--html", "report.html")
        page = Path("report.html").read_text("utf-8")
        assert not FOR_TOOLS.search(words(page))
        assert tmp_path.parent.name not in page and "<script" not in page
        assert not set(SEVERITIES) & {word for level in "123" for word in headings(page, level)}
        assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))
        return page

    return run


def wording_of(code):
    """Only a report that has the finding shows these words, and most codes have no example."""
    return RULES[code]


@pytest.mark.parametrize("code", SEVERITIES)
def test_every_code_has_plain_wording(code):
    rule = wording_of(code)
    assert " " in rule.title and rule.meaning.endswith(".") and rule.remedy.endswith(".")
    said = f"{rule.title} {rule.meaning} {rule.remedy} {rule.remedy_in_catalog}"
    assert not FOR_TOOLS.search(said)
    assert [wording_of(each).title for each in SEVERITIES].count(rule.title) == 1


@pytest.mark.parametrize("code", CODES_WITH_EXAMPLES)
def test_each_example_is_reported_plainly(report, code):
    write({"a.txt": wording_of(code).example})
    assert wording_of(code).meaning in words(report("a.txt"))


def test_named_lines_and_stories(report, tmp_path):
    node = "title: {}\n---\n{}\n===\n".format
    write(
        {
            "game/settext.toml": '[commands]\nshake = "strength:int"',
            "game/a.toml": 'start = "Hi"\nshop = "|color,gold|You have |var,gold|."',
            "game/story/a.yarn": node("Start", "Hi[/b] #line:a\n<<jump Shp>>\n<<shake hard>>"),
            "game/story/b.yarn": node("Shop", "Ho #line:a\n<<Jump Start>>\n<<if>>") * 2,
        }
    )
    page = report(tmp_path / "game")
    found = {each for each in SEVERITIES if f'id="{each}"' in page}
    assert found >= {"unknown-color", "never-set", "bad-markup", "missing-node", "repeated-id"}
    assert found >= {"bad-argument", "repeated-title", "yarn-syntax"}
    assert "Line 2, id shop" in words(page) and "The line at story/a.yarn:3:1 has" in words(page)


def test_errors_come_first_and_each_kind_is_explained_once(report):
    write({"s/a.txt": f"|wavy|a\n{WIDE}\n{WIDE}", "s/b.txt": f"{WIDE}\n|goto,900|"})
    page = report("s")
    assert headings(page, 1) == ["1 error, 3 warnings and 1 note"]
    assert headings(page, 2) == ["What was found", "Contents", "Errors", "Warnings", "Notes"]
    assert "Contents b.txt 1 error 1 warning a.txt 2 warnings 1 note" in words(page)
    assert words(page).count(wording_of("too-wide").remedy) == 1
    assert "Line 2, id 1 A command leads nowhere b.txt has no id 900" in words(page)


def test_what_sticks_out_is_counted_and_marked(report):
    write({"a.txt": f"{WIDE}\na|line|b|line|c|line|d e|line|f"})
    page = report("a.txt")
    wide, tall = marks(page)
    assert "About eight letters too wide" in words(page) and wide == "m" * 8
    assert "Two lines too many" in words(page) and tall == "d e|line|f"


def test_it_stands_alone_and_keeps_text_as_text(report):
    write({"a&'{b}.txt": f'<script>"{WIDE}', "&lt;{0}.txt": NOT_UTF8})
    page = report("a&'{b}.txt", "&lt;{0}.txt")
    assert '<script>"mmm' in words(page) and "a&'{b}.txt" in words(page)
    assert "&lt;{0}.txt could not be read" in headings(page, 2)
    assert page.count("src=") == page.count('src="data:image/png') == 1


@pytest.mark.parametrize(
    ("source", "translation", "marked"),
    [
        ("Go.|flag,20,true|", "Los.|flag,21,true|", ["20", "21"]),
        ("Go.|flag,20,true|", "Los.|line|Ja.", ["|flag,20,true|", ""]),
        ("Go.", "Los.|flag,2,true|", ["|flag,2,true|"]),
        ("Have |var,1|.", "Hab was.", ["|var,1|", ""]),
        ("|prompt,map,0,2,0,0,@Yes,@No|", "|prompt,map,0,2,0,-1,@Ja,@Nein|", ["0", "-1"]),
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.toml"])
def test_the_source_stands_beside_a_mismatch(report, source, translation, marked, name):
    form = '0 = "{}"' if name.endswith("toml") else "{}"
    write({f"en/{name}": form.format(source), f"de/{name}": form.format(translation)})
    page = report(f"de/{name}", "--against", Path(f"en/{name}").resolve())
    assert f"Source, line 1 {source} Translation {form.format(translation)}" in words(page)
    assert marks(page) == marked


def test_of_commands_that_are_alike_the_changed_one_is_marked(report):
    write({"en.txt": "A|next,caller|B|next,caller|C", "de.txt": "X|next,rufer|Y|next,caller|Z"})
    assert re.search(
        r"A<code>\|next,</code><mark><code>caller", report("de.txt", "--against", "en.txt")
    )


def test_lost_lines_fields_and_files(report, game_folder, tmp_path):
    write({"de/Dialogues4/Items.txt": "Blatt@alt\nEichel@alt@Eine Eichel.@eine"})
    write({"de/Dialogues4/Maps/Mill.txt": "Null.|next|Zwei.\n", "de/Dialogues4/Maps/New.txt": "a"})
    page = report(tmp_path / "de/Dialogues4", "--against", game_folder)
    assert {"A leaf.", "Mill two.|goto,-2|"} <= set(marks(page))
    assert "Maps/TestRoom.txt Contents The whole file" in words(page)


@ALL_FORMATS
def test_a_catalog(report, cli, file):
    extract(cli, file, ["I have |var,1|.", "The mill has stopped.", "Word.", "Later."])
    translate(file, "Mam |var,2|.", "Mlyn stanal.", f"To {WIDE}")
    write({"a.txt": "I have |var,1|.\nThe mill has started.\nWord.\nLater."})
    page = report(file, "--against", "a.txt", "--rules", "game")
    *compared, outside = marks(page)
    assert compared == ["|var,1|", "|var,2|", "stopped", "started"]
    assert "About eight letters too wide" in words(page) and outside == "m" * 8
    assert re.search(rf"{'Line' if file == 'pl.po' else 'Row'} \d+, id a:0#1", words(page))
    assert "id a:1#1 The translation of 'The mill has started.' is marked for review" in words(page)
    assert wording_of("too-wide").remedy_in_catalog in words(page)


def test_a_storys_catalog(report, cli):
    write({"a.yarn": "title: Start\n---\n<<declare $n = 1>>\nI have {$n}. #line:a\n===\n"})
    cli("extract", "a.yarn", "-o", "pl.po")
    translate("pl.po", "Mam.")
    assert marks(report("pl.po", "--against", "a.yarn")) == ["{0}"]
    write({"a.yarn": "title: Start\n---\n<<declare $n = 1>>\nI had {$n}. #line:a\n===\n"})
    assert {"have", "had"} <= set(marks(report("pl.po", "--against", "a.yarn")))


def test_pictures_have_the_projects_theme(report):
    write({"settext.toml": 'theme = "theme.toml"', "a.txt": WIDE})
    write({"theme.toml": '[frames.0]\nfill = "#102080"'})
    [data] = re.findall(r"base64,(.*?)\"", report("a.txt"))
    image = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
    assert (16, 32, 128) in [color for _, color in image.getcolors()]


def test_a_faulty_theme_costs_only_its_look(report):
    write({"settext.toml": 'theme = "theme.toml"', "a.txt": WIDE, "theme.toml": "frames = 1"})
    assert "<img" in report("a.txt") and "pictures have no theme" in report.result.err


def test_it_stays_small_and_says_what_it_left_out(report, monkeypatch):
    lower_limit(monkeypatch, "report's pictures", 1)
    lower_limit(monkeypatch, "report's entries", 3000)
    write({"a.txt": f"{WIDE}\n" * 40 + "|colour,1|"})
    page = report("a.txt")
    listed = page.count("<article")
    assert headings(page, 1) == ["1 error and 40 warnings"] and "Line 41, id 40" in words(page)
    assert page.count("<img") == 1 and f"The last {listed - 2} pictures" in page
    assert f"The last {41 - listed} problems" in page


def test_the_senders_home_is_not_named(report, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "people" / "ada"))
    write({"people/ada/mod/a.txt": f"{WIDE}|next|b", "other/b.txt": WIDE})
    for paths in (["people/ada"], ["people"], ["people/ada/mod/a.txt", "other/b.txt"]):
        assert "a.txt" in (read := words(report(*paths))) and "ada" not in read


def test_only_a_whole_clean_check_says_so(report):
    write({"a.txt": "Hi."})
    assert headings(report("a.txt"), 1) == ["No problems found"]
    assert report.result.out.endswith("\n1 file checked: no findings\n")


def test_an_unreadable_file_leads(report, cli):
    write({"s/a.txt": "Hi|next|Ho", "s/b.txt": NOT_UTF8})
    page = report("s")
    assert headings(page, 1) == ["The check is not complete"]
    assert headings(page, 2) == ["b.txt could not be read"]
    assert 'UTF-8 (line 2). What to do: Open it in your editor, choose "Save as"' in words(page)
    assert report.result.status == 2 and report.result.out.endswith(
        "\nincomplete: 1 path could not be read (b.txt); 1 other file checked\n"
    )
    [annotation] = cli("check", "s", "--format", "github").out.replace("\\", "/").splitlines()
    assert annotation.startswith("::error file=s/b.txt,line=2,col=3,title=not checked::byte")
    assert cli("check", "s", "--json").json == []
    assert cli("check", "s", "--write-baseline", "b.json").out.startswith("incomplete: ")


def test_files_that_fail_alike_are_told_together(report):
    write({"s/a.txt": NOT_UTF8, "s/b.txt": NOT_UTF8})
    page = report("s")
    assert headings(page, 2) == ["2 files could not be read"]
    assert "a.txt (line 2), b.txt (line 2)" in words(page)


def test_a_file_that_needs_an_unreadable_one_is_not_counted(report, game_folder):
    (game_folder / "MenuText.txt").write_bytes(NOT_UTF8)
    (game_folder / "Maps/Mill.txt").write_text("|currency,5|")
    assert "these were not fully checked: Maps/Mill.txt." in words(report(game_folder))
    assert "stopped the check of 1 file; 6 other files checked" in report.result.out


STORY = "title: Start\n---\nHi.\n===\n"


@pytest.mark.parametrize(
    ("files", "arguments", "heading"),
    [
        ({"a.txt": NOT_UTF8}, ["a.txt"], "a.txt could not be read"),
        ({}, ["gone.txt"], "gone.txt could not be read"),
        ({}, ["*.dat"], "*.dat could not be read"),
        ({"s/a.png": b"\0" * 9}, ["s"], "s could not be read"),
        ({"a.toml": "a = "}, ["a.toml"], "a.toml could not be read"),
        ({"s/a.yarn": STORY, "s/b.yarn": NOT_UTF8}, ["s"], "b.yarn could not be read"),
        ({"b.txt": NOT_UTF8}, ["a.txt", "--against", "b.txt"], "The source could not be read: b"),
        ({"en/a.txt": NOT_UTF8}, ["a.txt", "--against", "en"], "The source could not be read: a"),
        ({}, ["a.txt", "--against", "gone"], "The source could not be read: g"),
        ({"settext.toml": "rules ="}, ["a.txt"], "The project's settings could"),
        ({"settext.toml": "[check]\nx = 1"}, ["a.txt"], "The project's settings could"),
        ({"b.json": "{"}, ["a.txt", "--baseline", "b.json"], "b.json, which the check needs"),
        ({"pl.po": "what"}, ["pl.po", "--against", "a.txt"], "pl.po could not be read"),
        ({"pl.po": 'msgid "a"\nmsgstr "b"'}, ["pl.po", "--against", "a.txt"], "pl.po could"),
        ({"pl.csv": NOT_UTF8}, ["pl.csv", "--against", "a.txt"], "pl.csv could not be read"),
        ({"pl.xlsx": "what"}, ["pl.xlsx", "--against", "a.txt"], "pl.xlsx could not be read"),
        ({}, ["a.txt", "--ignore", "too-wid"], "The check could not be run"),
    ],
)
def test_a_run_that_checks_nothing_replaces_the_report(report, cli, files, arguments, heading):
    write({"a.txt": "Hi|next|Ho"})
    report("a.txt")
    write(files)
    page = report(*arguments)
    assert headings(page, 1) == ["Nothing could be checked"]
    assert headings(page, 2)[0].startswith(heading) and "What to do" in page
    assert report.result.status == 2 and "no findings" not in report.result.out
    assert cli("check", *arguments, "--format", "github").out.startswith("::error ")


def test_an_unreadable_catalog_stops_no_other(report, cli):
    extract(cli, "pl.po", ["I have |var,1|."])
    translate("pl.po", "Mam.")
    write({"de.po": "what"})
    page = report("de.po", "pl.po", "--against", "a.txt")
    assert "1 other catalog was checked. Found so far: 1 error." in words(page)
    assert "(de.po); 1 other catalog checked; 1 error so far" in report.result.out


@pytest.mark.parametrize(
    ("files", "options", "in_terminal", "in_report"),
    [
        ({"s/b.txt": "Plain."}, [], "1 path passed over", "so not checked: b.txt"),
        ({"s/b.txt": b"\0" * 9}, [], "1 path passed over", "so not checked: b.txt"),
        ({}, ["--ignore", "too-wide"], "did not look for too-wide", "Not looked for: “Text is"),
        ({}, ["--select", "too-tall"], "looked only for too-tall", "Only these were looked for"),
        ({"settext.toml": '[check]\nignore = ["too-wide"]'}, [], "did not look for", "Not looked"),
        ({"en/b.txt": "|next|"}, ["--against", "en"], "no source to compare", "Not compared"),
    ],
)
def test_what_was_left_out_is_told(report, cli, files, options, in_terminal, in_report):
    write({"s/a.txt": "Hi|next|Ho", "s/a.png": b"\0" * 9, **files})
    arguments = ["s/a.txt" if "--against" in options else "s", *options]
    page = report(*arguments)
    assert headings(page, 1) == ["No problems in what was checked"] and in_report in words(page)
    assert f"no findings; {in_terminal}" in report.result.out
    assert in_terminal in cli("check", *arguments, "--format", "github").out


def test_findings_that_a_baseline_hides_are_counted(report, cli):
    write({"a.txt": WIDE})
    cli("check", "a.txt", "--write-baseline", "b.json")
    page = report("a.txt", "--baseline", "b.json")
    assert headings(page, 1) == ["No new problems"] and "1 known problem" in page
    assert "no new findings; 1 accepted by the baseline" in report.result.out


def panes(page):
    return [words(each) for each in re.findall(r"<div>(<small>.*?)</div>", page)]


@pytest.mark.parametrize("broken", ["|color,1 Rot.", "|colr,1|Rot.", "|color,x|Rot."])
def test_a_broken_command_has_its_source_beside_it_though_lines_have_shifted(report, broken):
    source = "|tail,1|One.\n|flag,1,true|Two.\n|color,1|Red.\n|flag,2,true|Four."
    translated = f"|tail,1|Eins.\nMehr.\n|flag,1,true|Zwei.\n{broken}\n|flag,2,true|Vier."
    write({"en.txt": source, "de.txt": translated})
    page = report("de.txt", "--against", "en.txt", "--ignore", "translation-mismatch")
    assert panes(page) == ["Source, line 3 |color,1|Red.", f"Translation {broken}"]


def test_a_translated_name_of_an_icon_has_its_source_beside_it(report):
    write({"en.txt": "I |icon,heart| you.", "de.txt": "Ich |icon,Herz| dich."})
    page = report("de.txt", "--against", "en.txt", "--rules", "fit", "--select", "unknown-icon")
    assert marks(page) == ["|icon,heart|", "|icon,Herz|"]


def test_of_the_commands_that_a_translation_lacks_only_line_breaks_go_unmarked(report):
    write({"en.txt": "A|line,2|b |underline||icon,heart||underline|.", "de.txt": "A |icon,Herz|."})
    page = report("de.txt", "--against", "en.txt", "--rules", "fit", "--select", "unknown-icon")
    assert marks(page) == ["|underline|", "|icon,heart|", "|underline|", "|icon,Herz|"]


def test_a_fault_that_the_source_has_too_is_shown_once(report):
    write(dict.fromkeys(["en.txt", "de.txt"], "|tail,1|One.\n|colr,1|"))
    page = report("de.txt", "--against", "en.txt")
    assert "|colr,1|" in marks(page) and panes(page) == []


def test_right_to_left_text_keeps_its_commands_in_one_piece(report):
    write({"en.txt": "|flag,20,true|Hello [b/]", "ar.txt": "|flag,21,true|مرحبا بكم [b/]"})
    page = report("ar.txt", "--against", "en.txt", "--select", "translation-mismatch")
    quote = "<mark><code>|flag,21,true|</code></mark>مرحبا بكم <code>[b/]</code>"
    assert f'dir="rtl">{quote}' in page


def test_a_long_list_for_a_catalog_is_parted_by_the_sources_files(cli, report):
    lines = [f"|tail,1|Number {number}." for number in range(20)]
    write({f"d/{name}.txt": "\n".join(lines) for name in "abc"})
    cli("extract", "d", "-o", "pl.po")
    translate("pl.po", "Number 0.", *[""] * 19, WIDE, *[""] * 19, "|1|")
    page = report("pl.po", "--against", "d")
    assert re.findall(r"<li><span>(.*?)</span>", page) == ["pl.po: c", "pl.po: b", "pl.po: a"]
    assert "58 of 60 texts (116 of 120 words). Of those, 1 is the same as in" in words(page)
