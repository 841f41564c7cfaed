"""A box that reuses its frames looks and sounds as one that works out each anew."""

from random import Random

import pygame
import pytest
from PIL import Image
from support import seeds

from settext import Controls, Dialogue, State, Wait
from settext.draw import Character, Theme, bubbles
from settext.pygame import DialogueBox

SCRIPT = [
    "|tail,Mira|A |wavy|wave|wavy|, a |shaky|shake|shaky| and |rainbow|hues|rainbow|.|next,Odo|"
    "Wait|wait,0.4| for it.|break| So|sound,bell|.|next,Mira|"
    "|minibubble,2,Odo||fadeletter|Fading in.|next|"
    "Which?|prompt,map,0,3,1,3,4,@Name,@Fight,@Wavy|",
    "Who?|letterprompt,0,0,@Name,5|",
    "Oh my.|wait,0.3||blank|Well.",
    "Go.|battle,1|Won, and that took a good many more words than a small box holds.|next||goto,0|",
    "|minibubble,@Hm,Odo||glitchy|Odd.|next||goto,0|",
]
ACTIONS = [
    *("confirm", "skip", "back", "forward", "up", "down", "erase"),
    *("backlog", "auto", "skip_read", "oldest", "newest"),
]
FACE = {"calm": Image.new("RGBA", (16, 16), "plum")}
THEMES = [
    Theme(pixel=True),
    Theme(pixel=True, accent="red", characters={"Mira": Character("M", portraits=FACE)}),
]
SETTINGS = {
    "theme": THEMES,
    "text_size": [8, 11],
    "rect": [(4, 120, 312, 56), (20, 10, 200, 44), None],
    "position": [None, (9, 70)],
    "speaker_x": [None, 40, 250],
    "reduced_motion": [False, False, True],
    "hidden": [False] * 5 + [True],
    "text_speed": [0.5, 1, 4],
    "auto_advance": [False, False, True],
    "auto_speed": [1, 5],
    "skipping": [False, False, True],
    "skip_unread": [False, True],
}


class Watched(Dialogue):
    """Counts how often its box is asked for, as a frame that is worked out anew must."""

    looks = 0

    @property
    def box(self):
        self.looks += 1
        return super().box


class Restless(Dialogue):
    """Takes no short cut in an update.

    No option turns off what is kept between frames, so this class reaches inside to do it.
    """

    def _idle(self, seconds):
        return False

    @staticmethod
    def update_barks_too(monkeypatch):
        monkeypatch.setattr(Dialogue, "_idle", Restless._idle)

    @staticmethod
    def forget_barks(box):
        box._painter._barks.clear()

    @staticmethod
    def place_bubbles_afresh(monkeypatch):
        """Else a bubble remembers its side of an obstacle."""

        def afresh(bubble, *arguments, search=bubbles.PlacedBubble._search):
            bubble.whole, bubble._placed_for = (), None
            return search(bubble, *arguments)

        monkeypatch.setattr(bubbles.PlacedBubble, "_search", afresh)

    assert hasattr(Dialogue, "_idle")


class Game:
    def __init__(self, kind):
        self.kind, self.heard, self.places = kind, [], {}
        self.screen = pygame.Surface((320, 180))
        self.box = DialogueBox(theme=THEMES[0], text_size=8, speakers=self.places)
        self.box.on_bleep = self.heard.append
        self.start()

    def start(self):
        self.box.show(self.kind(SCRIPT[0], script=SCRIPT, handles=["battle"], seed=1))

    def change(self, dice):
        box = controls = self.box
        dialogue = box.dialogue
        name = dice.choice(list(SETTINGS))
        value, action = dice.choice(SETTINGS[name]), dice.choice(ACTIONS)
        point = dice.randrange(320), dice.randrange(180)
        changes = [
            *[lambda: setattr(box, name, value)] * 6,
            *[lambda: controls.press(action)] * 2,
            *[lambda: self.answer(dice)] * 4,
            *[lambda: controls.scroll(1)] * 2,
            lambda: self.places.update({dice.choice(["Mira", "Odo"]): point}),
            lambda: setattr(box, "speakers", dice.choice([self.places, self.places.get, {}])),
            lambda: setattr(box, "on_text", dice.choice([None, self.heard.append])),
            lambda: setattr(self, "screen", pygame.Surface(dice.choice([(320, 180), (280, 200)]))),
            lambda: box.rect.move_ip(0, -1),
            lambda: controls.type("a"),
            lambda: controls.compose(dice.choice(["", "", "k"])),
            lambda: dialogue.configure(language=dice.choice(["en", "ar"])),
            lambda: dialogue.hold_skip(dice.random() < 0.2),
            lambda: self.heard.append(len(dialogue.update(0.5))),
            lambda: self.heard.append(len(dialogue.settle())),
            controls.release_all,
            box.backlog.close,
            dialogue.skip,
            dialogue.back,
        ]
        dice.choice(changes)()

    def answer(self, dice):
        controls, dialogue = self.box, self.box.dialogue
        if dialogue.finished:
            self.start()
        elif dialogue.wait is Wait.HOST:
            dialogue.resume()
        elif dialogue.prompt and dialogue.prompt.labels:
            dialogue.choose(dice.randrange(3))
        elif dialogue.prompt:
            dice.choice([dialogue.enter, controls.type, controls.compose])("Al")
        else:
            dialogue.confirm()

    def forget(self):
        """With another theme, a painter keeps only a list's side, the caret's beat and own size."""
        self.box.theme = self.box.theme.replace()
        Restless.forget_barks(self.box)

    def pixels(self):
        self.screen.fill("teal")
        self.box.draw(self.screen)
        return pygame.image.tobytes(self.screen, "RGB")


