"""Expectation-maximisation over confusion matrices, shared by Dawid-Skene and WBM."""
