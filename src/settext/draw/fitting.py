"""Keeps a dialogue laid out for the room that its box has."""

from settext.draw.sizing import Sizer
from settext.engine.dialogue import Dialogue
from settext.engine.setup import Setup
from settext.layout.box import Area, Framing


class Fitting:
    """Remembers a dialogue's own area, to go back to when the box no longer sets one."""

    def __init__(self) -> None:
        self._dialogue: Dialogue | None = None
        self._done_for: tuple[Setup | None, Sizer | None] = None, None
        self._own: Area
        self._imposed: Area
        self._has_own_width = False

    def fit(self, dialogue: Dialogue, sizer: Sizer) -> None:
        setup = dialogue.setup
        is_known = dialogue is self._dialogue
        if is_known and setup is self._done_for[0] and sizer is self._done_for[1]:
            return
        area = setup.area
        own = area._replace(**Framing(setup.rules.leading)._asdict())
        has_own_width = "width" in setup.given or "width" in setup.script.settings.options
        # A size that differs from the last fit's is one that the host has configured since.
        if is_known and area.width == self._imposed.width:
            own = own._replace(width=self._own.width, box_width=self._own.box_width)
            has_own_width = self._has_own_width
        if is_known and area.height == self._imposed.height:
            own = own._replace(height=self._own.height)
        wanted = sizer.fitted(own, has_own_width)
        changes = {
            name: getattr(wanted, name)
            for name in ("width", "height", "font", "framing")
            if getattr(wanted, name) != getattr(area, name)
        }
        if changes:
            dialogue.configure_for_face(**changes)
        self._dialogue, self._done_for = dialogue, (dialogue.setup, sizer)
        self._own, self._imposed, self._has_own_width = own, dialogue.setup.area, has_own_width
