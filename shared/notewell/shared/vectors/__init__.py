"""The vector index. It holds ids, never text, and can be rebuilt from Postgres."""
