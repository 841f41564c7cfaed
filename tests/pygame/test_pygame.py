"""The pygame box, driven by real events."""

import math
import runpy
from pathlib import Path

import pygame
import pytest
from panels import option_rect
from PIL import Image, ImageChops

from settext import Cells, Controls, Dialogue, Script, SetTextError, State
from settext.draw import View, picture
from settext.pygame import Bindings, DialogueBox

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPT = ["Zero.", "One.", "Got |string,0| |var,0|."]


@pytest.fixture(autouse=True)
def screen():
    pygame.init()
    yield pygame.display.set_mode((960, 600))
    pygame.quit()


def key(code, kind=pygame.KEYDOWN):
    return pygame.Event(kind, key=code)


def click(position, button=pygame.BUTTON_LEFT):
    return pygame.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=button)


def button(number):
    return pygame.Event(pygame.JOYBUTTONDOWN, button=number)


def hat(x, y):
    return pygame.Event(pygame.JOYHATMOTION, value=(x, y))


def send(box, *events):
    """Post each event through pygame's queue, with time to type before and after it."""
    for event in (None, *events):
        if event:
            pygame.event.post(event)
        box.handle_events(pygame.event.get())
        box.update(5)
        box.draw(pygame.display.get_surface())
    return box.text


@pytest.mark.parametrize(
    ("confirm", "back"),
    [
        (key(pygame.K_RETURN), key(pygame.K_LEFT)),
        (click((5, 5)), click((5, 5), pygame.BUTTON_RIGHT)),
        (click((5, 5)), pygame.Event(pygame.MOUSEWHEEL, y=1)),
        (button(0), button(2)),
    ],
    ids=["keyboard", "mouse", "wheel", "gamepad"],
)
def test_forwards_and_back(confirm, back):
    box = DialogueBox("|tail,Mira|One.|next|Two |button,4|.")
    assert send(box, confirm) == "Mira: Two [C]."
    assert send(box, back) == "Mira: One."
    send(box, confirm, confirm)
    assert not box.active and not box.handle_event(confirm)


@pytest.mark.parametrize(
    "events",
    [
        [key(pygame.K_DOWN), key(pygame.K_SPACE)],
        [key(pygame.K_ESCAPE)],
        [hat(0, -1), button(0)],
        [pygame.Event(pygame.JOYAXISMOTION, axis=1, value=value) for value in (0.7, 0.9)]
        + [button(0)],
    ],
)
def test_taking_the_second_option(events):
    assert send(DialogueBox("Q|prompt,yesno,0,1|", script=SCRIPT), *events) == "One."


def test_clicking_an_option():
    box = DialogueBox("Q|prompt,yesno,0,1|", script=SCRIPT, scale=1)
    assert send(box, click((5, 5))) == "Q\nYes (1 / 2)"
    assert send(box, click((box.rect.right - 60, box.rect.top - 60))) == "One."


def test_entering_letters_and_numbers():
    box = DialogueBox("|letterprompt,0,2,@Name,3|", script=SCRIPT)
    typed = [key(pygame.K_z), pygame.Event(pygame.TEXTINPUT, text="zoët")]
    assert send(box, *typed, key(pygame.K_BACKSPACE), key(pygame.K_RETURN)) == "Got zo 0."
    box.show("|numberprompt,0,2,2,0|")
    assert send(box, hat(0, 1), hat(0, 1), button(0)) == "Got zo 2."


def test_a_tap_skips_and_a_hold_passes_boxes():
    box = DialogueBox("One one one.|next|Two.|next|Three.")
    box.handle_event(key(pygame.K_x))
    box.update(0.1)
    box.handle_event(key(pygame.K_x, pygame.KEYUP))
    assert send(box) == "One one one."
    send(box, key(pygame.K_x))
    assert not box.active


def test_speed_bleeps_and_text_for_a_screen_reader():
    bleeps, spoken = [], []
    box = DialogueBox(
        "|tail,Odo|abcdefgh", text_speed=2, on_bleep=bleeps.append, on_text=spoken.append
    )
    box.update(0.02)
    assert box.text == "Odo: abc"
    for _ in range(20):
        box.update(0.01)
    assert (set(bleeps), spoken) == ({"Odo"}, ["Odo: abcdefgh"])


@pytest.mark.parametrize("reduced", [False, True])
def test_reduced_motion(screen, reduced):
    box, frames = DialogueBox("|spd,0||wavy||rainbow|abc", reduced_motion=reduced), set()
    for _ in range(4):
        box.update(0.25)
        screen.fill("black")
        box.draw(screen)
        frames.add(pygame.image.tobytes(screen, "RGB"))
    assert len(frames) == (1 if reduced else 4)


@pytest.mark.parametrize("size", [(320, 200), (600, 1000), (2560, 1440)])
def test_the_box_fits_any_screen(size):
    box, surface = DialogueBox("Hi"), pygame.Surface(size)
    box.update(1)
    box.draw(surface)
    assert surface.get_rect().contains(box.rect) and box.rect.width > size[0] * 0.5


