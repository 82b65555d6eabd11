"""The methods that score and predict, one a file."""
