# shellcheck shell=bash
# What the test scripts share: $top, a scratch folder $work, and ways to fail or skip.
top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export top

fail() {
    echo "FAILED: $*"
    exit 1
}

# In CI, nothing that can be installed may be missing.
skip() {
    [ "${CI:-}" != true ] || fail "$*"
    echo "SKIPPED: $*"
    exit 77
}

# has_simulator PREFIX
has_simulator() {
    [ -e "$1/libexec/pmc/vpmu-amd64-linux" ] && return
    [ "${CI:-}-$(uname -m)" != true-x86_64 ] || fail "the simulator was not built"
    echo "SKIPPED: what needs the simulator, as it was not built"
    return 1
}

# expect STATUS COMMAND... leaves its output in $work/log.
expect() {
    local status=0
    "${@:2}" >"$work/log" 2>&1 || status=$?
    [ "$status" = "$1" ] && return
    cat "$work/log"
    fail "${*:2} gave $status, not $1"
}
