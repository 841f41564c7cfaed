"""The preview, as a real server with a real browser."""

import http.client
import json
import mimetypes
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from support import skip_outside_ci

from settext.draw.pictures import image_painter
from settext.preview.editing import EditedLine
from settext.preview.server import Preview, create_app
from settext.preview.workspace import Workspace

WIDE = "We waited by the water until extraordinarily overwhelming numbers of moths came."

expect.set_options(timeout=20_000)


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "settext", "preview", *map(str, arguments)]
            server = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path)
            )
            stack.callback(server.kill)
            return re.search(r"http://\S+", server.stdout.readline())[0]

        yield start


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if path is None:
        skip_outside_ci("no Chromium is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "request",
        lambda request: (
            request.url.startswith(("http://127.0.0.1", "data:")) or faults.append(request)
        ),
    )
    yield page
    page.close()
    assert faults == []


def expect_boxes(page, *texts):
    for index, text in enumerate(texts):
        expect(page.locator(".scene img").nth(index)).to_have_attribute("alt", text)
    expect(page.locator(".scene img")).to_have_count(len(texts))


def open_line(page, address, text):
    page.goto(address)
    expect(page.locator("#text")).not_to_have_value("")
    page.fill("#text", text)


def test_typing_shows_boxes_findings_and_a_fix(page, serve):
    open_line(page, serve(), "One|next|Two |nxt|")
    expect(page.locator(".message")).to_contain_text("did you mean 'next'")
    expect(page.locator("#marks .error")).to_have_text("|nxt|")
    page.fill("#text", WIDE)
    expect(page.locator("#findings")).to_contain_text("too-wide")
    page.select_option("#compare", "rules")
    expect(page.locator(".pane h3")).to_have_text(["game rules, en", "fit rules, en"])
    page.click("#try")
    expect(page.locator("#findings")).to_have_text("None.")
    assert "|line|" in page.input_value("#text")


def test_playing_by_keys_and_buttons(page, serve):
    open_line(page, serve(), "One|next|Two|prompt,yesno,1,2|")
    page.keyboard.press("Control+Enter")
    spoken = page.locator("#spoken")
    for key, text in [(None, "One"), ("Enter", "Two"), ("ArrowLeft", "One")]:
        if key:
            page.keyboard.press(key)
        expect(spoken).to_have_text(text)
    expect(page.locator("#status")).to_have_text("History: 1 / 2.")
    assert page.evaluate("canvas.getContext('2d').getImageData(300, 150, 1, 1).data[3]") == 255
    page.click("#confirm")
    page.click("#options >> text=No")
    expect(spoken).to_contain_text("Copper it was!")


def test_state_and_language(page, serve):
    open_line(page, serve(), "|string,0|: |currency,var,0|")
    page.fill("#state", "string.0=Mira\nvar.0=3")
    page.select_option("#language", "ru")
    expect_boxes(page, "Mira: 3 ягоды")
    page.fill("#state", "var.0=many")
    expect(page.locator("#error")).to_contain_text("must be a whole number")


def test_search_links_and_saving_a_file(page, serve, game_folder):
    page.goto(serve(game_folder.parent))
    page.fill("#search", "MILL T")
    expect(page.locator("#lines.hits li")).to_have_count(1)
    page.press("#search", "ArrowDown")
    expect(page.locator("#place")).to_have_text("Maps/Mill.txt, line 2")
    page.click("#links >> text=Goes on to")
    expect(page.locator("#text")).to_have_value("Common one.|goto,-1|")
    page.go_back()
    expect(page.locator("#place")).to_have_text("Maps/Mill.txt, line 2")

    # As many editors save: a new file, moved over the old one.
    (game_folder / "Maps" / "draft.tmp").write_text("a\nb\nEdited.")
    (game_folder / "Maps" / "draft.tmp").replace(game_folder / "Maps" / "Mill.txt")
    expect_boxes(page, "Edited.")
    expect(page.locator("#place")).to_have_text("Maps/Mill.txt, line 2")


def test_a_translators_slips_show_at_their_lines(tmp_path):
    (tmp_path / "en.txt").write_text("Hi.|goto,2|\nSo.|minibubble,@Yes.,-4|\nBye.|end|")
    (tmp_path / "pl.txt").write_text("Hej.|goto,2|\n\nNo.|minibubble,@No, tak.,-4|\nBye.|end|")
    workspace = Workspace(tmp_path / "pl.txt", str(tmp_path / "en.txt"), None, {})

    def findings(line, **typed):
        edited = EditedLine(workspace, {"file": "pl.txt", "line": str(line), **typed})
        found = edited.describe(image_painter())["findings"]
        return [(each["offset"], each["message"][:20]) for each in found]

    assert findings(0) == []
    assert findings(1) == [(0, "this line is not in ")]
    assert findings(2) == [(18, "this comma cuts the ")]
    assert findings(2, text="No.|minibubble,@No} tak.,-4|") == []
    assert findings(3) == [(0, "'Bye.' is as in the ")]


