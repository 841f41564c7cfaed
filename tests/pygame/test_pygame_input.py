"""The pygame box's own work: its rectangle, the mouse, typing, and gamepads."""

import ctypes
import wave
from pathlib import Path

import pygame
import pytest
from panels import option_rect

from settext import SetTextError
from settext.draw import Theme
from settext.pygame import Bindings, DialogueBox

SCRIPT = ["Zero.", "One.", "Two.", "Got |string,0|."]
THREE = "Q|prompt,0=a,1=b,2=c|"
NAME = "Who?|next||letterprompt,0,3,@Name,9|"


@pytest.fixture(autouse=True)
def screen(monkeypatch):
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    pygame.init()
    yield pygame.display.set_mode((960, 540))
    pygame.quit()


def down(key, unicode="", mod=0):
    return pygame.Event(pygame.KEYDOWN, key=key, unicode=unicode, mod=mod)


def up(key):
    return pygame.Event(pygame.KEYUP, key=key)


def text(letters):
    return pygame.Event(pygame.TEXTINPUT, text=letters)


def editing(letters):
    return pygame.Event(pygame.TEXTEDITING, text=letters, start=0, length=0)


def stroke(letter):
    key = ord(letter.lower())
    return down(key, letter, pygame.KMOD_LSHIFT * letter.isupper()), text(letter), up(key)


def click(position):
    return pygame.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=pygame.BUTTON_LEFT)


def frame(box, *events, seconds=1 / 60):
    box.handle_events([*pygame.event.get(), *events])
    box.update(seconds)
    box.draw(pygame.display.get_surface())
    return box.text


def waiting(markup, **options):
    box = DialogueBox(markup, script=SCRIPT, **options)
    frame(box, seconds=1)
    return box


# The rectangle.


def test_the_rectangle_places_the_box_when_assigned_or_changed(screen):
    def inked():
        screen.fill("black")
        frame(box)
        return screen.get_at(box.rect.center)[:3] != (0, 0, 0)

    box = waiting("Hello", rect=(10, 20, 400, 90), text_size=20)
    assert box.rect == (10, 20, 400, 90) and inked()
    box.rect.y += 300
    assert inked() and box.rect == (10, 320, 400, 90)
    assert screen.get_at((200, 60))[:3] == (0, 0, 0)
    width = box.dialogue.box.area.width
    box.rect.width = 800
    assert inked() and box.dialogue.box.area.width > 2 * width
    box.rect = None
    assert inked() and box.rect.centerx == 480


def test_moving_a_box_that_has_no_rectangle_keeps_its_size():
    box = waiting("Hello")
    size, area = box.rect.size, box.dialogue.box.area
    box.rect.top = 40
    frame(box)
    assert (box.rect.top, box.rect.size, box.dialogue.box.area) == (40, size, area)


@pytest.mark.parametrize(
    "wrong", [{"rect": "top"}, {"rect": (0, 0, 0, 9)}, {"viewport": 3}, {"bindings": {}}]
)
def test_a_wrong_value_is_refused_when_the_box_is_made(wrong):
    with pytest.raises(SetTextError, match=next(iter(wrong))):
        DialogueBox(**wrong)


def test_wrong_keywords_fonts_and_keys_are_refused_too():
    with pytest.raises(TypeError, match="txt_size"):
        DialogueBox(txt_size=8)
    with pytest.raises(SetTextError, match="font"):
        DialogueBox(font=pygame.Font(None, 9))
    with pytest.raises(SetTextError, match="confirm must be a tuple"):
        Bindings(confirm=pygame.K_e)
    with pytest.warns(UserWarning, match="text_size"):
        DialogueBox("Hi", font_size=12)


# The mouse.


@pytest.mark.parametrize(
    ("window", "place", "is_told"),
    [
        ((960, 540), (0, 0, 960, 540), False),
        ((800, 800), (0, 0, 800, 800), False),
        ((800, 800), (0, 175, 800, 450), False),
        ((1200, 700), (120, 80, 960, 540), False),
        ((1200, 675), (280, 157, 640, 360), False),
        ((960, 540), (0, 0, 320, 180), False),
        ((960, 540), (300, 20, 640, 500), True),
    ],
    ids=["fills", "stretched", "bars", "whole", "smaller", "blitted", "told"],
)
@pytest.mark.parametrize("part", [(0, 0, 320, 180), (40, 10, 260, 160)])
def test_clicking_on_a_scaled_surface(window, place, is_told, part):
    screen, small = pygame.display.set_mode(window), pygame.Surface((320, 180))
    across, high = place[2] / 320, place[3] / 180
    told = place[0] + part[0] * across, place[1] + part[1] * high, part[2] * across, part[3] * high
    box = DialogueBox(THREE, script=SCRIPT, viewport=told if is_told else None)
    box.update(1)
    small.fill("darkgreen")
    box.draw(small.subsurface(part))
    screen.blit(pygame.transform.scale(small, place[2:]), place[:2])
    x, y = option_rect(box, 1, part[2:]).center
    assert frame(box, click((told[0] + x * across, told[1] + y * high)), seconds=1) == "One."


