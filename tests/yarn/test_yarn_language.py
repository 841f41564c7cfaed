"""Reading Yarn: what a story's text becomes, and where its faults are said to be."""

import random
import re
from pathlib import Path

import pytest

from settext import SetTextError
from settext.core.source import Source
from settext.yarn import tree
from settext.yarn.faults import WARNINGS
from settext.yarn.line_parser import RawText
from settext.yarn.loading import load_story, read_story

SUITE = Path(__file__).parents[3] / "shared" / "yarn"
needs_suite = pytest.mark.skipif(not SUITE.is_dir(), reason="Yarn Spinner's stories are not here")


def faults_in(*origins, **options):
    return read_story(*origins, **options)[1]


def node(body, title="Start"):
    return f"title: {title}\n---\n{body}\n===\n"


def story_of(text):
    return load_story(Source(text))


def body_of(text):
    return story_of(node(text)).nodes["Start"].body


def found_in(text):
    return [(it.code, it.place.line, it.place.column) for it in faults_in(Source(text))]


def shape(block):
    """Lines as their text, groups as dicts, and branches as tuples."""
    shapes = []
    for statement in block:
        if isinstance(statement, tree.Options | tree.LineGroup):
            shapes.append({item.line.text: shape(item.body) for item in statement.items})
        elif isinstance(statement, tree.If):
            shapes.append(tuple(shape(clause.body) for clause in statement.clauses))
        else:
            shapes.append(getattr(statement, "text", type(statement)))
    return shapes


def bracketed(term):
    if isinstance(term, tree.Binary):
        return f"({bracketed(term.left)} {term.operator} {bracketed(term.right)})"
    if isinstance(term, tree.Unary):
        return f"({term.operator} {bracketed(term.operand)})"
    return f"{term.value:g}" if isinstance(term, tree.Literal) else term.name


def test_a_line_has_text_values_condition_tags_and_comment():
    written = r"  Odo: \#1 has {$n + 1} \[a\] } left <<once if $b>> #line:x #sad // Quietly."
    (line,) = body_of(written)
    assert line.text == r"Odo: #1 has {0} \[a\] \} left"
    assert (line.id, line.tagged, line.tags, line.comment) == ("x", True, ("sad",), "Quietly.")
    assert (bracketed(line.values[0]), line.condition.test.name) == ("(n + 1)", "b")
    assert line.condition.once == "line:x"
    assert line.end.place[1:3] == (3, written.index(" //") + 1)
    for word in ("Odo", "has", "left"):
        assert (
            RawText.of(line).span_at(line.text.index(word)).place.column == written.index(word) + 1
        )


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("1 + 2 * 3 - 4", "((1 + (2 * 3)) - 4)"),
        ("-$a % 2 gte 1 is $b", "((((- a) % 2) >= 1) == b)"),
        ("$a || $b && !$c ^ $d", "(((a or b) and (not c)) xor d)"),
        ("not ($金 neq 1)", "(not (金 != 1))"),
    ],
)
def test_operators_bind_as_in_yarn_spinner(written, meant):
    assert bracketed(body_of(f"{{{written}}}")[0].values[0]) == meant


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("-> a\n\tx\n\t-> b\n\t\ty\n-> c\nz", [{"a": ["x", {"b": ["y"]}], "c": []}, "z"]),
        ("-> a\n  x\n\n-> b", [{"a": ["x"]}, {"b": []}]),
        ("-> a\n  x\n  \n-> b", [{"a": ["x"]}, {"b": []}]),
        ("-> a\n \t\n-> b\n  \nx", [{"a": []}, {"b": []}, "x"]),
        ("-> a\n  x\n\n// Aside.\n  y\n-> b", [{"a": ["x", "y"], "b": []}]),
        ("-> a\n=> b\n=> c", [{"a": []}, {"b": [], "c": []}]),
        ("<<if($a)>>\n-> a\n  x\n  <<else>>\ny\n<<endif>>", [([{"a": ["x"]}], ["y"])]),
        ("<<once>>x\n<<else>> y\n<<endonce>> <<stop>>", [(["x"], ["y"]), tree.Stop]),
        ("<<stop music>>\n<<settle>>\n<<wait .5>>", [tree.Command, tree.Command, tree.Wait]),
    ],
)
def test_nesting(written, meant):
    assert shape(body_of(written)) == meant


