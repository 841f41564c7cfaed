"""Settles a dialogue's options: keywords first, then `settext.toml`, then the folder, then ours."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, Unpack, cast

from settext.bugfables.context import KEYBOARD, SCREENS, Context
from settext.bugfables.tables import Use
from settext.bugfables.text_areas import ROOMS
from settext.core.errors import UsageError
from settext.core.languages import (
    UNDETERMINED,
    has_form_of_tag,
    language_fault,
    language_tag,
    slot_named,
)
from settext.core.source import Place, Source, new_tuple
from settext.fonts.font import Font
from settext.fonts.loading import FontChoice, load_font
from settext.layout.box import ANY_HEIGHT, NO_SLACK, Area, Framing
from settext.layout.measure import dictionary
from settext.layout.passage import Style
from settext.layout.typesetter import BREAKINGS
from settext.markup.binding import Binder
from settext.markup.commands import HostCommands, binder_for
from settext.markup.events import Event
from settext.markup.spec import Delivery
from settext.markup.values import Role
from settext.runtime.catalogs import (
    CatalogChoice,
    name_of,
    open_catalog,
    translated,
    translated_script,
)
from settext.runtime.rules import RULE_SETS, Rules
from settext.script.links import role_of
from settext.script.script import Lines, Script, ScriptLine
from settext.script.texts import ScriptText

if TYPE_CHECKING:
    from settext.translation.catalog import Catalog


NO_SCRIPT = Script()

FRAMING = "_framing"
"""The keyword under which a painter's `Framing` travels with the options. It is not for hosts."""

_START_SIZES = {Role.BUBBLE: 0.75, Role.LABEL: 0.85}


class Options(TypedDict, total=False):
    """The keywords of `Dialogue` and `wrap`. None means the same as leaving one out."""

    rules: str | None
    script: Script | Lines | None
    catalog: "CatalogChoice | None"
    language: str | int | None
    source_language: str | int | None
    slot: str | int | None
    font: FontChoice | None
    font_size: int | None
    width: float | None
    box_width: float | None
    height: int | None
    breaking: str | None
    hyphenate: bool | None
    paused: bool | None
    shop: bool | None
    battle: bool | None
    screen: str | None
    english_break_fix: bool | None
    key_labels: Sequence[str] | None
    commands: HostCommands | None
    handles: Iterable[str | type[Event]] | None
    functions: Mapping[str, Callable[..., Any]] | None
    saliency: str | None


class Placing(NamedTuple):
    """How a string of one role starts."""

    role: Role
    area: Area
    style: Style
    limit: float | None
    """What the game breaks its lines at; None is nowhere."""
    opening: str
    """The markup that the game puts before it."""


class Setup(NamedTuple):
    """A dialogue's options, settled."""

    rules: Rules
    area: Area
    context: Context
    script: Script
    binder: Binder
    handles: frozenset[str]
    """The commands that hold the dialogue until the host resumes it."""
    given: Mapping[str, Any]
    """The keywords that this was settled from."""
    catalog: "Catalog | None" = None
    """`script` is in its words."""

    @classmethod
    def of(cls, **options: Unpack[Options]) -> "Setup":
        if unknown := options.keys() - Options.__optional_keys__ - {FRAMING}:
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        given = {name: value for name, value in options.items() if value is not None}
        script = as_script(options.get("script"))
        chosen: dict[str, Any] = {}
        if script.folder:
            chosen["rules"] = "game"
        chosen |= script.settings.options
        # One settext.toml may serve several `DialoguesN`, so it cannot move them to another slot.
        if script.folder and script.folder.slot:
            chosen["slot"] = script.folder.slot
        given.pop("catalog", None)
        if catalog := open_catalog(options.get("catalog")):
            given["catalog"] = catalog
            if catalog.language and "language" not in given:
                if fault := language_fault(language_tag(catalog.language)):
                    raise UsageError(fault, Place(catalog.path))
                chosen["language"] = catalog.language
        elif "source_language" in given:
            chosen["language"] = given["source_language"]
        chosen |= given
        chosen["commands"] = {
            **script.settings.options.get("commands", {}),
            **(options.get("commands") or {}),
        }
        try:
            return _settle(chosen, script, given)
        except _OptionError as error:
            from_file = error.option in script.settings.options and error.option not in given
            place = script.settings.place(error.option) if from_file else None
            raise UsageError(error.cause, place) from None

    @property
    def declared_commands(self) -> HostCommands:
        return {
            **self.script.settings.options.get("commands", {}),
            **self.given.get("commands", {}),
        }

    def translated(self, source: Source) -> Source:
        """Return a string in the words that this setup plays."""
        return translated(source, self.script, self.catalog, self.binder)

    def for_text(self, text: ScriptText) -> "Setup":
        """Return this setup as it is where the game shows a string of its tables."""
        context = _context_for(text)
        return self._replace(context=self.context._replace(**context)) if context else self

    def placing(self, role: Role) -> Placing:
        area = self.area_for(role)
        limit = None if role in (Role.LABEL, Role.DESCRIPTION) else area.width
        return Placing(role, area, self.style_for(role), limit, self.opening_for(role))

    def area_for(self, role: Role) -> Area:
        area = self.area
        if (area.insets or area.slack != NO_SLACK) and not role.is_main_box:
            area = area._replace(insets=(), slack=NO_SLACK)
        if role is Role.BUBBLE:
            return self.rules.bubble_area(area)
        if room := ROOMS.get(role):
            if self.rules.adapts_to_screen:
                return area._replace(height=room.lines)
            return room.area(area)
        return area._replace(height=ANY_HEIGHT) if role is Role.LABEL else area

    def opening_for(self, role: Role) -> str:
        if room := ROOMS.get(role):
            return room.wrapping_in(self.area.slot).opening
        return self.rules.openings.get(self.area.slot, "") if role.is_main_box else ""

    def style_for(self, role: Role) -> Style:
        if room := ROOMS.get(role):
            return Style(size_x=room.size[0], size_y=room.size[1])
        if size := _START_SIZES.get(role):
            return Style(size_x=size, size_y=size)
        return Style(seconds_per_letter=0.03 if self.area.slot == "ja" else 0.02)


