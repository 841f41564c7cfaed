"""One server, started as an editor starts it, serves all these tests through pytest-lsp."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities


class Editor:
    """Names files from the test's own folder, and waits for each answer."""

    def __init__(self, client, run, folder):
        self.client, self.run, self.folder = client, run, folder
        self.texts, self.version = {}, 0

    def uri(self, name):
        return (self.folder / name).as_uri()

    def id(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def notify(self, method, params):
        async def send():
            self.client.protocol.notify(method, params)

        self.run(send())

    def ask(self, method, params):
        async def send():
            return await self.client.protocol.send_request_async(method, params)

        return self.run(send())

    def open(self, name, text=None):
        """With a text, the file is first saved with it."""
        if text is not None:
            self.write(name, text)
        self.type(name, (self.folder / name).read_bytes().decode())

    def type(self, name, text):
        """Give a file this text in the editor alone, and open it if need be."""
        self.version += 1
        if name in self.texts:
            file = types.VersionedTextDocumentIdentifier(self.version, self.uri(name))
            change = types.TextDocumentContentChangeWholeDocument(text)
            params = types.DidChangeTextDocumentParams(file, [change])
            self.notify(types.TEXT_DOCUMENT_DID_CHANGE, params)
        else:
            item = types.TextDocumentItem(self.uri(name), "plaintext", self.version, text)
            self.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))
        self.texts[name] = text

    def close(self, name):
        del self.texts[name]
        self.notify(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams(self.id(name)))

    def findings(self, name):
        """Return what is published for a file once all that was sent so far has been checked."""
        self.ask(types.TEXT_DOCUMENT_HOVER, types.HoverParams(self.id("-"), types.Position(0, 0)))
        self.client.diagnostics.pop(self.uri(name), None)
        self.notify(types.TEXT_DOCUMENT_DID_SAVE, types.DidSaveTextDocumentParams(self.id(name)))
        return self.published(name)

    def published(self, name, is_wanted=lambda found: True):
        async def wait():
            while (found := self.client.diagnostics.get(self.uri(name))) is None or not is_wanted(
                found
            ):
                await asyncio.sleep(0.002)
            return list(found)

        return self.run(asyncio.wait_for(wait(), 30))

    def position(self, name, before):
        """Return the position at which some text first stands, in UTF-16."""
        rows = self.texts[name][: self.texts[name].index(before)].split("\n")
        return types.Position(len(rows) - 1, len(rows[-1].encode("utf-16-le")) // 2)

    def offset(self, name, position):
        rows = self.texts[name].split("\n")
        start = rows[position.line].encode("utf-16-le")[: 2 * position.character]
        return sum(len(row) + 1 for row in rows[: position.line]) + len(start.decode("utf-16-le"))

    def text_in(self, name, range):
        return self.texts[name][self.offset(name, range.start) : self.offset(name, range.end)]

    def edited(self, name, edits):
        """Return a file's text with some `TextEdit`s."""
        text = self.texts[name]
        for edit in sorted(edits, key=lambda it: it.range.start, reverse=True):
            start, end = self.offset(name, edit.range.start), self.offset(name, edit.range.end)
            text = text[:start] + edit.new_text + text[end:]
        return text


@contextmanager
def started_server():
    """Its loop runs in a thread, since Playwright's may be running in this one."""
    with ThreadPoolExecutor(1) as thread:
        runner = asyncio.Runner()

        def run(coroutine):
            return thread.submit(runner.run, coroutine).result()

        command = [sys.executable, "-m", "settext", "lsp", "--stdio"]
        client = run(ClientServerConfig(command).start())
        try:
            params = types.InitializeParams(client_capabilities("visual-studio-code"))
            client.server_capabilities = run(client.initialize_session(params)).capabilities
            yield client, run
        finally:
            run(client.shutdown_session())
            run(client.stop())
            thread.submit(runner.close).result()


@contextmanager
def workspace(server, folder):
    editor = Editor(*server, folder)
    folders = [types.WorkspaceFolder(folder.as_uri(), "game")]

    def change(added, removed):
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        params = types.DidChangeWorkspaceFoldersParams(event)
        editor.notify(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, params)

    change(folders, [])
    yield editor
    for name in list(editor.texts):
        editor.close(name)
    change([], folders)
    assert not editor.client.messages, "the server showed an error"


@pytest.fixture(scope="session")
def language_server():
    with started_server() as server:
        yield server


@pytest.fixture
def editor(language_server, tmp_path):
    """The test's folder is the editor's workspace."""
    with workspace(language_server, tmp_path) as editor:
        yield editor


@pytest.fixture
def new_editor(tmp_path):
    """Opens one with a server of its own, which has the test's environment."""

    @contextmanager
    def opened():
        with started_server() as server, workspace(server, tmp_path) as editor:
            yield editor

    return opened