def test_variables_take_their_types_from_any_use():
    story = story_of(
        node(
            "<<set $a = $b>>\n<<set $b = level()>>\n<<if $a > 1 and $open>>\n<<endif>>\n"
            "<<declare $debt = -5>>\n<<declare $rich = $debt > 0>>\n<<set $mood = .Sad>>\n"
            '<<enum Mood>>\n<<case Glad = "g">>\n<<case Sad = "s">>\n<<endenum>>'
        )
    )
    assert {
        it.name: (it.type, it.default, bool(it.formula)) for it in story.declarations.values()
    } == {
        "a": ("Number", 0, False),
        "b": ("Number", 0, False),
        "open": ("Bool", False, False),
        "debt": ("Number", -5, False),
        "rich": ("Bool", False, True),
        "mood": ("Mood", "g", False),
    }
    assert story.functions == {"level": tree.Signature((), "Number")}
    assert list(story.members.values()) == ["s"]


def test_made_up_ids_outlast_other_edits_and_avoid_tags():
    first, second = (line.id for line in body_of("Yes.\nYes."))
    assert first != second
    assert [line.id for line in body_of("New.\n\n  Yes. #glad\nNo.\nYes.")][1::2] == [first, second]
    assert [line.id for line in body_of(f"Yes.\nYes. #line:{first}")] == [second, first]


def test_a_once_block_keeps_its_key_when_lines_change():
    before, after = (body_of(f"{it}\n<<once>>\n{it}\n<<endonce>>")[-1] for it in ("a", "b\nc"))
    assert before.clauses[0].condition.once == after.clauses[0].condition.once


