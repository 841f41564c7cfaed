"""A checkpoint as JSON, and back. docs/formats.md describes the file.

`dialogue` writes and reads the whole, with `passages` for the parts that every save has, and
`schema` for the envelope and the flat records. `format1` migrates the oldest saves.

The script may have been edited in between, so a position has to be found again. `story` does that
for Yarn. For SetText, `lines` finds each line, and `places` the place in it.
"""
