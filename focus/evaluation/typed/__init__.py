"""Agreement on labelled spans: among the annotators, and with gold."""
