"""Trains the tagger. Nothing in the product imports this."""
