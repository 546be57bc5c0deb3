"""Mining, training and evaluation. Needs the `train` extra."""
