"""How wide text is: width tables, terminal cells and font files."""
