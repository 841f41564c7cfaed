"""The pixel-art example, played by its keys."""

from importlib import import_module
from pathlib import Path

import pygame
import pytest

HARBOUR = Path(__file__).parents[1] / "examples" / "harbour"
MENU = ["small", "medium", "large", "en", "ja", "ar", "auto", "back"]


class Player:
    def __init__(self):
        self.game, self.screen = import_module("harbour").Harbour(), pygame.Surface((320, 180))
        self.box = self.game.box

    def wait(self, seconds):
        self.game.update(seconds)
        self.game.draw(self.screen)

    def press(self, *keys, then=5):
        for key in keys:
            for kind in (pygame.KEYDOWN, pygame.KEYUP):
                self.game.handle_event(pygame.Event(kind, key=key))
            self.wait(then)

    def set_option(self, name):
        self.press(pygame.K_TAB, *[pygame.K_DOWN] * MENU.index(name))
        self.press(pygame.K_RETURN, then=0)

    def talk_at(self, x):
        while self.box.active:
            self.press(pygame.K_RETURN)
        self.game.feet["you"] = x, 107
        self.press(pygame.K_RETURN)


@pytest.fixture
def player(monkeypatch):
    monkeypatch.syspath_prepend(HARBOUR)
    pygame.init()
    pygame.display.set_mode((1280, 720))
    yield Player()
    pygame.quit()


def test_the_lighthouse_gets_its_oil(player):
    player.wait(5)
    player.press(pygame.K_RETURN)
    player.game.handle_event(pygame.Event(pygame.TEXTINPUT, text="Zoë"))
    for x in (110, 230, 110):
        player.talk_at(x)
    assert player.box.text == "Mira: Light at last! Thank you, Zoë."
    assert player.game.state.vars["coins"] == 2
    answers = [each.text for each in player.box.backlog if each.kind != "said"]
    assert answers == ["Zoë", "Lamp oil, 10\ufffc"]


def test_the_size_changes_in_mid_sentence(player):
    player.wait(0.3)
    typed, area = player.box.text, player.box.dialogue.box.area
    player.set_option("large")
    assert player.box.text == typed and typed.startswith("Mira: The ferry")
    assert player.box.dialogue.box.area.width < area.width


@pytest.mark.parametrize("size", ["small", "medium", "large"])
@pytest.mark.parametrize(("language", "start"), [("ja", "ミラ: やっと船"), ("ar", "ميرا: وصلت")])
def test_each_language_is_crisp_at_each_size(player, language, start, size):
    player.wait(0.3)
    player.set_option(language)
    player.set_option(size)
    player.wait(9)
    assert player.box.text.startswith(start)
    # Between the portraits' places there are only the frame's fill and the letters.
    middle = player.screen.subsurface(60, 132, 200, 40)
    pixels = {tuple(middle.get_at((x, y))) for x in range(200) for y in range(40)}
    art = import_module("art")
    assert pixels == {tuple(pygame.Color(each)) for each in (art.NIGHT, art.CREAM)}


@pytest.mark.parametrize("script", ["story.yarn", "arrival.toml"])
@pytest.mark.parametrize("language", ["ja", "ar"])
def test_the_translations_are_sound(cli, script, language):
    source = HARBOUR / script
    found = cli("check", source.with_suffix(f".{language}.po"), "--against", source, "--json").json
    assert [each for each in found if each["severity"] != "note"] == []
