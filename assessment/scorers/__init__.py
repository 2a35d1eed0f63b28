"""Step 3: learn grades from the features. `router.py` says what a scorer must offer."""
