"""Drawing the pygame box: ours, its bare blits, and pygame_gui."""

from workloads.common import EM_PIXELS, LETTERS, each_of, nunito_path

FRAMES = 300


def _screen():
    import pygame

    pygame.init()
    return pygame.display.set_mode((960, 540))


def _moving_box(opening):
    from settext.pygame import DialogueBox

    screen = _screen()
    box = DialogueBox(f"{opening}|spd,0||wavy|{LETTERS}", scale=0.6, width=18)
    box.update(0)
    assert len("".join(box.dialogue.box.text.split())) == 120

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
