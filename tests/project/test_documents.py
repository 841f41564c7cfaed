"""A file of either language gives the same things, from the disk or from unsaved text."""

from pathlib import Path

import pytest

from settext.core.source import Place
from settext.project.document import document_of
from settext.project.project import Project

YARN = "title: {}\r\n---\r\n{}\r\n===\r\n"
SETTEXT = {
    "files": {
        "Dialogues0/Maps/Mill.txt": "Hello, |color,1|you|color,0|.|goto,-1|\r\nBye.|end|\r\n",
        "Dialogues0/CommonDialogue.txt": "Far.|end|\r\n",
    },
    "ids": ["0", "1", "0"],
    "slip": ("Bye.", "Bye.|nxt|", "|nxt", "unknown-command"),
}
STORY = {
    "files": {
        "a.yarn": YARN.format("Start", "Hello, [b]you[/b].\r\n<<jump Far>>")
        + YARN.format("End", "Bye."),
        "b.yarn": YARN.format("Far", "Far.\r\n<<jump End>>"),
    },
    "ids": ["Start", "End", "Far"],
    "slip": ("Bye.", "<<jump Lost>>", "Lost", "missing-node"),
}


@pytest.fixture(params=[SETTEXT, STORY], ids=["settext", "yarn"])
def case(request, tmp_path):
    paths = [tmp_path / name for name in request.param["files"]]
    for path, text in zip(paths, request.param["files"].values(), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return Project([tmp_path]), paths, request.param["ids"], request.param["slip"]


def test_entries_have_words_and_boxes(case):
    project, (path, _), (first, second, _), _ = case
    document = document_of(project, path)
    assert list(document.entries) == [first, second]
    words = document.words(text := document.texts[first])
    assert words.start == "Hello, you." and text[slice(*words.range_of(7, 10))] == "you"
    assert document.entry_at(Place(str(path), document.entries[second].line, 3)) == (second, 2)
    [playable] = document.playables(second, [])
    (dialogue := playable.start()).skip()
    assert dialogue.box.text == "Bye."


def test_links_cross_files_in_both_directions(case):
    project, (path, other), (first, _, far), _ = case

    def ends(links):
        return [(each.label, Path(each.document.path), each.id) for each in links]

    assert ends(document_of(project, path).links_from(first)) == [("Goes on to", other, far)]
    assert ends(document_of(project, other).links_to(far)) == [("Goes on here", path, first)]


def test_an_edit_changes_only_its_own_bytes_and_counts_before_it_is_saved(case):
    project, (path, _), (_, id, _), (old, new, at, code) = case
    saved, before = document_of(project, path), path.read_bytes()
    edits = {id: saved.texts[id].replace(old, new)}
    data = saved.bytes_with(edits)
    assert data == before.replace(old.encode(), new.encode())
    for text in saved.text_with(edits), data.decode():
        edited = document_of(project.with_unsaved({path: text}), path)
        found = [(each.finding.rule.code, each.offset) for each in edited.findings(id)]
        assert found == [(code, edits[id].index(at))]
    assert list(saved.findings(id)) == [] and path.read_bytes() == before


def test_typed_entries_keep_their_ids_and_other_files_see_them(case):
    project, (path, other), (first, _, far), _ = case
    saved = document_of(project, other)
    edits = {far: saved.texts[far].replace("Far.", "Near\nby.")}
    unsaved = project.with_unsaved({other: saved.text_with(edits)})
    assert document_of(unsaved, other).as_typed(saved, edits).texts == edits
    [link] = document_of(unsaved, path).links_from(first)
    assert link.id == far and link.document.words(link.document.texts[far]).start == "Near by."


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("", {"(no title)": ""}),
        ("\n// Why\ntitle: A\n---\n===\n\n", {"A": "// Why\ntitle: A\n---\n==="}),
        ("title: A\n===\ntitle: A // Twin\n", {"A": "title: A\n===", "A (2)": "title: A // Twin"}),
        ("title: A\n---\ntitle: B\n---\n===", {"A": "title: A\n---\ntitle: B\n---\n==="}),
        ("title: A\n===\n// End\n", {"A": "title: A\n===", "(no title)": "// End"}),
    ],
)
def test_every_line_of_a_yarn_file_is_in_some_node(tmp_path, text, nodes):
    (path := tmp_path / "a.yarn").write_text(text, newline="\n")
    assert document_of(Project([path]), path).texts == nodes


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_a_nodes_findings_are_at_its_own_text_whatever_ends_its_lines(tmp_path, end):
    rows = ["title: Start", "---", "<<jump B>>", "===", "title: B", "---", "<<jump Lost>>", "==="]
    (path := tmp_path / "a.yarn").write_bytes(data := end.join(rows).encode())
    document = document_of(Project([path]), path)
    text = document.texts["B"]
    assert [each.offset for each in document.findings("B")] == [text.index("Lost")]
    assert document.bytes_with({"B": text.replace("Lost", "B")}) == data.replace(b"Lost", b"B")
