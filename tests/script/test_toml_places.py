"""Every character of a TOML string has its true line and column."""

import json
import random
from pathlib import Path

import pytest
from editing import start
from support import seeds

from settext import Dialogue, Script, SetTextError
from settext.script.toml import named_lines, toml_places

LETTERS = [*"ab |#=,.[]{}\t\n\\\"'é語😀", "\n[table]\n", '\nkey = "', "''", '""']
ESCAPES = {"\n": "\\n", "\t": "\\t", "\\": "\\\\", '"': '\\"'}
KEYS = [("k{}", "k{}"), ('"a = [{}]#"', "a = [{}]#"), ("'\\.{}'", "\\.{}"), ('"\\u00e9{}"', "é{}")]


class Writer:
    """Writes random TOML, and notes where it puts each character of each string."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.end = self.dice.choice(["\n", "\r\n"])
        self.text, self.keys, self.strings = "", 0, {}

    def write(self, *choices):
        self.text += self.dice.choice(choices).replace("\n", self.end)

    def here(self):
        return self.text.count("\n") + 1, len(self.text) - self.text.rfind("\n")

    def key(self):
        names = []
        for index in range(self.dice.randint(1, 2)):
            self.keys += 1
            written, name = (each.format(self.keys) for each in self.dice.choice(KEYS))
            self.write(*([f".{written}", f" . {written}"] if index else [written]))
            names.append(name)
        return names

    def pair(self, table):
        names = table + self.key()
        self.write("=", " = ", "\t=  ")
        if self.dice.random() < 0.8:
            self.strings[".".join(names)] = self.string()
            return
        self.write("{", "{ ")
        self.pair(names)
        self.write(",", " , ")
        self.pair(names)
        self.write("}")

    def string(self):
        quotes = self.dice.choice(['"', "'", '"""', "'''"])
        is_long, is_basic = len(quotes) == 3, quotes[0] == '"'
        value = "".join(self.dice.choices(LETTERS, k=self.dice.randint(0, 12)))
        if not is_long and not is_basic:
            value = value.replace("\n", "")
        while quotes in value and (is_long or not is_basic):
            value = value.replace(quotes, "")
        self.write(quotes)
        if is_long:
            self.write("\n", "\n" if value.startswith("\n") else "")
        places = []
        for letter in value:
            if quotes == '"""' and not letter.isspace():
                self.write("", "", "", "\\\n", "\\ \t\n\n   ", "\\\n \\\n\t")
            places.append(self.here())
            spellings = [letter] if not is_basic or (is_long and letter != "\\") else []
            if is_basic:
                spellings += [ESCAPES.get(letter, letter), f"\\U{ord(letter):08x}"]
                spellings += [f"\\u{ord(letter):04X}"] * (ord(letter) < 0x10000)
            self.write(*spellings)
        places.append(self.here())
        self.write(quotes)
        return value, places

    def document(self):
        table = []
        for _ in range(8):
            self.write("", "  ", "\n", "# x = \"''' [y]\n")
            if self.dice.random() < 0.2:
                self.write("[", "[ ")
                table = self.key()
                self.write("]")
            else:
                self.pair(table)
            self.write("\n", ' # """\n')
        return self.text


def test_each_character_is_placed_where_it_was_written():
    for seed in seeds(300):
        writer = Writer(seed)
        lines = named_lines(writer.document(), "a.toml")
        assert lines.keys() == writer.strings.keys()
        for name, (value, places) in writer.strings.items():
            source, offsets = lines[name], range(len(value) + 1)
            assert source.text == value
            assert [source.place(offset)[1:3] for offset in offsets] == places, seed
            assert [source.offset_of(source.place(each)) for each in offsets] == list(offsets)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('start = "One\\nTwo \\"x\\" |colour,1|"', "1:25"),
        ('start = """\\\n  One \\\n  two |colour,1|"""', "3:7"),
        ("a = '''\nstart = 'x'\n[b]\n'''\nstart = '\\n|colour,1|'", "5:12"),
        ('b = { x = "start", y = "\\u00e9|minibubble,@{colour}1{,1|" }', "1:44"),
    ],
)
def test_a_finding_points_at_its_command(cli, text, place, end, encoding):
    Path("a.toml").write_bytes(text.replace("\n", end).encode(encoding))
    heading, excerpt, caret = cli("check", "a.toml").out.splitlines()[:3]
    assert heading.startswith(f"a.toml:{place}: error: unknown-command")
    assert excerpt[caret.index("^") + 1 :].startswith("colour")


def test_an_error_keeps_its_place_through_a_save(tmp_path):
    (tmp_path / "a.toml").write_text('start = """\\\n  One\\n|next|\\\n  |colour,1|"""')
    dialogue = Dialogue(Script.load(tmp_path / "a.toml")["start"])
    dialogue.settle()
    with pytest.raises(SetTextError, match=r"a\.toml:3:3: 'colour'"):
        Dialogue.load(dialogue.save()).confirm()


def test_values_of_other_types_are_placed_too():
    text = (
        'a = [ "]", [{ b = 1 }], # ]\n]\nc = 1979-05-27 07:32:00.5\n'
        "d = { e = -1.5e+3, f.g = true }\n[[h]]\ni = 0\n"
    )
    assert toml_places(text) == {
        "a": (1, 5),
        "c": (3, 5),
        "d": (4, 5),
        "d.e": (4, 11),
        "d.f": (4, 26),
        "d.f.g": (4, 26),
        "h": (5, 1),
        "h.i": (6, 5),
    }
    with pytest.raises(SetTextError, match=r"a\.toml:2:21: 'b\.d' must be a string"):
        named_lines('a = ""\nb = { c = "=1", d = 1 }', "a.toml")


@pytest.mark.parametrize("added", ["", "Typed\nin the editor, and longer than the file. "])
def test_the_preview_marks_the_command_in_the_text(tmp_path, added):
    path = tmp_path / "a.toml"
    path.write_text('a = """\\\n  One\\n\\"two\\" \\\n|colour,1||goto,b|"""\nb = "|nxt|"')
    text = added + Script.load(path)["a"]
    preview = start(path)
    preview.edit({"anchor": preview.view({})["selection"]["anchor"], "text": text})
    described = preview.view({})["shown"]
    assert [finding["offset"] for finding in described["findings"]] == [text.index("|colour")]


def test_a_baseline_made_with_guessed_places_still_holds(cli):
    lines = [
        'start = "One\\nTwo |colour,1|"',
        'b = """\\',
        "  x \\",
        '  |nxt|"""',
        'c = { d = "|lin|" }',
        'e = """',
        "x\\n",
        '|wav|"""',
    ]
    Path("story.toml").write_text("\n".join([*lines, "", 'f = "|new|"']))
    baseline = {
        "format": "settext baseline",
        "version": 1,
        "accepted": [
            "story unknown-command 777ed941b6a83348",
            "story unknown-command 94cf652b95492018",
            "story unknown-command 94cf652b95492018",
            "story unknown-command e3b0c44298fc1c14",
        ],
    }
    Path("baseline.json").write_text(json.dumps(baseline))
    found = cli("check", "story.toml", "--baseline", "baseline.json", "--json").json
    assert [finding["id"] for finding in found] == ["f"]
