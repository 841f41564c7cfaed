"""Under random typing, changes on disk, saves and restarts, no text is lost or misplaced."""

import random
from dataclasses import dataclass

import pytest
from editing import pick, start, type_over, use_small_pictures
from support import seeds


@dataclass(eq=False)
class Line:
    """The test knows which line is which, where the preview sees only texts."""

    text: str


def change(lines, rng, new_text):
    at, kind = rng.randrange(len(lines)), rng.choice(["add", "copy", "drop", "move", "reword"])
    if kind == "add":
        lines.insert(at, Line(rng.choice(["", "Yes.", new_text])))
    elif kind == "copy":
        lines.insert(rng.choice([at + 1, len(lines)]), Line(lines[at].text))
    elif kind == "drop" and len(lines) > 4:
        del lines[at]
    elif kind == "move" and lines[at].text not in ("", "Yes."):
        lines.insert(rng.randrange(len(lines)), lines.pop(at))
    else:
        lines[at].text = new_text


@pytest.mark.parametrize("seed", seeds(25))
def test_no_typed_text_disappears_and_no_save_changes_another_line(tmp_path, seed):
    rng, file, state = random.Random(seed), tmp_path / "a.txt", tmp_path / "state"
    lines = [Line(rng.choice(["", "", "Yes.", f"A{at}", f"B{at}", f"C{at}"])) for at in range(14)]

    def texts():
        return [line.text for line in lines]

    def write():
        (tmp_path / "a.tmp").write_text("".join(f"{text}\n" for text in texts()))
        (tmp_path / "a.tmp").replace(file)

    write()
    use_small_pictures(tmp_path)
    preview, typed, saves = start(file, state), {}, 0
    for step in range(60):
        action = rng.choice(["type", "type", "disk", "disk", "save", "restart"])
        if action == "type":
            at = rng.randrange(len(lines))
            selection = pick(preview, "", at)
            anchor = type_over(preview, selection, f"typed {step}")
            first = lines[at], lines[at].text, [it for it in lines if it.text == lines[at].text]
            typed[anchor] = f"typed {step}", *(typed[anchor][1:] if anchor in typed else first)
        elif action == "disk":
            before = texts()
            change(changed := [*lines], rng, f"disk {step}")
            # Nobody can see a line move among its equals.
            lines = changed if [line.text for line in changed] != before else lines
            write()
        elif action == "restart":
            preview = start(file, state)
        else:
            asked = {"anchor": rng.choice([*typed, ""])} if rng.random() < 0.5 else {"all": "1"}
            for anchor in preview.save(asked)["saved"]:
                text, meant, started_from, beside = typed.pop(anchor)
                if meant not in lines or meant.text != started_from:
                    # Its text went, and came back in a line that it had never stood beside.
                    meant = lines[file.read_text().splitlines().index(text)]
                    assert meant.text == started_from and meant not in beside
                meant.text, saves = text, saves + 1
            assert file.read_text().splitlines() == texts()
        drafts = preview.view({"id": "none"})["drafts"]  # With no line, nothing is drawn.
        listed = {draft["anchor"]: draft["text"] for draft in drafts}
        assert listed == {anchor: text for anchor, (text, *_) in typed.items()}
    assert saves
