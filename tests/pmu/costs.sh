#!/bin/bash
# Holds the instructions of a pair to their limits, as bench/overhead counts them in a guest.
#
#   costs.sh PERCENT_OF_LIMITS OVERHEAD OVERHEAD_SHARED
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
percent=$1

GUEST_USER=root "$top/scripts/run-guest.sh" "$2" | tee "$work/program"
GUEST_USER=root "$top/scripts/run-guest.sh" "$3" >"$work/library"
if grep 'not measured' "$work/program" "$work/library"; then
    fail "a contender could not take part"
fi

# cost FILE TABLE ROW; the tables come in a fixed order, from 1.
cost() {
    awk -v table="$2" -v row="$3" '/in kernel/ { seen++ } seen == table && index($0, row) { print $(NF - 3) }' "$work/$1"
}

at_most() {
    local what=$1 cost=$2 limit=$(($3 * percent / 100))
    [ "$cost" -le "$limit" ] || fail "$what takes $cost instructions, and may take $limit"
}

at_most "a pair with one counter" "$(cost program 1 PMC_BEGIN)" 125
at_most "a pair with the time and one counter" "$(cost program 2 PMC_BEGIN)" 180
at_most "a pair with the time and three counters" "$(cost program 3 PMC_BEGIN)" 290
at_most "a pair with four counters" "$(cost program 4 PMC_BEGIN)" 290
at_most "a pair with the time and four counters" "$(cost program 5 PMC_BEGIN)" 345
at_most "a pair with a name from run time" "$(cost program 1 named)" 350
for table in 1 2 3 4 5; do
    at_most "a pair that is not selected" "$(cost program $table 'not selected')" 60
    at_most "being in a shared library" \
        $(($(cost library $table PMC_BEGIN) - $(cost program $table PMC_BEGIN))) 10
done
