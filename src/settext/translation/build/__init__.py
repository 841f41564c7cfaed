"""Writes a translation's files: the source's logic, the catalogue's words, and breaks that fit."""
