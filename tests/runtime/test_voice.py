"""`on_passage`, and voice as any front end gets it."""

from pathlib import Path

import pytest

from settext import Controls, Dialogue, Script, SetTextError

PATTERN = "voice/{language}/{id}.ogg"
LONG = "This goes on and on, and it needs a good many boxes."
STORY = f"""title: Start
---
Mira: One. #line:a
<<wait 2>>
Mira: {LONG} #line:long
Mira: Well? #line:ask
-> Yes #line:yes
    Mira: Good. #line:good
-> No
Mira: One. #shadow:a
Silent words. #line:silent
===
"""
GERMAN = 'msgid ""\nmsgstr "Language: de-AT\\n"\n\nmsgctxt "line:a"\nmsgid "One."\nmsgstr "Eins."\n'


class Clip:
    def __init__(self, path, volume):
        self.name = Path(path).as_posix().removeprefix("voice/").removesuffix(".ogg")
        self.volume, self.playing, self.is_stopped = volume, True, False

    def pause(self):
        self.playing = False

    def resume(self):
        self.playing = True

    def stop(self):
        self.playing, self.is_stopped = False, True

    def set_volume(self, volume):
        self.volume = volume


class Game(Controls):
    def __init__(self, dialogue=None, **options):
        self.clips, self.begun, self.bleeps = [], [], []
        hooks = {"on_passage": lambda it: self.begun.append(it.id), "on_bleep": self.bleeps.append}
        start = dialogue or Script.load("story.yarn")["Start"]
        super().__init__(start, voice=PATTERN, **hooks, **options)
        self.play_clip = lambda *given: self.clips.append(Clip(*given)) or self.clips[-1]

    @property
    def heard(self):
        return [clip.name for clip in self.clips if clip.playing]

    def keys(self, *actions):
        self.update(5)
        for action in actions:
            self.press(action)
            self.release(action)
            self.update(5)
        return self.heard


def record(*names):
    for name in names:
        Path(f"voice/{name}.ogg").parent.mkdir(parents=True, exist_ok=True)
        Path(f"voice/{name}.ogg").touch()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("story.yarn").write_text(STORY)
    Path("de.po").write_text(GERMAN)
    record("en/a", "en/long", "en/ask", "en/yes", "en/good", "de/a")


def test_each_line_has_its_clip_and_a_shadow_its_sources():
    game = Game()
    game.keys(*["confirm"] * 6)
    assert not game.active and not game.heard
    assert [it.name for it in game.clips] == ["en/a", "en/long", "en/ask", "en/good", "en/a"]
    assert game.begun[:4] == ["a", "long", "ask", "good"] and len(game.begun) == 6


def test_it_stops_at_the_key_though_the_line_stays_for_a_wait():
    game = Game()
    assert game.keys() == ["en/a"]
    game.press("confirm")
    assert game.text == "Mira: One." and not game.heard
    game.configure(catalog="de.po")
    game.update(0.1)
    assert not game.heard


def test_it_goes_on_through_boxes_history_and_a_reflow():
    game = Game(font="cells", width=12, height=1)
    assert game.keys("confirm", "confirm", "back", "back", "confirm", "confirm") == ["en/long"]
    game.configure(width=14)
    assert game.keys("confirm") == ["en/long"]
    assert len(game.clips) == 2 and game.begun == ["a", "long"]


@pytest.mark.parametrize("folder", ["de", "de-AT"])
def test_a_switch_starts_it_anew(folder):
    record(f"{folder}/a")
    game = Game()
    game.keys()
    game.configure(catalog="de.po")
    assert game.keys() == [f"{folder}/a"]
    game.configure(catalog=False)
    assert game.keys() == ["en/a"] and game.begun == ["a"]


def test_a_rollback_and_a_load_begin_nothing():
    game = Game(rollback=True)
    assert game.keys("confirm", "confirm", "confirm") == ["en/good"]
    assert game.keys("back") == [] and game.dialogue.prompt
    game.show(Dialogue.load(game.dialogue.save(), script=Script.load("story.yarn")))
    assert game.keys() == [] and game.begun == ["a", "long", "ask", "good"]
    assert game.keys("confirm") == ["en/good"] and game.begun[4:] == ["good"]
    game.dialogue.rollback()
    assert not game.heard


def test_another_dialogue_stops_it_and_other_controls_do_not():
    game, other = Game(), Game()
    assert game.keys() == other.keys() == game.heard == ["en/a"]
    game.show("Hello.")
    assert not game.heard and other.heard


