"""The commit hook, and putting it in place."""
