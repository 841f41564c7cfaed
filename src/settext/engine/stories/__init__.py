"""Plays Yarn stories. Nothing here is imported until one is used."""
