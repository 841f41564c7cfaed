"""Where in the window the surface ends up that the box is drawn on, so that the mouse can point.

A game does not say whether it stretches that surface, centres it, or copies it as it is. But the
window shows it: a few of the surface's pixels are looked for in each of the usual places.
"""

from collections.abc import Iterator

import pygame

Size = tuple[int, int]
_Sample = tuple[float, float, pygame.Color]

_BOX_GRID, _SURFACE_GRID = (31, 11), (13, 7)
_CLEARLY_BETTER = 0.8
_MISS = 3 * 255


class Viewport:
    def __init__(self) -> None:
        self.given: pygame.Rect | None = None
        self._size: Size = 1, 1
        self._whole, self._inner = (1, 1), (0, 0)
        """The size of the surface that it is a part of, and its place in that."""
        self._offset: Size | None = 0, 0
        """Of a surface that is the display, or a part of it."""
        self._samples: list[_Sample] = []
        self._sampled_for: object = None
        self._found: tuple[Size, pygame.Rect] | None = None

    def note(self, surface: pygame.Surface, box: pygame.Rect, prompt: object) -> None:
        """Look at the surface just drawn on, once for each prompt."""
        display, parent = pygame.display.get_surface(), surface.get_abs_parent()
        self._size = max(surface.get_width(), 1), max(surface.get_height(), 1)
        self._whole, self._inner = parent.get_size(), surface.get_abs_offset()
        is_direct = display is None or parent is display or self._whole == display.get_size()
        self._offset = self._inner if is_direct else None
        key = prompt, self._size, self._whole, self._inner
        if not is_direct and self.given is None and key != self._sampled_for:
            self._sampled_for, self._found = key, None
            around = box.inflate(box.height // 2, box.height // 2).move(self._inner)
            self._samples = [
                *_samples(parent, around.clip(parent.get_rect()), _BOX_GRID),
                *_samples(parent, parent.get_rect(), _SURFACE_GRID),
            ]

    def to_surface(self, position: tuple[float, float]) -> tuple[float, float]:
        x, y, width, height = self._place()
        return (
            (position[0] - x) * self._size[0] / width,
            (position[1] - y) * self._size[1] / height,
        )

    def to_window(self, rect: pygame.Rect) -> pygame.Rect:
        x, y, width, height = self._place(looks=False)
        across, down = width / self._size[0], height / self._size[1]
        return pygame.Rect(x + rect.x * across, y + rect.y * down, rect.w * across, rect.h * down)

    def look(self) -> None:
        """Find the surface in the window. Call it between frames, when the window has one."""
        self._place()

    def _place(self, *, looks: bool = True) -> tuple[float, float, float, float]:
        display = pygame.display.get_surface()
        if self.given:
            return self.given.x, self.given.y, self.given.width, self.given.height
        if self._offset is not None or display is None:
            return *(self._offset or (0, 0)), *self._size
        window = display.get_size()
        if looks and not (self._found and self._found[0] == window):
            self._found = window, self._best_place(display)
        whole = self._found[1] if self._found else next(_usual_places(self._whole, window))
        across, down = whole.width / self._whole[0], whole.height / self._whole[1]
        x, y = whole.x + self._inner[0] * across, whole.y + self._inner[1] * down
        return x, y, self._size[0] * across, self._size[1] * down

    def _best_place(self, display: pygame.Surface) -> pygame.Rect:
        places = list(_usual_places(self._whole, display.get_size()))
        if display.get_flags() & pygame.OPENGL:  # Its pixels cannot be read.
            return places[0]
        differences = [_difference(self._samples, display, place) for place in places]
        least = min(differences)
        return places[differences.index(least) if least < differences[0] * _CLEARLY_BETTER else 0]


def _usual_places(size: Size, window: Size) -> Iterator[pygame.Rect]:
    """The likeliest comes first."""
    whole = pygame.Rect((0, 0), window)
    factor = min(window[0] / size[0], window[1] / size[1])
    for each in factor, *range(int(factor), 0, -1):
        place = pygame.Rect(0, 0, max(round(size[0] * each), 1), max(round(size[1] * each), 1))
        yield place.move((window[0] - place.width) // 2, (window[1] - place.height) // 2)
    yield whole
    yield pygame.Rect((0, 0), size)


def _samples(surface: pygame.Surface, rect: pygame.Rect, grid: Size) -> Iterator[_Sample]:
    """Give opaque pixels, each with its middle as a share of the surface's size."""
    width, height = surface.get_size()
    for column in range(grid[0] if rect else 0):
        for row in range(grid[1]):
            x = rect.x + int((column + 0.5) * rect.width / grid[0])
            y = rect.y + int((row + 0.5) * rect.height / grid[1])
            color = surface.get_at((x, y))
            if color.a == 255 and tuple(color) != surface.get_colorkey():
                yield (x + 0.5) / width, (y + 0.5) / height, color


def _difference(samples: list[_Sample], display: pygame.Surface, place: pygame.Rect) -> int:
    total, window = 0, display.get_rect()
    for across, down, color in samples:
        point = int(place.x + across * place.width), int(place.y + down * place.height)
        if window.collidepoint(point):
            shown = display.get_at(point)
            total += abs(shown.r - color.r) + abs(shown.g - color.g) + abs(shown.b - color.b)
        else:
            total += _MISS
    return total
