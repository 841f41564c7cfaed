"""The terminal front end, and one thin module for each subcommand."""
