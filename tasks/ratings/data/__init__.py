"""Reads ratings, and the tables that describe users and items."""
