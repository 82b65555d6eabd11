"""Top lists: the votes that they rest on, their scores, and the picks from them."""
