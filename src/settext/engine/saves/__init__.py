"""A dialogue as JSON, and back. docs/saves.md describes the file.

`writing` turns a snapshot into a document of plain data, and `loading` turns one back. `envelope`
guards it, and `format1` brings an old one up to date. The script may have been edited in between:
`finding` looks for each line in it, `aligning` for the place in that line.
"""
