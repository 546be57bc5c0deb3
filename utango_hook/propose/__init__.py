"""From a change to a plan and a verdict."""