@pytest.mark.parametrize(
    ("written", "code", "line", "column", "cause"),
    [
        ("We are #1 here", "syntax", 1, 8, r"write \#"),
        (r"A\nB", "syntax", 1, 2, "no escape"),
        ("Hi {$a + 1", "syntax", 1, 11, "expected '}'"),
        ("Hi <<wait 1>>", "syntax", 1, 4, "a line of its own"),
        ("->\n  x", "syntax", 1, 3, "expected some text"),
        ("<<if $a = 1>>\nx\n<<endif>>", "syntax", 1, 9, "write =="),
        ("<<if gold>>\n<<endif>>", "syntax", 1, 6, "$gold"),
        ("<<if $a>>\n<<else if $b>>\n<<else>>\n<<endif>>", "syntax", 2, 1, "one word"),
        ("<<if $a>>\nx", "syntax", 1, 1, "no <<endif>>"),
        ("<<once>>\n<<if $a>>\n<<endonce>>", "syntax", 2, 1, "no <<endif>>"),
        ("-> a\n  <<if $a>>\nx\n<<endif>>", "syntax", 2, 3, "in the option"),
        ("x\n<<endif>>", "syntax", 2, 1, "no <<if>>"),
        ("<<if $a>>\n<<endonce>>", "syntax", 2, 1, "expected <<endif>>"),
        ("<<if $a>>\n<<else>>\n<<elseif $a>>\n<<endif>>", "syntax", 3, 1, "cannot follow"),
        ("<<case A>>", "syntax", 1, 8, "no <<enum>>"),
        ("<<if True>>\n<<endif>>", "syntax", 1, 6, "lower case"),
        ("{null}", "syntax", 1, 2, "no null"),
        pytest.param(f"{{{10**400}}}", "syntax", 1, 2, "too large", id="huge number"),
        ('<<declare $a = "x>>\n{$a}', "syntax", 1, 16, "closing quote"),
        ("<<jump Two Words>>", "syntax", 1, 12, "found 'Words'"),
        ("x #line:a #line:b", "syntax", 1, 11, "only one"),
        ('{"a" + 1}', "type", 1, 6, "string()"),
        ("<<if 1>>\n<<endif>>", "type", 1, 6, "needs a bool"),
        ('{dice("six")}', "type", 1, 7, "needs a number"),
        ("{min(1)}", "type", 1, 2, "takes 2 arguments"),
        ('<<set $a = "x">>\n<<declare $a = 1>>', "type", 1, 12, "$a is a number"),
        ("<<declare $a = 1 as string>>", "type", 1, 16, "$a is a string"),
        ("<<declare $a = 1>>\n<<declare $a = 2>>", "declaration", 2, 11, "already"),
        ("<<enum Bool>>\n<<case A>>\n<<endenum>>", "declaration", 1, 8, "a type named"),
        ("<<declare $a = 1 + 1>>\n<<set $a = 3>>", "declaration", 2, 7, "cannot be set"),
    ],
)
def test_one_mistake_is_one_fault(written, code, line, column, cause):
    (fault,) = faults_in(Source(node(written)))
    assert (fault.code, fault.place.line - 2, fault.place.column) == (f"yarn-{code}", line, column)
    assert cause in fault.cause


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("title: A\n---\nx\ntitle: B\n---\ny\n===", 4, "not closed"),
        ("// Nothing yet.\n", 1, "no nodes"),
        ("title: A\n---\nx", 1, "not closed"),
        ("title: A\nOdo: Hi.\n===", 1, "no ---"),
        ("tags: a\n---\n===", 1, "no 'title:'"),
        ("---\nx\n===", 1, "no 'title:'"),
        ("title: My Node\n---\n===", 1, "cannot be a title"),
        pytest.param(f"title: {'A' * 1001}\n---\n===", 1, "over the limit", id="long title"),
        ("title: A\ntracking: yes\n---\n===", 2, "'always' or 'never'"),
        ("title: A\n---\n===\nOdo: Bye.", 4, "outside any node"),
    ],
)
def test_a_broken_node_is_one_fault(text, line, cause):
    (fault,) = faults_in(Source(text))
    assert (fault.place.line, cause in fault.cause) == (line, True)


def test_one_run_finds_every_fault():
    body = (
        "<<declare $gold = 5>>\n<<set $gold = >>\n<<set $gold = true>>\n<<set $glod = 1>>\n"
        "a #line:x\nb #line:x\n<<jump Shpo>>"
    )
    text = node(body) + node("", "Shop") + node("", "Attic") + node("", "Shop")
    assert found_in(text) == [
        ("yarn-syntax", 4, 15),
        ("yarn-type", 5, 15),
        ("misspelt-variable", 6, 7),
        ("repeated-id", 8, 3),
        ("missing-node", 9, 8),
        ("repeated-title", 19, 8),
    ]
    causes = [fault.cause for fault in faults_in(Source(text))]
    assert causes[2].endswith("did you mean $gold?") and causes[4].endswith("mean 'Shop'?")
    with pytest.raises(SetTextError, match="<text>:4:15"):
        story_of(text)


@pytest.mark.parametrize(
    ("used", "is_slip"),
    [("has_Key1", True), ("haskey1", True), ("has_kye1", True), ("has_key2", False), ("x", False)],
)
def test_misspelt_variables(used, is_slip):
    text = node(f"<<set $has_key1 = true>>\nx <<if ${used}>>")
    assert found_in(text) == [("misspelt-variable", 4, 8)] * is_slip
    assert used in story_of(text).declarations


@pytest.mark.parametrize(
    "nested",
    [
        lambda n: "{" + "(" * n + "1" + ")" * n + "}",
        lambda n: "{" + "-" * n + "1}",
        lambda n: "{" + "f(" * n + "1" + ")" * n + "}",
        lambda n: "{1" + "+1" * n + "}",
        lambda n: "<<if true>>\n" * n + "<<endif>>\n" * n,
        lambda n: "".join(" " * depth + "-> a\n" for depth in range(n)),
        lambda n: "".join(f"<<declare $v{i} = !$v{i + 1}>>\n" for i in range(n)),
    ],
)
def test_nesting_has_a_limit(nested):
    assert found_in(node(nested(64))) == []
    assert [code for code, *_ in found_in(node(nested(2000)))] == ["yarn-limit"]


