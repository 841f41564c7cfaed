"""Drawing the map. The explorations are made by hand, so that each mark is tried alone."""

import json
import sys
from xml.etree import ElementTree

import pytest

from settext import Script, SetTextError
from settext.exploration.map import map_links, story_map
from settext.exploration.result import Exploration, PlayFinding, StoryText


def script_of(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return Script.load(path)


def story(tmp_path, **bodies):
    nodes = (f"title: {title}\n---\n{body}\n===\n" for title, body in bodies.items())
    return script_of(tmp_path / "a.yarn", "".join(nodes))


def drawn(script, **found):
    """Return each node's texts, and each link as its two ends and whether it is dashed."""
    reached, none = frozenset(script), frozenset()
    found = Exploration(True, 0, [], [], [], {}, [], reached, none, none, 0)._replace(**found)
    svg = ElementTree.fromstring(story_map(map_links(script), found).svg)
    nodes = {
        node.get("id"): [text.text.strip() for text in node.findall("{*}text")]
        for node in svg.findall(".//{*}g[@class='node']")
    }
    links = [
        (
            *(nodes[id][0] for id in edge.find("{*}title").text.split("->")),
            "stroke-dasharray" in edge.find("{*}path").attrib,
        )
        for edge in svg.findall(".//{*}g[@class='edge']")
    ]
    return {name: rest for name, *rest in nodes.values()}, sorted(links)


def test_marks_are_words_and_detours_are_dashed(tmp_path):
    start = "<<detour A>>\n-> One\n    <<jump A>>\n-> Two\n    <<jump A>>\n<<jump Cave>>"
    script = story(tmp_path, Start=start, A="a", B="b", C="c", D="<<jump D>>", E="e")
    nodes, links = drawn(
        script,
        starts=["Start"],
        unreached=[StoryText("", None, node, "") for node in "AB"],
        unreached_nodes={"B"},
        undecided=[StoryText("", None, "C", "")],
        trapped_nodes={"D"},
        findings=[PlayFinding("trap", "", "", None, "D"), PlayFinding("x", "", "", None, "Start")],
    )
    assert nodes == {
        "Start": ["▶ start", "✖ fault"],
        "A": ["◐ partly unreached"],
        "B": ["○ unreached"],
        "C": ["? undecided"],
        "D": ["↻ trap"],
        "E": [],
        "Cave": ["✎ unwritten"],
    }
    jumps = [("D", "D", False), ("Start", "A", False), ("Start", "Cave", False)]
    assert links == sorted([*jumps, ("Start", "A", True)])


def test_names_and_words_stay_text(tmp_path):
    texts = ['a"b', "\\N \\G\\n\\", "<b>x</b>", "&amp; &", "한국어 제목", "a->b; }", "]]> <!--"]
    rows = [f"{json.dumps(it)} = {json.dumps(it)}\n" for it in (f"x {each}" for each in texts)]
    rows += [f'{json.dumps(it)} = "A\\u0001\\uffffB"\n' for it in texts]
    nodes, _ = drawn(script_of(tmp_path / "a.toml", "".join(rows)))
    assert set(nodes) == {*texts, *(f"x {each}" for each in texts)}
    assert {nodes[each][0] for each in texts} == {"A\ufffd\ufffdB"}


def test_lines_of_other_files_are_told_from_a_maps_own(tmp_path):
    script_of(tmp_path / "Dialogues0/CommonDialogue.txt", "Bye.\nYes.")
    script_of(tmp_path / "Dialogues0/Maps/TestRoom.txt", "Welcome.")
    text = "Well?|prompt,map,0.5,2,1,-1,-2,-2|\nThey say |getfrommap,0,0|"
    nodes, links = drawn(script_of(tmp_path / "Dialogues0/Maps/Mill.txt", text))
    assert (nodes["0"], nodes["-1"], nodes["TestRoom:0"]) == (["Well?"], ["Bye."], ["Welcome."])
    assert links == [("0", "-1", False), ("0", "1", False), ("1", "TestRoom:0", True)]


def test_a_map_with_too_many_links_to_route_has_them_all(tmp_path):
    bodies = {f"N{at}": f"<<detour N0>>\n<<jump N{(at + 1) % 300}>>" for at in range(300)}
    nodes, links = drawn(story(tmp_path, **bodies))
    assert (len(nodes), len(links), sum(is_dashed for *_, is_dashed in links)) == (300, 600, 300)


@pytest.mark.parametrize(("nodes", "links"), [(1001, 0), (46, 46)])
def test_a_larger_one_is_refused(tmp_path, nodes, links):
    body = "\n".join(f"<<detour N{at}>>" for at in range(links))
    with pytest.raises(SetTextError, match="holds 1,000 nodes or lines, and 2,000 links"):
        drawn(story(tmp_path, **{f"N{at}": body for at in range(nodes)}))


def test_without_the_extra_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(SetTextError, match=r'pip install "\.\[map\]"'):
        drawn(story(tmp_path, Start="Hi."))


def test_the_command_writes_it_under_the_rules_that_are_asked_for(cli, tmp_path):
    script_of(tmp_path / "a.txt", "Hi.|checkflag,met,1||goto,2|\nNew.\nOld.")
    assert "1 unreached" in cli("explore", "a.txt", "--rules", "fit", "--map", "a.svg").out
    edges = ElementTree.parse("a.svg").findall(".//{*}g[@class='edge']")
    assert len(edges) == 2
