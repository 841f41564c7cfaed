"""Where barks are drawn."""

from itertools import combinations, pairwise
from random import Random

import pygame
import pytest

from settext import Controls, Script
from settext.draw import Painter, Theme

SCREEN = pygame.Rect(0, 0, 640, 360)


class Scene:
    def __init__(self, theme=None, **options):
        self.places = {}
        self.controls = Controls(auto_speed=0.01, **options)
        self.painter = Painter(lambda it: it, speakers=self.places, theme=theme, text_size=14)

    def bark(self, speaker, place, text="Fresh fish, caught today!"):
        self.places[speaker] = place
        self.controls.bark(text, speaker=speaker)
        self.controls.update(2)

    def draw(self):
        return self.painter.draw(self.controls, SCREEN.size)

    def frames(self):
        """Return the opaque part of each picture that is larger than a letter or a name."""
        large = [(it, at) for it, at in self.draw() if it.height > 30 and it.width > 40]
        boxes = [(it.getchannel("A").point(lambda a: a > 200).getbbox(), at) for it, at in large]
        return [pygame.Rect(a + x, b + y, c - a, d - b) for (a, b, c, d), (x, y) in boxes]


@pytest.mark.parametrize("theme", [Theme(tail=False), Theme(tail=False, pixel=True)])
@pytest.mark.parametrize("language", ["en", "he"])
def test_barks_stay_on_screen_and_clear_of_all_else(theme, language):
    dice, scene = Random(1), Scene(theme, language=language, script=["Bye."])
    scene.controls.show("Which?|prompt,0=This one,0=That one|")
    for speaker in range(3):
        scene.bark(speaker, None)
    for _ in range(25):
        scene.places |= {n: (dice.randrange(-200, 840), dice.randrange(-99, 460)) for n in range(2)}
        frames = scene.frames()
        assert len(frames) == 5 and all(map(SCREEN.contains, frames))
        assert not any(a.colliderect(b) for a, b in combinations(frames, 2))


def test_those_that_find_no_space_are_left_out():
    scene = Scene()
    for speaker in range(30):
        scene.bark(speaker, (320, 180))
    frames = scene.frames()
    assert 4 < len(frames) < 30 and not any(a.colliderect(b) for a, b in combinations(frames, 2))


def test_a_bark_moves_as_one_with_its_speaker():
    scene = Scene()
    scene.bark("Ada", (300, 200))
    before = scene.draw()
    assert abs(scene.frames()[0].bottom - 200) <= 2
    scene.places["Ada"] = 303.2, 198.9
    assert scene.draw() == [(picture, (x + 3, y - 1)) for picture, (x, y) in before]


def test_a_speaker_who_bobs_does_not_make_a_bark_flicker():
    scene = Scene()
    scene.bark("Ada", (320, 180))
    scene.bark("Tom", (320, 60))
    for y in range(60, 260):
        tops = []
        for bob in 0, 2, 0, 2, 0:
            scene.places["Tom"] = 320, y + bob
            tops.append(scene.frames()[1].y)
        assert sum(abs(a - b) > 4 for a, b in pairwise(tops)) <= 1, y


def test_text_size_and_hiding_apply_at_once():
    scene = Scene()
    scene.bark("Ada", (400, 200))
    (small,) = scene.frames()
    scene.painter.text_size = 21
    assert scene.frames()[0].width > 1.4 * small.width
    scene.controls.hidden = True
    assert scene.draw() == []


def test_a_line_in_a_bubble_shows_its_place_in_the_history_and_auto_advance(tmp_path):
    (tmp_path / "a.yarn").write_text("title: A\n---\nMira: No. #bubble\nMira: No. #bubble\n===\n")
    scene = Scene()
    scene.painter.reduced_motion, controls = True, scene.controls
    controls.show(Script.load(tmp_path / "a.yarn")["A"]).settle()
    controls.dialogue.confirm()
    controls.dialogue.settle()
    counts = [len(scene.draw())]
    for action in "auto", "back":
        controls.press(action)
        counts.append(len(scene.draw()))
    assert [each - counts[0] for each in counts[1:]] == [2, 4]  # A plate, and an arrow or "1 / 2".


def test_crowded_barks_stack_upwards_with_dots_to_their_speakers():
    scene = Scene()
    for n in range(4):
        scene.bark(n, (300 + 6 * n, 330))
    frames = scene.frames()
    assert len(frames) == 4 and all(each.bottom <= 332 for each in frames)
    top = min(frames, key=lambda each: each.y)
    dots = [at for picture, at in scene.draw() if picture.size == (3, 3)]
    x, y = scene.places[frames.index(top)]
    assert top.bottom < 250 and min(at[1] for at in dots) < top.bottom + 10
    assert any(abs(at[0] - x) < 3 and abs(at[1] - y) < 8 for at in dots)


def test_barks_cover_no_speaker():
    dice, scene = Random(2), Scene(Theme(pixel=True))
    scene.controls.show("|tail,3|Hello.")
    for speaker in range(3):
        scene.bark(speaker, None)
    for _ in range(60):
        scene.places |= {n: (dice.randrange(200, 440), dice.randrange(160)) for n in range(4)}
        heads = [pygame.Rect(x - 6, y + 3, 12, 16) for x, y in scene.places.values()]
        barks = scene.frames()[:-1]
        assert len(barks) == 3 and all(each.collidelist(heads) < 0 for each in barks)


@pytest.mark.parametrize("others", [0, 1])
def test_a_speaker_who_bobs_near_the_top_does_not_make_a_bark_flicker(others):
    scene = Scene()
    for speaker in range(others + 1):
        scene.bark(speaker, (320, 0))
    for y in range(130):
        tops = []
        for bob in 0, 2, 0, 2, 0:
            scene.places |= dict.fromkeys(scene.places, (320, y + bob))
            tops.append(scene.draw()[-1][1][1])
        assert sum(abs(a - b) > 7 for a, b in pairwise(tops)) <= 1, y


def test_crowded_barks_stand_still_while_another_speaker_walks():
    dice, scene = Random(3), Scene()
    for speaker in range(4):
        scene.bark(speaker, None)
    for _ in range(40):
        scene.places |= {n: (dice.randrange(200, 440), dice.randrange(170, 190)) for n in range(3)}
        seen = []
        for x in range(5):
            scene.places[3] = 900 + x, 500
            seen.append(scene.frames()[:3])
        assert seen[2] == seen[3] == seen[4]
