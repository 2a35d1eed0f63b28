"""The result files of crowd platforms."""
