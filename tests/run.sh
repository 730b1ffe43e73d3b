#!/bin/bash
# Runs bats, and ends with one line of totals.
set -o pipefail
bats --tap --print-output-on-failure "$@" | awk '
    { print; fflush() }
    /^ok .* # skip/ { skipped++; next }
    /^ok / { passed++ }
    /^not ok / { failed++ }
    END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }'
