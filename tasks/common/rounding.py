"""Published distances and scores have nine decimals. `sql/distances/rounding.sql` is the same rule in SQL."""

DECIMALS = 9
BILLION = 10.0**DECIMALS
HALF = 0.50037
"""A little over one half, so that exact halves such as 1/1024 round up, whatever the order of their terms."""
