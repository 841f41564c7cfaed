"""Fixtures and helpers for testing the preview as a real server with a real browser."""

import io
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, nullcontext
from threading import Thread
from unittest.mock import patch

import pytest
from editing import prepared
from playwright.sync_api import expect, sync_playwright
from support import skip_outside_ci

expect.set_options(timeout=20_000)

# The page stores what is unsent as it is left, so this has to come after its own listener.
FORGET = "localStorage.clear(); addEventListener('pagehide', () => sessionStorage.clear())"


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


class Threads:
    """As `Servers`, in threads of this process, which saves half a second each."""

    def __init__(self, state, listening=None):
        self.state, self.listening, self.running = state, listening, []

    def __call__(self, *arguments):
        printed, is_first = io.StringIO(), self.listening and not self.running
        with patch("socket.create_server", self._socket) if is_first else nullcontext():
            self.running.append(server := prepared(arguments, self.state, printed))
        server.app = with_cached_files(server.app)
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return re.search(r"http://\S+", printed.getvalue())[0]

    def _socket(self, address):
        return self.listening.dup()

    def stop(self):
        while self.running:
            (server := self.running.pop()).shutdown()
            server.server_close()


def with_cached_files(app):
    """Let the browser keep the page's scripts. Fetching them is most of the work of opening it."""

    def answer(environ, start_response):
        def start(status, headers):
            if environ["PATH_INFO"].startswith("/static/"):
                headers = [*(dict(headers) | {"Cache-Control": "max-age=3600"}).items()]
            return start_response(status, headers)

        return app(environ, start)

    return answer


@pytest.fixture(scope="session")
def listening():
    """One port for test after test, since a browser's cache goes by the address."""
    with socket.create_server(("127.0.0.1", 0)) as bound:
        yield bound


@pytest.fixture
def serve(tmp_path, state_home, listening, monkeypatch):
    """Starts `settext preview` with some arguments, and returns its address."""
    monkeypatch.chdir(tmp_path)
    yield (servers := Threads(state_home.parent, listening))
    servers.stop()


@pytest.fixture
def restartable(tmp_path, state_home, monkeypatch):
    """As `serve`, on the port that the command chooses, for a test that calls its `stop`."""
    monkeypatch.chdir(tmp_path)
    yield (servers := Threads(state_home.parent))
    servers.stop()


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
    """One profile of one browser, which notes in `faults` what no page may do."""
    if (path := chromium_path()) is None:
        skip_outside_ci("no Chromium is on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        faults, own = [], ("http://127.0.0.1", "data:")
        context.on("weberror", lambda fault: faults.append(fault.error.stack))
        context.on("request", lambda it: it.url.startswith(own) or faults.append(it.url))
        context.faults = faults
        yield context
        browser.close()


@pytest.fixture
def page(chromium, serve, restartable):
    """A tab, in which no script may fail or reach elsewhere. `page.context` opens more.

    A new tab is a new process, so the next test gets the same, unless this one has altered it.
    """
    page = chromium.pages[0] if chromium.pages else chromium.new_page()
    altering = [(page, "on"), (page, "route"), (page, "set_viewport_size"), (page, "go_back")]
    with ExitStack() as stack:
        spies = [
            stack.enter_context(patch.object(owner, name, wraps=getattr(owner, name)))
            for owner, name in [*altering, (chromium, "new_cdp_session")]
        ]
        yield page
    is_kept = not any(spy.called for spy in spies) and len(chromium.pages) == 1
    for tab in chromium.pages:
        if tab.url.startswith("http"):
            tab.evaluate(FORGET)
        if is_kept:
            tab.goto("about:blank")
        else:
            tab.close()
    faults, chromium.faults[:] = [*chromium.faults], []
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
