"""Writes a checkpoint, its options and the state as JSON, and resumes in today's script."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from settext.bugfables.names import slot_named
from settext.core.errors import LostPlaceError, SetTextError, UsageError
from settext.core.languages import UNDETERMINED, language_tag
from settext.core.state import State
from settext.fonts.font import Cells
from settext.markup.marks import Wait
from settext.markup.setup import NO_SCRIPT, Setup, as_script
from settext.markup.values import Role
from settext.runtime.checkpoint import Checkpoint, Differences
from settext.runtime.options import (
    Options,
    make_setup,
    name_of,
    open_catalog,
    start_of,
    without_language,
)
from settext.runtime.player import Player
from settext.runtime.saves import format1, schema
from settext.runtime.saves.passages import PassageReader, PassageWriter
from settext.runtime.saves.places import SavedPosition, write_position
from settext.runtime.saves.schema import Data
from settext.runtime.settext_player import SetTextPlayer
from settext.script.script import Script

_AS_GIVEN = (
    *("language", "slot", "font_size", "width", "box_width", "height", "breaking", "hyphenate"),
    *("paused", "shop", "battle", "screen", "english_break_fix", "source_language", "saliency"),
)
_PLAIN_SLOT = "es"
"""Has the font that a language without a slot gets."""
_CELLS = {cells.identity: cells for cells in (Cells(), Cells(scalable=False))}


def _write_options(setup: Setup) -> Data:
    given = setup.given
    data = {"rules": setup.rules.name} | {name: given[name] for name in _AS_GIVEN if name in given}
    if "font" in given:
        data["font"] = setup.area.font.identity
    if "key_labels" in given:
        data["key_labels"] = list(setup.game.key_labels)
    if commands := given.get("commands"):
        data["commands"] = {
            name: forms if isinstance(forms, str) else list(forms)
            for name, forms in commands.items()
        }
    return data | ({"handles": sorted(setup.handles)} if setup.handles else {})


def _write_catalog(setup: Setup) -> Data | None:
    """Return what tells whether a dialogue is loaded in the words that it was saved in."""
    if not (setup.catalog and (name := name_of(setup.catalog))):
        return None
    from settext.translation.files import digest_of

    return {"file": name[0], "language": name[1], "digest": digest_of(setup.catalog)}


def _has_other_words(document: Data, setup: Setup) -> bool:
    saved, now = document.get("catalog") or {}, _write_catalog(setup) or {}
    return bool(saved.get("digest") != now.get("digest"))


def _write_area(setup: Setup) -> Data:
    """Return what the game's breaks, as they stand in the save, were made for."""
    area = setup.area
    slot = {"slot": setup.game.slot} if setup.game.slot != area.language else {}
    return {"font": area.font.identity, "language": area.language, "width": area.width, **slot}


def _map_of(script: Script) -> str | None:
    """Return the name of the map that a script is, if it is one of a game folder's."""
    folder = script.folder
    return folder.map_key(Path(script.path)) if folder and not script.is_table else None


def _known(language: str | int) -> str | int:
    """A number past the game's seven tells nothing of the language."""
    return UNDETERMINED if language_tag(language).isdigit() else language


def read_setup(document: Data, options: Options) -> Setup:
    saved, area = dict(document["options"]), document["area"]
    passed: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if passed.get("rules", saved["rules"]) != saved["rules"]:
        raise UsageError(f"this dialogue was saved under the {saved['rules']} rules")
    script = as_script(passed.get("script"))
    if script.is_story != ("story" in document):
        raise UsageError(
            "this dialogue was saved from SetText, and that script is a Yarn story"
            if script.is_story
            else "this dialogue was saved from a Yarn story; pass script=Script.load(...) again"
        )
    # A folder, or any of its files, leads to the map whose line numbers the dialogue uses.
    if script.folder and (name := document.get("map")) in script.folder.maps:
        script = script if _map_of(script) == name else script.map(name)
    if script is not NO_SCRIPT:
        passed["script"] = script
    if not ("language" in script.settings.options or (script.folder and script.folder.slot)):
        saved.setdefault("language", area["language"])
    if "slot" in area and not (script.folder or "slot" in script.settings.options):
        saved.setdefault("slot", area["slot"])
    if "language" in saved:
        saved["language"] = _known(saved["language"])
    played = document.get("catalog")
    if played and "catalog" not in passed:
        name = played["file"] or "a catalog"
        raise UsageError(
            f"this dialogue was played from {name}; pass that catalog again, or another, "
            "or catalog=False for the source's words"
        )
    if name_of(open_catalog(passed.get("catalog"))) != (
        played and (played["file"], played["language"])
    ):
        saved = without_language(saved, had_catalog=bool(played))
        if "slot" not in document["options"]:
            saved.pop("slot", None)

    font = saved.pop("font", area["font"] if script is NO_SCRIPT else None)
    if font in _CELLS:
        saved["font"] = _CELLS[font]
    elif font and "font" not in passed:
        # Another language may bring another default font, which is no fault.
        as_laid_out: Data = {"language": _known(area["language"])}
        as_laid_out["slot"] = slot_named(area.get("slot", area["language"])) or _PLAIN_SLOT
        as_saved = make_setup(**{**saved, **passed, **as_laid_out})
        if as_saved.area.font.identity != font:
            raise UsageError(
                f"this dialogue was laid out in {font}; pass that font again, or another"
            )
    chosen: Any = saved | passed
    return start_of("", Role(document.get("role", "box")), chosen)[1]


