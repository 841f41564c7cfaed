"""The keywords of `Dialogue` and `wrap`, and how they are settled into a `Setup`.

A keyword comes first, then the script's `settext.toml`, then its folder, then the rules' default.
What two of the keywords stand for is here too: the `fit` rules, and a catalog's words.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack, cast

from settext.bugfables.options import GameOptions, language_and_game, options_of
from settext.bugfables.rules import GAME
from settext.bugfables.tables import TEXT_AREAS, text_area_opening
from settext.core.errors import OptionError, UsageError, excerpt
from settext.core.languages import language_fault, language_tag
from settext.core.source import Key, Markup, Place, Source, new_tuple
from settext.fonts.font import Font
from settext.fonts.loading import FontChoice, default_font, load_font
from settext.layout.box import ANY_HEIGHT, Area, Framing
from settext.layout.measure import dictionary
from settext.layout.typesetter import BREAKINGS, FIT_SETTER
from settext.markup.binding import Binder
from settext.markup.commands import COMMANDS, HostCommands, binder_for
from settext.markup.events import Event
from settext.markup.kinds import is_name
from settext.markup.setup import BOUND_KEYS, NO_SCRIPT, Placing, Rules, Setup, as_script
from settext.markup.spec import Delivery
from settext.markup.values import FIT_DIALECT, Role
from settext.runtime.history import ReadHistory
from settext.script.links import role_of
from settext.script.script import Lines, Script, ScriptLine
from settext.script.texts import ScriptText

if TYPE_CHECKING:
    from settext.translation.catalog import Catalog


_OneCatalog: TypeAlias = "str | os.PathLike[str] | Catalog"
CatalogChoice: TypeAlias = "_OneCatalog | Sequence[_OneCatalog] | bool"
"""A catalog's file, one that has been read, a list of those, or False for the source's words."""


FRAMING = "_framing"
"""The keyword under which a painter's `Framing` travels with the options. It is not for hosts."""

SHARED = "_shared"
"""The keyword by which a box says that some of its commands may be meant for a story."""

COMMAND_LISTS = {"handles": "handled", "reversible": "reversed"}
"""The keywords that list commands, with what each says can be done to them."""


class DialogueOptions(TypedDict, total=False):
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
    reversible: Iterable[str | type[Event]] | None
    functions: Mapping[str, Callable[..., Any]] | None
    saliency: str | None


_NO_COMMANDS = frozenset[str]()
_KEYWORDS = {*DialogueOptions.__optional_keys__, FRAMING, SHARED, BOUND_KEYS}


# The `fit` rules, under which text always fits its box. `Rules` explains each part.


def _main_area(
    language: str, font: Font | None, width: float | None, game: GameOptions, script: Script
) -> Area:
    font = font or default_font(language)
    width = width or font.default_width
    return Area(FIT_SETTER, font, language, width, width, 3, FIT.leading)


def _area_for(role: Role, main: Area, slot: str) -> Area:
    if role is not Role.BUBBLE:
        return main._replace(height=TEXT_AREAS[role].lines)
    width = max(main.width * 0.4, min(main.width, 4.0))
    return main._replace(width=width, box_width=width, height=ANY_HEIGHT)


def _key_fault(bank: str, key: Key) -> str | None:
    if isinstance(key, str) and not is_name(key):
        return f"'{excerpt(key)}' is neither a whole number nor a name"
    return None


FIT = Rules(
    name="fit",
    is_game=False,
    dialect=FIT_DIALECT,
    history=ReadHistory,
    key_fault=_key_fault,
    main_area=_main_area,
    area_for=_area_for,
    opening=text_area_opening,
    leading=1.3,
    adapts_to_screen=True,
    breaks_ahead=False,
    is_markup=lambda value: isinstance(value, Markup),
    waits_before_clearing=True,
    end_forbids_back=True,
    formats_late_menus=True,
    has_drawing_quirks=False,
    list_lines={},
    shows_names=True,
    most_money=2**63 - 1,
)

RULE_SETS = {rules.name: rules for rules in (FIT, GAME)}


# Settling the keywords


