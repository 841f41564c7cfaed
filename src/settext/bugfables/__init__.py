"""All that is particular to Bug Fables.

The game's two algorithms are in `organise_lines.py` and `backtracking.py`. `rules.py` has the
`game` rules, with their `typesetter.py`, and `options.py` has the options that describe the game.
The other modules know its files and text areas, its names and its limits.
"""
