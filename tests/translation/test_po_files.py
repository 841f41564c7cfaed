"""PO files are read as gettext reads them, and an update keeps what people add."""

import gettext
import shutil
import subprocess
from pathlib import Path

import pytest
from catalogs import extract
from support import skip_outside_ci

from settext import SetTextError
from settext.translation.files import read_catalog

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset={}\\nLanguage: {}\\n"\n\n'
HI = 'msgctxt "a:0#1"\nmsgid "Hi"\n'


def write(body, charset="UTF-8", language="de"):
    Path("x.po").write_bytes((HEADER.format(charset, language) + body).encode(charset))


def run(*command):
    if not shutil.which(command[0]):
        skip_outside_ci(f"{command[0]} is not installed")
    return subprocess.run(command, capture_output=True).returncode


def compiled():
    assert run("msgfmt", "-o", "x.mo", "x.po") == 0
    with open("x.mo", "rb") as file:
        return gettext.GNUTranslations(file).pgettext("a:0#1", "Hi")


def read():
    (entry,) = read_catalog("x.po").entries
    return "Hi" if entry.needs_review or entry.is_obsolete else entry.translation


@pytest.mark.parametrize(
    ("body", "charset", "expected"),
    [
        (HI + r'msgstr "Gr\303\274n \x41!"', "UTF-8", "Grün A!"),
        (HI + r'msgstr "Gr\303" "\274n \x9" "1"', "UTF-8", "Grün \t1"),
        (HI + r'msgstr "Gr\374n ä"', "ISO-8859-1", "Grün ä"),
        (HI + r'msgstr "表\"ソ"', "SHIFT_JIS", '表"ソ'),
        (HI + r'msgstr "a\\303\a\b\f\v\1011"', "UTF-8", "a\\303\a\b\f\vA1"),
        (HI + 'msgstr\n\n  "a\\\nb" # Sure?', "UTF-8", "ab"),
        ('msgctxt"a:0#1" msgid"Hi" msgstr"#, fuzzy"', "UTF-8", "#, fuzzy"),
        *((f'{it}\n{HI}msgstr "x"', "UTF-8", "Hi") for it in ("#,fuzzy", "#, no-wrap fuzzy")),
        *((f'{it}\n{HI}msgstr "x"', "UTF-8", "x") for it in ("# , fuzzy", "#, not-fuzzy")),
        (f'#! fuzzy\n\n{HI}msgstr "x"', "UTF-8", "Hi"),
    ],
)
def test_a_translation_is_what_msgfmt_makes_of_it(cli, body, charset, expected):
    write(body + "\n", charset)
    assert read() == compiled() == expected
    extract(cli, "x.po", ["Hi"])
    assert read() == compiled() == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (HI + r'msgstr "a\qb"', r"6: error: \q is no escape"),
        (HI + 'msgstr "a"b"', "6: error: a string must"),
        (HI + HI + 'msgstr "a"', "6: error: the entry before this line has no msgstr"),
        (HI + 'msgstr "a"\nmsgstr "b"', "7: error: this entry has no msgid"),
        (HI, "error: this entry has no msgstr"),
        (HI + '#| msgstr "a"', "6: error: this entry has no msgstr"),
    ],
)
def test_what_msgfmt_refuses_is_refused_at_its_line(cli, body, cause):
    write(body + "\n")
    Path("a.txt").write_text("Hi")
    assert cause in cli("extract", "a.txt", "-o", "x.po").err
    assert run("msgfmt", "-o", "x.mo", "x.po") == 1


@pytest.mark.parametrize("escapes", [r"Gr\374n", r"a\0b"])
def test_escapes_that_make_no_text_are_refused(cli, escapes):
    write(f'{HI}msgstr "{escapes}"')
    with pytest.raises(SetTextError, match="6: the escapes in this string are not UTF-8"):
        read()


