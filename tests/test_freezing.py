"""What goes into a frozen game, and what it says. tools/try_freezing.py freezes some for real."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image

from settext import Controls, Dialogue, Script, SetTextError, wrap
from settext.draw import Character, Theme
from settext.fonts import faces
from settext.freezing.needs import extra_modules, files_named, strings_in
from settext.layout import measure as hyphens

NUNITO = faces.packaged_font("fontpkg_nunito", "files", "Nunito[wght].ttf")
CJK = "noto_cjk_sans_jp_regular"
STORY = "title: Start\n---\nHello. #line:a\n===\n"
CATALOG = 'msgctxt "line:a"\nmsgid "Hello."\nmsgstr "{}"\n'
BITMAP_FONT = f"""info face="Tiny" size=8 unicode=1
common lineHeight=8 base=7
page id=0 file="tiny_0.png"
char id={ord("水")} x=0 y=0 width=8 height=8 xoffset=0 yoffset=0 xadvance=8 page=0
"""


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def strings(code):
    return strings_in([compile(code, "game.py", "exec")])


def shipped(folder, code):
    return {file.relative_to(folder).as_posix() for file in files_named(strings(code), folder)}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("Script.load('game.yarn')", {"game.yarn"}),
        ("Script.load('./game.yarn')", {"game.yarn"}),
        ("def f():\n  return lambda: HERE / 'story' / 'end'", {"story/end/b.yarn", "story/a.yarn"}),
        (r"Script.load('story\\end\\b.yarn')", {"story/end/b.yarn"}),
        ("Script.load('story/end/')", {"story/end/b.yarn"}),
        ("Script.load('one.yarnproject')", {"one.yarnproject", "story/a.yarn"}),
        ("box.configure(catalog=f'words/{language}.po')", {"words/ja.po", "words/de.po"}),
        ("HERE.glob('*.po')", {"words/ja.po", "words/de.po"}),
        ("LANGUAGES = {'Deutsch': ('de.po', 1)}", {"words/de.po"}),
        ("open('a.po')", set()),
        ("Script.load('lines.toml')", {"lines.toml"}),
        ("Script.load('lines.txt')", {"lines.txt"}),
        ("load('secrets.toml', 'users.csv', 'save.json', 'notes.txt')", set()),
        ("HERE.with_suffix('.toml')", {"lines.toml"}),
        ("Character(portraits={'calm': 'calm.png'})", {"art/calm.png"}),
        ("screenshot(f'{now}.png')", set()),
        ("print('Hello', '', '.', '/')", set()),
    ],
)
def test_the_files_that_a_game_names_are_shipped(tmp_path, code, expected):
    stories = "game.yarn", "story/a.yarn", "story/end/b.yarn"
    catalogs = "words/ja.po", "words/de.po", "words/de - Copy.po", "dist/game/words/ja.po"
    write(tmp_path, dict.fromkeys(stories, STORY))
    write(tmp_path, dict.fromkeys((*catalogs, "env/a.po", ".git/a.po"), CATALOG))
    write(tmp_path, {"env/pyvenv.cfg": "", "one.yarnproject": '{"sourceFiles": ["story/*.yarn"]}'})
    write(tmp_path, {"lines.toml": 'a = "|tail,Mira|Hi"', "lines.txt": "Hi|next|Bye"})
    write(tmp_path, {"secrets.toml": 'token = "abc"', "users.csv": "name,password\npip,abc\n"})
    write(tmp_path, {"save.json": "{}", "notes.txt": "To do", "art/calm.png": ""})
    assert shipped(tmp_path, code) == expected


@pytest.mark.parametrize(
    ("name", "content", "is_shipped"),
    [
        ("lines.txt", "Hi|Next|Bye", True),
        ("lines.bytes", "Hi|next|Bye", True),
        ("lines.txt", "水車|next|小屋".encode("shift_jis"), True),
        ("lines.txt", "Może już?|next|Też nie.".encode("utf-16"), True),
        ("lines.txt", "Run!|boom,3|", True),
        ("lines.txt", "Take it.|dropKey,1|", True),
        ("lines.txt", "Run!|Boom,3| Faster!|Boom,4| Duck!|Boom,5| Phew.|next|Safe.", True),
        ("lines.toml", 'start = "Hello."', True),
        ("widths.json", '{"widths": {"a": 0.3}}', True),
        ("users.txt", "pip|swordfish|2024", False),
        ("users.txt", "pip|Money1|2024", False),
        ("users.txt", "pip|Boom|swordfish", False),
        ("keys.toml", 'token = "a|b|c"', False),
        ("keys.toml", 'token = "abc"\n[season]\nstart = "May"', False),
        ("lines.toml", '# who | where | when | why\nmill = "Hi|next|Bye"', True),
    ],
)
def test_scripts_are_told_from_other_files_as_the_tools_do(tmp_path, name, content, is_shipped):
    write(tmp_path, {name: content})
    code = f"show(load('{name}'), commands={{'boom': Boom, 'dropKey': Drop}})"
    assert (name in shipped(tmp_path, code)) == is_shipped


def test_a_file_brings_those_that_it_needs(tmp_path):
    home = tmp_path / "game"
    write(tmp_path, {"outside.ttf": ""})
    write(home, {"story/a.yarn": STORY, "look/theme.toml": '[icons]\nkey = "art/key.png"'})
    settings = 'theme = "../look/theme.toml"\nfont = ["../fonts/a.ttf", "../../outside.ttf"]'
    write(home, {"story/settext.toml": settings, "look/art/key.png": "", "look/art/other.png": ""})
    write(home, {"fonts/OFL.txt": "", "fonts/unrelated.ttf": ""})
    shutil.copy(NUNITO, home / "fonts/a.ttf")
    shutil.copy(Path(NUNITO).with_name("Nunito-Italic[wght].ttf"), home / "fonts/italic.ttf")
    assert shipped(home, "load('a.yarn')") == {
        *("story/a.yarn", "story/settext.toml", "look/theme.toml", "look/art/key.png"),
        *("fonts/a.ttf", "fonts/italic.ttf", "fonts/OFL.txt"),
    }


@pytest.mark.parametrize("name", ["tiny.fnt", "tiny.xml"])
def test_a_bitmap_font_brings_its_pages(tmp_path, name):
    write(tmp_path, {name: BITMAP_FONT, "tiny_0.png": "", "hero.png": "", "keys.xml": "<a/>"})
    assert shipped(tmp_path, f"load('{name}', 'keys.xml')") == {name, "tiny_0.png"}


@pytest.mark.parametrize(
    ("code", "files", "expected"),
    [
        ("Dialogue('Hello 🙂')", {"ar.po": CATALOG.format("مرحبا")}, []),
        ("Dialogue(text, hyphenate=True)", {}, ["pyphen"]),
        ("", {"settext.toml": "hyphenate = true"}, ["pyphen"]),
        ("", {"settext.toml": "hyphenate = false"}, []),
        ("f'{language}.xlsx'", {}, ["settext.translation.formats.xlsx"]),
        ("Dialogue('こんにちは')", {}, [CJK]),
        ("", {"a.yarn": STORY.replace("Hello", "안녕")}, [CJK]),
        ("", {"ja.po": CATALOG.format("水")}, [CJK]),
        ("Dialogue('水')", {"a.fnt": BITMAP_FONT}, []),
    ],
)
def test_large_parts_are_shipped_only_when_used(tmp_path, code, files, expected):
    write(tmp_path, files)
    assert extra_modules(strings(code), [tmp_path / name for name in files], False) == expected
    assert all(map(find_spec, expected))


def test_a_game_with_its_own_cjk_font_does_not_get_ours():
    own = Path(faces.packaged_font(CJK, "NotoSansCJKjp-Regular.otf"))
    assert extra_modules({"水"}, [own], False) == []
    assert extra_modules({"水"}, [Path(NUNITO)], False) == [CJK]


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """The folder of a frozen game that was started from another."""
    write(tmp_path, {"bundle/a.yarn": STORY, "bundle/de.po": CATALOG.format("Hallo."), "cwd/x": ""})
    monkeypatch.setattr(sys, "_MEIPASS", str(tmp_path / "bundle"), raising=False)
    monkeypatch.chdir(tmp_path / "cwd")
    return tmp_path / "bundle"


def test_relative_paths_lead_to_the_frozen_games_files(bundle):
    shutil.copy(NUNITO, bundle / "mine.ttf")
    Image.new("RGB", (3, 2)).save(bundle / "key.png")
    write(bundle, {"theme.toml": '[icons]\nkey = "key.png"'})
    dialogue = Dialogue(Script.load("a.yarn")["Start"], catalog="de.po", font="mine.ttf")
    dialogue.settle()
    assert dialogue.box.text == "Hallo."
    assert Theme.load("theme.toml").icons["key"].size == (3, 2)


def test_a_relative_bleep_is_played_from_the_frozen_games_files(bundle):
    write(bundle, {"mira.wav": ""})
    theme, played = Theme(characters={"Mira": Character(bleep="mira.wav")}), []
    controls = Controls("|tail,Mira|Hello there.", theme=theme)
    controls.play_file = played.append
    controls.update(0.1)
    assert played == [str(bundle / "mira.wav")]


def test_a_file_in_the_working_folder_comes_first(bundle):
    write(Path(), {"a.yarn": STORY.replace("Start", "Modded")})
    assert list(Script.load("a.yarn")) == ["Modded"]


def test_a_file_that_was_not_frozen_says_how_to_add_it(bundle):
    for path in ("story/b.yarn", bundle / "story" / "b.yarn"):
        with pytest.raises(SetTextError, match=r'--add-data "story.b\.yarn:story"'):
            Script.load(path)
    with pytest.raises(SetTextError) as raised:
        Script.load(bundle.parent / "elsewhere.yarn")
    assert "frozen" not in str(raised.value)


def test_players_are_not_told_to_run_pip(bundle, monkeypatch):
    monkeypatch.setattr(hyphens, "find_spec", lambda name: None)
    hyphens.dictionary.cache_clear()
    with pytest.raises(SetTextError, match="frozen without it; its maker can add --hidden-import"):
        wrap("A remarkable windmill", hyphenate=True, width=3)
    assert faces.advice("水", "Han", False) == "install Noto Sans CJK"


def test_a_chosen_font_needs_no_default_one(bundle, monkeypatch):
    shutil.copy(NUNITO, bundle / "mine.ttf")
    monkeypatch.setattr(faces, "_nunito", lambda weight: None)
    assert wrap("Hello", font="mine.ttf")[0].text == "Hello"
    with pytest.raises(SetTextError, match="default font is missing; install the game again"):
        faces.with_default((), 400)


@pytest.mark.parametrize(
    ("code", "settings"),
    [
        ("DialogueBox(voice='./Voice/{language}/{id}.ogg')", {}),
        ("DialogueBox(voice=HERE / 'Voice/{language}/{id}.ogg')", {}),
        ("save('{id}.json')", {"settext.toml": 'voice = "Voice/{language}/{id}.ogg"'}),
    ],
)
def test_the_clips_that_a_pattern_matches_are_shipped(tmp_path, code, settings):
    clips = {"Voice/en/a.ogg": "", "Voice/de-AT/Mill.3.2.ogg": ""}
    others = {"Voice/en/a.wav": "", "music/en/a.ogg": "", "a.json": ""}
    write(tmp_path, clips | others | settings)
    assert shipped(tmp_path, code) == {*clips, *settings}
