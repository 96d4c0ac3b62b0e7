"""The benchmarks: each runs the product in turns with its baselines."""
