"""Playing a conversation through, with and without the checkpoints that rollback needs."""

from functools import partial

ROUNDS = 300

STORY = """title: Start
---
<<declare $gold = 0>>
Odo: Welcome back! You have {$gold} coins, and the kettle is on.
Mira: The mill has [color=1]stopped[/color], and nobody knows why.
Odo: What will it be?
-> I will work for an hour.
    <<set $gold += 2>>
    Odo: Mind the wheel.
-> Some tea, please.
    <<set $gold -= 1>>
    Odo: Careful, it is hot.
<<jump Start>>
===
"""
LINES = [
    "|tail,Odo|Welcome back! You have |var,0| coins, and the kettle is on.|next,Mira|"
    "The mill has |color,1|stopped|color,0|, and nobody knows why.|next,Odo|What will it be?"
    "|prompt,map,0,2,1,2,@I will work for an hour.,@Some tea please.|",
    "|addvar,0,2|Mind the wheel.|next||goto,0|",
    "|addvar,0,-1|Careful, it is hot.|next||goto,0|",
]


def _playing(is_story, is_typed, keeps_checkpoints, game):
    from corpus import CACHE

    from settext import Dialogue, Script
    from settext.runtime import rollback

    (CACHE / "playing.yarn").write_text(STORY, "utf-8")
    start = Script.load(CACHE / "playing.yarn")["Start"] if is_story else Script(LINES)[0]
    if not keeps_checkpoints:
        rollback.keep_answer = lambda player, answer: None

    def work():
        dialogue = Dialogue(start, seed=1)
        for turn in range(ROUNDS):
            while not dialogue.prompt:
                if dialogue.wait:
                    dialogue.confirm()
                dialogue.update(1 / 60) if is_typed else dialogue.settle()
            dialogue.choose(turn % 2)
        assert dialogue.can_rollback == keeps_checkpoints

    return work


PLAYING = {
    f"{language}, {pace}{'' if keeps else ', no checkpoints'}": partial(
        _playing, language == "Yarn", pace == "typed", keeps
    )
    for language in ("Yarn", "SetText")
    for pace in ("typed", "settled")
    for keeps in (True, False)
}
