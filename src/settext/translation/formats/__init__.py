"""The kinds of catalog file. Each is a `CatalogFile`, and has a row in `files.FORMATS`."""