SHOP = node("Odo: Café. #line:a\n-> Yes\n\tGood. #line:b\n-> No")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n"])
def test_files_as_people_save_them(tmp_path, encoding, line_end):
    (tmp_path / "a.yarn").write_bytes(SHOP.replace("\n", line_end).encode(encoding))
    story = load_story(tmp_path / "a.yarn")
    assert shape(story.nodes["Start"].body) == ["Odo: Café.", {"Yes": ["Good."], "No": []}]
    assert story.lines["b"].span.place[1:3] == (5, 2)


@pytest.mark.parametrize("joint", ["", "\ufeff", "\n\ufeff"])
def test_files_that_were_joined(joint):
    assert list(story_of(node("x").rstrip() + joint + node("y", "B")).nodes) == ["Start", "B"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "old [1]" / "deep").mkdir(parents=True)
    (tmp_path / "a.yarn").write_text(node("<<jump B>>"))
    (tmp_path / "B.YARN").write_text(node("x", "B"))
    (tmp_path / "._a.yarn").write_bytes(bytes(9))
    (tmp_path / "old [1]" / "deep" / "c.yarn").write_text(node("x", "C"))
    return tmp_path


def test_a_folder_is_one_story(folder):
    assert set(load_story(folder, folder / "a.yarn").nodes) == {"Start", "B", "C"}


@pytest.mark.parametrize("excluded", ["old [1]", "./old*/**", r"**\\deep\\*", "old [1]/**.yarn"])
def test_a_project_picks_its_files(folder, excluded):
    (folder / "p.yarnproject").write_text(
        f'{{"sourceFiles": ["**/*.yarn",], // All.\n"ExcludeFiles": ["{excluded}"], /* " */\n'
        '"baseLanguage": "vi", }'
    )
    for path in (folder, folder / "p.yarnproject"):
        story = load_story(path)
        assert (set(story.nodes), story.language) == ({"Start", "B"}, "vi")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a" 1}', "project:2:5: it is not JSON"),
        ("[]", "a JSON object"),
        ("[" * 5000, "too deeply"),
        ('{"sourceFiles": "*.yarn"}', "must be a list"),
        ('{"sourceFiles": ["none/*"]}', "no .yarn files"),
        ("title: Program\n---\n===", "older Yarn Spinner"),
    ],
    ids=range(6),
)
def test_a_bad_project(folder, text, cause):
    (folder / "p.yarnproject").write_text(text)
    with pytest.raises(SetTextError, match=cause):
        load_story(folder / "p.yarnproject")


@needs_suite
def test_every_story_with_a_plan_loads():
    plans = list(SUITE.glob("*.testplan"))
    assert len(plans) == 33
    for plan in plans:
        assert load_story(plan.with_suffix(".yarn")).nodes


