"""Finds the nearest rows of a sparse matrix, with either engine."""
