"""A dialogue as JSON, and back. docs/formats.md describes the file.

`save_file` writes and reads the whole, and `schema` the values in it. `format1` migrates the oldest
saves.

The script may have been edited in between, so a position has to be found again. `yarn_position`
does that for a story. For SetText, `lines` finds each line, and `settext_position` the place in it.
"""
