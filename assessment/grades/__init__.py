"""Step 4: the grades as a result, a sheet and a page."""
