"""A dialogue's options as plain data, and how they combine with those given on loading."""

from pathlib import Path
from typing import Any

from settext.bugfables.names import slot_named
from settext.core.errors import UsageError
from settext.core.languages import UNDETERMINED, language_tag
from settext.fonts.table import Cells
from settext.markup.values import Role
from settext.runtime.catalogs import name_of, open_catalog
from settext.runtime.options import Options, make_setup, start_of, without_language
from settext.runtime.saves.schema import Data
from settext.runtime.setup import NO_SCRIPT, Setup, as_script
from settext.script.script import Script

_AS_GIVEN = (
    *("language", "slot", "font_size", "width", "box_width", "height", "breaking", "hyphenate"),
    *("paused", "shop", "battle", "screen", "english_break_fix", "source_language", "saliency"),
)
_PLAIN_SLOT = "es"
"""Has the font that a language without a slot gets."""
_CELLS = {cells.identity: cells for cells in (Cells(), Cells(scalable=False))}


def write_options(setup: Setup) -> Data:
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


def write_catalog(setup: Setup) -> Data | None:
    """Return what tells whether a dialogue is loaded in the words that it was saved in."""
    if not (setup.catalog and (name := name_of(setup.catalog))):
        return None
    from settext.translation.files import digest_of

    return {"file": name[0], "language": name[1], "digest": digest_of(setup.catalog)}


def has_other_words(document: Data, setup: Setup) -> bool:
    saved, now = document.get("catalog") or {}, write_catalog(setup) or {}
    return bool(saved.get("digest") != now.get("digest"))


def write_area(setup: Setup) -> Data:
    """Return what the game's breaks, as they stand in the save, were made for."""
    area = setup.area
    slot = {"slot": setup.game.slot} if setup.game.slot != area.language else {}
    return {"font": area.font.identity, "language": area.language, "width": area.width, **slot}


def map_of(script: Script) -> str | None:
    """Return the name of the map that a script is, if it is one of a game folder's."""
    is_map = script.folder and not script.is_table
    return script.folder.map_key(Path(script.path)) if script.folder and is_map else None


def _known(language: str | int) -> str | int:
    """A number past the game's seven tells nothing of the language."""
    return UNDETERMINED if language_tag(language).isdigit() else language


def read_setup(document: Data, role: Role, options: Options) -> Setup:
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
        script = script if map_of(script) == name else script.map(name)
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
        name = played["file"] or "a catalogue"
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
    return start_of("", role, chosen)[1]


def write_setup(setup: Setup, role: Role) -> Data:
    """Return the part of a save that says how its dialogue is set up, whatever it plays."""
    return {
        "options": write_options(setup),
        "catalog": write_catalog(setup),
        "area": write_area(setup),
        "role": None if role is Role.BOX else role.value,
    }
