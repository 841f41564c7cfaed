"""The window of `settext play --window`."""

import pygame

from settext.core.errors import UsageError
from settext.draw.pictures import BACKGROUND
from settext.draw.theme import Theme
from settext.pygame.box import DialogueBox
from settext.runtime.dialogue import Dialogue

_KEYS = (
    "Enter confirm    X skip (hold it to hurry)    Left back    Up/Down choose    L log    U auto"
)
_PIXEL_ART_SCREEN = 320, 180


def play_in_window(dialogue: Dialogue, title: str, theme_path: str | None, rollback: bool) -> None:
    theme = Theme.load(theme_path) if theme_path else None
    box = DialogueBox(dialogue, theme=theme, rollback=rollback, choice_time=dialogue.choice_time)
    box.voice = dialogue._player.setup.script.settings.voice
    pygame.init()
    try:
        _run(box, title)
    except pygame.error as error:
        raise UsageError(f"cannot open a window: {error}") from None
    finally:
        pygame.quit()


def _run(box: DialogueBox, title: str) -> None:
    screen = pygame.display.set_mode((960, 600), pygame.RESIZABLE)
    if pygame.display.get_driver() == "offscreen":
        raise UsageError("cannot open a window: there is no display; leave out --window")
    pygame.display.set_caption(title)
    font, clock = pygame.Font(None, 24), pygame.Clock()
    gamepads = []  # A gamepad sends events only while its object lives.
    while box.active:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            if event.type == pygame.JOYDEVICEADDED:
                gamepads.append(pygame.Joystick(event.device_index))
            box.handle_event(event)
        box.update(clock.tick(60) / 1000)
        screen.fill(BACKGROUND)
        screen.blit(font.render(_KEYS, True, "white"), (16, 14))
        if box.dialogue and box.dialogue.wait and (reason := box._why_not_back):
            screen.blit(font.render(f"No going back: {reason}.", True, "#d5e6de"), (16, 38))
        _draw(box, screen)
        pygame.display.flip()


def _draw(box: DialogueBox, screen: pygame.Surface) -> None:
    """Pixel art is drawn on a small screen and enlarged, as a game does it."""
    if not (box.theme and box.theme.pixel):
        box.draw(screen)
        return
    (width, height), (least_width, least_height) = screen.get_size(), _PIXEL_ART_SCREEN
    zoom = max(min(width // least_width, height // least_height), 1)
    small = pygame.Surface((width // zoom, height // zoom), pygame.SRCALPHA)
    box.draw(small)
    box.viewport = screen.blit(pygame.transform.scale_by(small, zoom), (0, 0))
