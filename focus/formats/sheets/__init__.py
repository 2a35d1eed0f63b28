"""Tables in CSV, TSV and xlsx, with one module per layout."""
