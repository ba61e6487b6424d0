"""Reads other products' exports and feeds them to the pipeline."""
