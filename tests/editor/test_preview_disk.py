"""The preview sees each change on disk, says what is wrong at its cause, and mends itself."""

import os
import shutil
from pathlib import Path

import fontpkg
import pytest
from editing import boxes, drafts_of, pick, start, type_in
from PIL import Image

MOD = Path(__file__).parents[2] / "examples" / "mod"


def picture(preview):
    return preview.view({})["shown"]["panes"][0]["boxes"][0]["image"]


def test_a_change_that_leaves_the_same_stamp(tmp_path, monkeypatch):
    (file := tmp_path / "a.txt").write_text("one")
    stamp, stat = os.stat(file), os.stat
    monkeypatch.setattr(
        os, "stat", lambda it, **more: stamp if it == str(file) else stat(it, **more)
    )
    monkeypatch.setattr("time.time_ns", lambda: stamp.st_mtime_ns)
    preview = start(file)
    assert pick(preview)["text"] == "one"
    file.write_text("two")
    assert pick(preview)["text"] == "two"


def test_only_what_matters_is_a_change(game_folder, tmp_path):
    (alone := tmp_path / "a.txt").write_text("one")
    previews = [start(game_folder), start(alone)]
    revisions = [each.view({})["revision"] for each in previews]
    for name in (".Items.txt.swp", "Items.txt~", "Items.txt.tmp", "#Items.txt#"):
        (game_folder / name).write_text("|next|")
    (tmp_path / "b.txt").write_text("|next|")
    assert [each.revision({})["revision"] for each in previews] == revisions


def test_files_come_and_go(game_folder):
    preview, maps = start(game_folder.parent), game_folder / "Maps"
    selection = pick(preview, "Maps/Mill.txt", 2)
    (maps / "Mill.txt").unlink()
    (maps / "New.txt").write_text("Hi.|next|")
    for asked in ({"anchor": selection["anchor"]}, {"file": "Maps/Mill.txt"}):
        view = preview.view(asked)
        assert (view["file"], view["lines"], view["selection"]) == (None, [], None)
        assert "Mill.txt" in view["errors"]["file"]
    assert "Maps/New.txt" in [each["name"] for each in view["files"]]
    (maps / "New.txt").write_text("")
    assert preview.view({"file": "Maps/New.txt"})["errors"]["file"] == "Maps/New.txt is empty."


def test_a_new_file_joins_a_story(tmp_path):
    (tmp_path / "tale" / "far").mkdir(parents=True)
    (project := tmp_path / "tale" / "p.yarnproject").write_text("{}")
    (tmp_path / "tale" / "a.yarn").write_text("title: A\n---\n<<jump B>>\n===\n")
    preview = start(project)
    assert boxes(preview.view({})) == []
    (tmp_path / "tale" / "far" / "b.yarn").write_text("title: B\n---\nHere.\n===\n")
    assert boxes(preview.view({})) == ["Here."]


def test_the_opened_folder_is_gone_for_a_while_and_replaced(game_folder, tmp_path):
    preview = start(game_folder.parent)
    anchor = type_in(preview, "AreaNames.txt", 0, "typed")
    moved = game_folder.parent.rename(tmp_path / "moved")
    view = preview.view({"anchor": anchor})
    assert view["errors"]["file"] and (view["files"], view["selection"]["text"]) == ([], "typed")
    shutil.copytree(moved, game_folder.parent)
    assert drafts_of(preview) == [("AreaNames.txt", "0", "typed", "edited")]
    (game_folder / "AreaNames.txt").write_text("Wood\nMeadow")
    assert drafts_of(preview) == [("AreaNames.txt", "1", "typed", "edited")]


@pytest.mark.parametrize("opened", ["", "a.txt"])
@pytest.mark.parametrize(
    ("name", "broken", "cause"),
    [
        ("settext.toml", b"width = ", "settext.toml"),
        ("settext.toml", b"base = 'nowhere'", "base must be"),
        ("settext.toml", b"theme = 'theme.toml'\nfont = 'none.ttf'", "none.ttf"),
        ("theme.toml", b"[", "theme.toml"),
        ("a.txt", b"One.|next|\xff", "0xFF is not UTF-8"),
    ],
)
def test_a_broken_file_is_named_and_mends(tmp_path, opened, name, broken, cause):
    sound = {"settext.toml": "theme = 'theme.toml'", "theme.toml": "", "a.txt": "One.|next|"}
    for each, text in sound.items():
        (tmp_path / each).write_text(text)
    preview = start(tmp_path / opened)
    anchor = type_in(preview, "a.txt", 0, "Typed.")
    (tmp_path / name).write_bytes(broken)
    view = preview.view({"anchor": anchor})
    assert cause in view["errors"]["file"] and view["selection"]["text"] == "Typed."
    (tmp_path / name).write_text(sound[name])
    view = preview.view({"anchor": anchor})
    assert boxes(view) == ["Typed."] and not any(view["errors"].values())


