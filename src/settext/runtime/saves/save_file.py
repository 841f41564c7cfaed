"""Writes a dialogue as JSON, and goes on from that in today's script.

A save holds the options, the state and a checkpoint, under a version and a checksum. For rollback,
it also holds the checkpoints of earlier prompts, which stay data until one is needed.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from settext.core import limits
from settext.core.errors import FileError
from settext.core.errors import LostPlaceError
from settext.core.errors import SetTextError
from settext.core.errors import UsageError
from settext.core.languages import UNDETERMINED
from settext.core.languages import language_tag
from settext.core.state import State
from settext.fonts.font import Cells
from settext.fonts.font import Font
from settext.markup.marks import Wait
from settext.markup.setup import History
from settext.markup.setup import NO_SCRIPT
from settext.markup.setup import Setup
from settext.markup.setup import as_script
from settext.markup.values import Role
from settext.runtime.checkpoint import Checkpoint
from settext.runtime.checkpoint import Differences
from settext.runtime.history import ReadHistory
from settext.runtime.options import COMMAND_LISTS
from settext.runtime.options import DialogueOptions
from settext.runtime.options import make_setup
from settext.runtime.options import name_of
from settext.runtime.options import open_catalog
from settext.runtime.options import start_of
from settext.runtime.options import without_language
from settext.runtime.player import Player
from settext.runtime.rollback import Answer
from settext.runtime.rollback import Answers
from settext.runtime.rollback import Undo
from settext.runtime.saves import format1
from settext.runtime.saves.schema import Codec
from settext.runtime.saves.schema import Codecs
from settext.runtime.saves.schema import Data
from settext.runtime.saves.schema import PLAIN
from settext.runtime.saves.schema import filled
from settext.runtime.saves.schema import list_of
from settext.runtime.saves.schema import read_state
from settext.runtime.saves.schema import read_value
from settext.runtime.saves.schema import write_state
from settext.runtime.saves.schema import write_value
from settext.runtime.saves.settext_position import SavedPosition
from settext.runtime.saves.settext_position import write_position
from settext.runtime.settext_player import SetTextPlayer
from settext.script.script import Script
from typing import Any
import base64
import hashlib
import json
import zlib

FORMAT = "settext dialogue"
VERSION = 3
LOWEST_VERSION = 1

# A host may keep keys of its own beside these.
_PARTS = (
    *("options", "area", "role", "map", "state", "lines", "targets", "shown", "place", "opening"),
    *("passages", "history", "typing", "events", "styles", "looks", "catalog", "journal"),
    *("files", "effects", "story", "shared", "dialogue", "rollback"),
)


def dump(checkpoint: Checkpoint[Any], state: State, answers: Answers) -> str:
    content = filled(
        {
            "options": _write_options(checkpoint.setup),
            "state": write_state(state),
            **_write(checkpoint),
            "rollback": answers and _write_answers(answers, _codecs_for(checkpoint.setup)),
        }
    )
    return json.dumps(
        {"format": FORMAT, "version": VERSION, **content, "checksum": _checksum(content)}
    )


def load(saved: str | bytes, state: State | None, options: DialogueOptions) -> Player[Any]:
    """`state`, if given, is filled: on success and at a `LostPlaceError`, and else left alone."""
    make_setup(**options)  # So that a fault in the keywords is not laid to the file.
    version, document = _opened(saved)
    try:
        return _load(format1.migrated(document) if version == 1 else document, state, options)
    except SetTextError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, zlib.error):
        raise _damaged("its parts do not fit") from None


def _load(document: Data, state: State | None, options: DialogueOptions) -> Player[Any]:
    setup = _read_setup(document, options)
    values, state = read_state(document.get("state", {}), state), state or State()
    strings = dict(values["strings"])
    try:
        player = resume(document, setup, _filled_with(State(), values))
    except LostPlaceError as lost:
        lost.state = _filled_with(state, values)
        raise
    # A story that changes its strings has moved its keys after an edit. Those to undo are gone.
    has_moved = setup.script.is_story and not strings.items() <= values["strings"].items()
    if "rollback" in document and not has_moved:
        player.answers = _read_answers(document["rollback"], _codecs_for(setup))
        player.answers.note_rewording(strings, values["strings"])
    player.state = _filled_with(state, values)
    return player


def _filled_with(state: State, values: Data) -> State:
    for name, value in values.items():
        setattr(state, name, value)
    return state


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


# The answers that can be taken back. Their checkpoints are much alike, so they are compressed.


def _answer_list(codecs: Codecs) -> Codec:
    undo = Codec(lambda it: write_value(list(it), "state"), lambda it: Undo(*read_value(it)))
    return list_of(
        record(
            partial(Answer, checkpoint=None),
            value=None,
            history_size=PLAIN,
            passages_begun=0,
            changes=list_of(undo, list),
            commands=list_of(codecs.event, list),
            saved={},
        )
    )


def _write_answers(answers: Answers, codecs: Codecs) -> str:
    for answer in answers:
        if answer.checkpoint and not answer.saved:
            answer.saved = _write(replace(answer.checkpoint, history=ReadHistory(), log=[]))
    text = json.dumps(_answer_list(codecs).write(answers), separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _read_answers(packed: str, codecs: Codecs) -> Answers:
    text = zlib.decompressobj().decompress(base64.b64decode(packed), limits.FILE_BYTES)
    return Answers(*_answer_list(codecs).read(json.loads(text)))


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


# The version and the checksum.


def _opened(saved: str | bytes) -> tuple[int, Data]:
    """Return a file's version and content, or say why it cannot be read."""
    try:
        data = json.loads(saved.removeprefix("\ufeff") if isinstance(saved, str) else saved)
    except (ValueError, RecursionError) as error:
        raise _damaged(f"it is not whole JSON ({error})") from None
    if not isinstance(data, dict) or data.pop("format", None) != FORMAT:
        raise FileError("this is not a saved dialogue")
    version, checksum = data.pop("version", None), data.pop("checksum", None)
    if not isinstance(version, int | float):
        raise _damaged("it has no version")
    has = f"this saved dialogue has version {version}"
    if version > VERSION:
        raise FileError(f"{has}, newer than this settext reads ({VERSION}); upgrade settext")
    if not version >= LOWEST_VERSION:
        raise FileError(f"{has}, older than this settext reads ({LOWEST_VERSION})")
    content = {name: data[name] for name in _PARTS if name in data}
    if checksum != _checksum(content):
        raise _damaged("it has changed since it was saved")
    if isinstance(version, float):  # A host that has only floats has rewritten 1 as 1.0.
        content = json.loads(json.dumps(content), parse_float=_whole_if_possible)
    return int(version), content


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


def _damaged(why: str) -> FileError:
    return FileError(f"this saved dialogue is damaged: {why}")


def _checksum(content: Data) -> str:
    # Tools that rewrite JSON turn 1.0 into 1, which changes nothing that matters.
    plain = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()
