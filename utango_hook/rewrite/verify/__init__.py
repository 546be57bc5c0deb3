"""`--verify`: running the user's command on each new commit."""
