"""Several files, folders or archives as one collection."""
