"""Program dependence graphs of a change."""
