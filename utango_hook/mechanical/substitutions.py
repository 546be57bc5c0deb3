"""Names that the changed lines seem to swap for others, judged from the text alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from utango_hook.change.diff import NEW, OLD, FileChange
from utango_hook.change.words import is_name, names_on, tokens

# For each pair of an old name and a new one, the old lines on which one became the other.
Votes = dict[tuple[bytes, bytes], list[int]]

_MAX_HUNK_LINES = 2000


def substitutions(file: FileChange) -> Votes:
    votes: Votes = defaultdict(list)
    for hunk in file.hunks:
        if not all(hunk) or len(hunk.removed) > _MAX_HUNK_LINES:
            continue
        old, new = (
            Counter(names_on(lines[span.start - 1 : span.stop - 1]))
            for lines, span in zip(file.versions, hunk)
        )
        gone, come = old - new, new - old
        if not gone or not come:
            continue
        arrivals = defaultdict(list)
        for name, _, setting in _settings(file.versions[NEW], hunk.added, come):
            arrivals[setting].append(name)
        for name, number, setting in _settings(file.versions[OLD], hunk.removed, gone):
            if arrivals[setting]:
                votes[name, arrivals[setting].pop(0)].append(number)
    return {
        pair: own for pair, own in votes.items() if not any(name[:1].isdigit() for name in pair)
    }


def _settings(
    lines: list[bytes], span: range, changing: Counter[bytes]
) -> Iterator[tuple[bytes, int, tuple[bytes, ...]]]:
    """Each changing name, its line, and the tokens around it that no formatter varies."""
    found = [
        (token, n) for n in span for token in tokens(lines[n - 1][:400]) if token not in b",;'\""
    ]
    shapes = [b"", *(b"?" if token in changing else token for token, _ in found), b""]
    for at, (token, number) in enumerate(found):
        if is_name(token) and token in changing:
            yield token, number, (shapes[at], shapes[at + 2])
