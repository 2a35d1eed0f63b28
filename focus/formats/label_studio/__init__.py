"""Label Studio's exports, and tasks to import into it."""
