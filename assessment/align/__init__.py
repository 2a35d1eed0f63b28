"""Step 1: parse answers and targets, and align their words."""
