"""The only service that changes memories."""
