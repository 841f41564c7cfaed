"""`check` on Yarn stories."""

from argparse import Namespace

from settext.check.config import read_config
from settext.check.findings import Finding
from settext.check.outcome import Outcome
from settext.check.stories import ReadStory
from settext.cli.options import layout_options
from settext.cli.scripts import Scripts
from settext.cli.sources import heading
from settext.core.errors import FileError, UsageError
from settext.core.source import Place
from settext.project.story_files import stories_among

_UNSUITABLE = "the check was set up in a way that does not suit a story"


def check_stories(scripts: Scripts, arguments: Namespace, outcome: Outcome) -> None:
    """Add what is wrong in the files that were asked for."""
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
            plain = error.plain if isinstance(error, FileError) else _UNSUITABLE
            place = error.place or Place(str(files.asked[0]))
            scripts.fail(FileError(error.cause, place, plain=plain), *files.asked)
            continue
        for source in sources:
            outcome.excerpts.add_story_file(source)
        scripts.headings[heading(setup, offer_other=False)] = None
        outcome.note_codes(codes)
        checked |= (asked := set(map(str, files.asked)))
        found |= {it: None for it in findings if it.place.path in asked and it.rule.code in codes}
    outcome.findings += sorted(found, key=lambda finding: finding.reading_order)
    outcome.checked += sorted(checked)
