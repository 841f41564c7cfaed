"""A dialogue as JSON, and back. docs/formats.md describes the file.

`writing` turns a snapshot into a document of plain data, and `loading` turns one back. `envelope`
guards it, and `format1` and `format2` read old ones. The script may have been edited in between:
`lines` finds each line in it, `aligning` the place in that line, and `effects` checks the result.
"""