def options_for(text: ScriptText, options: Options) -> Options:
    """Add what a string's place in the game's tables says about when it is shown."""
    return cast(Options, {**options, **_context_for(text)})


def _context_for(text: ScriptText) -> Mapping[str, Any]:
    if room := ROOMS.get(text.role):
        return room.context
    return {"battle": True} if text.use is Use.BATTLE_BOX else {}


def as_script(script: Script | Lines | None) -> Script:
    if isinstance(script, str):
        raise UsageError("script must be a Script, a list or a dict; open a file with Script.load")
    return NO_SCRIPT if script is None else script if isinstance(script, Script) else Script(script)


class _OptionError(UsageError):
    def __init__(self, option: str, cause: str) -> None:
        super().__init__(cause)
        self.option = option


def _settle(chosen: dict[str, Any], script: Script, given: dict[str, Any]) -> Setup:
    rules = RULE_SETS.get(chosen.get("rules", "fit"))
    if rules is None:
        raise _OptionError("rules", f"rules must be 'fit' or 'game', not {chosen['rules']!r}")
    if script.is_story and not rules.plays_stories:
        cause = f"{script.name} is a Yarn story, which the {rules.name} rules cannot play; use fit"
        raise _OptionError("rules", cause)
    try:
        # A story's commands are bound apart from SetText's, and need no declaring.
        binder = binder_for(rules.dialect, None if script.is_story else chosen["commands"])
    except UsageError as error:
        raise _OptionError("commands", error.cause) from None
    handles = _handled(chosen.get("handles", ()))
    if not isinstance(chosen.get("functions", {}), Mapping):
        raise UsageError('functions must be a dict by name, such as {"is_night": is_night}')
    for name in () if script.is_story else handles:
        if name not in binder.commands or binder.commands[name].delivery is Delivery.NONE:
            raise UsageError(
                f"'{name}' is not a command that reaches the host, so it cannot be handled"
            )
    area, context = _area(chosen, rules, script), context_of(chosen)
    if (catalog := given.get("catalog")) and script is not NO_SCRIPT and not script.is_story:
        script = translated_script(script, catalog, binder)
    given = given | {"handles": handles}
    return Setup(rules, area, context, script, binder, handles, given, catalog)


def _handled(given: Iterable[str | type[Event]]) -> frozenset[str]:
    if isinstance(given, str | type):
        raise UsageError('handles must be a list, such as ["battle"]')
    names = set()
    for each in given:
        if not isinstance(name := getattr(each, "command", each), str):
            raise UsageError(f"handles takes a command's name or its own event class, not {each!r}")
        names.add(name.lower())
    return frozenset(names)


def _area(chosen: dict[str, Any], rules: Rules, script: Script) -> Area:
    for name in ("width", "box_width", "height", "font_size"):
        value = chosen.get(name, 1)
        kinds = int if name in ("height", "font_size") else int | float
        if not isinstance(value, kinds) or not 0 < value <= 1e9:
            wanted = "a whole number" if kinds is int else "a number"
            raise _OptionError(
                name, f"{name} must be {wanted} from above 0 to a billion, not {value!r}"
            )
    language, slot = _language_and_slot(chosen, script)
    slot = slot if rules.has_slots else language
    if "font" in chosen:
        font = load_font(chosen["font"], language, chosen.get("font_size"))
    else:
        font = rules.default_font(slot, script.settings.game_fonts)
    width = chosen.get("width") or rules.default_width(font, slot)
    box_width = max(width, rules.least_box_width)
    if rules.typesetter.can_overflow:
        box_width = chosen.get("box_width", box_width)
    breaking, hyphenate = chosen.get("breaking", "best"), bool(chosen.get("hyphenate"))
    if breaking not in BREAKINGS:
        raise _OptionError("breaking", f"breaking must be 'best' or 'greedy', not {breaking!r}")
    if hyphenate:
        dictionary(language)  # Says now if the extra is missing.
    sizes = width, box_width, chosen.get("height", 3), rules.leading
    area = Area(rules.typesetter, font, language, *sizes, breaking, hyphenate, slot)
    return _framed(area, chosen[FRAMING]) if FRAMING in chosen and rules.adapts_to_screen else area


