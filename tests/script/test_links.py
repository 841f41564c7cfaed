"""The link graph, in both directions and both languages."""

from settext import Script
from settext.markup.commands import binder_for
from settext.markup.values import FIT_DIALECT
from settext.script.links import accesses, link_graph

BINDER = binder_for(FIT_DIALECT)


def links(found):
    return [(it.line.line_id, it.target.line_id, it.role, it.span.place.column) for it in found]


def accessed(script):
    found = accesses(script, BINDER)
    return [(it.line.line_id, str(it.subject), it.sets, it.span.place.column) for it in found]


def test_a_link_has_its_role_and_the_place_of_its_command():
    script = Script(["Hi |call,1||minibubble,@a{goto}2{,this||goto,9|", "you", "|goto,0|"])
    graph = link_graph(script, BINDER)
    assert links(graph.out_of(script.source(0))) == [(0, 1, "call", 4), (0, 2, "bubble", 26)]
    assert links(graph.into(script.source(0))) == [(2, 0, "box", 1)]
    assert [it.line_id for it in graph.reaching([script.source(1)])] == [0, 1, 2]
    assert [it.line_id for it in graph.reached_from([script.source(1)])] == [1]


def test_a_common_line_leads_back_into_the_map_that_led_to_it(tmp_path):
    (tmp_path / "Maps").mkdir()
    (tmp_path / "CommonDialogue.txt").write_text("|goto,1|")
    for name in "AB":
        (tmp_path / "Maps" / f"{name}.txt").write_text(f"|goto,-1|\nEnd of {name}.")
    a, b = (Script.load(tmp_path / "Maps" / f"{name}.txt") for name in "AB")
    graph = link_graph(a, BINDER)
    reached = {it.text for it in graph.reached_from([a.source(0)])}
    assert reached == {"|goto,-1|", "|goto,1|", "End of A."}
    assert b.path not in {it.path for it in graph.reaching([a.source(1)])}
    for each in (a, b):
        assert [it.line.path for it in link_graph(each, BINDER).into(a.source(-1))] == [each.path]


def test_lines_read_and_set_the_state():
    script = Script(["|flag,met,true|", "Hi |string,name|"])
    assert accessed(script) == [(0, "flag.met", True, 1), (1, "string.name", False, 4)]


def test_a_story_has_the_same_graph(tmp_path):
    path = tmp_path / "story.yarn"
    path.write_text(
        "title: Start\n---\n<<set $gold = 1>>\n<<detour Shop>>\n<<jump Bark>>\n===\n"
        "title: Shop\n---\nYou have {$gold}.\n===\n"
        + "".join(f"title: Bark\nwhen: always\n---\n{words}\n===\n" for words in ("Hey", "Ho"))
    )
    story = Script.load(path)
    graph = link_graph(story, BINDER)
    targets = [(it.target.line, it.role) for it in graph.out_of(story.source("Start"))]
    assert targets == [(7, "call"), (11, "box"), (16, "box")]
    assert [it.line_id for it in graph.reaching([story.source("Shop")])] == ["Start", "Shop"]
    assert accessed(story) == [("Start", "$gold", True, 7), ("Shop", "$gold", False, 11)]
