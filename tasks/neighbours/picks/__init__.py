"""The table `picks`: lists that `diversity` and `boost` choose from a pool of the nearest targets."""
