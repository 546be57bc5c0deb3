"""The interactive screen. It only edits a plan."""

import os

# Read on import. A key takes several frames, and at Textual's 60 a second it mostly waits for them.
os.environ.setdefault("TEXTUAL_FPS", "500")
