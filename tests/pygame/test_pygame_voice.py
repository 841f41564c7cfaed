"""Voice clips in the mixer, and their marks in the backlog."""

import itertools
from pathlib import Path

import pygame
import pytest
from clips import write_clip

from settext import Script, SetTextError
from settext.pygame import DialogueBox

SCRIPT = Script({"a": "One.|next|Two.|next|Three.|next|Four."})


@pytest.fixture(autouse=True)
def screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for suffix in "ogg", "wav":
        write_clip(f"a.1.{suffix}", 21)
        write_clip(f"a.3.{suffix}", 23)
    pygame.init()
    yield pygame.display.set_mode((960, 600))
    pygame.quit()


def heard():
    """A clip is known by its length."""
    sounds = (pygame.Channel(at).get_sound() for at in range(pygame.mixer.get_num_channels()))
    return [round(each.get_length()) for each in sounds if each]


def send(box, *events):
    for event in (None, *events):
        box.handle_events([event] if event else [])
        box.update(5)
        box.draw(pygame.display.get_surface())
    return heard()


def key(code):
    return pygame.Event(pygame.KEYDOWN, key=code)


def click(position):
    return pygame.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=pygame.BUTTON_LEFT)


ENTER = key(pygame.K_RETURN)


@pytest.mark.parametrize("suffix", ["ogg", "wav"])
def test_a_clip_plays_until_its_line_is_passed(suffix):
    box = DialogueBox(SCRIPT["a"], voice=f"{{id}}.{suffix}")
    assert [send(box), send(box, ENTER), send(box, ENTER)] == [[21], [], [23]]
    assert pygame.mixer.get_num_channels() == 9


def test_effects_and_other_voices_take_no_channel_from_it():
    write_clip("effect.wav", 10)
    effect = pygame.mixer.Sound("effect.wav")
    box, other = (DialogueBox(SCRIPT["a"], voice="{id}.ogg") for _ in range(2))
    for each in box, other:
        for _ in range(20):
            effect.play()
        send(each)
    assert not effect.play() and heard() == [10] * 8 + [21, 21]
    assert send(box, ENTER) == [10] * 8 + [21]


def test_the_volume():
    box = DialogueBox(SCRIPT["a"], voice="{id}.ogg", voice_volume=0.5)
    send(box)
    sound = pygame.Channel(8).get_sound()
    assert sound.get_volume() == 0.5
    box.configure(voice_volume=0.25)
    assert sound.get_volume() == 0.25


def test_with_no_mixer_nothing_waits():
    box = DialogueBox(SCRIPT["a"], voice="{id}.ogg", auto_advance=True)
    send(box)
    pygame.mixer.quit()
    for _ in range(5):
        box.update(5)
    assert not box.active


def test_a_damaged_clip_is_named_once_and_no_event_is_lost():
    Path("a.1.ogg").write_text("no sound")
    box = DialogueBox(Script({"a": "|sound,thud|One."})["a"], voice="{id}.ogg")
    with pytest.raises(SetTextError, match=r"a\.1\.ogg.*cannot load this voice clip"):
        box.update(5)
    assert [event.command for event in box.update(5)] == ["sound"]


def test_play_in_a_window_takes_the_pattern_from_the_settings(cli, monkeypatch):
    Path("settext.toml").write_text('voice = "{id}.ogg"')
    Path("story.yarn").write_text("title: Start\n---\nHello. #line:hello\n===\n")
    write_clip("hello.ogg", 25)
    frames = []

    def flip():
        frames.append(heard())
        pygame.event.post(pygame.Event(pygame.QUIT))

    monkeypatch.setattr(pygame.display, "flip", flip)
    assert cli("play", "story.yarn", "--window").status == 0 and frames == [[25]]


def in_backlog(voice="{id}.ogg"):
    box = DialogueBox(SCRIPT["a"], voice=voice)
    send(box, ENTER, ENTER, ENTER, key(pygame.K_l))
    return box


@pytest.mark.parametrize(
    ("confirm", "up", "close"),
    [
        (ENTER, key(pygame.K_UP), key(pygame.K_ESCAPE)),
        (
            pygame.Event(pygame.JOYBUTTONDOWN, button=0),
            pygame.Event(pygame.JOYHATMOTION, value=(0, 1)),
            pygame.Event(pygame.JOYBUTTONDOWN, button=1),
        ),
    ],
    ids=["keyboard", "gamepad"],
)
def test_the_backlog_replays(screen, confirm, up, close):
    box = in_backlog()
    assert send(box, confirm) == [23]
    before = pygame.image.tobytes(screen, "RGB")
    assert send(box, up, confirm) == [21]
    assert pygame.image.tobytes(screen, "RGB") != before
    assert send(box, close) == [] and box.text == "Four."


def test_a_click_replays_an_entry_and_elsewhere_closes():
    box = in_backlog()
    selected = {}
    for y in range(0, 600, 4):
        box.handle_event(pygame.Event(pygame.MOUSEMOTION, pos=(480, y)))
        selected[y] = box.backlog.selected
    assert [index for index, _ in itertools.groupby(selected.values())] == [2, 0, 2]
    first = next(y for y in selected if selected[y] == 0)
    assert send(box, click((480, first))) == [21] and box.backlog.is_open
    assert send(box, click((480, 550))) == [] and not box.backlog.is_open


def test_every_clip_of_a_long_backlog_can_be_reached():
    for number in range(1, 61, 2):
        write_clip(f"b.{number}.wav", 0.1)
    box = DialogueBox(Script({"b": "|next|".join(["Hi."] * 60)})["b"], voice="{id}.wav")
    send(box, *[ENTER] * 59, key(pygame.K_l))
    seen = set()
    for _ in range(100):
        seen.add(box.backlog.selected)
        send(box, key(pygame.K_UP), pygame.Event(pygame.KEYUP, key=pygame.K_UP))
    assert seen == set(range(0, 60, 2))


@pytest.mark.parametrize("voice", [None, "none/{id}.ogg"])
def test_with_no_clip_confirm_closes_the_backlog(voice):
    box = in_backlog(voice)
    send(box, ENTER)
    assert not box.backlog.is_open
