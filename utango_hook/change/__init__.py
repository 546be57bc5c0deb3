"""A change as plain data, and reading one from git."""