@pytest.mark.parametrize("scale", [0.6, 1.5])
@pytest.mark.parametrize("rules", ["fit", "game"])
def test_pygame_and_pictures_agree(rules, scale):
    text = "|tail,Mira||color,6|Yel|color,7|low |wavy|wave|wavy| |rainbow|bow|rainbow| "
    text += "|dropshadow,0.05||icon,24||button,4||minibubble,@Hi{halt{,1||prompt,yesno,0,1|"
    dialogue, edge = (
        Dialogue(text, script=SCRIPT, rules=rules),
        max(round(36 * scale), math.ceil(0.9 * 36 * scale) + 4),
    )
    box = DialogueBox(dialogue, scale=scale, position=(edge, edge))
    box.update(3)
    expected = picture(View.of(Controls(dialogue)), scale=scale, background="#305070").convert(
        "RGB"
    )
    surface = pygame.Surface((expected.width, 2 * expected.height))
    surface.fill("#305070")
    box.draw(surface)
    drawn = Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))
    difference = ImageChops.difference(expected, drawn.crop((0, 0, *expected.size)))
    assert max(high for _, high in difference.getextrema()) <= 2


def test_the_small_example_runs_to_its_end(monkeypatch):
    def flip():
        pygame.event.post(key(pygame.K_RETURN))

    monkeypatch.setattr(pygame.display, "flip", flip)
    assert not runpy.run_path(EXAMPLES / "hello.py")["box"].active


def test_the_village_sells_a_lantern(screen):
    village = runpy.run_path(EXAMPLES / "village" / "village.py")["Village"]()
    enter = key(pygame.K_RETURN)
    for x, events in [
        (400, [enter] * 5),
        (760, [*[enter] * 4, key(pygame.K_DOWN), enter, enter]),
        (400, [enter]),
    ]:
        village.player.x = x
        for event in events:
            village.handle_event(event)
            village.update(9)
            village.draw(screen)
    assert village.state.flags["has_lantern"] and village.state.vars["coins"] == 2
    assert "Thank you, Pip." in village.box.text


def test_the_village_changes_language_for_this_dialogue_and_the_next(screen):
    village = runpy.run_path(EXAMPLES / "village" / "village.py")["Village"]()
    village.player.x, seen = 760, []
    for code in (pygame.K_RETURN, pygame.K_RETURN, pygame.K_TAB, pygame.K_RETURN):
        village.handle_event(key(code))
        village.update(9)
        seen.append(village.box.text)
    assert seen[2:] == [
        "Odo: Du hast 0 Münzen. Was darf es sein?\nNichts, danke (3 / 3)",
        "Odo: Komm bald wieder!",
    ]
    village.box.show(village.script["Odo"]).settle()
    assert village.box.text == "Odo: Willkommen!"
    village.handle_event(key(pygame.K_TAB))
    assert village.box.text == "Odo: Welcome!"


def test_play_in_a_window(cli, monkeypatch):
    monkeypatch.setattr(pygame.display, "flip", lambda: pygame.event.post(key(pygame.K_RETURN)))
    assert cli("play", "--window", "--text", "A|next|B|nope|").err.startswith("<text>:1:9")


def test_the_window_enlarges_pixel_art(cli, monkeypatch, tmp_path):
    face = pygame.Surface((16, 16))
    face.fill("magenta")
    pygame.image.save(face, tmp_path / "face.png")
    theme, areas = tmp_path / "theme.toml", []
    theme.write_text('pixel = true\ncharacters.Mira.portraits.calm = "face.png"')

    def flip():
        window = pygame.display.get_surface()
        areas.append(pygame.mask.from_threshold(window, (255, 0, 255), (1, 1, 1)).count())
        pygame.event.post(pygame.Event(pygame.QUIT))

    monkeypatch.setattr(pygame.display, "flip", flip)
    assert cli("play", "--window", "--theme", theme, "--text", "|tail,Mira|A").status == 0
    assert areas == [48 * 48]


def test_every_box_is_read_aloud_once():
    spoken = []
    box = DialogueBox(
        "Hey!|fwait,1||blank|Hi.|next|Hi.|next|Bye.|fwait,1||end|", on_text=spoken.append
    )
    send(box, key(pygame.K_RETURN), key(pygame.K_RETURN), key(pygame.K_RETURN))
    assert spoken == ["Hey!", "Hi.", "Hi.", "Bye."]


def test_a_long_prompt_stays_on_the_screen(screen):
    screen.fill("black")
    send(DialogueBox("Q|prompt,0=a,0=b,0=c,0=d,0=e,0=f|", script=SCRIPT, height=1))
    assert pygame.transform.average_color(screen, (0, 0, 960, 2))[:3] == (0, 0, 0)


def test_a_loaded_dialogue_keeps_its_text_speed():
    dialogue = Dialogue("Hello")
    dialogue.text_speed = 3
    box = DialogueBox(Dialogue.load(dialogue.save()))
    box.update(0)
    assert box.dialogue.text_speed == 3


def test_a_finished_dialogue_is_not_read_aloud_again_when_an_option_changes():
    spoken = []
    box = DialogueBox("Come again soon!|end|", on_text=spoken.append)
    box.update(5)
    box.configure(width=3)
    box.update(1)
    assert spoken == ["Come again soon!"]


