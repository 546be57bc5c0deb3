"""The check's reports. Paths and messages come from strangers, and stay text in each."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256
from urllib.parse import quote

from utango_hook import __version__
from utango_hook.check.verdicts import Concern, Spot, Verdict
from utango_hook.text import counted, inert, printable, shortlist

_MAX_ANNOTATIONS = 10  # GitHub shows no more of one kind for a step.
_MAX_SUMMARY_BYTES = 900_000  # GitHub drops a step's summary above 1 MiB.
_MAX_TEXT = 200
_MAX_SPOTS = 12
_ACCEPT = "To accept a tangle on purpose, end a commit's message with the trailer `Untangle: skip`."
_RULE = "tangled-commit"

Verdicts = Sequence[Verdict]


def report(format: str, verdicts: Verdicts, fail: bool) -> str:
    level = "error" if fail else "warning"
    writers: dict[str, Callable[[], str]] = {
        "text": lambda: _lines(map(inert, _text(verdicts))),
        "json": lambda: _json(_document(verdicts)),
        "markdown": lambda: _lines(_markdown(verdicts)),
        "github": lambda: _lines([*_annotations(verdicts, level), *map(inert, _text(verdicts))]),
        "sarif": lambda: _json(_sarif(verdicts, level)),
        "gitlab": lambda: _json(_code_quality(verdicts, "major" if fail else "minor")),
    }
    return writers[format]()


def _lines(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)


def _json(document: object) -> str:
    # The escape is the same text to a JSON reader, and no command to a runner that reads the log.
    return json.dumps(document, indent=2).replace("##", "#\\u0023") + "\n"


def _tangled(verdicts: Verdicts) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.concerns]


def _tally(verdicts: Verdicts) -> str:
    skipped = sum(verdict.skipped is not None for verdict in verdicts)
    checked = counted(len(verdicts) - skipped, "change")
    return f"{checked} checked, {len(_tangled(verdicts))} tangled, {skipped} skipped."


def _command(verdict: Verdict) -> str:
    return f"git untangle --commit {verdict.name}" + " --force" * verdict.is_pushed


def _grounds(verdict: Verdict) -> str:
    return verdict.remark or f"{verdict.probability:.0%}"


def _text(verdicts: Verdicts) -> Iterator[str]:
    for verdict in _tangled(verdicts):
        yield f"{verdict.name} {verdict.subject[:_MAX_TEXT]}"
        yield f"  seems to mix {len(verdict.concerns)} concerns ({_grounds(verdict)}):"
        for number, concern in enumerate(verdict.concerns, 1):
            yield f"  {number}. {concern.message}  ({shortlist(concern.files, 3)})"
            if concern.forecast:
                yield f"     {concern.forecast}"
        if verdict.to_review:
            yield f"  To review: {shortlist(list(map(str, verdict.to_review)), _MAX_SPOTS)}"
        yield from (f"  To split it: {_command(verdict)}", "")
    yield _tally(verdicts)
    if _tangled(verdicts):
        yield _ACCEPT


def _document(verdicts: Verdicts) -> dict[str, object]:
    commits = [
        {
            "commit": verdict.target,
            "subject": verdict.subject,
            "skipped": verdict.skipped,
            "tangled": bool(verdict.concerns),
            "probability": round(verdict.probability, 4),
            "remark": verdict.remark,
            "to_review": [spot._asdict() for spot in verdict.to_review],
            "groups": list(map(_group, verdict.concerns)),
        }
        for verdict in verdicts
    ]
    return {"version": 1, "tangled": bool(_tangled(verdicts)), "commits": commits}


def _group(concern: Concern) -> dict[str, object]:
    fields = {**concern._asdict(), "spot": concern.spot._asdict()}
    del fields["touched"]
    return fields


def _markdown(verdicts: Verdicts) -> Iterator[str]:
    yield from ("## git-untangle", "", _tally(verdicts))
    room = _MAX_SUMMARY_BYTES
    for shown, verdict in enumerate(tangled := _tangled(verdicts)):
        lines = ["", f"### {verdict.name} {_code(verdict.subject)}", ""]
        grounds = _code(verdict.remark) if verdict.remark else _grounds(verdict)
        lines += [f"It seems to mix these concerns ({grounds}):", ""]
        for number, concern in enumerate(verdict.concerns, 1):
            files = shortlist([_code(path) for path in concern.files], 5)
            note = f" ({_code(concern.forecast)})" if concern.forecast else ""
            lines.append(f"{number}. {_code(concern.message)} in {files}{note}")
        if spots := [_code(str(spot)) for spot in verdict.to_review]:
            lines += ["", f"To review: {shortlist(spots, _MAX_SPOTS)}"]
        lines += ["", "```sh", _command(verdict), "```"]
        if (room := room - len(_lines(lines).encode())) < 0:
            yield from ("", f"{len(tangled) - shown:,} more are in the job's log.")
            break
        yield from lines
    if tangled:
        yield from ("", _ACCEPT)


def _code(text: str) -> str:
    """In a code span nothing is HTML, a link or a mention."""
    shown = inert(text[:_MAX_TEXT])
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    padding = " " * (len(fence) > 1 or not shown)
    return f"{fence}{padding}{shown}{padding}{fence}"


def _explanation(verdict: Verdict, number: int, concern: Concern) -> str:
    return (
        f"Concern {number} of {len(verdict.concerns)} in {verdict.name}: {concern.message}. "
        + f"In this commit, {verdict.remark}. " * bool(verdict.remark)
        + f"To split it: {_command(verdict)}"
    )


def _annotations(verdicts: Verdicts, level: str) -> list[str]:
    """Each tangle's second concern comes before any first, which is its main one or a step."""

    def escaped(text: str, special: str = "%") -> str:
        return re.sub(f"[{special}]", lambda match: f"%{ord(match[0]):02X}", inert(text))

    found = [(n, v, c) for v in _tangled(verdicts) for n, c in enumerate(v.concerns, 1)]
    return [
        f"::{level} file={escaped(concern.spot.path, '%:,')},line={concern.spot.first},"
        f"endLine={concern.spot.last},title=Tangled commit::"
        + escaped(_explanation(verdict, number, concern))
        for number, verdict, concern in sorted(found, key=lambda f: (bool(f[2].kind), f[0] != 2))[
            :_MAX_ANNOTATIONS
        ]
    ]


