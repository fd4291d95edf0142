"""The Compare page: sweeps, pinned runs and the paper's protocol."""
