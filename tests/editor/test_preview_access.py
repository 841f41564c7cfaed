"""Who may ask the preview's server, and what it says to a request that makes no sense."""

import itertools
import mimetypes
import queue
import shutil
from urllib.parse import urlsplit

import pytest
from browser import open_line, open_page
from editing import pick, start
from playwright.sync_api import expect


def test_the_key_of_the_printed_address_is_needed_once(page, spawn, game_folder):
    address = spawn(game_folder, "--port", 0)
    bare = address.partition("?")[0]
    page.goto(bare)
    expect(page.locator("body")).to_contain_text("Open the whole address")
    expect(page.locator("body")).not_to_contain_text("Meadow")
    open_line(page.context.new_page(), address, "Typed.")
    spawn.stop()
    assert spawn(game_folder, "--port", urlsplit(address).port) == address
    open_page(page, bare)
    expect(page.locator("#text")).to_have_value("Typed.")


def test_a_second_preview_of_the_same_files_takes_another_port(page, serve, game_folder):
    first, second = serve(game_folder), serve(game_folder)
    assert urlsplit(first).port != urlsplit(second).port
    open_line(page, second, "Typed.")


def test_the_working_folder_may_be_replaced(page, spawn, game_folder, tmp_path):
    spawn.folder = game_folder
    open_page(page, spawn("."))
    shutil.copytree(game_folder, tmp_path / "copy")
    (tmp_path / "copy" / "AreaNames.txt").write_text("Wood")
    shutil.rmtree(game_folder)
    (tmp_path / "copy").rename(game_folder)
    expect(page.locator("#text")).to_have_value("Wood")
    expect(page.locator(".scene img")).to_have_attribute("alt", "Wood")


def test_a_key_fits_one_port_and_a_ticket_is_good_once(tmp_path, monkeypatch):
    visits = queue.Queue()
    monkeypatch.setattr("webbrowser.open", visits.put)
    preview = start(None, tmp_path, in_terminal=True)
    first = visits.get(timeout=20)
    assert preview.http.get(first).location == f"/?key={preview.key}"
    assert preview.http.get(first, buffered=True).location is None
    others = (start(None, tmp_path) for _ in range(9))
    other = next(each for each in others if each.origin != preview.origin)
    for key, status in (("", 403), ("é", 403), (other.key, 403), (preview.key, 200)):
        answer = preview.post("view", json={}, headers=preview.headers | {"Preview-Key": key})
        assert answer.status_code == status


@pytest.mark.parametrize(
    ("name", "body", "headers", "status"),
    [
        ("view", "{}", {"Host": "other.example"}, 403),
        ("view", "{}", {"Origin": "http://other.example"}, 403),
        ("view", " " * 10**7, {}, 413),
        ("view", "[1]", {}, 400),
        ("view", '{"id": 1}', {}, 400),
        ("view", "{", {}, 400),
        ("lock", "{}", {}, 404),
    ],
    ids=range(7),
)
def test_a_bad_request_is_refused(name, body, headers, status):
    preview = start(None)
    headers = preview.headers | headers
    answer = preview.post(name, data=body, content_type="application/json", headers=headers)
    assert answer.status_code == status and answer.json["error"]


@pytest.mark.filterwarnings("ignore:no font has")
def test_odd_values_break_nothing(game_folder):
    preview = start(game_folder.parent)
    sound = pick(preview, "Maps/Mill.txt", 1)
    sound = {key: sound[key] for key in ("file", "id", "language", "text")}
    fields = (*sound, "anchor", "was", "rules", "compare", "state", "query")
    for field, value in itertools.product(fields, ["\0", "\ud800", "-1", "²", "9" * 5000]):
        for name in ("edit", "view", "play", "step", "discard"):
            answer = preview.post(name, json={**sound, field: value})
            assert "settext failed" not in answer.text, (name, field, value[:9])


def test_a_file_that_is_not_open_is_not_shown(game_folder, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden words|next|")
    try:
        (game_folder / "Maps" / "Link.txt").symlink_to(secret)
    except OSError:
        pytest.skip("this system makes no links")
    preview = start(game_folder)
    for name in ("../../secret.txt", str(secret), "Maps/Link.txt"):
        view = preview.view({"file": name, "query": "hidden"})
        assert "not one of the open files" in view["errors"]["file"] and not view["search"]["total"]


def test_media_types_do_not_come_from_the_system(monkeypatch):
    mimetypes.init()
    for ending in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    preview = start(None)
    types = [
        preview.http.get(path, base_url=preview.origin, buffered=True).mimetype
        for path in ("/", "/static/page.js", "/static/style.css")
    ]
    assert types == ["text/html", "text/javascript", "text/css"]
