"""Runs SetText markup, and writes passages. It lays nothing out and reads no clock.

`loop` takes tokens from a `Reader`, and hands each command to its handler. A handler gets the
`Stage`: it writes through the `Writer`, keeps notes in the `Memory`, and steers through `jumps`.
"""
