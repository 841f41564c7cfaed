"""`check` on Yarn stories."""

from argparse import Namespace

from settext.check.config import read_config
from settext.check.excerpts import Excerpts
from settext.check.findings import Finding
from settext.check.stories import ReadStory
from settext.check.story_files import stories_among
from settext.cli.options import layout_options
from settext.cli.scripts import Scripts
from settext.cli.sources import heading
from settext.markup.errors import FileError, UsageError
from settext.markup.source import Place


def check_stories(
    scripts: Scripts, arguments: Namespace, excerpts: Excerpts
) -> tuple[list[Finding], int]:
    """Return what is wrong in the files that were asked for, and how many those are."""
    found: dict[Finding, None] = {}
    checked: set[str] = set()
    for files in stories_among(scripts.story_files, scripts.fail):
        try:
            sources = files.sources(arguments.encoding)
            story = ReadStory.of(files, sources)
            setup = story.setup(layout_options(arguments))
            codes = read_config(story.script.settings, arguments.select, arguments.ignore).codes
            findings = list(story.findings(setup))
        except (FileError, UsageError) as error:  # Such as options that suit only other files.
            scripts.fail(FileError(error.cause, error.place or Place(str(files.asked[0]))))
            continue
        for source in sources:
            excerpts.add_story_file(source)
        scripts.headings[heading(setup, offer_other=False)] = None
        checked |= (asked := set(map(str, files.asked)))
        found |= {it: None for it in findings if it.place.path in asked and it.rule.code in codes}
    return sorted(found, key=lambda finding: finding.reading_order), len(checked)
