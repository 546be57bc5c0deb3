"""Mining, pre-training and fitting the forecast's model."""
