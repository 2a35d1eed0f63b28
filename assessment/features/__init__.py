"""Step 2: describe each aligned answer with named numbers."""
