"""Arguments and printing: a module per command."""
