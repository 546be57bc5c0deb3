"""Draw docs/screen.svg from the real app, on the demo's change."""

import asyncio
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from utango_hook.demo import make_repo
from utango_hook.git.repo import Repo
from utango_hook.plan.editing import Editing
from utango_hook.rewrite.planning import Planning, Request
from utango_hook.tui.app import Untangle
from utango_hook.tui.outside import Outside
from utango_hook.tui.review import Review


async def screenshot(repo: Repo, *keys: str) -> str:
    app = Untangle(Review(Editing(*Planning(repo, Request()).proposal), Outside()))
    app.ansi_color = False  # A picture has no terminal whose palette it could use.
    async with app.run_test(size=(104, 26)) as pilot:
        await pilot.press(*keys)
        picture = app.export_screenshot().replace("<text ", '<text xml:space="preserve" ')
    # Without the web font, so that showing the picture fetches nothing.
    return re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        picture = asyncio.run(screenshot(make_repo(Path(folder)), "l", "j"))
    (Path(__file__).parent.parent / "docs/screen.svg").write_text(picture, "utf-8")
