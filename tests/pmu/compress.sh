#!/bin/bash
# The zlib example in the guest: its tree, from user-space reads, with the same count of zlib's
# instructions in two runs.
set -euo pipefail
top=$(dirname "$0")/../..

run() {
    PMC_DETAILS=1 "$top/scripts/run-guest.sh" "$1" "$top"/include/pmc_arch/*.h "$top/LICENSE"
}

inflate_instructions() {
    sed -n '/^instructions  *calls/,/^$/s/^    inflate  *[0-9]*  *\([0-9,]*\) .*/\1/p' <<<"$1" | tr -d ,
}

first=$(run "$1")
second=$(run "$1")
echo "$first"
grep -q 'pmc: 4 threads.*read from user space' <<<"$first"
if grep -E 'not exact|not counted|Problems' <<<"$first"; then
    exit 1
fi
count=$(inflate_instructions "$first")
difference=$((count - $(inflate_instructions "$second")))
[ "$count" -gt 100000 ]
[ "${difference#-}" -le $((count / 1000)) ] # malloc's state depends on the order of the threads
