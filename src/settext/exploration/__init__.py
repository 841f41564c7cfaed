"""Plays a script down every choice, to find what no play reaches, traps, and errors.

The folder is not named `explore`, since importing it would then replace `settext.explore`.
"""
