"""Everything that outlives an edit of the script meets the same random edits.

A script is four parts full of repeated lines, and each line knows who it is. Three parts get one
edit each, so that no simpler story explains the new version, and what really happened is the
only right answer. Doubt is allowed, but not too much of it.
"""

import random
import warnings
from collections import Counter
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple

import editing
import pytest
from catalogs import records, translate
from support import seeds
from translator import Translator, write

from settext import Controls, Dialogue, LostPlaceError, Script, State, wrap

REPLIES = ["Yes.", "I am.", "No."]
WORDS = "mill wheel river keeper lantern bread storm harbour ferry owl thistle copper".split()  # noqa: SIM905
EDITS = ("insert", "delete", "move", "reword", "duplicate")
SEEDS = seeds(12)


class Line(NamedTuple):
    who: int
    text: str
    """Empty for an effect, which adds 1 to the variable numbered `who`."""


class Case:
    def __init__(self, seed):
        self.dice, self._ids = random.Random(seed), count()
        self.old = [self._part(self._body()) for _ in range(3)]
        self.old.append(self._part([self._line(each) for each in REPLIES * 2]))
        self.new = [[*part[:3], *self._edited(part[3:-2]), *part[-2:]] for part in self.old[:3]]
        self.new.append(self.old[3])
        if self.dice.random() < 0.5:  # An effect moves to another part.
            one, other = self.dice.sample(self.new[:3], 2)
            other.insert(1, one.pop(next(at for at, it in enumerate(one) if not it.text)))
        self.name = self.dice.choice(["a", "a", "b"])
        self.is_tagged = self.dice.random() < 0.5

    def _line(self, text=None):
        words = " ".join(self.dice.sample(WORDS, 5)).capitalize() + "."
        return Line(next(self._ids), words if text is None else text)

    def _any_line(self):
        return self._line(self.dice.choice([*REPLIES, None]))

    def _body(self):
        return [self._any_line() for _ in range(6)]

    def _part(self, body):
        return [self._line(), self._line(""), self._line(), *body, self._line(), self._line()]

    def _edited(self, body):
        lines, dice = list(body), self.dice
        at, to = dice.randrange(len(lines)), dice.randrange(len(lines))
        match dice.choice(EDITS):
            case "insert":
                lines.insert(to, self._any_line())
            case "delete":
                del lines[at]
            case "move":
                lines.insert(to, lines.pop(at))
            case "reword":
                text = dice.choice([lines[at].text + " Truly.", self._any_line().text])
                lines[at] = lines[at]._replace(text=text)
            case "duplicate":
                lines.insert(to, self._line(lines[at].text))
        is_invisible = [it.text for it in lines] == [it.text for it in body]
        return self._edited(body) if is_invisible else lines


def said(parts):
    return [line for line in chain(*parts) if line.text]


class LineFile:
    """One conversation, in which each line leads to the next."""

    ending = ".txt"

    def write(self, name, parts, is_chained=True):
        lines = [it.text + "|next|" if it.text else f"|addvar,{it.who},1|" for it in chain(*parts)]
        lines[-1] = lines[-1].removesuffix("|next|")
        jumps = [f"|goto,{at + 1}|" * is_chained for at in range(len(lines) - 1)]
        write({name + self.ending: map("".join, zip(lines, [*jumps, ""], strict=True))})

    def start(self, script):
        return script[0]

    def total(self, state, who):
        return state.vars.get(who, 0)

    def tag(self, cli, path):
        pass


class Story:
    """One conversation, with a node for each part."""

    ending = ".yarn"

    def write(self, name, parts, once=""):
        rows = []
        for at, part in enumerate(parts):
            rows += [f"title: Part{at}", "---"]
            rows += [it.text + once if it.text else f"<<set $v{it.who} += 1>>" for it in part]
            rows += [f"<<jump Part{at + 1}>>"] * (at < len(parts) - 1) + ["==="]
        write({name + self.ending: rows})

    def start(self, script):
        return script["Part0"]

    def total(self, state, who):
        return state.vars.get(f"v{who}", 0)

    def tag(self, cli, path):
        assert cli("tag", path, "--write").status == 0


class Project:
    def __init__(self, cli, seed, language, **how):
        self.cli, self.language, self._how = cli, language, how
        self.case = Case(seed)
        self.old, self.new = said(self.case.old), said(self.case.new)
        self.folder = Path(f"seed{seed}")
        self.path = self.folder / f"a{language.ending}"
        write({self.folder / "settext.toml": ['scripts = ["*.txt"]']})
        language.write(str(self.folder / "a"), self.case.old, **how)

    def edit(self):
        self.language.write(str(self.folder / "a"), self.case.new, **self._how)
        self.path = self.path.rename(self.path.with_stem(self.case.name))
        if self.case.is_tagged:
            self.language.tag(self.cli, self.path)

    def start(self):
        return self.language.start(Script.load(self.path))

    def now(self, line):
        """Return an old line's position among today's, unless it was deleted."""
        return next((at for at, each in enumerate(self.new) if each.who == line.who), None)


def read_on(dialogue):
    """Yield each box, up to the end."""
    dialogue.settle()
    while not dialogue.finished:
        yield dialogue.box.prose()
        dialogue.confirm()
        dialogue.settle()


BOTH_LANGUAGES = pytest.mark.parametrize("language", [LineFile(), Story()], ids=["settext", "yarn"])


