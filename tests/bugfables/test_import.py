"""`settext import`."""

import shutil
from importlib import resources

import pytest
from unity_files import bundle, install_game

from settext import Script, wrap

FONT = (resources.files("fontpkg_nunito") / "files" / "Nunito[wght].ttf").read_bytes()
TEXTS = [
    ("assets/data/dialogues0/commondialogue.txt", "CommonDialogue", "Größe\r\nTwo"),
    ("data/dialogues0/maps/mill", "Mill", "|goto,-1|"),
    ("data/dialogues3/maps/mill", "Mill", "あ"),
    ("data/itemdata", "ItemData", "not dialogue"),
]


def files_in(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


@pytest.mark.parametrize("kind", ["bundle", "game"])
def test_text_and_fonts_come_out_ready_to_use(cli, tmp_path, kind):
    fonts = [("BubblegumSans-Regular", 8, FONT)]
    if kind == "game":
        install_game(tmp_path / "source", TEXTS, fonts)
    else:
        (tmp_path / "source").write_bytes(bundle(TEXTS, fonts))
    assert cli("import", "source", "out") == (0, "wrote 3 text files and 1 font to out\n", "")
    out = tmp_path / "out"
    assert files_in(out) == [
        "Dialogues0/CommonDialogue.txt",
        "Dialogues0/Maps/Mill.txt",
        "Dialogues3/Maps/Mill.txt",
        "Fonts/BubblegumSans-Regular.ttf",
        "settext.toml",
    ]
    assert (out / "Dialogues0/CommonDialogue.txt").read_bytes() == "Größe\r\nTwo".encode()
    [box] = wrap(Script.load(out / "Dialogues0/Maps/Mill.txt")[0])
    assert (box.text, box.area.font.name, box.area.font.font_size) == ("Größe", "Nunito", 8)
    assert cli("check", "out").status == 0


def test_nothing_is_overwritten(cli, tmp_path):
    (tmp_path / "source").write_bytes(bundle(TEXTS))
    (tmp_path / "out/Dialogues3/Maps").mkdir(parents=True)
    (tmp_path / "out/Dialogues3/Maps/Mill.txt").write_text("mine")
    assert "exists already" in cli("import", "source", "out").err
    assert [(tmp_path / "out" / name).read_text() for name in files_in(tmp_path / "out")] == [
        "mine"
    ]


def test_nothing_is_written_outside(cli, tmp_path):
    texts = [
        ("../dialogues0/../dialogues0/x", "../../../escape", "a"),
        ("dialogues0/y", "C:\\nul", "b"),
    ]
    (tmp_path / "source").write_bytes(bundle(texts, [("/etc/font", 10, FONT)]))
    assert cli("import", "source", "a/out").status == 0
    assert [name[:6] for name in files_in(tmp_path)] == ["a/out/"] * 4 + ["source"]
    assert "has font size 10" in (tmp_path / "a/out/settext.toml").read_text()


@pytest.mark.parametrize("data", [b"", b"plain text", bundle(TEXTS)[:200], bundle([])], ids=len)
def test_what_is_no_bundle(cli, tmp_path, data):
    (tmp_path / "source").write_bytes(data)
    result = cli("import", "source", "out")
    assert result.status == 2 and result.err.startswith("source: error:")
    assert not (tmp_path / "out").exists()


MOD = [
    ("assets/mymod/items.txt", "Items", "Leaf@@A leaf.@a"),
    ("assets/mymod/maps/antbridge.txt", "antbridge", "Halt."),
    ("assets/mymod/text/testroom.bytes", "TestRoom", "Test."),
    ("assets/mymod/maps/newtown.txt", "NewTown", "Hi.|end|"),
    ("assets/mymod/maps/layout.txt", "Layout", "1,2,3"),
    ("assets/mymod/itemdata.txt", "ItemData", "1@2"),
]


@pytest.mark.parametrize(
    ("options", "folder"),
    [([], "Dialogues0"), (["--language", "de"], "Dialogues4"), (["--language", 7], "Dialogues7")],
)
def test_a_mods_files_are_known_by_their_names(cli, tmp_path, options, folder):
    (tmp_path / "source").write_bytes(bundle(MOD))
    result = cli("import", "sour*", "out", *options)
    names = ["Items", "Maps/AntBridge", "Maps/NewTown", "Maps/TestRoom"]
    assert files_in(tmp_path / "out") == [f"{folder}/{name}.txt" for name in names]
    assert (tmp_path / "out" / folder / "Maps/AntBridge.txt").read_text() == "Halt."
    assert f"4 texts in no language folder under {folder}" in result.err
    assert "passed over assets/mymod/maps/layout.txt, assets/mymod/itemdata.txt" in result.err
    assert "4 files checked: no findings" in cli("check", "out").out


def test_a_language_folder_outranks_the_option(cli, tmp_path):
    (tmp_path / "source").write_bytes(bundle([TEXTS[2], MOD[0]]))
    cli("import", "source", "out", "--language", "ru")
    assert files_in(tmp_path / "out") == ["Dialogues3/Maps/Mill.txt", "Dialogues6/Items.txt"]
    assert "no language 'fr'" in cli("import", "source", "other", "--language", "fr").err


def test_versions_of_one_file_each_keep_their_folder(cli, tmp_path):
    texts = [(f"assets/mod/{mode}/items.txt", "Items", mode) for mode in ("easy", "hard")]
    (tmp_path / "source").write_bytes(bundle(texts))
    assert cli("import", "source", "out").status == 0
    assert {name: (tmp_path / "out" / name).read_text() for name in files_in(tmp_path / "out")} == {
        "mod/easy/Dialogues0/Items.txt": "easy",
        "mod/hard/Dialogues0/Items.txt": "hard",
    }


def test_a_games_other_assets_are_left(cli, tmp_path):
    install_game(tmp_path / "source", [*TEXTS, MOD[4]], elsewhere=["prefabs/maps/antbridge"])
    assert cli("import", "source", "out").out == "wrote 3 text files and 0 fonts to out\n"


def test_loose_files_are_said_to_need_no_import(cli, game_folder):
    zipped = cli("import", shutil.make_archive("mod", "zip", game_folder), "out")
    assert zipped.status == 2 and "unzip it. Loose text files need no import" in zipped.err
    assert "need no import" in cli("import", game_folder, "out").err


def test_a_bundle_is_found_in_a_zip(cli, tmp_path):
    (tmp_path / "mod").mkdir()
    (tmp_path / "mod/texts").write_bytes(bundle(TEXTS))
    assert cli("import", shutil.make_archive("mod", "zip", "mod"), "out").status == 0
    assert "Dialogues0/Maps/Mill.txt" in files_in(tmp_path / "out")
