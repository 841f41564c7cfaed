"""A file of either language gives the same things, from the disk or from unsaved text."""

import pytest
from editing import boxes, pick, played, start, type_in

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
    names = [name.removeprefix("Dialogues0/") for name in request.param["files"]]
    return start(tmp_path), names, request.param["ids"], request.param["slip"], paths[0]


def view(preview, file, id):
    return preview.view({"file": file, "id": id})


def found(preview, file, id):
    return [(it["code"], it["offset"]) for it in view(preview, file, id)["shown"]["findings"]]


def texts(preview, file):
    ids = [each["id"] for each in view(preview, file, "")["lines"]]
    return {id: pick(preview, file, id)["text"] for id in ids}


def test_entries_have_words_and_boxes(case):
    preview, (file, _), (first, second, _), _, _ = case
    lines = view(preview, file, first)["lines"]
    assert [each["id"] for each in lines] == [first, second] and lines[0]["text"] == "Hello, you."
    [hit] = preview.view({"query": "you"})["search"]["lines"]
    assert pick(preview, file, first)["text"][slice(*hit["range"])] == "you"
    place = f"{file}:{pick(preview, file, second)['file_line']}:3"
    [hit] = preview.view({"query": place})["search"]["lines"]
    assert (hit["id"], hit["range"][0]) == (second, 2)
    assert boxes(view(preview, file, second)) == ["Bye."]
    assert played(preview, file=file, id=second)["said"] == ["Bye."]


def test_links_cross_files_in_both_directions(case):
    preview, (file, other), (first, _, far), _, _ = case

    def ends(links):
        return [(each["label"], each["file"], each["id"]) for each in links]

    assert ends(view(preview, file, first)["shown"]["links"]) == [("Goes on to", other, far)]
    assert ends(view(preview, other, far)["shown"]["sources"]) == [("Goes on here", file, first)]


def test_an_edit_changes_only_its_own_bytes_and_counts_before_it_is_saved(case):
    preview, (file, _), (_, id, _), (old, new, at, code), path = case
    before, text = path.read_bytes(), pick(preview, file, id)["text"].replace(old, new)
    anchor = type_in(preview, file, id, text)
    assert found(preview, file, id) == [(code, text.index(at))]
    preview.discard({"anchor": anchor})
    assert found(preview, file, id) == [] and path.read_bytes() == before
    preview.save({"anchor": type_in(preview, file, id, text)})
    assert path.read_bytes() == before.replace(old.encode(), new.encode())
    assert found(preview, file, id) == [(code, text.index(at))]


def test_typed_entries_keep_their_ids_and_other_files_see_them(case):
    preview, (file, other), (first, _, far), _, _ = case
    type_in(preview, other, far, text := texts(preview, other)[far].replace("Far.", "Near\nby."))
    assert texts(preview, other) == {far: text}
    [link] = view(preview, file, first)["shown"]["links"]
    assert (link["id"], link["text"]) == (far, "Near by.")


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
    assert texts(start(path), "a.yarn") == nodes


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_a_nodes_findings_are_at_its_own_text_whatever_ends_its_lines(tmp_path, end):
    rows = ["title: Start", "---", "<<jump B>>", "===", "title: B", "---", "<<jump Lost>>", "==="]
    (path := tmp_path / "a.yarn").write_bytes(data := end.join(rows).encode())
    text = pick(preview := start(path), "a.yarn", "B")["text"]
    assert found(preview, "a.yarn", "B") == [("missing-node", text.index("Lost"))]
    preview.save({"anchor": type_in(preview, "a.yarn", "B", text.replace("Lost", "B"))})
    assert path.read_bytes() == data.replace(b"Lost", b"B")
