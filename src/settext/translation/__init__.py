"""Takes the words out of a script for translators, and puts their words back. No logic moves."""
