"""Staging one group at a time, for the user's own `git commit`."""
