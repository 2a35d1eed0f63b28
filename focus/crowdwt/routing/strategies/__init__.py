"""The strategies that say what one more vote is worth, one per module."""
