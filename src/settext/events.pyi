# Written by tools/generate.py from the command table.

from dataclasses import dataclass

from settext.markup.events import Event as Event
from settext.markup.events import StoryCall as StoryCall
from settext.markup.events import StoryCommand as StoryCommand

@dataclass(frozen=True)
class Minibubble(Event):
    text: str | None
    speaker: int | str | None
    x: float | None
    y: float | None

@dataclass(frozen=True)
class Giveitem(Event):
    everything: str | None
    kind: int | None
    item: int | str | None
    line: int | str | None
    entity: int | str | None

@dataclass(frozen=True)
class Librarybook(Event): ...

@dataclass(frozen=True)
class Checkpos(Event):
    axis: str
    minimum: float
    line: int | str

@dataclass(frozen=True)
class Checkanim(Event):
    entity: int | str
    animation: int | str
    line: int | str

@dataclass(frozen=True)
class Battlewon(Event):
    line: int | str

@dataclass(frozen=True)
class Entityalive(Event):
    entity: int | str
    line: int | str

@dataclass(frozen=True)
class Caravanmedal(Event):
    line: int | str

@dataclass(frozen=True)
class Save(Event): ...

@dataclass(frozen=True)
class Anim(Event):
    entity: int | str
    animation: int | str

@dataclass(frozen=True)
class Updateanim(Event):
    entity: int | str

@dataclass(frozen=True)
class Face(Event):
    entity: int | str
    target: int | str
    mutual: bool

@dataclass(frozen=True)
class Flip(Event):
    entity: int | str
    flipped: bool | None

@dataclass(frozen=True)
class Jump(Event):
    entity: int | str
    velocity: float

@dataclass(frozen=True)
class Move(Event):
    entity: int | str
    x: float
    y: float | None
    z: float
    speed: float
    moving: int
    stopped: int

@dataclass(frozen=True)
class Moveahead(Event):
    entity: int | str
    x: float
    y: float | None
    z: float
    speed: float
    moving: int
    stopped: int

@dataclass(frozen=True)
class Movewait(Event):
    entity: int | str

@dataclass(frozen=True)
class Align(Event):
    side: str
    hide: bool
    spacing: str | None

@dataclass(frozen=True)
class Teleportparty(Event):
    distance: float | None
    direction: int | str | None
    followers: bool | None

@dataclass(frozen=True)
class Emoticon(Event):
    entity: int | str
    mark: int
    frames: int

@dataclass(frozen=True)
class Kill(Event):
    entity: int | str

@dataclass(frozen=True)
class Parent(Event):
    entity: int | str

@dataclass(frozen=True)
class Switch(Event):
    entity: int | str
    on: bool | None

@dataclass(frozen=True)
class Alwaysactive(Event):
    entity: int | str
    on: bool

@dataclass(frozen=True)
class Igcolmove(Event):
    entity: int | str

@dataclass(frozen=True)
class Kinematicplayer(Event):
    temporary: str | None
    on: bool | None

@dataclass(frozen=True)
class Lockmovement(Event): ...

@dataclass(frozen=True)
class Cancelaction(Event): ...

@dataclass(frozen=True)
class Addfollower(Event):
    caller: str | None
    regroup: bool | None
    look: int | str | None

@dataclass(frozen=True)
class Follow(Event): ...

@dataclass(frozen=True)
class Removefollower(Event):
    look: int | str | None

@dataclass(frozen=True)
class Overfollower(Event):
    on: bool | None

@dataclass(frozen=True)
class Fixchompy(Event): ...

@dataclass(frozen=True)
class Createitem(Event):
    kind: int
    item: int | str
    x: float | None
    y: float | None
    z: float | None
    frames: int | None

@dataclass(frozen=True)
class Particle(Event):
    name: str
    entity: int | str
    x: float
    y: float
    z: float

@dataclass(frozen=True)
class Deathsmoke(Event):
    entity: int | str | None
    size: float

@dataclass(frozen=True)
class Camtarget(Event):
    x: float | None
    y: float | None
    z: float | None
    entity: int | str | None

@dataclass(frozen=True)
class Camangle(Event):
    x: float
    y: float
    z: float

@dataclass(frozen=True)
class Camoffset(Event):
    x: float
    y: float
    z: float

@dataclass(frozen=True)
class Camspeed(Event):
    speed: float

@dataclass(frozen=True)
class Camlimit(Event):
    x: float
    y: float
    z: float

@dataclass(frozen=True)
class Shakecamera(Event):
    amount: float
    seconds: float
    stay: bool

@dataclass(frozen=True)
class Savecamera(Event): ...

