"""How this installation is started from a shell."""

import os
import shlex
import shutil
import sys
import sysconfig


def absolute_command() -> str:
    script = shutil.which("git-untangle", path=sysconfig.get_path("scripts"))
    if not script and os.path.basename(sys.argv[0]).startswith("git-untangle"):
        script = os.path.abspath(sys.argv[0])
    # -P keeps the repository's own files off the import path.
    return shlex.join([script] if script else [sys.executable, "-P", "-m", "utango_hook"])


def command() -> str:
    """Hook frameworks and one-off runners put us on PATH only for as long as they run."""
    folders = os.get_exec_path()
    own = sysconfig.get_path("scripts")
    if "PRE_COMMIT" in os.environ or "cache" in own.lower():
        folders = [
            folder for folder in folders if os.path.realpath(folder) != os.path.realpath(own)
        ]
    on_path = shutil.which("git-untangle", path=os.pathsep.join(folders))
    return "git untangle" if on_path else absolute_command()
