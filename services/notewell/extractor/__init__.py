"""Proposes what in a turn is worth keeping."""
