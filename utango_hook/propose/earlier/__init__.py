"""Which earlier commit of the branch each part of a change belongs to."""