@pytest.mark.parametrize("seed", seeds(6))
def test_random_play_looks_and_sounds_as_with_no_memory(seed):
    dice, usual, forgetful = Random(seed), Game(Watched), Game(Restless)
    kept = 0
    for step in range(200):
        change, seconds = dice.random(), dice.choice([None, 0, 1 / 60, 1 / 60, 0.1, 0.45])
        for game in usual, forgetful:
            if change < 0.5:
                game.change(Random(change))
            if seconds is not None:
                game.heard += [type(event) for event in game.box.update(seconds)]
        forgetful.forget()
        looks = usual.box.dialogue.looks
        is_same = usual.pixels() == forgetful.pixels()
        assert is_same, f"at step {step}"
        assert (usual.heard, usual.box.read) == (forgetful.heard, forgetful.box.read)
        shows = usual.box.active and not (usual.box.hidden or usual.box.backlog.is_open)
        kept += shows and looks == usual.box.dialogue.looks
    assert kept > 10


BARKS = [
    "|tail,Odo|A |wavy|wave|wavy| that is wider than a bubble, |sound,bell|and |fadeletter|fades.",
    "Wait|wait,0.3| for it.|next,Odo|Well?|minibubble,@Hm,Ulf| Yes.",
    "|tail,Ulf|" + "Words that go on in a further bubble. " * 4,
]


@pytest.mark.parametrize("seed", seeds(6))
def test_barks_look_and_sound_as_with_no_memory(seed, monkeypatch):
    Restless.place_bubbles_afresh(monkeypatch)
    dice, usual, forgetful = Random(seed), Game(Dialogue), Game(Dialogue)
    showing = 0
    for step in range(150):
        change, seconds = dice.random(), dice.choice([0, 1 / 60, 1 / 60, 0.1, 0.45])
        text, language = dice.choice(BARKS), dice.choice(["en", "ar"])
        for game in usual, forgetful:
            game.places["Ulf"] = 3 * step, 60 + step % 7
            if change < 0.4:
                game.change(Random(change))
            elif change < 0.55:
                game.box.bark(text)
            elif change < 0.57:
                game.box.language = language
            game.places.pop("Mira", None)  # Options keep their place when the box's tail moves.
            game.box.speaker_x = None
            with monkeypatch.context() as patch:
                if game is forgetful:
                    Restless.update_barks_too(patch)
                game.heard += [type(event) for event in game.box.update(seconds)]
        forgetful.forget()
        is_same = usual.pixels() == forgetful.pixels()
        assert is_same and usual.heard == forgetful.heard, f"at step {step}"
        showing += any(bark.text for bark in usual.box.barks) and not usual.box.hidden
    assert showing > 30


TYPED = [
    "Plain words that run over more than one line of the box, and on. " * 3,
    "|wavy|Wav|sound,a|ing very |rainbow|far|wavy|, e\u0301|wait,0.1|h. " * 4 + "un\u00adtil then",
    "A|spd,0| rush of words that is longer than a line can ever be in here|spd,-1| and|break| on.",
    "|fadeletter|Fading |ruby,in,inwards| and |icon,heart| |tail,Odo|another.|line|  Indented.",
]