def test_clicking_on_a_part_of_the_display(screen):
    box = waiting(THREE)
    box.draw(screen.subsurface(300, 100, 600, 400))
    x, y = option_rect(box, 2, (600, 400)).center
    assert frame(box, click((x + 300, y + 100)), seconds=1) == "Two."


def test_a_double_click_does_not_answer():
    spot = option_rect(waiting(THREE), 1).center
    box = DialogueBox(THREE, script=SCRIPT)
    frame(box, click(spot), seconds=0.1)
    tremble = pygame.Event(pygame.MOUSEMOTION, pos=(spot[0] + 1, spot[1]))
    assert frame(box, tremble, click(spot), seconds=0.5).startswith("Q")
    assert frame(box, click(spot), seconds=1) == "One."


# Keys.


def test_key_repeat_does_not_answer():
    pygame.key.set_repeat(500, 30)
    box = DialogueBox(THREE, script=SCRIPT)
    frame(box, down(pygame.K_RETURN), seconds=0.5)
    assert frame(box, down(pygame.K_RETURN), seconds=0.5).startswith("Q")
    assert frame(box, up(pygame.K_RETURN), down(pygame.K_RETURN), seconds=1) == "Zero."


@pytest.mark.parametrize("letter", "z ")
@pytest.mark.parametrize("repeats", [False, True])
def test_the_key_that_opens_an_entry_is_not_typed_into_it(letter, repeats):
    pygame.key.set_repeat(400 * repeats)
    box, (pressed, typed, released) = waiting(NAME), stroke(letter)
    frame(box, pressed, typed, seconds=0.5)
    for _ in range(5):
        frame(box, *[pressed] * repeats, typed)
    assert frame(box, released, *stroke("z"), *stroke(" "), *stroke("Z")) == "Name z Z"


def test_mashing_z_types_nothing():
    box = waiting(NAME.replace("Who?", "Well.|next|Who?"))
    for _ in range(12):
        frame(box, *stroke("z"), seconds=0.125)
    assert frame(box, *stroke("Z")) == "Name Z"


@pytest.mark.parametrize("letter", "zx ")
@pytest.mark.parametrize("seconds", [0.083, 0.35])
def test_mashing_types_nothing_when_the_first_press_brings_the_entry(letter, seconds):
    box = DialogueBox("A question that takes time to type. " * 2 + NAME[10:], script=SCRIPT)
    frame(box, seconds=0.1)
    for _ in range(5):
        frame(box, *stroke(letter), seconds=seconds)
    assert frame(box, seconds=0.5).endswith("\nName")
    assert frame(box, *stroke("z"), *stroke("z"), *stroke("x")).endswith("\nName zzx")


def test_a_press_that_just_misses_the_typing_is_not_typed():
    box = DialogueBox("Who?" + NAME[10:], script=SCRIPT)
    while not box.dialogue.prompt:
        frame(box)
    assert frame(box, *stroke("z"), *stroke("a")) == "Who?\nName a"


def test_an_input_method_has_the_keys_while_it_composes(screen, monkeypatch):
    rects = []
    monkeypatch.setattr(pygame.key, "set_text_input_rect", rects.append)
    box = waiting("|letterprompt,0,3,@Name,9|", reduced_motion=True)
    frame(box, text("a"))
    before = pygame.image.tobytes(screen, "RGB")
    frame(box, editing("ka"))
    assert pygame.image.tobytes(screen, "RGB") != before
    keys = map(down, (pygame.K_BACKSPACE, pygame.K_UP, pygame.K_RETURN, pygame.K_ESCAPE))
    assert frame(box, *keys) == "Name a"
    assert frame(box, editing(""), text("é"), down(pygame.K_RETURN)) == "Name aé"
    assert frame(box, down(pygame.K_RETURN), seconds=1) == "Got aé."
    assert rects and screen.get_rect().contains(rects[-1])


