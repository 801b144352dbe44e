"""The loop that runs a model and its tools, and pauses. Knows nothing of banks."""
