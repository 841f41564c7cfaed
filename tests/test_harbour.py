"""The pixel-art example, played by its keys."""

from importlib import import_module
from pathlib import Path

import pygame
import pytest
from pygame import K_DOWN, K_LEFT, K_RETURN, K_TAB

HARBOUR = Path(__file__).parents[1] / "examples" / "harbour"
BOTTLE, MIRA, ODO = 50, 110, 230
OIL, SARDINES, WHALE = "29ef642d", "a3a6e7d6", "wrote"


class Player:
    def __init__(self, home):
        self.game, self.screen = import_module("harbour").Harbour(home), pygame.Surface((320, 180))
        self.box = self.game.box

    @property
    def prompt(self):
        return self.box.dialogue.prompt

    @property
    def goods(self):
        return self.box.state.vars["coins"], self.game.world["sardines"]

    def wait(self, seconds):
        self.game.update(seconds)
        self.game.draw(self.screen)

    def press(self, *keys, then=5):
        for key in keys:
            for kind in (pygame.KEYDOWN, pygame.KEYUP):
                self.game.handle_event(pygame.Event(kind, key=key))
            self.wait(then)

    def read_on(self):
        """Go on to a prompt or to the end, in steps too short for a timed choice to run out."""
        self.wait(0.5)
        while self.box.active and not self.prompt:
            self.press(K_RETURN, then=0.5)
        self.wait(0.5)

    def choose(self, line_id, box=None, then=0.5):
        prompt = (box or self.box).dialogue.prompt
        steps = sum(prompt.enabled[: prompt.ids.index(line_id)])
        self.press(*[K_DOWN] * steps, then=0)
        self.press(K_RETURN, then=then)

    def enter(self, text):
        self.game.handle_event(pygame.Event(pygame.TEXTINPUT, text=text))
        self.press(K_RETURN, then=0.5)
        self.read_on()

    def use_menu(self, *ids):
        self.press(K_TAB, then=0.5)
        for line_id in ids[:-1]:
            self.choose(line_id, self.game.menu)
        self.choose(ids[-1], self.game.menu, then=0)

    def load(self):
        self.press(K_TAB, then=0.5)
        self.choose("load", self.game.menu)
        self.press(K_RETURN, then=0)

    def talk_at(self, x):
        assert not self.box.active
        self.game.world["x"] = x
        self.press(K_RETURN)

    def visit(self, *places):
        for x in places:
            self.talk_at(x)
            self.read_on()

    def buy_sardines(self, count):
        self.choose(SARDINES)
        self.read_on()
        self.enter(count)


@pytest.fixture
def newcomer(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(HARBOUR)
    pygame.init()
    pygame.display.set_mode((1280, 720))
    yield Player(tmp_path)
    pygame.quit()


@pytest.fixture
def player(newcomer):
    """Has a name and Mira's 15 coins."""
    newcomer.read_on()
    newcomer.enter("Zoë")
    newcomer.visit(MIRA)
    return newcomer


def test_the_lighthouse_gets_its_oil_and_lights_in_mid_line(player):
    player.visit(ODO)
    player.choose(OIL)
    player.read_on()
    player.game.world["x"] = MIRA
    player.press(K_RETURN, then=1)
    assert not player.game.world["is_lit"]  # At the usual pace, the count would be over.
    player.wait(5)
    assert player.game.world["is_lit"]
    assert player.box.text == "Mira: Three, two, one... Light at last! Thank you, Zoë."
    assert player.goods == (5, 0)
    answers = [each.text for each in player.box.backlog if each.kind != "said"]
    assert answers == ["Zoë", "Lamp oil, 10\ufffc"]


def test_the_gull_interrupts_in_a_bubble(newcomer):
    newcomer.wait(5)
    newcomer.press(K_RETURN)
    assert [each.box.text for each in newcomer.box.dialogue.bubbles] == ["Dark! Dark!"]


def test_people_call_out_as_you_walk_by(player, monkeypatch):
    def speakers_after(seconds):
        for _ in range(round(seconds * 10)):
            player.wait(0.1)
        return {each.speaker for each in player.box.barks}

    player.box.voice = None  # A bark waits for its clip, which plays in real time.
    assert speakers_after(9) == set()
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: {K_LEFT: 0, pygame.K_RIGHT: 1})
    assert speakers_after(1.2) == {"Odo"}
    assert speakers_after(9) == set()
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: {K_LEFT: 1, pygame.K_RIGHT: 0})
    assert speakers_after(2.1) >= {"Gull", "Mira"}


def test_mira_has_a_voice_in_each_language_and_odo_has_none(player):
    played = []
    player.box.play_clip = lambda path, volume: played.append(Path(path).name)
    player.talk_at(MIRA)
    for language in ("japanese", "arabic"):
        player.use_menu("language", language)
        player.wait(5)
    assert played == ["c253aea9.en.wav", "c253aea9.ja.wav", "c253aea9.ar.wav"]
    assert pygame.mixer.Sound(player.game.home / "voice" / played[0]).get_length() > 1
    player.read_on()
    played.clear()
    player.visit(ODO)
    assert played == []


