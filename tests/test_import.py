"""`settext import`."""

from pathlib import Path

import pytest
from unity_files import bundle, install_game

from settext import Script, wrap
from settext.fonts.faces import packaged_font

FONT = Path(packaged_font("fontpkg_nunito", "files", "Nunito[wght].ttf")).read_bytes()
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
