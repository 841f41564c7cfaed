"""Keeps a dialogue laid out for the room that its box has."""

from typing import Any

from settext.draw.sizing import Sizer
from settext.engine.dialogue import Dialogue
from settext.engine.setup import Setup
from settext.layout.box import Area

_OPTIONS = {"width": "width", "height": "height", "leading": "line_spacing", "insets": "insets"}
_OPTIONS |= {"slack": "slack", "icon_widths": "icon_widths"}
"""By field of an area, the option that sets it."""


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
        area = own = setup.area
        has_own_width = "width" in setup.given or "width" in setup.script.settings.options
        if is_known:
            # What differs from the last fit, the host has configured since.
            kept = [key for key in _OPTIONS if getattr(area, key) == getattr(self._imposed, key)]
            own = area._replace(**{key: getattr(self._own, key) for key in kept})
            own = own._replace(box_width=self._own.box_width) if "width" in kept else own
            has_own_width = self._has_own_width if "width" in kept else has_own_width
        wanted = sizer.fitted(own, has_own_width)
        changes: dict[str, Any] = {
            option: getattr(wanted, key)
            for key, option in (*_OPTIONS.items(), ("font", "font"))
            if getattr(wanted, key) != getattr(area, key)
        }
        if "insets" in changes:
            changes["insets"] = {each.speaker: each[1:] for each in wanted.insets}
        if "icon_widths" in changes:
            changes["icon_widths"] = dict(wanted.icon_widths)
        if changes:
            dialogue.configure_for_face(**changes)
        self._dialogue, self._done_for = dialogue, (dialogue.setup, sizer)
        self._own, self._imposed, self._has_own_width = own, dialogue.setup.area, has_own_width
