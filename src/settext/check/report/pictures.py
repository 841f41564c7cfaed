"""The boxes at fault, drawn in their project's theme, for as long as the report can be mailed."""

import base64
import io
import warnings
from collections.abc import Mapping

from settext.check.report.names import text
from settext.core.errors import FileError, UsageError, excerpt
from settext.draw.pictures import ImagePainter, draw_view
from settext.draw.theme import Theme
from settext.draw.view import View
from settext.layout.box import Box

MOST_BYTES = 4_500_000
"""With the page's text, and the third that mail adds, this stays under a limit of 10 MB."""

_SCALE = 0.6
_COLORS = 32
_COLORS_OF_A_THEME = 128


class Pictures:
    def __init__(self, themes: Mapping[str, str | None]) -> None:
        self._themes = themes
        self._painters: dict[str | None, ImagePainter] = {}
        self._bytes = 0
        self.left_out = 0

    def html(self, box: Box, path: str) -> str:
        if self._bytes >= MOST_BYTES:
            self.left_out += 1
            return ""
        # A common file that only a map leads to has the theme of the files around it.
        theme = self._themes.get(path, next(iter(self._themes.values()), None))
        try:
            image = self._draw(box, theme)
        except UsageError:
            return '<p class="quiet">This box is too large to draw.</p>'
        self._bytes += len(image)
        return image

    def _draw(self, box: Box, theme: str | None) -> str:
        try:
            if theme not in self._painters:
                self._painters[theme] = ImagePainter(Theme.load(theme) if theme else None, _SCALE)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Unknown colours and portraits are findings.
                image = draw_view(View(box), self._painters[theme])
        except FileError as error:
            if not theme:
                raise
            warnings.warn(f"{error}; the report's pictures have no theme", stacklevel=1)
            self._painters[theme] = ImagePainter(None, _SCALE)
            return self._draw(box, theme)
        buffer = io.BytesIO()
        colors = _COLORS_OF_A_THEME if theme else _COLORS
        image.convert("RGB").quantize(colors).save(buffer, "PNG")
        data = base64.b64encode(buffer.getvalue()).decode("ascii")
        return (
            f'<img alt="{text(excerpt(box.text, 300))}" width="{image.width}" '
            f'height="{image.height}" src="data:image/png;base64,{data}">'
        )
