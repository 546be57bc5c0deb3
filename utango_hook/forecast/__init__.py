"""How often a function or class will change again."""
