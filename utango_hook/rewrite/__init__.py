"""Turning a plan into commits, and taking them back."""
