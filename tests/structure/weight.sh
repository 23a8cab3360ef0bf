#!/bin/bash
# Holds the implementation to its size, in bytes of code and constants.
#
#   weight.sh WHOLE_OBJECT COUNTERS_ONLY_OBJECT
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"

expect_at_most() {
    local bytes
    bytes=$(size "$2" | awk 'NR == 2 { print $1 }')
    echo "$3: $bytes bytes"
    [ "$bytes" -le "$1" ] || fail "that is more than $1"
}

expect_at_most 170000 "$1" "the whole, with overflow"
expect_at_most 50000 "$2" "counters only"
