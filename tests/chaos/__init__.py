"""A mixed workload, faults, and a check of the history that comes of them."""
