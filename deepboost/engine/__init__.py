"""The numba engine: binning, tree search, the descent gradient, the step and the round loop."""
