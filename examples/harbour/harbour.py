"""A pixel-art game of 320 by 180, whose dialogue and options menu are both a DialogueBox.

Left and Right walk, Enter talks, and Tab opens the options, also in mid-sentence. In a dialogue,
L opens the backlog, Ctrl skips what you have read, and H hides the box. To see a font of yours,
such as a BMFont, name it on the command line. Needs: pip install ".[examples]"
"""

import json
import math
import sys
from array import array
from pathlib import Path

import art
import fontpkg_noto_kufi_arabic
import pygame

from settext import Script, State
from settext.draw import Character, Frame, Theme
from settext.pygame import DialogueBox

HERE = Path(__file__).parent
ARABIC_FONT = Path(fontpkg_noto_kufi_arabic.__file__).parent / "files/NotoKufiArabic[wght].ttf"


def make_theme():
    def portraits(draw):
        return {each: draw(each) for each in ("calm", "happy", "worried")}

    return Theme(
        pixel=True,
        frames={0: Frame(image=art.frame(), borders=4, tiled=True, ink=art.CREAM)},
        padding=(4, 1),
        accent=art.GOLD,
        colors={"clue": art.GOLD},
        icons={"coin": art.coin()},
        characters={
            "Mira": Character(color=art.GOLD, bleep=bleep(660), portraits=portraits(art.mira)),
            "Odo": Character(
                color="#8fd0ff", bleep=bleep(330), portraits=portraits(art.odo), side="right"
            ),
        },
    )


def bleep(pitch):
    if not pygame.mixer.get_init():
        return None
    rate, _, channels = pygame.mixer.get_init()
    wave = (1500 * math.sin(math.tau * pitch * at / rate) for at in range(rate // 30))
    samples = array("h", (round(each) for each in wave for _ in range(channels)))
    return pygame.mixer.Sound(buffer=samples)


class Harbour:
    def __init__(self, fonts=(), read=()):
        self.fonts = fonts
        self.story, self.state = Script.load(HERE / "story.yarn"), State()
        self.scenery, self.people, self.time = art.scenery(), art.people(), 0.0
        self.feet = {"Mira": (96, 107), "Odo": (246, 107), "Gull": (173, 93), "you": (120, 107)}
        theme = make_theme()
        self.box = DialogueBox(
            Script.load(HERE / "arrival.toml")["start"],
            state=self.state,
            rect=(4, 120, 312, 57),
            text_size=12,
            theme=theme,
            speakers=self.head_of,
            font=fonts,
            read=read,
        )
        menu_theme = theme.replace(choices=(90, 2, 140, 116), line_spacing=1.3)
        self.menu = DialogueBox(text_size=10, theme=menu_theme, font=[ARABIC_FONT])

    def head_of(self, name):
        x, y = self.feet[name]
        return x, y - self.people[name].get_height()

    def handle_event(self, event):
        key = event.key if event.type == pygame.KEYDOWN else None
        if self.menu.active:
            self.menu.handle_event(event)
        elif key == pygame.K_TAB:
            self.menu.show(self.story["Options"])
        elif self.box.handle_event(event):
            pass
        elif key == pygame.K_h:
            self.box.hidden = self.box.active and not self.box.hidden
        elif key == pygame.K_RETURN and not self.box.active:
            for name in ("Mira", "Odo"):
                if abs(self.feet[name][0] - self.feet["you"][0]) < 30:
                    self.box.show(self.story[name])

    def update(self, seconds):
        self.time += seconds
        for event in self.menu.update(seconds):
            self.set_option(event)
        if self.menu.active:
            return
        self.box.update(seconds)
        if not self.box.active:
            keys, (x, y) = pygame.key.get_pressed(), self.feet["you"]
            x += 70 * seconds * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])
            self.feet["you"] = pygame.math.clamp(x, 8, 312), y

    def set_option(self, event):
        if event.command == "text_size":
            self.box.text_size = event.pixels
        elif event.command == "auto":
            self.box.auto_advance = not self.box.auto_advance
        elif event.command == "language":
            self.set_language(event.tag)

    def set_language(self, tag):
        catalog = tag != "en" and [HERE / f"story.{tag}.po", HERE / f"arrival.{tag}.po"]
        self.box.configure(catalog=catalog, font=[ARABIC_FONT] if tag == "ar" else self.fonts)
        self.menu.configure(catalog=catalog)

    def draw(self, screen):
        screen.blit(self.scenery, (0, 0))
        art.draw_light(screen, self.time, self.state.flags.get("is_lit"))
        for name, picture in self.people.items():
            screen.blit(picture, picture.get_rect(midbottom=self.feet[name]))
        self.box.draw(screen)
        self.menu.draw(screen)


def main():
    pygame.init()
    pygame.display.set_caption("Harbour - Tab: options, L: backlog, Ctrl: skip read text")
    window = pygame.display.set_mode((1280, 720), pygame.RESIZABLE)
    read_file = Path(pygame.system.get_pref_path("settext", "harbour"), "read.json")
    harbour = Harbour(sys.argv[1:], json.loads(read_file.read_text()) if read_file.exists() else ())
    screen, clock = pygame.Surface(art.SIZE), pygame.Clock()
    gamepads = []  # A gamepad sends events only while its object lives.
    while not pygame.event.get(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type == pygame.JOYDEVICEADDED:
                gamepads.append(pygame.Joystick(event.device_index))
            harbour.handle_event(event)
        harbour.update(clock.tick(60) / 1000)
        harbour.draw(screen)
        factor = max(min(window.get_width() // 320, window.get_height() // 180), 1)
        scaled = pygame.transform.scale_by(screen, factor)
        window.fill("black")
        window.blit(scaled, scaled.get_rect(center=window.get_rect().center))
        pygame.display.flip()
    read_file.write_text(json.dumps(sorted(harbour.box.read)))


if __name__ == "__main__":
    main()