def _framed(area: Area, framing: Framing) -> Area:
    """A host may narrow the area past a portrait's room. The painter then works that out anew."""
    insets = tuple(each for each in framing.insets if each.left + each.right < area.width)
    return area._replace(**framing._replace(insets=insets)._asdict())


def _language_and_slot(chosen: dict[str, Any], script: Script) -> tuple[str, str]:
    """Each stands in for the other where only one is known."""
    base = script.folder and script.folder.base
    slot = slot_named(chosen["slot"]) if "slot" in chosen else base.slot if base else None
    if "slot" in chosen and not slot:
        cause = f"slot must be the N of a DialoguesN, such as 0 or en, not {chosen['slot']!r}"
        raise _OptionError("slot", cause)
    language = language_tag(chosen.get("language", slot or "en"))
    if language == slot and slot.isdigit():
        return UNDETERMINED, slot
    is_in_settings = language == language_tag(script.settings.options.get("language", ""))
    is_usable = has_form_of_tag(language) and (is_in_settings or not language.isdigit())
    if not is_usable and (fault := language_fault(language)):
        raise _OptionError("language", fault)
    return language, slot or language


def context_of(chosen: Mapping[str, Any]) -> Context:
    given = {name: chosen[name] for name in Context._fields if chosen.get(name) is not None}
    if given.get("screen", "") not in SCREENS:
        raise _OptionError("screen", f"screen must be one of {', '.join(SCREENS[1:])}")
    labels = given["key_labels"] = tuple(given.get("key_labels", KEYBOARD))
    if len(labels) != len(KEYBOARD):
        raise _OptionError(
            "key_labels", f"key_labels must have {len(KEYBOARD)} labels, one a button"
        )
    return Context(**given)


_UNCHANGING = frozenset((str, int, float, bool, Script, type(None)))
_BOX = Role.BOX


def start_of(text: str, role: Role | str | None, options: Options) -> tuple[Source, Setup, Placing]:
    """A line from a `Script` brings that script, its settings and its role along."""
    if "catalog" in options:  # Its file may have changed, so a path must not be remembered.
        options = {**options, "catalog": open_catalog(options["catalog"])}
    can_remember = _UNCHANGING.issuperset(map(type, options.values())) or all(
        name == "catalog" or isinstance(each, (*_UNCHANGING, Font))
        for name, each in options.items()
    )
    if isinstance(font := options.get("font"), str):
        # A width table is read each time, and a relative path depends on the working folder.
        can_remember &= font == "cells" or (os.path.isabs(font) and font[-5:].lower() != ".json")
    settle: Callable[..., tuple[Setup, Placing]] = _remembered if can_remember else _settled
    if not isinstance(text, ScriptLine):
        source = new_tuple(Source, (text, "<text>", 1, 1, None, ""))
        setup, placing = settle(role or _BOX, **options)
        is_translated = setup.catalog and not setup.script.is_story
        return setup.translated(source) if is_translated else source, setup, placing
    options = {**options, "script": options.get("script") or text.script}
    setup, placing = settle(role or _BOX, **options)
    if setup.script.is_story:
        return text.source, setup, placing
    if role is None and (role := role_of(text.source, text.script, setup.binder)) is not _BOX:
        setup, placing = settle(role, **options)
    if setup.catalog:
        return translated(text.source, text.script, setup.catalog, setup.binder), setup, placing
    return text.source, setup, placing


def changed_options(options: Mapping[str, Any], changes: Mapping[str, Any]) -> Any:
    """Return options with those changes that are not None."""
    changed = {**options, **{name: value for name, value in changes.items() if value is not None}}
    if changes.get("catalog") is not None:
        old, new = open_catalog(options.get("catalog")), open_catalog(changes["catalog"])
        if name_of(old) != name_of(new):
            changed = without_language(changed | {"language": options.get("language")}, bool(old))
            changed["language"] = changes.get("language")
    return changed


def without_language(options: Mapping[str, Any], had_catalog: bool) -> dict[str, Any]:
    """A language belongs to the words that it was given for. The source's is kept for later."""
    others = dict(options)
    language = others.pop("language", None)
    return others if had_catalog or language is None else others | {"source_language": language}


def _settled(role: Role | str, /, **options: Any) -> tuple[Setup, Placing]:
    if role not in list(Role):
        raise UsageError(f"role must be one of {', '.join(Role)}, not {role!r}")
    setup = Setup.of(**options).for_text(ScriptText(Source(""), role=Role(role)))
    return setup, setup.placing(Role(role))


_remembered = lru_cache(maxsize=32, typed=True)(_settled)
