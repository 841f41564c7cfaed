"""Plays dialogue: `Dialogue`, typing, history, checkpoints, saves and `Controls`.

Nothing here reads a clock or a key, or keeps state outside the objects that it hands out.
"""
