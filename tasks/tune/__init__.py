"""Learns the weights of a neighbours job from what its users know, and scores its lists."""