@pytest.mark.parametrize("text", TYPED)
@pytest.mark.parametrize("seconds", [1 / 144, 1 / 20])
def test_a_line_is_typed_into_a_kept_frame(text, seconds):
    usual, restless = games = Game(Watched), Game(Restless)
    for game in games:
        game.box.show(game.kind(text, seed=1))
    kept = letters = 0
    while usual.box.dialogue.wait is None:
        before = usual.box.text
        for game in games:
            game.heard += [type(event) for event in game.box.update(seconds)]
        is_longer, looks = usual.box.text != before, usual.box.dialogue.looks
        is_same = usual.pixels() == restless.pixels()
        assert is_same and usual.heard == restless.heard, usual.box.text
        letters += is_longer
        kept += is_longer and looks == usual.box.dialogue.looks
    assert letters and (kept > 0.8 * letters or text is not TYPED[0])


def test_a_bubble_follows_its_speaker_in_a_kept_frame():
    usual, forgetful = games = Game(Watched), Game(Restless)
    for game in games:
        game.box.show(game.kind("|spd,0||minibubble,1,Odo|Hi.", script=["", "|wavy|Here"], seed=1))
        game.box.update(0.5)
        game.pixels()
    looks, seen = usual.box.dialogue.looks, set()
    for point in (100, 90), (101, 90), (315, 90), (100, 5):
        usual.places["Odo"] = forgetful.places["Odo"] = point
        forgetful.forget()
        seen.add(pixels := usual.pixels())
        is_same = pixels == forgetful.pixels()
        assert is_same, point
    assert len(seen) == 4 and usual.box.dialogue.looks == looks


def test_each_change_to_an_entry_shows_at_once():
    game = Game(Dialogue)
    game.box.show(Dialogue(SCRIPT[1], script=SCRIPT)).settle()
    controls, seen = game.box, {game.pixels()}
    for change, text in (controls.compose, "k"), (controls.compose, "ka"), (controls.type, "b"):
        change(text)
        seen.add(game.pixels())
    assert len(seen) == 4


@pytest.fixture(scope="module")
def read_through():
    """A long line, and what a player has `read` who has been through it."""
    text = "|next|".join(f"Box {n}." for n in range(60))
    controls = Controls(text, auto_advance=True)
    while controls.active:
        controls.update(10)
    assert len(controls.read) >= 60
    return text, controls.read


@pytest.mark.parametrize("seed", seeds(20))
def test_boxes_pass_by_themselves_in_the_same_frames(seed, read_through):
    text, read = read_through
    dice, pair = Random(seed), [Controls(auto_advance=True, read=set(read)) for _ in range(2)]
    for controls, kind in zip(pair, (Dialogue, Restless), strict=True):
        controls.show(kind(text))
    for _ in range(400):
        name = dice.choice(["auto_advance", "auto_speed", "skipping", "hidden", *[None] * 12])
        value = dice.choice([not getattr(pair[0], name or "hidden"), name == "auto_advance"])
        for controls in pair:
            if name:
                setattr(controls, name, 1 + 3 * value if name == "auto_speed" else value)
            controls.update(0.07)
        assert pair[0].text == pair[1].text
    assert len(pair[0].backlog) > 1


def test_a_frame_is_kept_while_only_time_passes():
    game = Game(Watched)
    dialogue = game.box.show(Watched("|spd,0|a|wait,1|b|next|c"))
    game.pixels()

    def after(seconds):
        """Return the text, and whether its frame was worked out anew."""
        game.box.update(seconds)
        looks = dialogue.looks
        game.pixels()
        is_new = dialogue.looks > looks
        return dialogue.box.text, is_new

    assert [after(each) for each in (0, 0.9, 0.1, 1000)] == [
        *(("a", True), ("a", False)),
        *(("ab", True), ("ab", False)),
    ]
    dialogue.confirm()
    assert after(0) == ("c", True)


def test_a_host_that_looks_in_while_the_dialogue_runs_leaves_nothing_stale():
    class Flags(dict):
        def __setitem__(self, name, value):
            seen.append(controls.takes_entry)
            super().__setitem__(name, value)

    seen, script = [], [f"|spd,0||flag,1,true|{SCRIPT[1]}"]
    text, state = "|spd,0||prompt,map,0,1,0,@Name|", State(flags=Flags())
    controls = Controls(text, script=script, state=state)
    controls.update(1)
    controls.dialogue.choose(0)
    assert seen == [False] and controls.takes_entry