def _findings(verdicts: Verdicts) -> Iterator[tuple[str, str, Spot]]:
    """Each has a fingerprint of its own, which a rebase leaves as it is."""
    seen = Counter[tuple[str, str]]()
    for verdict in _tangled(verdicts):
        for number, concern in enumerate(verdict.concerns, 1):
            seen[key := (verdict.subject, concern.spot.path)] += 1
            fingerprint = f"{sha256(ascii(key).encode()).hexdigest()[:16]}:{seen[key]}"
            yield fingerprint, _explanation(verdict, number, concern), concern.spot


def _code_quality(verdicts: Verdicts, severity: str) -> list[dict[str, object]]:
    return [
        {
            "description": printable(text),
            "check_name": _RULE,
            "fingerprint": fingerprint,
            "severity": severity,
            "location": {"path": printable(spot.path), "lines": {"begin": spot.first}},
        }
        for fingerprint, text, spot in _findings(verdicts)
    ]


def _sarif(verdicts: Verdicts, level: str) -> dict[str, object]:
    def message(text: str) -> dict[str, str]:
        """Square brackets would make a link, and braces a placeholder."""
        plain = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
        return {"text": plain.replace("{", "{{").replace("}", "}}")}

    def location(spot: Spot) -> dict[str, object]:
        artifact = {"uri": quote(os.fsencode(spot.path)), "uriBaseId": "%SRCROOT%"}
        region = {"startLine": spot.first, "endLine": spot.last}
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}

    results = [
        {
            "ruleId": _RULE,
            "level": level,
            "message": message(text),
            "locations": [location(spot)],
            # GitHub reads no other key.
            "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        }
        for fingerprint, text, spot in _findings(verdicts)
    ]
    rule = {
        "id": _RULE,
        "shortDescription": {"text": "A commit mixes several concerns"},
        "fullDescription": {"text": "Commits with one concern are easier to review and revert."},
        "help": {"text": _ACCEPT},
    }
    driver = {"name": "git-untangle", "version": __version__, "rules": [rule]}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }
