"""Writes a dialogue as JSON, and goes on from that in today's script.

A save holds the options, the state and a checkpoint, under a version and a checksum. For rollback,
it also holds the checkpoints of earlier prompts, which stay data until one is needed.
"""

import base64
import json
import math
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from settext.core import limits
from settext.core.errors import LostPlaceError, SetTextError, UsageError
from settext.core.languages import UNDETERMINED, language_tag
from settext.core.state import State, filled_with, read_state, write_state
from settext.core.stored import Data, Envelope, filled, read_value, write_value
from settext.fonts.font import Cells, Font
from settext.markup.marks import Wait
from settext.markup.setup import NO_SCRIPT, History, Setup, as_script
from settext.markup.values import Role
from settext.runtime.answers import Answer, Answers, Undo
from settext.runtime.checkpoint import Checkpoint, Differences
from settext.runtime.history import ReadHistory
from settext.runtime.options import (
    COMMAND_LISTS,
    DialogueOptions,
    make_setup,
    name_of,
    open_catalog,
    start_of,
    without_language,
)
from settext.runtime.player import Player
from settext.runtime.saves import format1
from settext.runtime.saves.schema import PLAIN, Codec, Codecs, list_of, record
from settext.runtime.saves.settext_position import SavedPosition, write_position
from settext.runtime.settext_player import SetTextPlayer
from settext.script.script import Script

_PARTS = (
    *("options", "area", "role", "map", "state", "lines", "targets", "shown", "place", "opening"),
    *("passages", "history", "typing", "events", "styles", "looks", "catalog", "journal"),
    *("files", "effects", "story", "shared", "dialogue", "rollback"),
)
_SAVED = Envelope("dialogue", 3, _PARTS)


def dump(checkpoint: Checkpoint[Any], state: State, answers: Answers) -> str:
    content = filled(
        {
            "options": _write_options(checkpoint.setup),
            "state": write_state(state),
            **_write(checkpoint),
            "rollback": answers and _write_answers(answers, _codecs_for(checkpoint.setup)),
        }
    )
    return _SAVED.sealed(content)


def load(saved: str | bytes, state: State | None, options: DialogueOptions) -> Player[Any]:
    """`state`, if given, is filled: on success and at a `LostPlaceError`, and else left alone."""
    make_setup(**options)  # So that a fault in the keywords is not laid to the file.
    version, document = _SAVED.opened(saved)
    try:
        return _load(format1.migrated(document) if version == 1 else document, state, options)
    except SetTextError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, zlib.error):
        raise _SAVED.damaged("its parts do not fit") from None


def _load(document: Data, state: State | None, options: DialogueOptions) -> Player[Any]:
    setup = _read_setup(document, options)
    values, state = read_state(document.get("state", {}), state), state or State()
    strings = dict(values["strings"])
    try:
        player = resume(document, setup, filled_with(State(), values))
    except LostPlaceError as lost:
        lost.state = filled_with(state, values)
        raise
    # A story that changes its strings has moved its keys after an edit. Those to undo are gone.
    has_moved = setup.script.is_story and not strings.items() <= values["strings"].items()
    if "rollback" in document and not has_moved:
        player.answers = _read_answers(document["rollback"], _codecs_for(setup))
        player.answers.note_rewording(strings, values["strings"])
    player.state = filled_with(state, values)
    return player


# A checkpoint. Yarn is imported only for a story, since a game of SetText should not wait for it.


def _codecs_for(setup: Setup, document: Data | None = None) -> Codecs:
    if not setup.script.is_story:
        return Codecs(setup.binder.commands, document)
    from settext.runtime.yarn_commands import declared_commands

    return Codecs(declared_commands(setup.declared_commands), document)


def _write(checkpoint: Checkpoint[Any]) -> Data:
    setup, codecs = checkpoint.setup, _codecs_for(checkpoint.setup)
    # The history comes first, so that its commonest style and look are likely to be number 0.
    history = checkpoint.new_history().written(codecs.passage.write)
    if checkpoint.setup.script.is_story:
        from settext.runtime.saves import yarn_position

        position: Data = {"story": yarn_position.write_position(checkpoint, codecs)}
    else:
        position = write_position(checkpoint, codecs)
    typing = codecs.progress.write(checkpoint.progress) | codecs.checkpoint.write(checkpoint)
    if checkpoint.progress.confirmed == checkpoint.progress.offset:
        del typing["confirmed"]
    return filled(
        {
            "catalog": _write_catalog(setup),
            "area": _write_area(setup),
            "map": _map_of(setup.script),
            "role": None if checkpoint.role is Role.BOX else checkpoint.role.value,
            **position,
            "typing": typing | filled({"is_waiting": checkpoint.wait is not None}),
            "passages": list_of(codecs.live_passage).write(checkpoint.passages),
            "events": list_of(codecs.event).write(checkpoint.events),
            "history": {name: value for name, value in history.items() if value},
            **codecs.tables,
        }
    )


def _read(data: Data, setup: Setup, codecs: Codecs) -> Checkpoint[Any]:
    """Its position stays as it was saved, until `resume` finds it in today's script."""
    typing, story = data["typing"], data.get("story")
    history = setup.rules.history().read(data.get("history", {}), codecs.passage.read)
    # Only a replay asks which wait it is, so a save that has no journal does not say.
    noted = story or data.get("journal") or {}
    wait = noted.get("wait", Wait.PAGE if typing.get("is_waiting") else None)
    return Checkpoint(
        setup=setup,
        role=Role(data.get("role", "box")),
        position=(story, codecs) if story else SavedPosition(data, setup, codecs),
        passages=list_of(codecs.live_passage).read(data["passages"]),
        progress=codecs.progress.read({"confirmed": typing.get("offset", 0)} | typing),
        history=history,
        history_mark=history.checkpoint(),
        wait=wait and Wait(wait),
        log=list_of(codecs.event, list).read(data.get("events", ())),
        **codecs.checkpoint.read(typing),
    )


