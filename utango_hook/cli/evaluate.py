"""`git untangle evaluate`."""

import json
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from utango_hook.cli.main import DONE, FAILED
from utango_hook.output import complain, say
from utango_hook.parallel import in_parallel
from utango_hook.settings import Settings
from utango_hook.training.cases import read_cases
from utango_hook.training.evaluate import CASES_PER_WORKER, outcome_for, report_on


def run(arguments: Namespace) -> int:
    settings = Settings(model=str(arguments.model)) if arguments.model else Settings()
    settings = settings._replace(sensitivity=arguments.sensitivity)
    score = partial(outcome_for, arguments.clones, settings, arguments.method)
    reports = {}
    for file in arguments.lists:
        cases = read_cases(file)
        by_repo = defaultdict(list)
        for case, found in zip(
            cases, in_parallel(score, cases, file.name, CASES_PER_WORKER), strict=True
        ):
            if isinstance(found, str):
                complain(found)
            else:
                by_repo[case.repo].append(found)
        reports[file.stem] = report_on(by_repo, len(cases))
    if arguments.json:
        print(json.dumps(reports, indent=2))
    else:
        say(*table_lines({name: report["measures"] for name, report in reports.items()}))
    return FAILED if any(report["failed"] for report in reports.values()) else DONE


def table_lines(rows: dict[str, dict[str, float]]) -> Iterator[str]:
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    width = max(map(len, rows))
    yield " " * width + "".join(f"  {name:>5}" for name in columns)
    for title, row in rows.items():
        cells = ((f"{row[name]:.3f}" if name in row else "-").rjust(len(name)) for name in columns)
        yield title.ljust(width) + "".join(f"  {cell:>5}" for cell in cells)
