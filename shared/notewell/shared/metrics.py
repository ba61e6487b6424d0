"""Prometheus metrics. Every label has a small, fixed set of values."""

from prometheus_client import Counter, Gauge, Histogram

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60, 300)

HANDLED = Counter("notewell_records_total", "Records handled", ["service", "topic"])
RETRIES = Counter("notewell_retries_total", "Batches tried again after a fault", ["service", "topic"])
DEAD = Counter("notewell_dead_letters_total", "Records given up on", ["service", "topic"])
LAG = Gauge("notewell_lag_seconds", "Age of the oldest record in hand", ["service", "topic"])
TURN_TO_RECEIPT = Histogram("notewell_turn_to_receipt_seconds", "From the bus to the receipt", buckets=SECONDS)
OUTCOMES = Counter("notewell_turns_total", "Turns by outcome", ["outcome"])
BLOCKED = Counter("notewell_blocked_total", "Work in which something was refused", ["category"])
INDEX_BACKLOG = Gauge("notewell_index_backlog", "Points that the vector index is behind by")
MODEL_CALLS = Counter("notewell_model_turns_total", "Turns by what became of their language model call", ["outcome"])
TOKENS = Counter("notewell_tokens_total", "Tokens used", ["kind"])
REQUESTS = Histogram("notewell_http_seconds", "Time to the first byte", ["route", "status"], buckets=SECONDS)
