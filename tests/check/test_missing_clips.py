"""`check` lists the lines that have no voice clip."""

from pathlib import Path

import pytest

STORY = """title: Start
---
One. #line:a
Two. #line:b
-> Yes #line:yes
One. #shadow:a
=> Three. #line:c
===
"""
HEAD = 'msgid ""\nmsgstr "Language: de_AT\\n"\n'


@pytest.fixture
def missing(cli):
    Path("{game}").mkdir()
    Path("{game}/settext.toml").write_text('voice = "voice/{language}/{id}.ogg"')
    Path("{game}/story.yarn").write_text(STORY)

    def run(*arguments, clips=()):
        for name in clips:
            path = Path("{game}/voice", f"{name}.ogg")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        result = cli("check", *arguments, "--select", "missing-clip", "--json")
        assert result.status == 0
        return [(it["line"], "/".join(Path(it["message"]).parts[-2:])) for it in result.json]

    return run


def test_lines_but_no_options_or_shadows(missing):
    assert missing("{game}/story.yarn", clips=["en/a"]) == [(4, "en/b.ogg"), (7, "en/c.ogg")]


def test_clips_are_not_reported_as_passed_over(missing, cli):
    missing("{game}", clips=["en/a"])
    result = cli("check", "{game}")
    assert "passed over" not in result.out + result.err


def test_a_language_with_no_clips_gets_one_note(missing, cli):
    assert missing("{game}/story.yarn", clips=["de/a"]) == [(3, "en/a.ogg")]
    assert "no line has a clip in en yet" in cli("check", "{game}/story.yarn").out


def test_a_catalogs_language(missing, cli):
    Path("de.po").write_text(HEAD + '\nmsgctxt "line:a"\nmsgid "One."\nmsgstr "Eins."\n')
    arguments = "de.po", "--against", "{game}/story.yarn"
    assert missing(*arguments, clips=["en/b", "de/a", "de-AT/c"]) == [(4, "de-AT/b.ogg")]
    assert "> Two." in cli("check", *arguments, "--html", "report.html").out
    assert "A line has no voice" in Path("report.html").read_text(encoding="utf-8")


def test_settext_boxes_in_the_source_and_a_catalog(missing):
    Path("{game}/Mill.txt").write_text("One.|next|Two?|prompt,1=Yes,1=No|\nEnd.")
    found = missing("{game}/Mill.txt", clips=["en/Mill.0.1"])
    assert found == [(1, "en/Mill.0.2.ogg"), (2, "en/Mill.1.1.ogg")]
    entry = '\nmsgctxt "Mill:1#1"\nmsgid "End."\nmsgstr "Ende."\n'
    Path("de.po").write_text(HEAD + entry)
    clips = ["de/Mill.0.1", "de/Mill.0.2"]
    found = missing("de.po", "--against", "{game}/Mill.txt", clips=clips)
    assert found == [(2, "de-AT/Mill.1.1.ogg")]


def test_a_bad_pattern_is_named_with_its_place(missing, cli):
    Path("{game}/settext.toml").write_text('voice = "voice/{name}.ogg"')
    assert "settext.toml:1:10: " in (error := cli("check", "{game}/story.yarn").err)
    assert "voice must be a path with {id}" in error


def test_the_clips_path_is_relative_if_the_storys_is(missing, cli):
    clip = Path("{game}/voice/en/a.ogg")
    assert f" at {clip}" in cli("check", "{game}/story.yarn").out
    assert f" at {clip.resolve()}" in cli("check", Path("{game}/story.yarn").resolve()).out
