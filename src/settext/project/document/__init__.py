"""What a tool needs of a script, whichever language it is written in.

`Document` is one file: its entries, and their words, findings, links and dialogues. It has one
class for SetText and one for Yarn, and this is the only place that chooses between them.
"""

from pathlib import Path

from settext.project.document.interface import Document, Playable, Scope
from settext.project.document.settext_file import SetTextDocument
from settext.project.document.yarn_file import YarnDocument
from settext.project.project import Project
from settext.project.story_files import StoryFiles

__all__ = ["Document", "Playable", "Scope", "document_of"]


def document_of(project: Project, path: Path, story: StoryFiles | None = None) -> Document:
    """Open one of a project's files. A Yarn file is read with its own story, or with `story`."""
    if not project.loader.is_story(path):
        return SetTextDocument(project.script(path), Scope(project.options))
    story = story or project.files_of_story(path)
    return YarnDocument.read(path, story, project.loader).within(Scope(project.options))
