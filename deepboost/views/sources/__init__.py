"""From settings to rows and runs."""
