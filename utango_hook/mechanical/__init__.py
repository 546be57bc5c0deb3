"""Edits that a tool could have made: finding them, and checking that they are no more."""
