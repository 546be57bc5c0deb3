"""Tidying a branch: fix-ups for its commits, and folding them in."""
