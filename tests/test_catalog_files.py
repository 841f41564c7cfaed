"""Catalogues as people and their tools save them."""

from settext.translation.files import is_catalog, read_catalog

PO = """\
msgid ""
msgstr "Language: pl_PL\\n"

#mine
#, fuzzy
msgctxt "a:0#1"
msgid "Hi"
msgstr ""
"Cześć\u2028"
"ty"

#~ msgctxt "a:1#1"
#~ msgid "Bye"
#~ msgstr "Pa"
"""


def test_a_po_file_gives_entries_with_the_lines_of_their_translations(tmp_path):
    path = tmp_path / "pl.PO"
    path.write_bytes(PO.replace("\n", "\r\n").encode("utf-8-sig"))
    catalog = read_catalog(path)
    assert is_catalog(path) and catalog.language == "pl-pl"
    assert [(*each[:6], each.place.line) for each in catalog.entries] == [
        ("a:0#1", "Hi", "Cześć\u2028ty", True, False, "mine", 8),
        ("a:1#1", "Bye", "Pa", False, True, "", 14),
    ]
