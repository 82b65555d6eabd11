"""How answers look to people. The commands, Python's prompt and Jupyter all show the same tables."""
