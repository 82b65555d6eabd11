"""The order of the steps, and ranking by partition with no work done twice."""
