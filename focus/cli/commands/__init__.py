"""The sub-commands, one per module."""