def test_a_yarn_escape_that_was_typed_by_hand_is_mended(cli):
    write(HI + r'msgstr "\[1\]"')
    extract(cli, "x.po", ["Hi"])
    assert read() == compiled() == r"\[1\]"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "added", ["# Ask Ola", "#Ask", "#. Context: dusk", "#: notes.md:5", "#: wiki/Mill", "#, mine"]
)
@pytest.mark.parametrize("before", ['msgid ""', "#. Room", "msgctxt", "END"])
def test_a_comment_stays_wherever_it_was_put(cli, before, added, end):
    extract(cli, "x.po", ["Hi"], "--language", "de")
    text = (Path("x.po").read_text() + "END").replace(before, f"{added}\n{before}", 1)
    Path("x.po").write_text(text.removesuffix("END"), newline=end)
    for lines in (["New", "Hi"], ["New"], ["New"], ["Hi", "New"]):
        extract(cli, "x.po", lines)
        assert Path("x.po").read_bytes().count(f"{added}{end}".encode()) == 1
        assert Path("x.po").read_text().count("a.txt:") == len(lines)
    assert run("msgfmt", "--check", "-o", "x.mo", "x.po") == 0


def test_a_catalog_that_msgcat_rewrote_keeps_its_headers_and_references(cli):
    extract(cli, "x.po", ["Hi"], "--language", "de")
    text = Path("x.po").read_text().replace("#: a.txt:1", "#: notes.md:5\n#: wiki/Mill\n#: a.txt:1")
    own = '"X-Note: one\\n"\n"X-Note: two\\n"\n"No colon\\n"\n'
    Path("x.po").write_text(text.replace('"MIME', own + '"MIME'))
    assert run("msgcat", "-o", "x.po", "x.po") == 0
    extract(cli, "x.po", ["", "Hi"])
    text = Path("x.po").read_text()
    assert own in text and "#: a.txt:2\n#: notes.md:5\n#: wiki/Mill\nmsgctxt" in text


@pytest.mark.parametrize(
    ("given", "written", "tag"),
    [
        ("sr@latin", "sr@latin", "sr-latn"),
        ("sr-latn-rs", "sr_RS@latin", "sr-latn-rs"),
        ("ca@valencia", "ca@valencia", "ca-valencia"),
        ("zh-Hant-TW", "zh_Hant_TW", "zh-hant-tw"),
        ("fr_FR.UTF-8@euro", "fr_FR", "fr-fr"),
        ("es-419", "es_419", "es"),
    ],
)
def test_a_language_is_spelt_as_gettext_spells_it(cli, given, written, tag):
    extract(cli, "x.po", ["Hi"], "--language", given)
    assert f'"Language: {written}\\n"' in Path("x.po").read_text()
    assert read_catalog("x.po").language == tag
    assert cli("check", "x.po", "--against", "a.txt").status == 0


@pytest.mark.parametrize("source", ["a.txt", "a.yarn"])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("x.po", 'msgid "Hi"\nmsgstr "Hallo"\n'),
        ("x.po", 'msgctxt "menu"\nmsgid "Hi"\nmsgstr "Hallo"\n\nmsgid "Open"\nmsgstr ""\n'),
        ("x.po", 'msgctxt "Menu::Item#1"\nmsgid "Open"\nmsgstr "Auf"\n'),
        ("x.csv", "Key,Id,English(en),German(de)\nhi,1,Hi,Hallo\n"),
        ("x.csv", "id,text,de\nmenu_open,Open,Auf\n"),
        ("x.csv", "location,id,source,translation\nmain.c:1,open,Open,Auf\n"),
    ],
)
def test_another_programs_catalog_is_left_alone(cli, source, file, text):
    Path(source).write_text("Hi" if source == "a.txt" else "title: Start\n---\nHi\n===\n")
    Path(file).write_text(text)
    result = cli("extract", source, "-o", file)
    assert result.status == 2 and result.err.startswith(file) and Path(file).read_text() == text
