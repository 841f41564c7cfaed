"""Fixtures and helpers for testing the preview as a real server with a real browser."""

import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from threading import Thread

import pytest
from editing import prepared
from playwright.sync_api import expect, sync_playwright
from support import skip_outside_ci

expect.set_options(timeout=20_000)


class Servers:
    """Calling it starts `settext preview` with those arguments, and returns its address."""

    def __init__(self, folder, home):
        self.folder, self.running = folder, []
        homes = ("XDG_STATE_HOME", "LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
        self.environment = os.environ | dict.fromkeys(homes, str(home))

    def __call__(self, *arguments):
        command = [sys.executable, "-m", "settext", "preview", *map(str, arguments)]
        server = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=self.folder, env=self.environment
        )
        self.running.append(server)
        return re.search(r"http://\S+", server.stdout.readline())[0]

    def stop(self):
        while self.running:
            with self.running.pop() as server:
                server.kill()


@pytest.fixture
def serve(tmp_path, tmp_path_factory, monkeypatch):
    """Starts `settext preview` in a thread, which saves half a second, and returns its address."""
    monkeypatch.chdir(tmp_path)
    state, servers = tmp_path_factory.mktemp("state"), []

    def start(*arguments):
        servers.append(server := prepared(arguments, state, printed := io.StringIO()))
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return re.search(r"http://\S+", printed.getvalue())[0]

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture
def spawn(tmp_path, tmp_path_factory):
    """As `serve`, but in a process, for a test that kills it or moves its working folder."""
    servers = Servers(tmp_path, tmp_path_factory.mktemp("state"))
    yield servers
    servers.stop()


def chromium_path():
    # The shell opens a page in half the time.
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="session")
def chromium():
    if (path := chromium_path()) is None:
        skip_outside_ci("no Chromium is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(chromium):
    """A tab, in which no script may fail or reach elsewhere. `page.context` opens more."""
    context = chromium.new_context(permissions=["clipboard-read", "clipboard-write"])
    faults, own = [], ("http://127.0.0.1", "data:")
    context.on("weberror", lambda fault: faults.append(fault.error.stack))
    context.on("request", lambda it: it.url.startswith(own) or faults.append(it.url))
    yield context.new_page()
    context.close()
    assert faults == []


def expect_boxes(page, *texts):
    for index, text in enumerate(texts):
        expect(page.locator(".scene img").nth(index)).to_have_attribute("alt", text)
    expect(page.locator(".scene img")).to_have_count(len(texts))


def settle(page):
    """Wait until the page shows the answer to all that was done in it."""
    expect(page.locator("#panes")).to_have_attribute("aria-busy", "false")


def open_page(page, address):
    page.goto(address)
    settle(page)


def write(page, text):
    page.fill("#text", text)
    settle(page)


def open_line(page, address, text):
    """Open the first line, and type a text in place of it."""
    open_page(page, address)
    write(page, text)


def pick(page, index):
    page.click(f"#line-{index}")
    settle(page)


@contextmanager
def held(page, name):
    """Keep the page's requests of one kind from the server, until the block ends."""
    waiting, is_holding = [], True
    page.route(f"**/api/{name}", lambda it: waiting.append(it) if is_holding else it.continue_())
    yield
    is_holding = False
    for route in waiting:
        route.continue_()


def save_by_rename(path, text):
    """Save as many editors do: a new file, moved over the old one."""
    path.with_suffix(".tmp").write_bytes(text.encode())
    path.with_suffix(".tmp").replace(path)
