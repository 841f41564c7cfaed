"""What a translator sees of a script, and how their words go back in."""

import pytest
from catalogs import catalog_of

from settext import Script, wrap
from settext.runtime.options import make_setup
from settext.translation.applying import apply_translations
from settext.translation.units import units_of


def units(line, rules="game"):
    script = line if isinstance(line, Script) else Script([line])
    return list(units_of(script, make_setup(rules=rules).binder))


def applied(line, *translations, rules="game"):
    found = units(line, rules)
    by_id = {unit.id: text for unit, text in zip(found, translations, strict=False)}
    return apply_translations(
        found[0].line.text, found, lambda unit: by_id.get(unit.id), make_setup(rules=rules).binder
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "|tail,-4||flag,1,true| Hi. |next,-5,Happy|Yes?|goto,3|",
            ["0#1: Hi.", "0#2: Yes?"],
        ),
        ("A|anim,1,Happy| b|checktrue,1,2|c|wait,1||next|", ["0#1: A|1| b|2|c"]),
        (
            "|color,1|Red|color,0| |string,0||flag,1,true|",
            ["0#1: |color,1|Red|color,0| |string,0|"],
        ),
        ("|size,2||shaky||line|Boo!|shaky|", ["0#1: Boo!"]),
        ("|next||call,3||next|Hi", ["0#3: Hi"]),
        ("A|var,1,5|b|var,1|", ["0#1: A|1|b|var,1|"]),
        (
            "Tea?|minibubble,@{wavy{Oh} no{wavy{ no,-6||prompt,map,0,2,1,2,@Yes,@No} thanks|",
            [
                "0#1: Tea?",
                "0#1.bubble1: |wavy|Oh, no|wavy| no",
                "0#1.option1: Yes",
                "0#1.option2: No, thanks",
            ],
        ),
        ("|letterprompt,0,1,@Name,9|", ["0#1.caption1: Name"]),
        ("a |color,1 b", []),
    ],
)
def test_units(line, expected):
    assert [f"{each.id}: {each.text}" for each in units(line)] == expected


def table(folder, name, row):
    (folder / f"{name}.txt").write_text(row)
    return Script.load(folder / f"{name}.txt")


def test_fields_and_pages(game_folder):
    items = units(table(game_folder, "Items", "Leaf@unused@A leaf.@a"))
    assert [(each.id, each.text) for each in items] == [
        ("Items:0.name#1", "Leaf"),
        ("Items:0.description#1", "A leaf."),
        ("Items:0.article#1", "a"),
    ]
    pages = table(game_folder, "Discoveries", "Cave@Dark.{Deep.}12}Wet.")
    assert applied(pages, "H", "1", "2", "3").text == "H@1{2}12}3"


@pytest.mark.parametrize(
    ("line", "translations", "expected"),
    [
        ("|tail,1| Hi |next|Bye", [" Cześć,\r\nty "], "|tail,1| Cześć,|line|ty |next|Bye"),
        (
            "|minibubble,@Yes.,-4|",
            ["No, |wavy|jasne|wavy|."],
            "|minibubble,@No} {wavy{jasne{wavy{.,-4|",
        ),
        ("|prompt,map,0,1,1,@No|", ["Nie,\ndzięki"], "|prompt,map,0,1,1,@Nie} dzięki|"),
        ("A|minibubble,@b,1|c", ["X |1| Z", "y"], "X |minibubble,@y,1| Z"),
        ("A|minibubble,@b,1|c", ["", "y"], "A|minibubble,@y,1|c"),
        ("|var,1| of |string,0|", ["|string,0,true|: |var,1|"], "|string,0,true|: |var,1|"),
        ("A b", ["X\ty"], "X y"),
        ("It is |anstring,1| x", ["To x"], "To x"),
    ],
)
def test_a_translation_is_made_safe_for_its_place(line, translations, expected):
    assert applied(line, *translations)[::2] == (expected, {})


@pytest.mark.parametrize(
    ("line", "translation", "reason"),
    [
        ("a|flag,1,true|b", "ab", "|1| is missing"),
        ("a|flag,1,true|b", "a|1||1|b", "stands twice"),
        ("a|flag,1,true|b", "a|1||2|b", "no |2|"),
        ("a|wait,1|b|goto,1,keep|", "|2|a|1|", "no |2|"),
        ("a|wait,1|b|sound,x|c", "|2|a|1|", "must come before"),
        ("a", "a|goto,1|", "logic comes from the source"),
        ("a", "a|next|b", "the build adds the breaks"),
        ("a", "a|kolor,1|", "not a command"),
        ("a", "a|color,1", "bar"),
        ("a |var,1|", "a |var,2|", "|var,2| is not in the source"),
        ("a |button,5|", "a", "|button,5| is missing"),
        ("a |call,0|", "|call,0| a |call,0|", "once more"),
        ("a @EVENT@", "a @WYDARZENIE@", "@EVENT@ is missing"),
        ("a |wavy|b|wavy| c", "a |wavy|b", "one |wavy|"),
        ("a", "|size,0.8|a", "end with |size,1|"),
        ("|minibubble,@a,1|", "{a}", "read as a bar"),
        ("a", "a\0", "control character"),
        ("|ignorenext,1|a|flag,1,true|", "|line|a", "counts commands"),
    ],
)
def test_a_faulty_translation_keeps_the_source_and_says_why(line, translation, reason):
    result = applied(line, translation)
    [errors] = result.errors.values()
    assert result.text == line and any(reason in error.message for error in errors)


def test_a_table_refuses_its_separator(game_folder):
    [[error]] = applied(table(game_folder, "Items", "Leaf@@A leaf.@a"), "a@b").errors.values()
    assert (error.offset, "field" in error.message) == (1, True)


def test_a_translated_line_knows_where_each_letter_came_from():
    result = applied("|tail,1|A|wait,1|b|next|C", "xx|1|yy")
    assert result.origin_of(result.text.index("yy") + 1)[1:] == (
        units("|tail,1|A|wait,1|b|next|C")[0],
        6,
    )
    assert result.origin_of(result.text.index("C"))[1:] == (None, 24)


def test_the_sample_games_ids_are_unique_and_its_own_words_are_accepted(sample_game):
    home = Script.load(sample_game)
    binder = make_setup(script=home).binder
    scripts = [*map(home.table, home.folder.tables), *map(home.map, home.folder.maps)]
    found = [unit for script in scripts for unit in units(script)]
    assert len({unit.id for unit in found}) == len(found) > 7000
    for unit in found:
        # The space is dropped, and keeps the translation from counting as the source itself.
        result = apply_translations(unit.line.text, [unit], lambda unit: unit.text + " ", binder)
        assert result[::2] == (unit.line.text, {})


def test_an_entry_is_used_only_for_the_words_that_it_was_made_from():
    entries = [
        ("0#1", "Old words", "Alt"),
        ("7#1", "Moved", "Verschoben"),
        ("2#1", "Unsure", "Unsicher", "review"),
        ("3#1", "Gone", "Weg", "obsolete"),
    ]
    script = Script(["New words", "Moved", "Unsure", "Gone"])
    shown = [wrap(script[each], catalog=catalog_of(*entries))[0].text for each in script]
    assert shown == ["New words", "Verschoben", "Unsure", "Weg"]
