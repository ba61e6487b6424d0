"""One handler interface over Kafka and the embedded log."""
