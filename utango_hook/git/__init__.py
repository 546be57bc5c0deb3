"""Plumbing: the only code that runs git. It knows nothing of changes, plans or models."""
