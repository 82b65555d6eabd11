"""The table `picks`: lists that `diversity`, `boost`, `at_most` and `capacity` choose from a pool."""
