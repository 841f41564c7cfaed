"""The preview's server on a whole game, without the browser. Nothing is saved."""

import itertools
import json
import os
import tempfile
import threading
import weakref
from pathlib import Path

REQUESTS = 20


def _preview(game):
    from settext.editor.api import Preview
    from settext.editor.workspace import Snapshots, WorkspaceRequest

    drafts = tempfile.TemporaryDirectory()
    snapshots = Snapshots(game, WorkspaceRequest())
    preview = Preview(snapshots, Path(drafts.name), True)
    return preview, drafts


def _typing(game, is_wanted):
    """Type at the end of the middle line of the longest file that is wanted."""
    preview, drafts = _preview(game)
    names = [
        each["name"] for each in preview.answer("view", {})["files"] if is_wanted(each["name"])
    ]
    workspace = preview.snapshots.last
    language = workspace.default_language
    name = max(names, key=lambda each: len(workspace.saved.document(each, language).texts))
    middle = str(len(workspace.saved.document(name, language).texts) // 2)
    selection = preview.answer("view", {"file": name, "id": middle})["selection"]
    asked = {"anchor": selection["anchor"]}
    texts = itertools.accumulate(itertools.cycle(" more words"), initial=selection["text"])
    edits = itertools.pairwise(texts)

    def work(drafts=drafts):
        for was, text in itertools.islice(edits, REQUESTS):
            preview.answer("edit", {**asked, "was": was, "text": text})
            assert preview.answer("view", asked)["shown"]["panes"][0]["boxes"]

    return work


def keystroke_in_map(game):
    return _typing(game, lambda name: name.startswith("Maps/"))


def keystroke_in_common(game):
    return _typing(game, lambda name: name.startswith("CommonDialogue"))


def idle_poll(game):
    preview, drafts = _preview(game)
    preview.answer("view", {"query": "reads every file"})

    def work(drafts=drafts):
        for _ in range(REQUESTS):
            preview.answer("revision", {})

    return work


def full_check(game):
    from settext.check.checker import CheckRun
    from settext.project.project import Project

    def work():
        project, checks = Project([game]), CheckRun()
        for path in project.files:
            checks.check(project.setup(path))
        checks.findings()

    return work


def recheck(game):
    """Edit the longest map's middle line, and find the faults of all lines that this can affect.

    Those are the lines that follow it, or follow any line that leads to it.
    """
    from settext.project.document import document_of
    from settext.project.project import Project
    from settext.script.links import link_graph

    project = Project([game])
    maps = [path for path in project.files if path.parent.name == "Maps"]
    path = max(maps, key=lambda each: len(project.script(each)))
    lines = [project.script(path)[each] for each in project.script(path)]
    middle = len(lines) // 2
    list(document_of(project, path).findings(str(middle)))
    endings = (f" {number}" for number in itertools.count())

    def work():
        for ending in itertools.islice(endings, REQUESTS):
            text = "\n".join([*lines[:middle], lines[middle] + ending, *lines[middle + 1 :]])
            edited = project.with_unsaved({path: text})
            script = edited.script(path)
            graph = link_graph(script, edited.setup(path).binder)
            affected = graph.reached_from(graph.reaching([script.source(middle)]))
            for file, own in itertools.groupby(affected, lambda line: line.path):
                document = document_of(edited, Path(file))
                for line in own:
                    list(document.findings(str(line.line - 1)))

    return work


def lsp_keystroke(game):
    """Make that edit as an editor does, and wait for all the file's findings.

    The server runs in this process, so that its time counts, and is reached through pipes.
    """
    from settext.cli.lsp import serve

    path = max(game.absolute().rglob("Maps/*"), key=lambda each: each.read_bytes().count(b"\n"))
    lines = path.read_text("utf-8-sig").split("\n")
    file, middle, numbers = {"uri": path.as_uri()}, len(lines) // 2, itertools.count()
    (its_input, requests), (answers, its_output) = (
        map(open, os.pipe(), ("rb", "wb")) for _ in range(2)
    )
    (server := threading.Thread(target=serve, args=(its_input, its_output))).start()

    def send(method, params, *, is_request=False):
        id = {"id": next(numbers)} if is_request else {}
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}).encode()
        requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        requests.flush()
        length = int(b"".join(iter(answers.readline, b"\r\n")).split()[1])
        return json.loads(answers.read(length))

    send("initialize", {"capabilities": {}}, is_request=True)
    opened = {**file, "languageId": "", "version": 0, "text": "\n".join(lines)}
    send("textDocument/didOpen", {"textDocument": opened})

    def work():
        for number in itertools.islice(numbers, REQUESTS):
            text = "\n".join([*lines[:middle], f"{lines[middle]} {number}", *lines[middle + 1 :]])
            change = {
                "textDocument": {**file, "version": number},
                "contentChanges": [{"text": text}],
            }
            assert send("textDocument/didChange", change)["params"]["version"] == number

    weakref.finalize(work, lambda: (requests.close(), server.join()))
    return work