def test_new_settings_a_picture_and_a_font_are_seen(tmp_path):
    (tmp_path / "a.toml").write_text('start = "|tail,odo|One."')
    preview = start(tmp_path / "a.toml")
    pictures = [picture(preview)]
    Image.new("RGB", (32, 32), "red").save(tmp_path / "odo.png")
    (tmp_path / "theme.toml").write_text('[characters.odo.portraits]\nplain = "odo.png"')
    (tmp_path / "font.json").write_text('{"widths": {}}')
    shutil.copy(fontpkg.path("Nunito"), tmp_path / "font.ttf")
    (tmp_path / "settext.toml").write_text("theme = 'theme.toml'\nfont = 'font.ttf'")
    pictures.append(picture(preview))
    Image.new("RGB", (32, 32), "blue").save(tmp_path / "odo.png")
    assert len({*pictures, picture(preview)}) == 3
    (tmp_path / "font.json").replace(tmp_path / "font.ttf")
    assert "no TrueType" in preview.view({})["errors"]["file"]


def test_the_base_and_the_source_are_watched(game_folder, tmp_path):
    (mod := tmp_path / "mod").mkdir()
    (mod / "Mill.txt").write_text("Nowy.|goto,-1|")
    (source := tmp_path / "source.txt").write_text("Old.")
    preview = start(mod, against=source, base=game_folder)
    preview.view({"compare": "source"})
    (game_folder / "CommonDialogue.txt").write_text("Based.")
    assert boxes(preview.view({}))[-1].endswith("Based.")
    source.write_text("Newer.")
    assert boxes(preview.view({"compare": "source"})) == ["Newer."]


@pytest.mark.parametrize("against", [MOD / "Dialogues0", MOD])
def test_it_opens_on_the_translation(against):
    view = start(MOD, against=against).view({"compare": "source"})
    assert [each["label"] for each in view["languages"]] == ["English (en)", "German (de)"]
    assert view["layouts"] == []
    assert view["language"] == "de" and view["saving"]["allowed"]
    titles = [each["title"] for each in view["shown"]["panes"]]
    assert titles == ["Source: game rules, en", "Translation: game rules, de"]


def test_a_change_of_language_keeps_the_file_and_id(game_folder):
    (german := game_folder.with_name("Dialogues4") / "maps").mkdir(parents=True)
    (german / "mill.bytes").write_text("Null.|next|\nEins.")
    preview = start(game_folder.parent)

    def in_german(file, id):
        return preview.view({"anchor": pick(preview, file, id)["anchor"], "language": "de"})

    assert in_german("Maps/Mill.txt", 1)["selection"]["text"] == "Eins."
    for file, id, cause in (("Maps/Mill.txt", 2, "has no id 2"), ("Items.txt", 0, "no Items.txt")):
        view = in_german(file, id)
        assert cause in view["errors"]["language"] and view["shown"] is None


def test_the_language_flag_picks_a_folder_or_names_the_words(tmp_path):
    def title(preview, **inputs):
        return preview.view(inputs)["shown"]["panes"][0]["title"]

    assert title(start(MOD, language="de")) == "game rules, de"
    assert title(start(MOD, language="de"), language="en") == "game rules, en"
    polish = start(MOD, slot="0", language="pl")
    assert [title(polish, language=it) for it in ("en", "de")] == [
        "game rules, pl",
        "game rules, de",
    ]
    assert "no folder for 'ru'" in start(MOD, language="ru").view({})["notices"][0]
    (tmp_path / "a.toml").write_text('start = "Hej."')
    loose = start(tmp_path / "a.toml", language="pl")
    assert loose.view({})["languages"] == [] and title(loose, language="de") == "fit rules, pl"


@pytest.mark.parametrize("name", ["#2.yarn", "~end.yarn"])
def test_a_new_story_is_noticed_though_its_name_starts_like_a_scratch_files(tmp_path, name):
    (tmp_path / "a.yarn").write_text("title: A\n---\nHi\n===")
    preview = start(tmp_path)
    (tmp_path / name).write_text("title: B\n---\nHi\n===")
    assert name in [each["name"] for each in preview.view({})["files"]]
