"""Replaying a recorded collection, to see what each strategy would have bought."""
