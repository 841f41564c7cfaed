"""A PO file goes through translate-toolkit, with which Weblate reads and writes it."""

from pathlib import Path

import pytest
from catalogs import records
from translate.storage.pypo import pofile

LONG = 'A "long" line, with a \\ and enough words that the library has to wrap it over two rows.'
COINS = "Take |var,1| |plural,var1,coin,coins||wait,1| now."
LINES = {
    "coins": f"|tail,Mira|{COINS}|prompt,map,0,1,long,@Yes|",
    "long": LONG,
    "rows": "One row\nand another",
    "changed": "The mill has stopped.",
    "gone": "Soon this will go away.",
}
TARGETS = {
    "coins#1": "Weź |var,1| |plural,var1,monetę,monety,monet||1|.",
    "long#1": 'Długi „wiersz” z \\ i "cudzysłowem", ' + "bardzo  " * 12 + "długi.",
    "rows#1": "Jeden wiersz\ni drugi",
    "changed#1": "Młyn stanął.",
    "gone#1": "To zniknie.",
}


def update(cli, lines):
    Path("my town.toml").write_text("".join(f"{k} = '''{it}'''\n" for k, it in lines.items()))
    result = cli("extract", "my town.toml", "-o", "pl.po", "--language", "pl")
    assert result.status == 0, result.err
    return Path("pl.po").read_text("utf-8")


def work():
    return [(*each[:6], each.previous, each.has_extras) for each in records("pl.po")]


@pytest.mark.parametrize("width", [77, 65535])
def test_nothing_is_lost_on_the_way_through_weblate(cli, width):
    def opened():
        return pofile(Path("pl.po").read_bytes(), width=width)

    update(cli, LINES)
    store = opened()
    units = {each.getcontext().removeprefix("my town:"): each for each in store.units}
    assert units["coins#1"].source == COINS.replace("wait,1", "1")
    assert "Placeholder |1|: |wait,1|" in units["coins#1"].getnotes("developer")
    for id, target in TARGETS.items():
        units[id].target = target
        units[id].addnote("Ask Ola\nabout this", "translator")
    units["coins#1"].markfuzzy()
    units["gone#1"].markfuzzy()
    store.updateheader(add=True, last_translator="Ola", plural_forms="nplurals=3; plural=n%3;")
    Path("pl.po").write_bytes(bytes(store))
    done = [each for each in records("pl.po") if each.translation]
    assert [each.translation for each in done] == [*TARGETS.values()]
    assert [each.needs_review for each in done] == [True, False, False, False, True]
    assert {(each.notes, each.file) for each in done} == {("Ask Ola\nabout this", "my town.toml")}

    lines = {key: it for key, it in LINES.items() if key != "gone"}
    lines["changed"] = "The old mill has stopped."
    text, before = update(cli, lines), work()
    assert '#| msgid "The mill has stopped."' in text and '#~ msgstr "To zniknie."' in text
    assert "Last-Translator: Ola" in text and "nplurals=3" in text
    Path("pl.po").write_bytes(bytes(opened()))
    assert work() == before
    assert update(cli, lines) == text

    # Setting or clearing a mark makes the library write the entry's flags anew.
    store = opened()
    for unit in store.units[1:]:
        was_marked = unit.isfuzzy()
        unit.markfuzzy(not was_marked)
        unit.markfuzzy(was_marked)
    Path("pl.po").write_bytes(bytes(store))
    assert update(cli, lines) == text
