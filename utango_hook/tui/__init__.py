"""The interactive screen. It only edits a plan."""
