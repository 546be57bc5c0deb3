"""The pull-request check: finding the range, judging it, and the reports."""