@BOTH_LANGUAGES
def test_every_tool_gives_a_translation_to_its_own_line_or_marks_it(cli, language):
    kept = Counter()
    for seed in SEEDS:
        project, file = Project(cli, seed, language), f"{seed}.{('po', 'csv')[seed % 2]}"
        cli("extract", project.path, "-o", file)
        translate(file, *(f"Line {each.who}" for each in project.old))
        cli("extract", project.path, "-o", file)
        project.edit()

        played = list(read_on(Dialogue(project.start(), catalog=file)))
        translator = Translator(file, project.path)
        listed = [it["text"] for it in translator.view()["lines"] if it["status"] == "translated"]
        found = cli("check", file, "--against", project.path, "--json", "--each").json
        if language.ending == ".txt":
            cli("build", project.path, file, "-o", f"{seed}.out", "--no-fix")
            assert [box.prose() for box in wrap(Script.load(f"{seed}.out")[0])] == played
        cli("extract", project.path, "-o", file)
        live = [each for each in records(file) if not each.is_obsolete]
        usable = [each.translation * (not each.needs_review) for each in live]

        assert played == [it or line.text for it, line in zip(usable, project.new, strict=True)]
        assert listed == [each for each in usable if each]
        assert sum(each["code"] == "untranslated" for each in found) == usable.count("")
        for line, translation in zip(project.new, usable, strict=True):
            assert translation in ("", f"Line {line.who}" * (line in project.old)), seed
            kept[bool(translation)] += line in project.old
        assert sum(bool(each.translation) for each in records(file)) == len(project.old)
    assert kept[False] < kept.total() * 0.08


@BOTH_LANGUAGES
def test_a_save_goes_on_at_its_own_line_with_each_effect_once_or_is_lost(cli, language):
    loaded = Counter()
    for seed in SEEDS:
        project = Project(cli, seed, language)
        dialogue = Dialogue(project.start())
        read = islice(zip(project.old[:-1], read_on(dialogue), strict=False), seed % 4, None, 4)
        saves = [(line, dialogue.save()) for line, _ in read]
        project.edit()
        script, texts = Script.load(project.path), [each.text for each in project.new]
        for line, saved in saves:
            try:
                dialogue = Dialogue.load(saved, script=script)
            except LostPlaceError:
                loaded[False] += 1
                continue
            loaded[True] += 1
            rest, at = list(read_on(dialogue)), project.now(line)
            if at is None:  # A story goes on after a line that was removed.
                assert rest[0] == line.text and rest[1:] == texts[len(texts) + 1 - len(rest) :]
            else:
                # A story passes over what was read and now stands further on.
                read = {each.who for each in project.old[: project.old.index(line)]}
                unread = [each.text for each in project.new[at:] if each.who not in read]
                assert rest in (texts[at:], unread), (seed, line)
            effects = [each.who for each in chain(*project.case.old) if not each.text]
            assert [language.total(dialogue.state, who) for who in effects] == [1] * 4, (seed, line)
    assert loaded[False] < loaded.total() * 0.3


@BOTH_LANGUAGES
def test_only_what_was_read_is_skipped(cli, language):
    kept = Counter()
    for seed in SEEDS:
        project = Project(cli, seed, language)
        controls, reached = Controls(project.start()), project.case.dice.randrange(5, 28)
        for _ in range(reached):
            controls.press("confirm") if controls.dialogue.wait else None
            controls.update(60)
        read = {each.who for each in project.old[:reached]}
        stored = sorted(controls.read)
        project.edit()
        controls = Controls(read=stored)
        dialogue = controls.show(project.start())
        for line in project.new:
            dialogue.update(0)
            controls.skipping = True
            controls.update(0)
            is_read, controls.skipping = controls.skipping, False
            dialogue.settle()
            dialogue.confirm()
            assert not is_read or line.who in read, (seed, line)
            # The ids of a line file have its name in them, and are lost with it.
            kept[is_read] += line.who in read and project.path.name != "b.txt"
    assert kept[False] < kept.total() * 0.15


def test_once_is_never_given_twice_nor_withheld_in_silence(cli):
    withheld = total = 0
    for seed in range(12):  # Too few would not show the share that is withheld.
        project, state = Project(cli, seed, Story(), once=" <<once>>"), State()
        reached = project.case.dice.randrange(5, 28)
        for _ in zip(range(reached), read_on(Dialogue(project.start(), state=state)), strict=False):
            pass
        used = {each.who for each in project.old[:reached]}
        project.edit()
        ids = [each.id for each in Script.load(project.path).story.lines.values()]
        with warnings.catch_warnings(record=True, action="always") as caught:
            dialogue = Dialogue(project.start(), state=state)
            shown = {project.new[ids.index(dialogue.passage.id)].who for _ in read_on(dialogue)}
        assert shown.isdisjoint(used), seed
        unused = {each.who for each in project.new} - used
        assert caught or shown == unused, seed
        withheld, total = withheld + len(unused - shown), total + len(unused)
    assert withheld < total * 0.15


def test_a_draft_stays_on_its_own_line_or_is_a_conflict(cli):
    safe = Counter()
    for seed in SEEDS:
        project = Project(cli, seed, LineFile(), is_chained=False)
        drafts = Path(f"drafts{seed}").absolute()
        preview = editing.start(project.folder.absolute(), drafts)
        for at, line in list(enumerate(chain(*project.case.old)))[seed % 3 :: 3]:
            editing.type_in(preview, "a.txt", at, f"Line {line.who}")
        project.edit()
        if seed % 2:
            preview = editing.start(project.folder.absolute(), drafts)
        new = list(chain(*project.case.new))
        for file, at, text, status in editing.drafts_of(preview):
            safe[status == "edited"] += 1
            if status == "edited":
                assert (file, text) == (project.path.name, f"Line {new[int(at)].who}"), seed
    assert safe[False] < safe.total() * 0.2
