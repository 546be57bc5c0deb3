"""Random corrections to plans of awkward changes."""

import random

import pytest
from changes import change_of

from utango_hook.change import roles
from utango_hook.demo import BEFORE, edited
from utango_hook.model import units
from utango_hook.plan.editing import Editing
from utango_hook.propose.context import Context
from utango_hook.propose.wishes import Wish, proposal_for
from utango_hook.settings import Settings


def awkward_change(draw):
    files = {}
    for _ in range(draw.randint(1, 7)):
        path, text = draw.choice(list(BEFORE.items()))
        folder = draw.choice(["", "", "vendor/", "web/node_modules/left-pad/"])
        name = draw.choice([path, path, "go.sum", "go.mod", "CHANGELOG.md"])
        versions = [(text, edited(text) + "z\n"), (None, text), (text, None), (None, "")]
        files[folder + name] = draw.choice(versions)
    return change_of(files)


@pytest.mark.parametrize("seed", range(60))
def test_every_line_stays_in_one_group_with_a_subject(monkeypatch, seed):
    """The limits are lowered, so that units span files as they do in a huge change."""
    draw = random.Random(seed)
    monkeypatch.setattr(roles, "_MAX_HAND_EDITED_LINES", 6)
    monkeypatch.setattr(units, "MAX_UNITS", draw.choice([3, 160]))
    change = awkward_change(draw)
    ignored = {index for index in range(len(change.files)) if draw.random() < 0.1}
    context = Context(Settings(ignore=tuple(change.files[index].path for index in ignored)))
    editing = Editing(*proposal_for(context, change, Wish(groups=draw.choice([None, 3]))))
    for _ in range(6):
        part = sorted(draw.choice(editing.parts))
        if draw.random() < 0.3:
            editing.resize(draw.choice([1, -1]))
        else:
            lines = draw.sample(part, 1 + len(part) // 3)
            editing.move(frozenset(lines), draw.randint(0, len(editing.parts)))
        groups = editing.plan.groups
        assert sorted(line for group in groups for line in group.lines) == sorted(
            editing.change.lines()
        )
        assert all(group.subject for group in groups)
