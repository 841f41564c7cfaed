"""Finds and opens the files that a tool is given, and says how their lines hang together."""
