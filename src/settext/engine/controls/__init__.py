"""Play controls, which belong to no face. A face maps its keys to these, and draws."""

from settext.engine.controls.backlog import Backlog, BacklogEntry
from settext.engine.controls.controls import Controls
from settext.engine.controls.keys import Action

__all__ = ["Action", "Backlog", "BacklogEntry", "Controls"]
