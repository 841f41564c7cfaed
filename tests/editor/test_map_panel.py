"""The map in the editor, over HTTP and in the page."""

import sys
from xml.etree import ElementTree

import pytest
from browser import open_page, settle, write
from editing import start, type_in
from playwright.sync_api import expect

GROUP = "title: Far\nwhen: $gold > 0\n---\nRich.\n===\ntitle: Far\nwhen: always\n---\nPoor.\n===\n"


def node(title, body):
    return f"title: {title}\n---\n{body}\n==="


@pytest.fixture
def story(tmp_path):
    (tmp_path / "a.yarn").write_text(node("Start", "<<declare $gold = 0>>\nHi.\n<<jump Far>>"))
    (tmp_path / "b.yarn").write_text(GROUP)
    return tmp_path


def nodes_in(answer):
    """Return each node's texts, with the file and id that it opens."""
    return {
        " ".join(text.text.strip() for text in each.findall("{*}text")): tuple(
            answer["nodes"].get(each.get("id"), {}).values()
        )
        for each in ElementTree.fromstring(answer["svg"]).findall(".//{*}g[@class='node']")
    }


def test_it_is_of_the_whole_story_with_unsaved_edits(story):
    preview = start(story)
    assert nodes_in(preview.map({"file": "b.yarn"})) == {
        "Start ▶ start": ("a.yarn", "Start"),
        "Far ◐ partly unreached": ("b.yarn", "Far"),
    }
    typed = node("Start", "<<declare $gold = 0>>\n-> A\n    <<jump Pit>>\n-> B\n    <<jump Cave>>")
    type_in(preview, "a.yarn", "Start", f"{typed}\n{node('Pit', 'Help!')}")
    nodes = nodes_in(preview.map({"file": "b.yarn"}))
    assert (nodes["Pit"], nodes["Cave ✎ unwritten"]) == (("a.yarn", "Start"), ())


def test_a_common_line_opens_in_its_own_file(tmp_path):
    (maps := tmp_path / "Dialogues0" / "Maps").mkdir(parents=True)
    (maps / "Mill.txt").write_text("Hi.|goto,1|\nWell.|goto,-2|")
    (maps.parent / "CommonDialogue.txt").write_text("Yes.\nBye.")
    assert nodes_in(start(maps / "Mill.txt").map({})) == {
        "0 Hi. ▶ start": ("Mill.txt", "0"),
        "1 Well.": ("Mill.txt", "1"),
        "-2 Bye.": ("CommonDialogue.txt", "1"),
    }


def test_a_node_opens_by_click_or_key_and_the_map_waits_to_be_asked(
    page, serve, story, monkeypatch
):
    asked = []
    page.on("request", lambda it: it.url.endswith("/api/map") and asked.append(it))
    open_page(page, serve(story))
    assert asked == []
    page.click("#show-map")
    marked = page.locator("#map [aria-current]")
    expect(marked).to_contain_text("Start")
    page.locator("#map .node", has_text="Far").click()
    expect(page.locator("#place")).to_have_text("b.yarn, node Far")
    expect(marked).to_contain_text("Far")
    page.locator("#map .node", has_text="Start").press("Enter")
    expect(page.locator("#place")).to_have_text("a.yarn, node Start")
    settle(page)

    width = page.locator("#map svg").bounding_box()["width"]
    page.click("#map-in")
    assert page.locator("#map svg").bounding_box()["width"] > width
    write(page, node("Start", "<<declare $gold = 0>>\n<<jump Cave>>"))
    expect(page.locator("#map-status")).to_have_text("Out of date.")
    assert len(asked) == 1
    page.click("#map-update")
    expect(page.locator("#map .node", has_text="Cave")).to_contain_text("unwritten")
    expect(page.locator("#map-status")).to_be_hidden()

    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    page.click("#map-update")
    expect(page.locator("#map-error")).to_contain_text('pip install ".[map]"')
    expect(page.locator("#map-view")).to_be_hidden()