def resume(data: Data, setup: Setup, state: State, history: History | None = None) -> Player[Any]:
    """Go on from a checkpoint that was written, perhaps without its history."""
    checkpoint = _read(data, _as_saved(setup, data["area"]), _codecs_for(setup, data))
    checkpoint = replace(checkpoint, history=history or checkpoint.history)
    then, now = data.get("catalog") or {}, _write_catalog(setup) or {}
    is_reworded = then.get("digest") != now.get("digest")
    changed = Differences(data["area"] != _write_area(setup), is_reworded)
    try:
        if not setup.script.is_story:
            return SetTextPlayer.resume(checkpoint, setup, state, changed)
        from settext.runtime.saves import yarn_position

        return yarn_position.resume(checkpoint, setup, state, changed)
    except LostPlaceError as lost:
        raise checkpoint.lost(lost, state) from None


# The answers that can be taken back. Each is written as it differs from the next, and compressed.


def _answer_codec(codecs: Codecs) -> Codec:
    undo = Codec(lambda it: write_value(list(it), "state"), lambda it: Undo(*read_value(it)))
    return record(
        partial(Answer, checkpoint=None),
        value=None,
        history_size=PLAIN,
        passages_begun=0,
        changes=list_of(undo, list),
        commands=list_of(codecs.event, list),
        saved={},
    )


def _write_answers(answers: Answers, codecs: Codecs) -> str:
    """Each checkpoint grows with the conversation, so a very long one loses its oldest."""
    written: list[Data] = []
    size = 0
    for answer in reversed(answers):
        if answer.checkpoint and not answer.saved:
            answer.saved = _write(replace(answer.checkpoint, history=ReadHistory(), log=[]))
        text = json.dumps(_answer_codec(codecs).write(answer))
        if (size := size + len(text)) > limits.ROLLBACK_BYTES:
            break
        written.append(json.loads(text))
    text = json.dumps(list(map(_difference, written, [None, *written])), separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _read_answers(packed: str, codecs: Codecs) -> Answers:
    text = zlib.decompressobj().decompress(base64.b64decode(packed), limits.FILE_BYTES)
    written = accumulate(json.loads(text), lambda later, data: _restored(data, later))
    return Answers(*reversed(list(map(_answer_codec(codecs).read, written))))


def _difference(data: Any, base: Any) -> Any:
    """Put NaN, which no save holds, for each list or dict that `base` has in the same place."""
    if isinstance(data, list | dict) and data == base and repr(data) == repr(base):  # 1 == True
        return math.nan
    return _paired(_difference, data, base)


def _restored(data: Any, base: Any) -> Any:
    is_same = isinstance(data, float) and math.isnan(data)
    return base if is_same else _paired(_restored, data, base)


def _paired(convert: Callable[[Any, Any], Any], data: Any, base: Any) -> Any:
    if isinstance(data, dict) and isinstance(base, dict):
        return {key: convert(value, base.get(key)) for key, value in data.items()}
    if isinstance(data, list) and isinstance(base, list):
        return [*map(convert, data, base), *data[len(base) :]]
    return data


# The options.

_AS_GIVEN = (
    *("language", "slot", "font_size", "width", "box_width", "height", "breaking", "hyphenate"),
    *("paused", "shop", "battle", "screen", "english_break_fix", "source_language", "saliency"),
)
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
    return data | filled({name: sorted(given[name]) for name in COMMAND_LISTS})


def _write_catalog(setup: Setup) -> Data | None:
    """Return what tells whether a dialogue is loaded in the words that it was saved in."""
    if not (setup.catalog and (name := name_of(setup.catalog))):
        return None
    from settext.translation.files import digest_of  # A game with no catalog needs none of it.

    return {"file": name[0], "language": name[1], "digest": digest_of(setup.catalog)}


def _write_area(setup: Setup) -> Data:
    """Return what the game's breaks, as they stand in the save, were made for."""
    area = setup.area
    slot = {"slot": setup.game.slot} if setup.game.slot != area.language else {}
    return {"font": area.font.identity, "language": area.language, "width": area.width, **slot}


def _as_saved(setup: Setup, area: Data) -> Setup:
    then = setup.area._replace(width=area["width"], language=area["language"])
    return setup._replace(area=then, game=setup.game._replace(slot=area.get("slot", then.language)))


def _font_of(setup: Setup) -> Font:
    """Return the one that the settings name, or else the rules' own."""
    named = setup.area.font if "font" in setup.script.settings.options else None
    return setup.rules.main_area(setup.area.language, named, None, setup.game, setup.script).font


def _map_of(script: Script) -> str | None:
    """Return the name of the map that a script is, if it is one of a game folder's."""
    folder = script.folder
    return folder.map_key(Path(script.path)) if folder and not script.is_table else None


def _known(language: str | int) -> str | int:
    """A number past the game's seven tells nothing of the language."""
    return UNDETERMINED if language_tag(language).isdigit() else language


def _read_setup(document: Data, options: DialogueOptions) -> Setup:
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
        then: Any = saved | passed | {"language": _known(area["language"])}
        if _font_of(_as_saved(make_setup(**then), area)).identity != font:
            raise UsageError(
                f"this dialogue was laid out in {font}; pass that font again, or another"
            )
    chosen: Any = saved | passed
    return start_of("", Role(document.get("role", "box")), chosen)[1]