@pytest.mark.parametrize(("was_on", "calls"), [(True, ["start"]), (False, ["start", "stop"])])
def test_text_input_is_started_and_left_as_it_was(monkeypatch, was_on, calls):
    made = []
    for name in ("start", "stop"):
        monkeypatch.setattr(pygame.key, f"{name}_text_input", lambda name=name: made.append(name))
    box = waiting(NAME)
    frame(box, down(pygame.K_z), *[text("z")] * was_on, up(pygame.K_z))
    frame(box, *stroke("A"))
    frame(box, down(pygame.K_RETURN))
    assert made == calls


def test_new_keys_yield_to_a_games_bindings_and_to_the_game():
    box = waiting("A|next|B", bindings=Bindings(confirm=(pygame.K_l,)))
    assert frame(box, down(pygame.K_l), seconds=1) == "B"
    others = [*map(down, (pygame.K_TAB, pygame.K_a, pygame.K_RIGHT, pygame.K_HOME)), up(pygame.K_w)]
    assert box.handle_events(others) == others


def test_the_backlog_opens_scrolls_and_closes():
    box = waiting("|next|".join(f"Line {number}" for number in range(60)))
    for _ in range(59):
        frame(box, down(pygame.K_RETURN), seconds=1)
    frame(box, down(pygame.K_l))
    frame(box, down(pygame.K_UP), up(pygame.K_UP), pygame.Event(pygame.MOUSEWHEEL, y=1))
    assert box.backlog.is_open and box.backlog.scroll == 4
    frame(box, down(pygame.K_END))
    assert box.backlog.scroll == 0
    assert frame(box, down(pygame.K_ESCAPE)) == "Line 59" and not box.backlog.is_open


def test_a_bleep_from_a_file_with_and_without_a_mixer(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "w") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(160_000))
    box = waiting("Hello there", theme=Theme(bleep=tmp_path / "a.wav"))
    assert pygame.mixer.get_busy()
    pygame.mixer.quit()
    box.show("Hello again")
    assert frame(box, seconds=1) == "Hello again"


# Gamepads, made up by SDL itself.


class VirtualPad:
    def __init__(self, hats):
        maps = Path("/proc/self/maps")
        paths = (
            [each for each in maps.read_text().split() if "/libSDL2-2" in each]
            if maps.exists()
            else []
        )
        if not paths:
            pytest.skip("needs to find the SDL that pygame has loaded")
        self.sdl = sdl = ctypes.CDLL(paths[0])
        self.index = sdl.SDL_JoystickAttachVirtual(1, 6, 16, hats)
        self.joystick = pygame.Joystick(self.index)
        sdl.SDL_JoystickFromInstanceID.restype = ctypes.c_void_p
        self.handle = ctypes.c_void_p(
            sdl.SDL_JoystickFromInstanceID(self.joystick.get_instance_id())
        )

    def tap(self, box, number, setter="Button", value=1):
        for each in (value, 0):
            getattr(self.sdl, f"SDL_JoystickSetVirtual{setter}")(self.handle, number, each)
            frame(box)
        return box.text


@pytest.mark.parametrize("as_controller", [False, True])
def test_a_d_pad_of_buttons_moves_once(as_controller):
    from pygame._sdl2 import controller

    pad, box = VirtualPad(hats=0), waiting(THREE)
    controller.init()
    opened = controller.Controller(pad.index) if as_controller else None
    assert pad.tap(box, 12) == "Q\nb (2 / 3)"
    assert pad.tap(box, 1, "Axis", 30000) == "Q\nc (3 / 3)"
    pad.tap(box, 9)
    assert box.auto_advance
    pad.tap(box, 0)
    assert frame(box, seconds=0.5) == "Two."
    if opened:
        opened.quit()
    controller.quit()


def test_a_pad_with_a_hat_has_no_d_pad_among_its_buttons():
    pad, box = VirtualPad(hats=1), waiting(THREE)
    assert pad.tap(box, 12) == "Q\na (1 / 3)"
    assert pad.tap(box, 0, "Hat", 4) == "Q\nb (2 / 3)"
    pad.tap(box, 4)
    assert box.auto_advance


def test_configure_takes_the_boxs_own_options_beside_the_dialogues(screen):
    settings = {"language": "de", "text_size": 20, "rect": (8, 8, 300, 90), "theme": Theme()}

    def drawn(box):
        screen.fill("black")
        frame(box, seconds=5)
        return pygame.image.tobytes(screen, "RGB")

    changed = waiting("Some words.", reduced_motion=True)
    changed.configure(**settings)
    assert drawn(changed) == drawn(waiting("Some words.", reduced_motion=True, **settings))
    assert changed.dialogue.box.area.language == "de"
