"""Holds a translation against its source, be it translated files or a catalog."""
