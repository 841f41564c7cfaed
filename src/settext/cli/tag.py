"""Add the #line: tags that a Yarn story lacks. Show a diff; write with --write."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from settext.cli.options import matching_paths
from settext.cli.output import say, say_diff, say_json
from settext.core.errors import UsageError, count
from settext.core.files import write_together
from settext.core.source import Place
from settext.project.project import Project
from settext.project.story_files import stories_at
from settext.script.script import STORY_SUFFIXES
from settext.yarn.line_ids import Tagging, tagged_file, taggings_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="STORY", help=".yarn files, a folder or a .yarnproject"
    )
    parser.add_argument("--write", action="store_true", help="change the files")
    parser.add_argument("--encoding", help="of files that are neither UTF-8 nor UTF-16")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    paths = [Path(path) for pattern in arguments.paths for path in matching_paths(pattern)]
    for path in paths:
        if os.path.isfile(path) and path.suffix.lower() not in STORY_SUFFIXES:
            raise UsageError("only Yarn stories have #line: tags", Place(str(path)))
    files: dict[str, list[Tagging]] = {}
    contents: dict[Path, bytes] = {}
    project = Project(encoding=arguments.encoding)
    for story in stories_at(paths, project.loader):
        script = project.story(story).playable()
        found, encoding = (
            taggings_of(script.written),
            project.loader.encoding_under(script.settings),
        )
        for path in story.asked:
            if taggings := found.get(str(path)):
                files[str(path)], contents[path] = taggings, tagged_file(path, taggings, encoding)
    if arguments.write:
        write_together(contents)
    changes = [each._asdict() for taggings in files.values() for each in taggings]
    if arguments.json:
        say_json({"written": arguments.write, "changes": changes})
        return 0
    for name, taggings in files.items():
        say_diff(name, ((each.line, each.before, each.after) for each in taggings))
    outcome = "tagged" if arguments.write else "would be tagged (add --write)"
    say(f"{count(len(changes), 'line')} {outcome}" if changes else "every line has its tag")
    return 0
