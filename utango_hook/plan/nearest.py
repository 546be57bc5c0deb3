"""The plan nearest to a failing one that passes the user's command."""

from collections.abc import Callable, Iterator, Sequence

from utango_hook.plan.groups import Group, merged


def nearest_passing(
    groups: Sequence[Group], passes: Callable[[list[Group]], bool]
) -> list[Group] | None:
    """`passes` judges the state after the given groups. Reordering is tried before merging."""
    if not passes(list(groups)):
        return None
    done: list[Group] = []
    left = list(groups)
    while left:
        chosen = next(choice for choice in _choices(left) if passes(done + choice))
        done.append(chosen[0] if len(chosen) == 1 else merged(chosen))
        left = [group for group in left if group not in chosen]
    return done


def _choices(left: list[Group]) -> Iterator[list[Group]]:
    """The last choice is all that is left, which is known to pass."""
    yield from ([group] for group in left)
    yield from ([left[0], other] for other in left[1:])
    yield from (left[:count] for count in range(3, len(left) + 1))
