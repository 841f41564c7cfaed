"""Draw the manual's pictures with `settext render`."""

from pathlib import Path

from settext.cli.main import main

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"

STORY = (
    "|tail,Mira|The ferryman only asks which bell rang last. It was the |color,1|copper|color,0| "
    "one.|next,Odo|Sorry, I was |wavy|having a little nap|wavy|.|line|Which one? |icon,heart|"
)
LONG = (
    "We waited by the water until extraordinarily overwhelming numbers of moths came, and then "
    "we went home."
)
EFFECT = "|wavy|What a lovely day!|next|The |color,1|copper|color,0| bell|wavy| rang."

PICTURES = {"story.gif": ["--text", STORY, "--keys", "confirm,back,confirm", "--scale", "0.9"]}
for name, flag in {"game": "--rules", "greedy": "--breaking", "best": "--breaking"}.items():
    PICTURES[f"breaking-{name}.png"] = ["--text", LONG, flag, name, "--scale", "0.45"]
for rules in ("game", "fit"):
    small = ["--rules", rules, "--scale", "0.6"]
    PICTURES[f"history-{rules}.png"] = [
        "--text",
        f"{EFFECT}|next|Oh.",
        "--keys",
        "confirm,confirm,back",
        *small,
    ]

if __name__ == "__main__":
    for name, arguments in PICTURES.items():
        main(["render", "-o", str(IMAGES / name), *arguments])