def make_setup(
    defaults: DialogueOptions | None = None, /, **options: Unpack[DialogueOptions]
) -> Setup:
    """Decide which option wins. A tool's `defaults` count where nothing else gives one."""
    if unknown := options.keys() - _KEYWORDS:
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
    given = {name: value for name, value in options.items() if value is not None}
    script = as_script(options.get("script"))
    chosen = options_of(script)
    given = {name: it for name, it in (defaults or {}).items() if name not in chosen} | given
    if (own := options.get("commands")) and given.get(SHARED) and not script.is_story:
        own = given["commands"] = {it: own[it] for it in own if it.lower() not in COMMANDS}
    commands = {**chosen.get("commands", {}), **(own or {})}
    given.pop("catalog", None)
    if catalog := open_catalog(options.get("catalog")):
        given["catalog"] = catalog
        if catalog.language and "language" not in given:
            if fault := language_fault(language_tag(catalog.language)):
                raise UsageError(fault, Place(catalog.path))
            chosen["language"] = catalog.language
    elif "source_language" in given:
        chosen["language"] = given["source_language"]
    try:
        return _settle(chosen | given | {"commands": commands}, script, given)
    except OptionError as error:
        from_file = error.option in script.settings.options and error.option not in given
        place = script.settings.place(error.option) if from_file else None
        raise UsageError(error.cause, place) from None


def options_for(text: ScriptText, options: DialogueOptions) -> DialogueOptions:
    """Add what a string's place in the game's tables says about when it is shown."""
    return cast(DialogueOptions, {**options, **text.situation})


def _settle(chosen: dict[str, Any], script: Script, given: dict[str, Any]) -> Setup:
    rules = RULE_SETS.get(chosen.get("rules", "fit"))
    if rules is None:
        raise OptionError("rules", f"rules must be 'fit' or 'game', not {chosen['rules']!r}")
    if script.is_story and rules.is_game:
        cause = f"{script.name} is a Yarn story, which the {rules.name} rules cannot play; use fit"
        raise OptionError("rules", cause)
    try:
        # A story's commands are bound apart from SetText's, and need no declaring.
        binder = binder_for(rules.dialect, None if script.is_story else chosen["commands"])
    except UsageError as error:
        raise OptionError("commands", error.cause) from None
    handles, reversible = (_commands_in(it, chosen, script, binder) for it in COMMAND_LISTS)
    if not isinstance(chosen.get("functions", {}), Mapping):
        raise UsageError('functions must be a dict by name, such as {"is_night": is_night}')
    _check_sizes(chosen)
    language, game = language_and_game(chosen, script, is_game=rules.is_game)
    font = load_font(chosen["font"], language, game.font_size) if "font" in chosen else None
    area = _with_options(rules.main_area(language, font, chosen.get("width"), game, script), chosen)
    if FRAMING in chosen and rules.adapts_to_screen:
        area = _framed(area, chosen[FRAMING])
    if (catalog := given.get("catalog")) and script is not NO_SCRIPT and not script.is_story:
        script = translated_script(script, catalog, binder)
    given = given | {"handles": handles, "reversible": reversible}
    return Setup(rules, area, game, script, binder, handles, given, chosen["commands"], catalog)


def _commands_in(
    option: str, chosen: dict[str, Any], script: Script, binder: Binder
) -> frozenset[str]:
    if option not in chosen:
        return _NO_COMMANDS
    if isinstance(given := chosen[option], str | type):
        raise UsageError(f'{option} must be a list, such as ["battle"]')
    names = set()
    for each in given:
        if not isinstance(name := getattr(each, "command", each), str):
            cause = f"{option} takes a command's name or its own event class, not {each!r}"
            raise UsageError(cause)
        spec = binder.commands.get(name := name.lower())
        if script.is_story or (spec and spec.delivery is not Delivery.NONE):
            names.add(name)
        elif not chosen.get(SHARED) and (spec or option == "handles"):
            cause = f"'{name}' is not a command that reaches the host"
            raise UsageError(f"{cause}, so it cannot be {COMMAND_LISTS[option]}")
    return frozenset(names)


