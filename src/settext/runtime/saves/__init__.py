"""A checkpoint as JSON, and back. docs/saves.md describes the file.

`dialogue` writes and reads the whole, with `options` and `passages` for the parts that every save
has, and `schema` for the envelope and the flat records. `format1` migrates the oldest saves.

The script may have been edited in between, so a position has to be found again. `story` does that
for Yarn. For SetText, `lines` finds each line and `bookmarks` the place in it, and then `effects`
checks that nothing would run twice or never.
"""
