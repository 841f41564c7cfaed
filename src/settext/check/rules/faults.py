"""The errors that the engine itself raises. They are found in every command, reached or not."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from settext import yarn
from settext.check.findings import Finding, Rule, Severity
from settext.core.errors import NotAtHandError, SetTextError, excerpt
from settext.core.graphs import cycles
from settext.core.source import Source, Span
from settext.markup.binding import BoundCommand
from settext.markup.setup import Setup
from settext.markup.values import Nested

if TYPE_CHECKING:
    from settext.check.story_checker import CheckedStory


def faults_of_markup(line: Source, setup: Setup) -> Iterator[SetTextError]:
    for token, call in setup.binder.walk(line.text, Span(line), stops_at_lost_bar=True):
        if type(call) is BoundCommand:
            for reference in call.references():
                try:
                    if not isinstance(reference, Nested):
                        setup.script.target(reference)
                except NotAtHandError:
                    pass
                except SetTextError as fault:
                    yield fault.at(token.span.place)
        elif isinstance(call, SetTextError):
            yield call


UNCLOSED_COMMAND = Rule(
    "unclosed-command",
    Severity.ERROR,
    "A bar has no partner. From there on the game reads text as commands, and crashes.",
    "Put back the command's missing bar, or remove the stray one.",
    title="A command is not closed",
    meaning="Each command stands between two bars, as in |color,1|. Here a bar has no partner, so "
    "words are taken for a command, and the game can crash.",
    remedy="Put the missing bar back, or remove the stray one.",
    example="Wait |color,1 here.",
)

UNKNOWN_COMMAND = Rule(
    "unknown-command",
    Severity.ERROR,
    "The name between the bars is neither one of the game's 219 commands nor one of your own. "
    "Rich text, such as `bold`, exists only under `fit`.",
    "Correct the name. Declare a mod's own commands under [commands] in settext.toml.",
    title="A command is not known",
    meaning="The game does not know the name between these bars. It was probably misspelt or "
    "translated.",
    remedy="Correct the name. Commands stay as they are in every language. If it is one that this "
    "game adds, tell whoever sent you this report.",
    example="Wait |colour,1|here.",
)

BAD_ARGUMENT = Rule(
    "bad-argument",
    Severity.ERROR,
    "A parameter is missing, of the wrong kind or out of range, here or in the markup of a "
    "bubble or option. This includes a lost or full-width comma, forms that crash the game's "
    "line breaker, such as `|button,4,1|`, and `|partygame|`, which always crashes.",
    "Correct the parameters; the command reference lists each form.",
    title="A command is filled in wrongly",
    meaning="What follows a command's name is missing, or is not what the command takes. The game "
    "can crash here.",
    remedy="Correct it as each entry says. Use plain commas between its parts. In a translation, "
    "copy the command from the source.",
    example="Wait |color,12|here.",
)

MISSING_LINE = Rule(
    "missing-line",
    Severity.ERROR,
    "A command names a line that does not exist. Ids count from 0, and empty lines count too. "
    "Lines of files that are not at hand are taken on trust.",
    "Correct the id, or put back the line that was removed.",
    title="A command leads nowhere",
    meaning="A command names an id that no text has. In a .txt file, ids count from 0, so id 100 "
    "is on line 101.",
    remedy="Correct the id, or put back the line that was removed. Empty lines count too.",
    example="Wait.|goto,900|",
)


def _rings(story: "CheckedStory") -> Iterator[Finding]:
    """Find nodes that jump round in a circle, with nothing on the way that player or host sees."""
    jumps = {}
    for title, (node, *_) in story.written.titles.items():
        match next((it for it in node.body if not isinstance(it, yarn.tree.Set)), None):
            case yarn.tree.Jump(title=str(target), span=span) if not node.when:
                jumps[title] = target, span
    for ring in cycles({title: target for title, (target, _) in jumps.items()}):
        way = excerpt(" to ".join([*ring, ring[0]]), 200)
        message = f"this only jumps round in a circle, from {way}"
        yield Finding(jumps[ring[0]][1].place, ENDLESS_LOOP, message)


ENDLESS_LOOP = Rule(
    "endless-loop",
    Severity.ERROR,
    "The dialogue can never end: lines lead round in a circle with no prompt or check on the "
    "way, a line inserts itself, or `|halt|` stands outside a bubble.",
    "Give the circle a way out, or remove the command.",
    title="The dialogue never ends",
    meaning="The player would be stuck here: the texts lead round in a circle, or stop with no "
    "way to go on.",
    remedy="Make the command lead somewhere else, or remove it.",
    example="Wait.|halt|",
    in_story=_rings,
)

FAULTS = (UNCLOSED_COMMAND, UNKNOWN_COMMAND, BAD_ARGUMENT, MISSING_LINE, ENDLESS_LOOP)

UNCHECKED = Rule(
    "unchecked",
    Severity.WARNING,
    "The checker reached its limit on the ways of arriving at this line, with different sizes, "
    "effects or text kept in the box. Some of the line's boxes were not measured.",
    "Clear the box, or reset the size, before jumping to this line.",
    title="A text was only partly measured",
    meaning="So many ways lead to this text that not all could be tried. It may overflow on one "
    "of the others.",
    remedy="Look at it in the game. Or start it with |blank|, which clears the box.",
)
