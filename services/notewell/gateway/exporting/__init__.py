"""Writes out all that a caller may see."""