def test_paging_back_returns_the_sardines(player):
    player.visit(ODO)
    player.buy_sardines("4")
    player.choose("have_one")
    assert player.goods == (11, 3)
    player.press(K_LEFT, then=1)
    assert (player.goods, player.prompt.previous) == ((11, 4), 1)
    player.press(K_LEFT, then=1)
    assert (player.goods, player.prompt.kind) == ((15, 0), "number")


def test_odo_gives_no_credit(player):
    player.visit(ODO)
    player.buy_sardines("16")
    assert player.goods == (15, 0) and SARDINES in player.prompt.ids


@pytest.mark.parametrize(("option", "is_final"), [(OIL, True), (WHALE, True), ("bdaaf54c", False)])
def test_oil_and_good_news_cannot_be_taken_back(player, option, is_final):
    player.visit(BOTTLE, ODO)
    player.choose(option, then=9)
    player.press(K_LEFT)
    assert player.box.dialogue.in_history == is_final == (player.prompt is None)


@pytest.mark.parametrize(
    ("setting", "left"), [("normal", [0, 0]), ("twice", [4, 0]), ("no_limit", [4, 4])]
)
def test_the_gull_waits_as_long_as_the_menu_says(player, setting, left):
    player.use_menu("time", setting)
    player.visit(ODO)
    player.buy_sardines("4")
    for sardines in left:
        player.wait(5)
        assert player.game.world["sardines"] == sardines


def test_a_timed_choice_comes_back_with_its_clock_and_its_way_back(player, tmp_path):
    player.visit(ODO)
    player.buy_sardines("4")
    player.use_menu("save", "save2")
    later = Player(tmp_path)
    later.use_menu("language", "japanese")
    later.load()
    assert later.prompt.options == ["しっしっ！", "ひとつどうぞ"]
    assert 0 < later.prompt.seconds_left == pytest.approx(player.prompt.seconds_left)
    assert later.prompt.seconds_left < 4 and later.goods == (11, 4)
    later.press(K_LEFT, then=1)
    assert later.goods == (15, 0)


def test_the_letter_comes_back_as_it_was(player, tmp_path):
    player.talk_at(BOTTLE)
    player.press(K_RETURN, K_RETURN)
    player.use_menu("save", "save1")
    later = Player(tmp_path)
    later.load()
    assert [each.text.split()[0] for each in later.box.dialogue.box.kept] == ["Dear", "A"]
    text = 60, 34, 200, 90
    pages = (pygame.image.tobytes(each.screen.subsurface(text), "RGB") for each in (player, later))
    assert len(set(pages)) == 1


def test_a_save_between_conversations_ends_the_one_under_way(player):
    player.use_menu("save", "save3")
    player.visit(BOTTLE, ODO)
    player.buy_sardines("4")
    player.load()
    assert not player.box.active
    assert (player.goods, player.game.world["x"]) == ((15, 0), MIRA)
    player.visit(ODO)
    assert not player.prompt.enabled[player.prompt.ids.index(WHALE)]


def test_the_size_changes_in_mid_sentence(newcomer):
    newcomer.wait(0.3)
    typed, area = newcomer.box.text, newcomer.box.dialogue.box.area
    newcomer.use_menu("size", "large")
    assert newcomer.box.text == typed and typed.startswith("Mira: The ferry")
    assert newcomer.box.dialogue.box.area.width < area.width


@pytest.mark.parametrize("size", ["small", "medium", "large"])
@pytest.mark.parametrize(
    ("language", "start"), [("japanese", "ミラ: やっと船"), ("arabic", "ميرا: وصلت")]
)
def test_each_language_is_crisp_at_each_size(newcomer, language, start, size):
    newcomer.wait(0.3)
    newcomer.use_menu("language", language)
    newcomer.use_menu("size", size)
    newcomer.wait(9)
    assert newcomer.box.text.startswith(start)
    # Between the portraits' places there are only the frame's fill and the letters.
    middle = newcomer.screen.subsurface(60, 132, 200, 40)
    pixels = {tuple(middle.get_at((x, y))) for x in range(200) for y in range(40)}
    art = import_module("art")
    assert pixels == {tuple(pygame.Color(each)) for each in (art.NIGHT, art.CREAM)}


@pytest.mark.parametrize("language", ["ja", "ar"])
def test_the_translations_are_sound(cli, language):
    source = HARBOUR / "story.yarn"
    found = cli("check", source.with_suffix(f".{language}.po"), "--against", source, "--json").json
    assert [each for each in found if each["severity"] != "note"] == []
    assert [each["id"] for each in found] == ["line:english"]  # The languages keep their names.


def test_the_story_has_no_findings(cli):
    assert cli("check", HARBOUR, "--json").json == []
