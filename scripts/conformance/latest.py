"""Installs the newest release of each library, and says which paths have moved or that a row may be added."""

import sys
from itertools import groupby

from common.environments import REQUIREMENTS, install
from common.libraries import Library, all_libraries, release_numbers
from conformance.check_resize import scores_under, scoring_parser
from conformance.score_installed import Score


def verdict(library: Library, scores: list[Score]) -> str:
    release, moved = scores[0].release, [score for score in scores if score.failures]
    known = library.range_of(release).releases
    numbers = release_numbers(release)
    if moved:
        lines = [
            f"  {score.path}: {score.failures} of {score.cases}, as {score.first_failure}" for score in moved
        ]
        return "\n".join(
            [f"{len(moved)} of {len(scores)} paths have moved from the rules of {known[-1]}:", *lines]
        )
    if any(numbers[:2] == row[:2] and numbers <= row for row in map(release_numbers, known)):
        return f"known, and all {len(scores)} paths agree"
    row = ", ".join(map(str, (*numbers, 0, 0)[:3]))
    return (
        f"new, and all {len(scores)} paths agree with {known[-1]}; "
        f"a row for SAMEPIX_RELEASE({row}) may be added to its dialect, with the quirks of that one"
    )


def main() -> int:
    parser = scoring_parser(__doc__)
    parser.add_argument("--python", help="check this interpreter's libraries, and install nothing")
    options = parser.parse_args()
    print(f"seed {options.seed}", file=sys.stderr)
    names = [] if options.python else ["latest", "latest-simd"]
    pythons = [install(name, REQUIREMENTS / f"{name}.txt", UPGRADE="1") for name in names] or [options.python]
    libraries, has_moved = {library.name: library for library in all_libraries()}, False
    for python in pythons:
        for name, group in groupby(scores_under(python, options), lambda score: score.library):
            scores = list(group)
            has_moved |= any(score.failures for score in scores)
            print(f"{name} {scores[0].release}: {verdict(libraries[name], scores)}", flush=True)
    return int(has_moved)


if __name__ == "__main__":
    sys.exit(main())
