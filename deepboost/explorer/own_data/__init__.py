"""The viewer's own data: an uploaded table, or a drawing."""