def test_source_beside_translation(page, serve, tmp_path):
    (tmp_path / "en.txt").write_text("Hello|flag,1,true|")
    (tmp_path / "de.txt").write_text("Hallo")
    page.goto(serve("de.txt", "--against", "en.txt"))
    expect(page.locator("#findings")).to_contain_text("translation-mismatch")
    page.select_option("#compare", "source")
    expect_boxes(page, "Hello", "Hallo")
    assert (tmp_path / "de.txt").read_text() == "Hallo"


def test_text_stays_text_even_in_a_narrow_window(page, serve, tmp_path):
    name = "a&amp;'b.txt" if sys.platform == "win32" else "<img src=x>&amp;\"'.txt"
    text = '<script>document.title=1</script><b>&lt;"|<i>|'
    (tmp_path / name).write_text(text)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve(name))
    expect(page.locator("#findings")).to_contain_text("'<i>' is not a command")
    expect(page.locator("#place")).to_have_text(f"{name}, line 0")
    expect(page.locator("#lines li")).to_have_text("0" + text)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def send(address, path="/api/lines", body=None, **headers):
    connection = http.client.HTTPConnection(address.split("/")[2])
    method = "GET" if body is None else "POST"
    connection.request(
        method, path, body and json.dumps(body), {"Content-Type": "application/json", **headers}
    )
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_the_server_refuses_what_is_not_its_own(serve, game_folder, tmp_path):
    (tmp_path / "secret.txt").write_text("hidden words")
    if sys.platform != "win32":
        (game_folder / "Maps" / "Link.txt").symlink_to(tmp_path / "secret.txt")
    address = serve(game_folder)
    mill = {"file": "Maps/Mill.txt"}
    assert address.startswith("http://127.0.0.1:") and "Mill zero" in send(address, body=mill)[1]
    assert send(address, body=mill, Host="other.example")[0] == 403
    assert send(address, body=mill, Origin="http://other.example")[0] == 403
    assert send(address, body=mill, **{"Content-Length": str(10**9)})[0] == 413
    assert send(address, body=[1])[0] == 400
    assert send(address, "/static/../server.py")[0] == 404
    for name in ("../../secret.txt", str(tmp_path / "secret.txt"), "Maps/Link.txt"):
        assert "not one of the open files" in send(address, body={"file": name})[1]
    assert "hidden" not in send(address, "/api/search", {"query": "hidden"})[1]


def test_media_types_do_not_come_from_the_system(monkeypatch):
    mimetypes.init()
    for ending in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    client = create_app(Preview(lambda: Workspace(None, None, None, {}))).test_client()
    types = [
        client.get(path, headers={"Host": "localhost:80"}, buffered=True).mimetype
        for path in ("/", "/static/page.js", "/static/style.css")
    ]
    assert types == ["text/html", "text/javascript", "text/css"]


def test_a_tattle_is_shown_in_battle(serve, tmp_path):
    words = " ".join(["The old mill wheel turns all day."] * 2)
    (tmp_path / "EnemyTattle.txt").write_text(f"Moth@Pages@a|battlesize,0.5,0.5||line|{words}")
    address, row = serve("EnemyTattle.txt"), {"file": "EnemyTattle.txt", "line": "0"}
    (pane,) = json.loads(send(address, "/api/view", row)[1])["panes"]
    assert [box["text"] for box in pane["boxes"]] == [f"a\n{words}"]


def test_edits_outlast_a_change_of_language_and_settings_are_watched(page, serve, game_folder):
    german = game_folder.with_name("Dialogues4")
    german.mkdir()
    (german / "AreaNames.txt").write_text("Wiese")
    settings = game_folder.parents[1] / "settext.toml"
    settings.write_text("")
    open_line(page, serve(game_folder.parent), "a\nb")
    expect(page.locator("#error")).to_contain_text("would shift the id")
    page.fill("#text", "Edited")
    for language, text in (("de", "Wiese"), ("en", "Edited")):
        page.select_option("#language", language)
        expect(page.locator("#text")).to_have_value(text)
    settings.write_text('rules = "fit"')
    expect(page.locator(".pane h3")).to_have_text("fit rules, en")


def test_a_story_is_edited_played_and_followed(page, serve, tmp_path):
    start = "title: Start\n---\nOdo: Well?\n-> Buy <<if false>>\n-> Go\n    <<jump Road>>\n==="
    (tmp_path / "a.yarn").write_text(f"{start}\ntitle: Road\n---\nAway.\n===\n")
    page.goto(serve("a.yarn"))
    expect(page.locator("#text")).to_have_value(start)
    page.click("#play")
    expect(page.locator("#options button:disabled")).to_have_text("Buy")
    page.click("#options button:enabled")
    expect(page.locator("#spoken")).to_have_text("Away.")
    page.fill("#text", start.replace("Well?", "Well[/b]"))
    expect(page.locator("#findings")).to_contain_text("bad-markup")
    page.click("#links button")
    expect(page.locator("#place")).to_have_text("a.yarn, node Road")
