"""Tokens and offsets, question forms, analysed texts, and which words a question has given."""
