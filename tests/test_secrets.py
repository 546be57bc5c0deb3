"""Subjects and reasons name what changed, and quote no value."""

import random
import string

import pytest
from changes import change_of, proposed

PLACES = {
    "settings.py": 'import os\nAPI_KEY = "{}"\n',
    "client.py": 'def connect():\n    return login("admin", "{}")\n',
    "test_client.py": 'def test_login():\n    if given == "{}":\n        pass\n',
    "client.test.js": 'it("accepts the password {}", () => {{\n  run();\n}});\n',
    "main.go": "package main\n\n// Was {}.\nvar x = 1\n",
    "prod.env": "DB_HOST=db\nDB_PASSWORD={}\n",
    "compose.yml": "db:\n  url: postgres://me:{}@host/db\n",
    "package.json": '{{\n"dep": "https://me:{}@host/dep"\n}}\n',
    "deploy.sh": "curl -u admin:{} host\n",
    "README.md": "# Shop\n\nLog in with {}.\n",
    "CHANGELOG.md": "# Changes\n\n- Set the default password to {}\n",
    "server.pem": "-----BEGIN KEY-----\n{}==\n-----END KEY-----\n",
}


def secret(draw):
    def some(letters, count):
        return "".join(draw.choices(letters, k=count))

    words = [some("bcdfg", 1) + some("aeiou", 1) + some("klmnp", 4) for _ in range(2)]
    return draw.choice(
        [
            "sk_test_" + some(string.ascii_letters + string.digits, 16),
            some("0123456789abcdef", 32),
            some(string.digits, 6),
            f"{words[0]}2{words[1].title()}",
            words[0] + words[1].title(),
            words[0],
        ]
    )


@pytest.mark.parametrize("seed", range(120))
def test_no_value_is_quoted(seed):
    draw = random.Random(seed)
    old, new = secret(draw), secret(draw)
    files = {}
    for path in draw.sample(sorted(PLACES), draw.randint(1, 3)):
        before, after = PLACES[path].format(old), PLACES[path].format(new)
        first = before.partition("\n")[0] + "\n"
        files[path] = draw.choice(
            [(before, after), (before, after), (None, after), (first, after), (before, first)]
        )
    groups = [
        group for count in (1, 3) for group in proposed(change_of(files), groups=count).groups
    ]
    said = " ".join(text for group in groups for text in (group.message, *group.reasons)).lower()
    assert [value for value in (old, new) if value.lower() in said] == [], said


def test_the_name_is_given_instead():
    text = PLACES["prod.env"]
    change = change_of({"prod.env": (text.format("hunter2Winter"), text.format("Tr0ub4dor"))})
    [group] = proposed(change).groups
    assert group.message == "Change DB_PASSWORD"
