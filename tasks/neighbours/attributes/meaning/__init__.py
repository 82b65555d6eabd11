"""`type: meaning`: `files` finds a sentence model, `model` runs it, and `cache` keeps its vectors."""
