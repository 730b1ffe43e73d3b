# Loaded by every test file. Each test runs in an empty folder of its own.
# shellcheck disable=SC2034,SC2154 # the tests read these variables, and bats sets $status and $stderr
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
BUILD=${SAMEPIX_BUILD:-$ROOT/build}
INPUTS=$ROOT/tests/inputs
REFERENCES=$ROOT/tests/references
# The releases that made the stored references. Elsewhere, a bare name means the newest.
REFERENCE_RELEASES=$ROOT/scripts/requirements/reference.txt
unset SAMEPIX_PYTHON_PATH VIRTUAL_ENV CONDA_PREFIX
PATH=$BUILD:$BUILD/tests:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# fails STATUS TEXT COMMAND...: the command exits with STATUS and prints one message, which holds TEXT.
fails() {
    local expected=$1 text=$2
    shift 2
    run --separate-stderr "$@"
    if [[ $status != "$expected" || ${#stderr_lines[@]} != 1 || $stderr != "samepix: "*"$text"* ]]; then
        echo "wanted status $expected and '$text'; got status $status and: $stderr"
        return 1
    fi
}

skip_if_sanitized() {
    [[ -z ${SANITIZE:-} ]] || skip "$1"
}

# File names that break careless quoting. The last is not UTF-8.
AWKWARD_NAMES=("it's \"x\" \$(y) \\.png" $'two\nlines.png' -dash.png 'größe.png' $'caf\xe9.png')

# has_path NAME: the JSON object on standard input names that file, by path_hex if the name is not UTF-8.
has_path() {
    jq -e --arg name "$1" --arg hex "$(printf %s "$1" | od -An -vtx1 | tr -d ' \n')" \
        'if $name | contains("\ufffd") then .path_hex == $hex else .path == $name and .path_hex == null end'
}

# stride N: a long sweep takes every Nth case where SAMPLED is set, as in CI, and else all.
stride() {
    if [[ -n ${SAMPLED:-} ]]; then echo "$1"; else echo 1; fi
}

skip_if_slow() {
    [[ -z ${SAMPLED:-} ]] || skip_if_sanitized "slow under sanitizers, and SAMPLED is set"
}
