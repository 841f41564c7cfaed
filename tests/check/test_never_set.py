"""What is read and set nowhere."""

from pathlib import Path

import pytest
from editing import start


def write(name, **lines):
    Path(name).write_text("".join(f"{key} = '{text}'\n" for key, text in lines.items()))


def unset(cli, *arguments):
    found = cli("check", *arguments, "--json").json
    return [each["message"].partition(" is read")[0] for each in found]


def test_a_misspelt_name_is_noted_with_the_nearest_real_one(cli):
    write("a.toml", pay="|setvar,gold,3||flag,glad,true|", show="You have |var,glod|.")
    result = cli("check", "a.toml")
    assert result.status == 0
    assert result.out.startswith(
        "a.toml:2:18: note: never-set: variable 'glod' is read, and set nowhere; "
        "did you mean 'gold'?"
    )


@pytest.mark.parametrize(
    ("read", "name", "setter"),
    [
        ("|var,x|", "variable 'x'", "|var,x,1|"),
        ("|var,x,pad,3|", "variable 'x'", "|addvar,x,1|"),
        ("|setvar,y,1||addvar,y,x|", "variable 'x'", "|copyvar,1,x|"),
        ("|checkvar,x,1,end|", "variable 'x'", "|numberprompt,x,2,end,end|"),
        ("|currency,var,x|", "variable 'x'", "|optiontovar,x|"),
        ("|minibubble,@{plural}x}a}b{,Odo|", "variable 'x'", "|minibubble,@{setvar}x}1{,Odo|"),
        ("|checktrue,x,end|", "flag 'x'", "|flag,x,true|"),
        ("|flag,y,true||checkflag,y@-x,end|", "flag 'x'", "|flag,x,true|"),
        ("|flagvalue,7|", "flag 7", "|setvar,n,7||flag,var,n,true|"),
        ("|checkregional,x,end|", "regional flag 'x'", "|regionalflag,x,true|"),
        ("|checkmapflag,x,end|", "map flag 'x'", "|mapflag,x,true|"),
        ("|prompt,end={sstring}x{|", "string 'x'", "|letterprompt,x,end,@Name,5|"),
        ("|clonestring,x,y||string,y|", "string 'x'", "|itemname,tea,x|"),
        ("|string,0|", "string 0", "|pickitem,0,end,end|"),
    ],
)
def test_each_way_to_read_and_to_set_in_another_file(cli, read, name, setter):
    write("a.toml", start=read, end="Bye.")
    write("b.toml", start=setter, end="Bye.")
    assert unset(cli, "a.toml") == [name]
    assert unset(cli, "a.toml", "b.toml") == []


def test_the_host_declares_what_it_sets(cli):
    write("a.toml", a="|var,gold||string,gold||var,hp||flagvalue,quest_1||flagvalue,met||var,3|")
    Path("settext.toml").write_text(
        '[check]\nhost_sets = ["var.gold", "flag.quest_*", "var.3"]\nvars = { hp = 99 }'
    )
    assert unset(cli, "a.toml") == ["string 'gold'", "flag 'met'"]
    assert unset(cli, "a.toml", "--ignore", "never-set") == []


@pytest.mark.parametrize("value", ['["gold"]', '["vars.gold"]', '["var."]', '"var.gold"', "[1]"])
def test_a_bad_declaration_is_refused(cli, value):
    write("a.toml", a="Hi")
    Path("settext.toml").write_text(f"[check]\nhost_sets = {value}")
    result = cli("check", "a.toml")
    assert result.status == 2
    assert "settext.toml:2:" in result.err
    assert "host_sets" in result.err


def test_the_games_own_slots_are_taken_on_trust(cli):
    Path("a.txt").write_text("|var,3||string,2||flagvalue,9|")
    assert unset(cli, "a.txt") == []
    assert unset(cli, "a.txt", "--rules", "fit") == ["variable 3", "string 2", "flag 9"]


def test_the_preview_knows_what_the_other_files_set(tmp_path):
    write(tmp_path / "a.toml", a="|var,gold||var,glod||var,n,1||var,n|")
    write(tmp_path / "b.toml", b="|setvar,gold,1|")
    [finding] = start(tmp_path).view({"file": "a.toml", "id": "a"})["shown"]["findings"]
    assert (finding["code"], finding["offset"]) == ("never-set", 10)
    assert finding["message"].endswith("did you mean 'gold'?")


def test_a_pattern_of_host_sets_means_what_it_does_to_the_other_tools(cli):
    write("a.toml", a="|flagvalue,door1||flagvalue,door12|")
    Path("settext.toml").write_text('[check]\nhost_sets = ["flag.door?"]')
    assert unset(cli, "a.toml") == ["flag 'door12'"]
