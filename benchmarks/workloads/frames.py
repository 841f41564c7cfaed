"""Drawing the pygame box: ours, its bare blits, and pygame_gui."""

from itertools import cycle
from textwrap import wrap

from workloads import EM_PIXELS, LETTERS, each_of, nunito_path

FRAMES = 300


def _screen(size=(960, 540)):
    import pygame

    pygame.init()
    return pygame.display.set_mode(size)


def _moving_box(opening):
    from settext.pygame import DialogueBox

    screen = _screen()
    box = DialogueBox(f"{opening}|spd,0||wavy|{LETTERS}", scale=0.6, width=18)
    box.update(0)
    assert len("".join(box.dialogue.box.text.split())) == 120

    return _frames(box, screen)


def _frames(box, screen):
    def frame(_):
        box.update(1 / 60)
        box.draw(screen)

    return each_of(frame, range(FRAMES))


def box_frames(game):
    return _moving_box("")


def box_frames_bare(game):
    return _moving_box("|boxstyle,-1|")


def fblits_frames(game):
    import pygame

    screen, font = _screen(), pygame.Font(nunito_path(), round(EM_PIXELS * 0.6))
    glyphs = {letter: font.render(letter, True, "black").convert_alpha() for letter in LETTERS}
    letters = LETTERS.replace(" ", "")
    blits = [
        (glyphs[letter], (index % 40 * 13, index // 40 * 28))
        for index, letter in enumerate(letters)
    ]
    return each_of(lambda _: screen.fblits(blits), range(FRAMES))


def pygame_gui_frames(game):
    import pygame
    import pygame_gui

    screen = _screen()
    manager = pygame_gui.UIManager(screen.get_size())
    html = "".join(
        each if each == " " else f"<effect id=l{n}>{each}</effect>"
        for n, each in enumerate(LETTERS)
    )
    box = pygame_gui.elements.UITextBox(html, pygame.Rect(0, 0, 600, 110), manager)
    for n in (n for n, each in enumerate(LETTERS) if each != " "):
        box.set_active_effect(pygame_gui.TEXT_EFFECT_BOUNCE, {"loop": True}, effect_tag=f"l{n}")

    def frame(_):
        manager.update(1 / 60)
        manager.draw_ui(screen)

    return each_of(frame, range(FRAMES))


def _pixel_box(**options):
    import pygame

    from settext.draw import Character, Frame, Theme
    from settext.pygame import DialogueBox

    screen = _screen((320, 180))
    frame, face = pygame.Surface((12, 12)), pygame.Surface((40, 40), pygame.SRCALPHA)
    frame.fill("tan")
    frame.fill("ivory", (2, 2, 8, 8))
    pygame.draw.circle(face, "plum", (20, 20), 18)
    theme = Theme(
        pixel=True,
        frames={0: Frame(image=frame, borders=4, tiled=True)},
        characters={"Mira": Character(portraits={"calm": face})},
    )
    return DialogueBox(rect=(4, 124, 312, 52), text_size=8, theme=theme, **options), screen


def _portrait_scene():
    box, screen = _pixel_box()
    box.show(f"|tail,Mira||spd,0||wavy|{LETTERS}")
    box.update(0)
    assert len("".join(box.dialogue.box.text.split())) == 120
    return box, screen


def _choices_scene():
    box, screen = _pixel_box()
    options = ",".join(f"0={LETTERS[: 10 + 4 * n]}" for n in range(4))
    box.configure(script=["Bye."])
    box.show(f"|tail,Mira||spd,0||wavy|{LETTERS}|wavy||prompt,{options}|")
    box.update(1)
    assert len(box.dialogue.prompt.options) == 4
    return box, screen


def _having_read(passages):
    box, screen = _pixel_box(backlog_size=1000)
    dialogue = box.show(
        "|tail,Mira|" + "|next|".join(f"{n} {LETTERS[:80]}" for n in range(passages))
    )
    for _ in range(passages - 1):
        box.update(60)
        dialogue.confirm()
    box.update(60)
    box.draw(screen)
    assert dialogue.box.text.startswith(f"{passages - 1} ")
    return box, screen


def _backlog_scene():
    box, screen = _having_read(100)
    box.backlog.open()
    return box, screen


def _recorded(draw, screen, frames):
    """Return the very pictures that the box blits, and where to, for each frame."""
    import pygame

    recorded = []

    class Recorder(pygame.Surface):
        def fblits(self, sequence):
            recorded.append(list(sequence))

    recorder = Recorder(screen.get_size())
    for _ in range(frames):
        draw(recorder)
    assert len(recorded) == frames and all(recorded)
    return recorded


def _bare_frames(box, screen):
    (blits,) = _recorded(box.draw, screen, 1)
    return each_of(lambda _: screen.fblits(blits), range(FRAMES))


def portrait_frames(game):
    return _frames(*_portrait_scene())


def fblits_portrait_frames(game):
    return _bare_frames(*_portrait_scene())


def choices_frames(game):
    return _frames(*_choices_scene())


def fblits_choices_frames(game):
    return _bare_frames(*_choices_scene())


def backlog_frames(game):
    return _frames(*_backlog_scene())


def fblits_backlog_frames(game):
    return _bare_frames(*_backlog_scene())


def _typing_scene():
    """Boxes of 120 waving letters at the usual pace, each confirmed as soon as it is whole."""
    box, screen = _pixel_box()
    box.show("|tail,Mira||wavy|" + "|next|".join(LETTERS[n:] + LETTERS[:n] for n in range(120)))

    def frame(target):
        box.update(1 / 60)
        box.draw(target)
        if box.dialogue.wait:
            box.dialogue.confirm()
            assert box.active

    return frame, screen


def typing_frames(game):
    frame, screen = _typing_scene()
    return each_of(frame, [screen] * FRAMES)


def fblits_typing_frames(game):
    frame, screen = _typing_scene()
    return each_of(screen.fblits, _recorded(frame, screen, FRAMES))


def _barks_scene(stride, *, pixel, crowded=False):
    """Four speakers say 30 letters each, and go to and fro by `stride` pixels a frame."""
    from settext.pygame import DialogueBox

    box, screen = _pixel_box() if pixel else (DialogueBox(), _screen())
    (width, height), places, letters = screen.get_size(), {}, LETTERS.replace(" ", "")
    homes = [(width * x // 100, height * y // 100) for x in (36, 84) for y in (40, 85)]
    if crowded:
        homes = [(width * x // 100, height * 85 // 100) for x in (40, 50, 60, 98)]
    sways = cycle([*range(20), *range(20, 0, -1)])
    box.speakers, box.auto_speed = places, 0.01
    for n in range(4):
        box.bark(" ".join(wrap(letters[30 * n : 30 * n + 30], 5)), speaker=n)
    box.update(5)

    def frame(target):
        sway = next(sways) * stride
        for n, (x, y) in enumerate(homes):
            places[n] = x + sway, y
        box.update(1 / 60)
        box.draw(target)

    assert len(_recorded(frame, screen, 1)[0]) >= 124
    return frame, screen


def _barks(stride, **scene):
    """Return the workload, and that of its bare blits."""

    def ours(game):
        frame, screen = _barks_scene(stride, **scene)
        return each_of(frame, [screen] * FRAMES)

    def bare(game):
        frame, screen = _barks_scene(stride, **scene)
        return each_of(screen.fblits, _recorded(frame, screen, FRAMES))

    return ours, bare


standing_barks_frames, fblits_standing_barks_frames = _barks(0, pixel=False)
walking_barks_frames, fblits_walking_barks_frames = _barks(2, pixel=False)
standing_pixel_barks_frames, fblits_standing_pixel_barks_frames = _barks(0, pixel=True)
walking_pixel_barks_frames, fblits_walking_pixel_barks_frames = _barks(1, pixel=True)
crowded_barks_frames, fblits_crowded_barks_frames = _barks(2, pixel=False, crowded=True)
crowded_pixel_barks_frames, fblits_crowded_pixel_barks_frames = _barks(1, pixel=True, crowded=True)


def _opening_backlog(passages):
    """Only the cold figure counts: by the second time, the entries in view are laid out."""
    box, screen = _having_read(passages)

    def work():
        box.backlog.open()
        box.update(1 / 60)
        box.draw(screen)
        box.backlog.close()

    return work


def open_long_backlog(game):
    return _opening_backlog(1000)


def open_short_backlog(game):
    return _opening_backlog(10)