@dataclass(frozen=True)
class Loadcamera(Event): ...

@dataclass(frozen=True)
class Resetcamera(Event): ...

@dataclass(frozen=True)
class Removemaplimits(Event):
    remember: bool

@dataclass(frozen=True)
class Resetmaplimits(Event):
    remembered: bool

@dataclass(frozen=True)
class Fadein(Event):
    speed: float
    option: str | None

@dataclass(frozen=True)
class Fadeout(Event):
    speed: float
    option: str | None

@dataclass(frozen=True)
class Transitionsort(Event):
    order: int

@dataclass(frozen=True)
class Sound(Event):
    name: str
    channel: int
    pitch: float
    volume: float
    loop: bool

@dataclass(frozen=True)
class Music(Event):
    name: str
    fade: float

@dataclass(frozen=True)
class Fademusic(Event):
    fade: float

@dataclass(frozen=True)
class Bleep(Event):
    sound: str | None
    pitch: float | None
    volume: float | None
    voice: int | str | None

@dataclass(frozen=True)
class GameEvent(Event):
    running: str | None
    id: int | str | None

@dataclass(frozen=True)
class Battle(Event):
    enemies: str
    music: str | None
    stage: int

@dataclass(frozen=True)
class Cardbattle(Event):
    opponent: int | str
    stage: int
    deck: str | None

@dataclass(frozen=True)
class Beegame(Event): ...

@dataclass(frozen=True)
class Dungeongame(Event): ...

@dataclass(frozen=True)
class Scorecheck(Event): ...

@dataclass(frozen=True)
class Chapterintro(Event):
    chapter: int

@dataclass(frozen=True)
class Waitcn(Event): ...

@dataclass(frozen=True)
class Innsleep(Event):
    x: float | None
    y: float | None
    z: float | None
    music: bool | None
    left: float | None
    bottom: float | None
    near: float | None
    right: float | None
    top: float | None
    far: float | None

@dataclass(frozen=True)
class Warp(Event):
    map: int | str
    x: float | None
    y: float | None
    z: float | None

@dataclass(frozen=True)
class Transfer(Event):
    map: int | str
    x: float | None
    y: float | None
    z: float | None

@dataclass(frozen=True)
class Loadmap(Event):
    map: int | str | None

@dataclass(frozen=True)
class Exitgame(Event): ...

@dataclass(frozen=True)
class Lock(Event): ...

@dataclass(frozen=True)
class Heal(Event):
    only: str | None

@dataclass(frozen=True)
class Exp(Event):
    operation: str | None
    amount: int

@dataclass(frozen=True)
class Level(Event):
    operation: str | None
    amount: int

@dataclass(frozen=True)
class Addstat(Event):
    stat: int
    amount: int
    member: int
    now: bool

@dataclass(frozen=True)
class Removestat(Event):
    index: int
    now: bool

@dataclass(frozen=True)
class Discovery(Event):
    everything: str | None
    id: int | None

@dataclass(frozen=True)
class Addprize(Event):
    prize: int

@dataclass(frozen=True)
class Setprize(Event):
    medal: int | str | None
    caller: str | None
    prize: int | None

@dataclass(frozen=True)
class Shoppool(Event):
    reset: str | None
    shop: int | str | None
    medal: int | str | None

@dataclass(frozen=True)
class Removebadgeshop(Event):
    shop: int | str
    medal: int | str

@dataclass(frozen=True)
class Rerollshops(Event): ...

@dataclass(frozen=True)
class Showmoney(Event): ...

@dataclass(frozen=True)
class Hidemoney(Event): ...

@dataclass(frozen=True)
class Showtokens(Event):
    option: str | None

@dataclass(frozen=True)
class Destroydescbox(Event):
    option: str | None

@dataclass(frozen=True)
class Openpause(Event):
    window: int

@dataclass(frozen=True)
class Font(Event):
    font: int
    lock: str | None

@dataclass(frozen=True)
class Sort(Event):
    order: int

@dataclass(frozen=True)
class Layer(Event):
    layer: int

@dataclass(frozen=True)
class Triui(Event): ...

@dataclass(frozen=True)
class Tab(Event):
    spaces: int

@dataclass(frozen=True)
class Textangle(Event):
    x: float | None
    y: float | None
    z: float | None

@dataclass(frozen=True)
class Position(Event):
    y: float

@dataclass(frozen=True)
class Hidespeed(Event):
    speed: float

@dataclass(frozen=True)
class Boxspeed(Event):
    speed: float

@dataclass(frozen=True)
class Choicewave(Event):
    option: int
    underline: str | None
