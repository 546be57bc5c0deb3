"""Features, inference and clustering."""
