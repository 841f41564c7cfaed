"""Lines by id: line files, game folders, TOML scripts and `settext.toml`."""
