"""The manual's examples run, its links lead somewhere, and what is generated is fresh."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from settext import Dialogue, Script, wrap

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    runnable = r"^```(python|py|console|toml|yarn)(?: file=(\S+))?\n(.*?)^```"
    return re.findall(runnable, page.read_text("utf-8"), re.M | re.S)


def run_commands(transcript, cli):
    """Run each `$` line. The lines under it must be among its output, in that order."""
    for command, expected in re.findall(r"^\$ settext (.*)\n((?:[^$].*\n)*)", transcript, re.M):
        result = cli(*shlex.split(command))
        output = iter(result.out.replace("\\", "/").splitlines())
        assert all(line in output for line in expected.splitlines()), result.out + result.err


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_examples(page, cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {}
    for language, file_name, code in blocks(page):
        if file_name:
            (tmp_path / file_name).write_text(code, "utf-8")
            assert (
                cli("check", *(["--text", "Hi"] if "settext" in file_name else [file_name])).status
                == 0
            )
        elif language == "python":
            exec(code, names)
        elif language == "console":
            run_commands(code, cli)
        elif language == "py":
            assert code == (ROOT / "examples" / "hello.py").read_text("utf-8")


@each_page
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]


def test_generated_files_are_fresh():
    for path, content in runpy.run_path(ROOT / "tools" / "generate.py")[
        "generated_files"
    ]().items():
        assert path.read_text("utf-8") == content, "run: python tools/generate.py"


def test_the_villages_script_is_sound(cli):
    path = ROOT / "examples" / "village.toml"
    found = cli("check", path, path.with_suffix(""), "--json").json
    assert found == []
    assert "0 coins" in wrap(Script.load(path)["shop.hello"])[0].text


def test_the_string_that_the_architecture_follows():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    [text] = re.findall(r"^\|tail,Mira.*", page, re.M)
    first, second, _ = wrap(text, font="cells", width=12, height=2)
    for box in (first, second):
        assert "`{}` / `{}`".format(*box.text.split("\n")) in page
    (dialogue := Dialogue(text)).settle()
    passage = dialogue.passage
    assert f"`{passage.text}`" in page and f"event at offset {passage.marks[-1][0]}" in page