def dump(checkpoint: Checkpoint[Any], state: State) -> str:
    setup, passages = checkpoint.setup, PassageWriter()
    # The history comes first, so that its commonest style and look are likely to be number 0.
    history = passages.history(checkpoint.new_history())
    if setup.script.is_story:
        from settext.runtime.saves import story

        position: Data = {"story": story.write(checkpoint, passages)}
    else:
        position = {"map": _map_of(setup.script), **write_position(checkpoint, passages)}
    playing = {
        "has_begun": checkpoint.has_begun,
        "is_waiting": checkpoint.wait is not None,
        "text_speed": checkpoint.text_speed,
    }
    document = {
        "options": _write_options(setup),
        "catalog": _write_catalog(setup),
        "area": _write_area(setup),
        "role": None if checkpoint.role is Role.BOX else checkpoint.role.value,
        "state": schema.write_state(state),
        **position,
        "typing": passages.progress(checkpoint.progress) | schema.written(playing, schema.PLAYING),
        "passages": [passages.passage(each, with_marks=True) for each in checkpoint.passages],
        "events": [passages.event(event) for event in checkpoint.events],
        "history": history,
    }
    return schema.sealed(schema.filled(document | passages.tables()))


def load(saved: str | bytes, state: State | None, options: Options) -> Player[Any]:
    """`state`, if given, is filled: on success and at a `LostPlaceError`, and else left alone."""
    make_setup(**options)  # So that a fault in the keywords is not laid to the file.
    version, document = schema.opened(saved)
    try:
        document = format1.migrated(document) if version == 1 else document
        setup = read_setup(document, options)
        values = schema.read_state(document.get("state", {}), state)
        return _resume(document, setup, state or State(), values)
    except SetTextError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        raise schema.damaged("its parts do not fit") from None


def _resume(document: Data, setup: Setup, state: State, values: Data) -> Player[Any]:
    commands = setup.binder.commands
    if setup.script.is_story:
        from settext.runtime.saves import story
        from settext.runtime.yarn_commands import declared_commands

        commands = declared_commands(setup.declared_commands)
    passages = PassageReader(document, commands)
    checkpoint = _read_checkpoint(document, setup, passages)
    changed = Differences(document["area"] != _write_area(setup), _has_other_words(document, setup))
    trial = State()
    schema.fill(trial, values)
    try:
        if setup.script.is_story:
            player: Player[Any] = story.resume(
                checkpoint, document, passages, setup, trial, changed
            )
        else:
            at_position = replace(checkpoint, position=SavedPosition(document, setup, passages))
            player = SetTextPlayer.resume(at_position, setup, trial, changed)
    except LostPlaceError as lost:
        schema.fill(state, values)
        raise checkpoint.lost(lost, state) from None
    schema.fill(state, values)
    player.state = state
    return player


def _read_checkpoint(document: Data, setup: Setup, passages: PassageReader) -> Checkpoint[Any]:
    """Its position is left out, since that has to be found in today's script."""
    typing, area = document["typing"], document["area"]
    playing = schema.read(typing, schema.PLAYING)
    history = passages.history(document.get("history", {}), setup.rules.is_game)
    # Only a replay asks which wait it is, so a save that has no journal does not say.
    noted = document.get("story") or document.get("journal") or {}
    wait = noted.get("wait", Wait.PAGE if playing["is_waiting"] else None)
    language, slot = area["language"], area.get("slot", area["language"])
    as_saved = setup.area._replace(width=area["width"], language=language)
    return Checkpoint(
        setup=setup._replace(area=as_saved, game=setup.game._replace(slot=slot)),
        role=Role(document.get("role", "box")),
        position=None,
        passages=tuple(map(passages.passage, document["passages"])),
        progress=passages.progress(typing),
        history=history,
        history_mark=history.checkpoint(),
        wait=wait and Wait(wait),
        has_begun=playing["has_begun"],
        text_speed=playing["text_speed"],
        log=[passages.event(each) for each in document.get("events", ())],
    )