REFUSED_AT = {
    "Commands-NewlinesNotPermittedInCommands": 3,
    "Declarations-MustHaveValues": 4,
    "Enums-CannotBeComparedAcrossTypes": 20,
    "Enums-FunctionsAcceptingStringCannotAcceptNumberEnums": 20,
    "Enums-MemberReferenceWithoutTypesMustBeResolvable": 10,
    "Enums-MustHaveConstantRawValues": 4,
    "Enums-MustHaveUniqueCases": 6,
    "Enums-MustHaveUniqueRawValues": 5,
    "Enums-MustNotBeEmpty": 4,
    "Enums-RawValuesCannotBeEnums": 8,
    "Enums-RawValuesMustAllBeOfSameType": 5,
    "Enums-StringRawValuesMustAllBeDefined": 5,
    "IncorrectIndentation-IndentedLinesFollowingOptionsMustHaveContent": None,
    "Inference-FunctionsAndVarsCannotBeSolelyImplicit": 4,
    "Inference-FunctionsCannotChangeType": 9,
    "Inference-FunctionsMustHaveSameNumberOfParams": 7,
    "Inference-MemberReferencesMustBeUnambiguous": 15,
    "Jumps-ExpressionsMustBeStrings": 5,
    "Nodes-MustHaveNodeBody": 1,
    "Nodes-MustHaveUniqueNameAcrossNodesAndGroups": 5,
    "Nodes-MustHaveUniqueNames": 5,
    "Nodes-MustHaveUniqueSubtitles": 7,
    "Nodes-NodeGroupsMustAllHaveWhenClauses": 6,
    "Notes-WhenHeadersMustHaveExpressions": 2,
    "Operators-AdditionsRequireNumbersOrStrings": 3,
    "OptionConditions-MustHaveExpressions": 4,
    "SetStatements-MustHaveValues": 3,
    "ShadowLines-MustBeIdenticalToSourceLines": 6,
    "ShadowLines-MustHaveValidSourceLine": 4,
    "ShadowLines-MustNotHaveExpressions": 6,
    "SmartVariables-MustNotContainLoops": 6,
    "Variables-CannotBeAssignedConflictingTypes": 6,
    "Variables-MustBeAbleToInferDefinition": 5,
}


@needs_suite
def test_every_story_that_must_fail_does_so_at_its_place():
    lines = {
        path.stem: next((it.place.line for it in faults_in(path) if it.code not in WARNINGS), None)
        for path in SUITE.glob("ParseFailures/*.yarn")
    }
    assert lines == REFUSED_AT


SEED = """title: Start
when: once if $a > 1 // Note.
subtitle: s
---
<<enum E>>
<<case A = 1>>
<<case B = 2>>
<<endenum>>
<<declare $e = E.A as E>>
<<declare $s = $a * -2 + min(1, f("x\\"", .B))>>
Odo: {$s} \\# [b]x[/b] <<if $e == .B>> #line:a #t
-> One <<once>>
    <<if not $b>>
        <<set $a += 1>>
    <<elseif true>>
        <<detour {"Ot" + "her"}>>
    <<else>>
        <<wait 1>> <<call g($e)>>
    <<endif>>
=> Two #line:b
<<once>>
<<say {$a} it>> #t
<<endonce>>
===
title: Other
tracking: never
---
Two #shadow:b
<<jump Start>>
===
"""


def test_mangled_stories_raise_only_our_errors_and_at_real_places():
    assert found_in(SEED) == []
    dice, loaded = random.Random(0), 0
    tokens = re.findall(r"<<|>>|===|---|[$]?\w+|\s+|.", SEED)
    spare = [*tokens, "\t", "\ufeff", "\ud800", "\u2028", "²", "9" * 400, "\x00"]
    for _ in range(600):
        mangled = tokens.copy()
        for _ in range(dice.choice((1, 1, 3, 20))):
            at = dice.randrange(len(mangled))
            mangled[at : at + dice.randrange(3)] = dice.choices(spare, k=dice.randrange(3))
        lines = "".join(mangled).split("\n")
        found = faults_in(Source("\n".join(lines)))
        for fault in found:
            assert isinstance(fault, SetTextError)
            assert 1 <= fault.place.column <= len(lines[fault.place.line - 1]) + 1
        loaded += not found
    assert 20 < loaded < 300


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("x <<if $gold > 1>>\ny <<if $gold > 2>>\n<<set $glod -= 1>>", 5),
        ("<<set $gold += 1>>\nx <<if $glod > 1>>", 4),
        ("<<set $gold = 1>>\nx <<if $glod > 1>>\ny <<if $glod > 2>>", 4),
    ],
)
def test_of_two_spellings_the_less_established_is_blamed(body, line):
    assert [each[:2] for each in found_in(node(body))] == [("misspelt-variable", line)]
