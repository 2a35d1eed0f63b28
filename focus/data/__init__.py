"""The types that pass between stages: sentences, votes and their cost, answers and results."""
