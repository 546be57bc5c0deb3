"""Why a commit was made, as Conventional Commits names it."""

INTENTS = ("fix", "feat", "refactor", "docs", "test", "style", "perf", "chore")
