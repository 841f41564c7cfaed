"""What is timed. Each runs in a process of its own: `python timing.py NAME GAME_FOLDER`.

A workload sets up, then returns the work. The first call of that is cold and the second warm.
"""
