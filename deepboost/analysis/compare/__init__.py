"""Studies that repeat a comparison on many splits of the rows into training and test."""
