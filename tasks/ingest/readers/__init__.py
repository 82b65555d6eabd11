"""One reader for each file format or database."""
