"""Checks every range of releases against a real one, and can write the tables of docs/exactness.md."""

import argparse
import secrets
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from common.environments import release_pythons, results_under
from common.libraries import all_libraries, release_numbers
from conformance.score_installed import Score

TABLES_START = "| Library | Range | Run on |"


def scoring_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--cases", type=int, default=100, help="for each path and release")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**31))
    parser.add_argument("--only", nargs="*", default=[], help="libraries")
    return parser


def scores_under(python: str, options: argparse.Namespace) -> Iterator[Score]:
    arguments = ["--cases", options.cases, "--seed", options.seed, "--only", *options.only]
    return (Score(**fields) for fields in results_under(python, "conformance.score_installed", arguments))


def share(scores: list[Score]) -> str:
    identical, cases = sum(score.identical for score in scores), sum(score.cases for score in scores)
    return "all" if identical == cases else f"{min(identical / cases, 0.9999):.2%}"


def range_rows(scores: list[Score]) -> Iterator[str]:
    yield f"{TABLES_START} Paths | Cases | Identical |"
    yield "| --- | --- | --- | ---: | ---: | ---: |"
    for library in all_libraries():
        for each in library.ranges:
            if own := [
                score for score in scores if (score.library, score.range) == (library.name, each.name)
            ]:
                run_on = ", ".join(sorted({score.release for score in own}, key=release_numbers))
                paths, cases = len({score.path for score in own}), sum(score.cases for score in own)
                yield f"| {library.name} | {each.name} | {run_on} | {paths} | {cases} | {share(own)} |"


def exception_rows(scores: list[Score]) -> Iterator[str]:
    """Each path that had a case that was not identical, over all its releases."""
    yield "| Library | Path | Cases | Identical | Largest error |"
    yield "| --- | --- | ---: | ---: | ---: |"
    by_path = defaultdict(list)
    for score in scores:
        by_path[score.library, score.path].append(score)
    for (library, path), own in by_path.items():
        largest = max(score.largest_error for score in own)
        error = f"{largest:.2g}"
        if largest >= 1:
            differing = sum(score.differing_samples for score in own) / sum(score.samples for score in own)
            error += f" on {differing:.4%} of samples"
        if share(own) != "all":
            yield f"| {library} | {path} | {sum(score.cases for score in own)} | {share(own)} | {error} |"


def unchecked_ranges(scores: list[Score], only: list[str]) -> list[str]:
    checked = {(score.library, score.range) for score in scores}
    return [
        f"{library.name} {each.name}"
        for library in all_libraries()
        for each in library.ranges
        if (library.name, each.name) not in checked and (not only or library.name in only)
    ]


def main() -> int:
    parser = scoring_parser(__doc__)
    parser.add_argument(
        "--environments", nargs="*", help="reference, or names from requirements/releases.txt"
    )
    parser.add_argument("--page", type=Path, help="a Markdown page whose closing tables are replaced")
    options = parser.parse_args()
    print(f"seed {options.seed}", file=sys.stderr)
    scores = []
    for python in release_pythons(options.environments):
        print(python, file=sys.stderr)
        for score in scores_under(python, options):
            scores.append(score)
            if score.failures:
                heading = f"{score.library} {score.release} {score.path}"
                print(f"FAILED {heading}, in {score.failures}: {score.first_failure}", flush=True)
    tables = "\n".join([*range_rows(scores), "", *exception_rows(scores), ""])
    print(tables)
    unchecked = [] if options.environments else unchecked_ranges(scores, options.only)
    for name in unchecked:
        print(f"FAILED {name}: requirements/releases.txt has no release of this range")
    failed = sum(score.failures > 0 for score in scores)
    print(f"{len(scores) - failed} passed, {failed + len(unchecked)} failed")
    if options.page and not failed and not unchecked:
        options.page.write_text(options.page.read_text().split(TABLES_START)[0] + tables)
    return int(bool(failed or unchecked))


if __name__ == "__main__":
    sys.exit(main())
