"""Splits and metrics, for both kinds of job."""
