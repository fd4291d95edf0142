"""All that a figure needs to know of a run, as arrays. It knows no setting, no picture and no host."""
