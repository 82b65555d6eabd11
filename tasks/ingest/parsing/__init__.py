"""Reads numbers, dates and lists from text."""