@pytest.mark.parametrize("rules", ["fit", "game"])
def test_passages_that_pass_within_one_update_are_told(rules):
    script = Script({"a": "A|wait,0.1||blank|B|wait,0.1||blank|C|next|D|wait,0.1||end|"})
    game = Game(script["a"], rules=rules)
    game.keys()
    assert game.begun == ["a#1", "a#2", "a#3"]
    game.keys("confirm", "confirm")
    assert game.begun == ["a#1", "a#2", "a#3", "a#4"]


def test_a_clip_starts_with_the_first_letter():
    record("en/a.1")
    game = Game(Script({"a": "|wait,1|Hello."})["a"])
    game.update(0.5)
    assert not game.heard and not game.begun
    assert game.keys() == ["en/a.1"]


@pytest.mark.parametrize("markup", ["|wait,1|Hello.", " |wait,1|Hello.", " |break|Hello."])
def test_a_save_from_before_the_first_letter_has_it_still_to_begin(markup):
    record("en/a.1")
    script = Script({"a": markup})
    game = Game(script["a"])
    game.update(0.5)
    game.show(Dialogue.load(game.dialogue.save(), script=script))
    assert game.keys(*["confirm"] * ("break" in markup)) == ["en/a.1"]
    assert game.begun == ["a#1"]


@pytest.mark.parametrize(("seconds", "begun"), [(0.5, ["a"]), (1.03, [])])
def test_a_line_that_starts_again_in_other_words_begins_once(seconds, begun):
    Path("story.yarn").write_text("title: Start\n---\n[pause=1000/]One more. #line:a\n===\n")
    game, script = Game(), Script.load("story.yarn")
    game.update(0)
    game.update(seconds)
    loaded = Dialogue.load(game.dialogue.save(), script=script, catalog="de.po")
    game = Game(Dialogue.load(loaded.save(), script=script, catalog="de.po"))
    game.keys()
    assert game.begun == begun


def test_skipped_lines_are_told_and_silent_and_the_first_unread_one_speaks():
    first = Game()
    first.keys("confirm")
    game = Game(read=first.read)
    game.skipping = True
    for _ in range(100):
        game.update(0.05)
    assert game.begun == ["a", "long", "ask"] and [it.name for it in game.clips] == ["en/ask"]


def test_it_pauses_while_hidden_and_follows_the_volume():
    game = Game(voice_volume=0.5)
    game.keys()
    [clip] = game.clips
    game.hidden = True
    assert (clip.playing, clip.is_stopped, clip.volume) == (False, False, 0.5)
    game.hidden, game.voice_volume = False, 0.25
    assert (clip.playing, clip.volume) == (True, 0.25)


def test_auto_advance_waits_at_the_last_box_only():
    game = Game(auto_advance=True, font="cells", width=12, height=1)
    game.update(60)
    game.update(60)
    assert game.begun == ["a"]
    game.clips[0].playing = False
    game.update(0.2)
    assert game.dialogue.wait
    game.update(60)
    game.update(60)
    assert game.heard == ["en/long"] and game.text.endswith("boxes.")


def test_bleeps_give_way_and_come_back():
    game = Game()
    game.keys(*["confirm"] * 4)
    assert not game.bleeps
    game.keys("confirm")
    assert game.bleeps


@pytest.mark.parametrize(
    ("id", "name"),
    [
        ("../../x", "%2E%2E%2F%2E%2E%2Fx"),
        ("a/b", "a%2Fb"),
        ("con", "%63on"),
        ("größe-1", "größe-1"),
    ],
)
def test_any_id_gives_a_plain_name(id, name):
    Path("story.yarn").write_text(f"title: Start\n---\nHi. #line:{id}\n===\n", encoding="utf-8")
    record(f"en/{name}")
    assert Game().keys() == [f"en/{name}"]


def test_a_settext_id_names_file_line_and_box():
    Path("Mill.txt").write_text("Zero.\nOne.|next|Two.")
    record("en/Mill.1.2")
    assert Game(Script.load("Mill.txt")[1]).keys("confirm") == ["en/Mill.1.2"]


@pytest.mark.parametrize(
    "given",
    [{"voice": it} for it in ("voice", "{lang}/{id}.ogg", "{id}}.ogg", 3)]
    + [{"voice_volume": 2}, {"on_passage": "f"}],
)
def test_bad_keywords(given):
    with pytest.raises(SetTextError, match=f"{next(iter(given))} must be"):
        Controls(**given)
