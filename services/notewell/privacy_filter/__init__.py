"""Refuses what must never be kept."""