def at_options(tmp_path, is_open):
    options = "".join(
        f"-> {name}{condition}\n    Took {name}.\n"
        for name, condition in zip("ABCD", [" <<if $open>>", ""] * 2, strict=True)
    )
    (tmp_path / "story.yarn").write_text(f"title: Start\n---\nWell?\n{options}===\n", "utf-8")
    node = Script.load(tmp_path / "story.yarn")["Start"]
    box = DialogueBox(node, state=State(flags={"open": is_open}))
    send(box)
    return box


@pytest.mark.parametrize(
    "move",
    [key(pygame.K_DOWN), key(pygame.K_UP), hat(0, -1), pygame.Event(pygame.MOUSEWHEEL, y=-1)],
    ids=["down", "up", "pad", "wheel"],
)
def test_the_cursor_passes_over_options_that_are_not_enabled(tmp_path, move):
    box = at_options(tmp_path, is_open=False)
    assert box.text == "Well?\nB (2 / 4)"
    assert send(box, move) == "Well?\nD (4 / 4)"
    assert send(box, key(pygame.K_ESCAPE), key(pygame.K_RETURN)) == "Took D."


@pytest.mark.parametrize(("is_open", "then"), [(True, "Took C."), (False, "Well?\nB (2 / 4)")])
def test_an_option_that_is_not_enabled_is_grey_and_ignores_the_mouse(
    tmp_path, screen, is_open, then
):
    row = option_rect(at_options(tmp_path, is_open=True), 2, screen.get_size())
    screen.fill("white")
    box = at_options(tmp_path, is_open)
    darkest = min(pygame.image.tobytes(screen.subsurface(row), "RGB"))
    assert darkest < 40 if is_open else 100 < darkest < 200
    assert send(box, pygame.Event(pygame.MOUSEMOTION, pos=row.center), click(row.center)) == then


def test_assigning_an_option_configures_the_box():
    box = DialogueBox("The mill has stopped. We need a new wheel.")
    box.update(9)
    box.font, box.language = Cells(), "de"
    assert box.dialogue.box.area.font is box.font
    assert box.show("Next.").box.area.language == "de"
    with pytest.raises(SetTextError, match="font cannot be set to None"):
        box.font = None


def test_bindings_can_be_changed():
    box = DialogueBox("One.|next|Two.")
    box.bindings = Bindings(confirm=(pygame.K_q,))
    send(box, key(pygame.K_z))
    assert box.text == "One."
    send(box, key(pygame.K_q))
    assert box.text == "Two."


@pytest.mark.parametrize("is_made_first", [False, True])
@pytest.mark.parametrize("is_story", [False, True])
def test_a_key_cap_shows_the_key_that_is_bound(tmp_path, is_story, is_made_first):
    def caps():
        box.update(5)
        return [run.sprite.name for run in box.dialogue.passage.runs if run.sprite]

    text = "|button,confirm||button,back||button,skip_read||next||button,confirm|"
    if is_story:
        body = "[button=confirm/][button=back/][button=skip_read/]\n[button=confirm/]"
        (tmp_path / "a.yarn").write_text(f"title: Start\n---\n{body}\n===\n")
        text = Script.load(tmp_path / "a.yarn")["Start"]
    box = DialogueBox(bindings=Bindings(confirm=(pygame.K_e,)))
    box.show(Dialogue(text) if is_made_first else text)
    assert caps() == ["E", "LeftArrow", "Ctrl"]
    box.show(Dialogue.load(box.dialogue.save(), script=getattr(text, "script", None)))
    assert caps() == ["E", "LeftArrow", "Ctrl"]
    box.bindings = Bindings(confirm=(pygame.K_SPACE,), skip_read=())
    assert caps() == ["Space", "LeftArrow", "Skip read"]
    send(box, key(pygame.K_SPACE))
    assert caps() == ["Space"]


def test_a_bubble_that_waited_for_its_next_page_does_so_after_a_load(tmp_path):
    (tmp_path / "a.yarn").write_text(f"title: Start\n---\nA: {'word ' * 60}#bubble\n===\n")
    script, screen = Script.load(tmp_path / "a.yarn"), pygame.Surface((640, 360))
    box = DialogueBox(script["Start"], text_size=30)
    box.draw(screen)
    box.update(60)
    before = box.dialogue.wait, box.text
    box.show(Dialogue.load(box.dialogue.save(), script=script))
    assert (box.dialogue.wait, box.text) == before and before[0] == "page"


def test_barks_of_one_node_stand_at_the_speakers_that_are_given(tmp_path):
    (tmp_path / "a.yarn").write_text("title: Start\n---\nGuard: Halt!\n===\n")
    box = DialogueBox(speakers={"a": (100, 250), "b": (540, 250)})
    screen = pygame.Surface((640, 360), pygame.SRCALPHA)
    for speaker in "ab":
        box.bark(Script.load(tmp_path / "a.yarn")["Start"], speaker=speaker)
    box.update(0.5)
    box.draw(screen)
    drawn = screen.get_bounding_rect()
    assert drawn.left < 100 and drawn.right > 540 and drawn.top > 100
