"""The terminal face, and one thin module for each subcommand."""
