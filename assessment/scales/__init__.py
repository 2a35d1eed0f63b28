"""The three kinds of grade: how each becomes numbers, comes back from them, and is scored."""
