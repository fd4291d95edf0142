"""A finished model, as its owner judges it: how good it is, what it learned, and which rows it finds hard."""
