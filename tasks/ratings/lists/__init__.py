"""Top lists: the votes that they rest on, their scores, the picks from them, and their reasons."""
