"""Inputs that grow with a scale, to show that cost grows no faster."""

from corpus import prose

from workloads import LETTERS


def _marked_up(strings):
    return [f"|color,1|{text.replace(' ', '|color,0| ', 1)}" for text in strings]


def _long_string(**options):
    def workload(game, scale):
        from settext import wrap

        text = " ".join(_marked_up(prose()[: 400 * scale]))
        return lambda: wrap(text, **options)

    return workload


def _inserts(game, scale):
    from settext import wrap

    return lambda: wrap("|var,0|" * 4000 * scale)


def _many_breaks(game, scale):
    from settext import Dialogue

    text = " |break|".join(each[:40] for each in prose()[: 400 * scale])

    def work():
        dialogue = Dialogue(text)
        dialogue.settle()
        while not dialogue.finished:
            assert dialogue.box.lines
            dialogue.confirm()
            dialogue.settle()

    return work


def _checking(lines, rules):
    from settext import Script
    from settext.check.checker import Checker, read_config
    from settext.runtime.options import make_setup

    script = Script(lines)
    return lambda: Checker(read_config(script.settings)).check(
        make_setup(script=script, rules=rules)
    )


def _many_lines(game, scale):
    return _checking(_marked_up(prose()[: 400 * scale]), "game")


def _chain(rules):
    def workload(game, scale):
        links = range(70 * scale)  # The game has 750 flags.
        lines = [f"Hi {n}.|checktrue,{n},{n + 1}| more|goto,{n + 1},keep|" for n in links]
        return _checking([*lines, "Bye."], rules)

    return workload


def _long_history(rules):
    def workload(game, scale):
        from settext import Dialogue

        text = "|next|".join(each[:40] for each in prose()[: 400 * scale])

        def work():
            dialogue = Dialogue(text, rules=rules)
            for _ in range(400 * scale - 1):
                dialogue.settle()
                dialogue.confirm()
            dialogue.settle()
            while dialogue.can_back:
                dialogue.back()
                assert dialogue.box.lines

        return work

    return workload


def _shifted_catalog(game, scale):
    from settext.translation.catalog import Catalog, Entry
    from settext.translation.merging import updated
    from settext.translation.pairing import partners

    texts = [text if n % 3 else "Yes." for n, text in enumerate(prose()[: 400 * scale])]
    old = [Entry(f"a:{n}#1", text, "x") for n, text in enumerate(texts)]
    new = [Entry(f"a:{n + 1}#1", text + "!" * (n % 2)) for n, text in enumerate(texts)]
    return lambda: updated(old, new, partners(Catalog(old), [each[:2] for each in new]))


def _terms(game, scale):
    from settext.check.comparing.consistency import CODES, Consistency
    from settext.core.source import Place
    from settext.translation.glossary import Glossary, plain_settext

    count = 200 * scale
    texts = {f"Items:{n}.name#1": f"Old Key{n}" for n in range(count)}
    texts |= {f"a:{n}#1": f"Is the Old Key{n % count} worth {n}?" for n in range(5 * count)}
    texts |= {f"b:{n}#1": "They all say the same." for n in range(count)}

    def work():
        glossary = Glossary(((*it, "") for it in texts.items()), plain_settext, {}, "pl")
        checks = Consistency(glossary, lambda id: f"No {texts[id]}", lambda *_: Place("a"))
        return list(checks.findings(texts, CODES))

    return work


YARN_NODE = """title: Room{n}
---
Odo: {words} #line:room{n}
<<if $gold >= {n} and not $seen{n}>>
    <<set $seen{n} to true>>
    Odo: You have {{$gold}} [b]coins[/b].
<<else>>
    <<sound till>>
<<endif>>
-> {words} <<once>>
    <<set $gold -= 10>>
    Mira: {words}
-> Leave. <<if visited("Room{n}")>>
    <<detour Room0>>
// A bark.
=> Odo: Come again.
=> Odo: Mind the step. <<if $gold > 5>>

<<jump Room{next}>>
===
"""


def _story(game, scale):
    """A story of 1,000 lines for each step of the scale."""
    from settext.core.source import Source
    from settext.yarn.loading import load_story

    count, words = 50 * scale, LETTERS[:60]
    text = "".join(YARN_NODE.format(n=n, next=(n + 1) % count, words=words) for n in range(count))
    return lambda: load_story(Source(text))


GROWING = {
    "a Yarn story of 10,000 lines, loaded": _story,
    "one long passage, best": _long_string(breaking="best"),
    "one long passage, greedy": _long_string(breaking="greedy"),
    "one long string, game": _long_string(rules="game"),
    "one passage of many breaks, played": _many_breaks,
    "one string of var commands": _inserts,
    "many lines, checked": _many_lines,
    "a chain of kept boxes, checked, fit": _chain("fit"),
    "a chain of kept boxes, checked, game": _chain("game"),
    "a catalog whose text moved and changed": _shifted_catalog,
    "terms and the units that name them": _terms,
    "a long history, fit": _long_history("fit"),
    "a long history, game": _long_history("game"),
}
