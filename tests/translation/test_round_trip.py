"""The sample game goes out to each kind of catalog and comes back, and plays as it did."""

import csv
from pathlib import Path

import openpyxl
import polib
from pseudo import pseudo
from support import SHARE, play_through

from settext import Dialogue, Script, State
from settext.translation.files import read_catalog


def translate(path):
    """Fill a catalog with a library of its format, as a translator's program would."""
    if path.endswith(".po"):
        entries = polib.pofile(path)
        for entry in entries:
            entry.msgstr = pseudo(entry.msgid)
        entries.save()
    elif path.endswith(".csv"):
        with open(path, encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file))
        for row in rows[1:]:
            row[3] = pseudo(row[2])
        with open(path, "w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        book = openpyxl.load_workbook(path)
        for row in book.active.iter_rows(min_row=2):
            row[3].value, row[3].data_type = pseudo(row[2].value), "s"
        book.save(path)


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.txt")}


def held_by(path):
    """Return all that a build takes from a catalog. Equal catalogs give equal files."""
    catalog = read_catalog(path)
    return catalog.language, [(*each[:5], each.file, each.line) for each in catalog.entries]


def test_each_format_holds_the_same_catalog(sample_part, cli):
    empty, translated = [], []
    for path in ("pl.xlsx", "pl.csv", "pl.po"):
        assert cli("extract", sample_part, "-o", path, "--language", "pl").status == 0
        empty.append(held_by(path))
        if path == "pl.po":
            assert cli("build", sample_part, path, "-o", "out").status == 0
            assert tree("out") == tree(sample_part)
        translate(path)
        translated.append(held_by(path))
    assert empty[0] == empty[1] == empty[2]
    assert translated[0] == translated[1] == translated[2] != empty[0]


def wordless(event):
    """A bubble's event tells the host its words, which are meant to differ."""
    return event.command, vars(event) | ({"text": ""} if event.command == "minibubble" else {})


def outcomes(line, start, spell=str):
    """Yield the events and state of a line's play, and again for each answer to each prompt."""
    plans, prompts_met = [[]], set()
    while plans:
        keys, state, events = plans.pop(), start.copy(), []
        dialogue = Dialogue(line, state=state, seed=0)
        for _ in play_through(dialogue, keys, events):
            pass
        # The game keeps the name of an item that it gives.
        state.strings = {slot: spell(text) for slot, text in state.strings.items()}
        yield keys, [*map(wordless, events)], state, dialogue.finished
        said = dialogue.passage or next(reversed(dialogue.history), None)
        prompt = dialogue.prompt
        if prompt and (place := (said and said.id, *prompt.options)) not in prompts_met:
            prompts_met.add(place)
            answers = [f"choose:{index}" for index in range(len(prompt.options))] or ["enter:1"]
            plans += [[*keys, each] for each in answers + ["cancel"] * prompt.can_cancel]


def test_the_translated_game_plays_as_its_source(sample_part, cli):
    cli("extract", sample_part, "-o", "pl.po", "--language", "pl")
    translate("pl.po")
    built = cli("build", sample_part, "pl.po", "-o", "out", "--json").json
    assert built["units"].pop("translated") > 9000 * SHARE and not any(built["units"].values())
    assert built["fixed_lines"] > 500 * SHARE and tree("out") != tree(sample_part)
    homes = Script.load(sample_part), Script.load("out")
    # Between them, the two states take either side of a check of a flag, an item or money.
    rich = State(flags=dict.fromkeys(range(750), True), money=500, items=[1], key_items=[24])
    plays = 0
    for name in homes[0].folder.maps:
        source, built = (home.map(name) for home in homes)
        for line_id in source:
            for state in (State(), rich):
                expected = list(outcomes(source[line_id], state, pseudo))
                assert list(outcomes(built[line_id], state)) == expected, (name, line_id)
                plays += len(expected)
    assert plays > (4000 if SHARE == 1 else 500)
    against = "--against", sample_part, "--select", "translation-mismatch"
    assert cli("check", "out", *against, "--json").json == []
