"""The OpenAI-compatible proxy's parts."""
