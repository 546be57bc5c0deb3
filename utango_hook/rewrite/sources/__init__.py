"""Where a change comes from: the index, the working files, or commits."""
