"""Drafting a commit's subject from what changed."""
