"""The demo's project, and a day's edits to it: a feature, a typo, and a fix inside a rename."""

import os
from pathlib import Path

from utango_hook.git.repo import Repo

BEFORE = {
    "README.md": """\
# Corner shop

A tiny web shop.

## Running it

Install the dependancies, then start the server on port 8000.
""",
    "shop/cart.py": '''\
class Cart:
    def __init__(self):
        self.items = []

    def add(self, name, price):
        self.items.append((name, price))

    def total(self):
        """What the customer pays, in cents."""
        return sum(price for _, price in self.items)
''',
    "shop/stock.py": """\
import csv


def fetch_all(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def sold_out(path):
    return [row["name"] for row in fetch_all(path) if row["left"] == "0"]
""",
    "shop/report.py": """\
from shop.stock import fetch_all


def print_stock(path):
    for row in fetch_all(path):
        print(row["name"], row["left"])
""",
    "tests/test_cart.py": """\
from shop.cart import Cart


def test_total():
    cart = Cart()
    cart.add("tea", 300)
    assert cart.total() == 300
""",
}

_EDITS = (
    ("dependancies", "dependencies"),
    ("fetch_all", "load_all"),
    ('if row["left"] == "0"]', 'if int(row["left"]) <= 0]'),
    ("def total(self):", "def total(self, discount=0):"),
    (
        "        return sum(price for _, price in self.items)\n",
        "        subtotal = sum(price for _, price in self.items)\n"
        "        return round(subtotal * (1 - discount))\n",
    ),
    (
        "    assert cart.total() == 300\n",
        "    assert cart.total() == 300\n\n\n"
        "def test_total_with_discount():\n"
        "    cart = Cart()\n"
        '    cart.add("tea", 300)\n'
        "    assert cart.total(discount=0.1) == 270\n",
    ),
)


def edited(text: str) -> str:
    for old, new in _EDITS:
        text = text.replace(old, new)
    return text


def make_repo(folder: Path) -> Repo:
    """Sealed off from the user's settings, hooks and current repository."""
    outside = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    git_dir = str(folder / ".git")
    repo = Repo(str(folder), git_dir, git_dir, outside)
    repo = repo.using(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    repo.run("init", "--quiet", "--initial-branch=main")
    repo.run("config", "user.name", "Demo")
    repo.run("config", "user.email", "demo@example.invalid")
    _stage(repo, BEFORE)
    repo.run("commit", "--quiet", "--message=Open the shop")
    _stage(repo, {path: edited(text) for path, text in BEFORE.items()})
    return repo


def _stage(repo: Repo, files: dict[str, str]) -> None:
    for path, text in files.items():
        file = Path(repo.root, path)
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text.encode())
    repo.run("add", "--all")
