"""Statistical models of annotators and tokens, and the file that a fitted model is saved in."""