def _check_sizes(chosen: dict[str, Any]) -> None:
    for name in ("width", "box_width", "height", "font_size"):
        if name not in chosen:
            continue
        value, kinds = chosen[name], int if name in ("height", "font_size") else int | float
        if not isinstance(value, kinds) or not 0 < value <= 1e9:
            wanted = "a whole number" if kinds is int else "a number"
            raise OptionError(
                name, f"{name} must be {wanted} from above 0 to a billion, not {value!r}"
            )


def _with_options(area: Area, chosen: dict[str, Any]) -> Area:
    breaking, hyphenate = chosen.get("breaking", "best"), bool(chosen.get("hyphenate"))
    if breaking not in BREAKINGS:
        raise OptionError("breaking", f"breaking must be 'best' or 'greedy', not {breaking!r}")
    if hyphenate:
        dictionary(area.language)  # Says now if the extra is missing.
    height = chosen.get("height", area.height)
    return area._replace(height=height, breaking=breaking, hyphenate=hyphenate)


def _framed(area: Area, framing: Framing) -> Area:
    """A host may narrow the area past a portrait's inset. The painter then works that out anew."""
    insets = tuple(each for each in framing.insets if each.left + each.right < area.width)
    shared: dict[str, Any] = {it: getattr(area, it) for it in ("language", "breaking", "hyphenate")}
    frames = tuple((key, own and own._replace(**shared)) for key, own in framing.frames)
    return area._replace(**framing._replace(insets=insets, frames=frames)._asdict())


_UNCHANGING = frozenset((str, int, float, bool, Script, type(None)))
_BOX, _ROLES = Role.BOX, tuple(Role)


def start_of(
    text: str, role: Role | str | None, options: DialogueOptions
) -> tuple[Source, Setup, Placing]:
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
    if isinstance(text, ScriptLine):
        source, script = text.source, text.script
        options = {**options, "script": options.get("script") or script}
    else:
        source, script = new_tuple(Source, (text, "<text>", 1, 1, None, "")), None
    is_map = getattr(options.get("script"), "folder", None) is not None
    remembered = _remembered_for_maps if is_map else _remembered
    settle: Callable[..., tuple[Setup, Placing]] = remembered if can_remember else _settled
    setup, placing = settle(role or _BOX, **options)
    if setup.script.is_story:
        return source, setup, placing
    if role is None and script is not None:
        role = role_of(source, script, setup.binder)
        placing = placing if role is _BOX else setup.placing(role)
    if setup.catalog:
        source = translated(source, script or setup.script, setup.catalog, setup.binder)
    return source, setup, placing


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
    if role not in _ROLES:
        raise UsageError(f"role must be one of {', '.join(Role)}, not {role!r}")
    setup = make_setup(**options).for_text(ScriptText(Source(""), role=(role := Role(role))))
    return setup, setup.placing(role)


# A setup keeps its script alive. A game folder has many small ones, but a story may be huge.
_remembered = lru_cache(maxsize=32, typed=True)(_settled)
_remembered_for_maps = lru_cache(maxsize=256, typed=True)(_settled)


# Catalogs. `translation/` is imported only once there is one.


def open_catalog(choice: "CatalogChoice | None") -> "Catalog | None":
    if choice is None or choice is False:
        return None
    from settext.translation import files as opening

    return opening.open_catalog(choice)


def name_of(catalog: "Catalog | None") -> tuple[str, str | None] | None:
    """Return what the versions of one catalog share: the file's name, and the language."""
    return (os.path.basename(catalog.path), catalog.language) if catalog else None


def untranslated(source: Source) -> Source:
    return getattr(source, "original", source)


def untranslated_script(script: Script) -> Script:
    return getattr(script, "original", script)


def translated(source: Source, script: Script, catalog: "Catalog | None", binder: Binder) -> Source:
    if catalog is None:
        return untranslated(source)
    from settext.translation import live

    return live.translated(untranslated(source), untranslated_script(script), catalog, binder)


def translated_script(script: Script, catalog: "Catalog | None", binder: Binder) -> Script:
    if catalog is None:
        return script
    from settext.translation import live

    return live.translated_script(untranslated_script(script), catalog, binder)
