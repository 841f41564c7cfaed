"""The setups under which the tools judge a script, and a translation of it.

`make_setup` decides which option wins. The tools only add to what it is given: a default for the
rules, and for a translation, the settings and the slot of the place where it goes.
"""

from pathlib import Path

from settext.bugfables.folders import slot_around
from settext.bugfables.names import slot_number
from settext.core.errors import UsageError
from settext.core.languages import GAME_LANGUAGES, language_tag
from settext.runtime.options import Options, make_setup
from settext.runtime.setup import Setup
from settext.script.script import Script
from settext.script.settings import Settings


def guarding_setup(script: Script, options: Options) -> Setup:
    """Checks guard against the game, so a loose line file is taken under `game` too."""
    given: Options = {**options, "script": script}
    return make_setup(None if script.is_toml or script.is_story else {"rules": "game"}, **given)


def translation_setups(script: Script, options: Options, own: Settings) -> tuple[Setup, Setup]:
    """Return how a script is read, and how its translation is shown under its `own` settings."""
    shown = script.beside({})
    shown.settings = _over(script.settings, own)
    language, slot = options.get("language"), options.get("slot")
    if language is None:
        language = shown.settings.options.get("language")
    if not slot and language is not None:
        # A language that the game lacks takes the place of the one that it is made from.
        own_slot = script.folder.slot if script.folder else None
        slot = language if language_tag(language) in GAME_LANGUAGES else own_slot
    setup = guarding_setup(shown, {**options, "language": language, "slot": slot})
    return guarding_setup(script, {"rules": setup.rules.name}), setup


def _over(source: Settings, own: Settings) -> Settings:
    """Return the translation's settings over the source's, whose language is not its own."""
    if own.path in (None, source.path):
        return source
    kept = {name: each for name, each in source.options.items() if name not in ("language", "slot")}
    commands = {**kept.get("commands", {}), **own.options.get("commands", {})}
    return own._replace(
        options={**kept, **own.options, "commands": commands},
        check=own.check or source.check,
        game_fonts={**source.game_fonts, **own.game_fonts},
    )


def slot_of_build(options: Options, out: Path, settings: Settings) -> str | None:
    """Return the slot that is named for a build. Its folder's name and `--slot` must agree."""
    by_name, given = slot_around(out), options.get("slot")
    wanted = given if given is not None else by_name or settings.options.get("slot")
    if wanted is None:
        return None
    slot = make_setup(slot=wanted, rules="game").game.slot
    if by_name and slot != by_name:
        raise UsageError(f"{out} is in slot {slot_number(by_name)}, and --slot says {given}")
    return slot
