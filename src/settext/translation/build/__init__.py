"""Writes a translation's files: the source's logic, the catalog's words, and breaks that fit."""
