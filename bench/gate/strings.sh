#!/bin/bash
# Sets what a gate charges for each string routine beside the mean of libc's own count over
# alignments. It fails if a charge depends on alignment, or is out by over 25% and 10 instructions.
#
#   strings.sh BUILD_FOLDER [LENGTH...]
#   strings.sh BUILD_FOLDER --curves >tools/vpmu/string_curves.h
set -euo pipefail
build=${1:?usage: strings.sh BUILD_FOLDER [--curves | LENGTH...]}
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure FILE OPTION LENGTH...
measure() {
    "$build/bin/pmc" gate --pmu sim -e instructions -r 1 --save "$1.json" "$2" -- \
        "$build/bench/string-calls" "$1" "${@:3}" >/dev/null 2>&1 </dev/null
}

# Routines change their method at powers of two, so there is a knot on either side of those.
print_curves() {
    local knots=(0 1 2 4 8 15 16 17 24 31 32 33 48 63 64 65 80 96 112 127 128 129 160 192 256 384 1024 16384)

    measure "$work/libc" --libc-strings "${knots[@]}"
    echo "/* Instructions by length in bytes, of $(getconf GNU_LIBC_VERSION). bench/gate/strings.sh writes this. */"
    echo "static const Int knots[] = {$(IFS=, && echo "${knots[*]}")};"
    awk '$1 ~ /-/ { next }
        $1 != name { printf "%sstatic const Int %s[] = {%.0f", name ? "};\n" : "", $1, $4; name = $1; next }
        { printf ",%.0f", $4 } END { print "};" }' "$work/libc"
}

if [ "${1:-}" = --curves ]; then
    print_curves | clang-format --assume-filename="$0.h"
    exit
fi
[ $# -gt 0 ] || read -ra lengths <<<"$(seq -s ' ' 300) 500 777 1500 4096 10000 65536 300000 1048576"
measure "$work/libc" --libc-strings "$@" "${lengths[@]}"
measure "$work/gate" -einstructions "$@" "${lengths[@]}"
paste "$work/libc" "$work/gate" | awk '
    { off = $9 > $4 ? $9 - $4 : $4 - $9; share = off / $4 }
    $8 != $10 { print $1, "of", $2, "bytes depends on alignment:", $8, "to", $10; failed = 1 }
    off > 10 && share > 0.25 { print $1, "of", $2, "bytes is charged", $9, "and costs", $4; failed = 1 }
    off > 10 && share > worst { worst = share; where = $1 " of " $2 " bytes" }
    { shares += share; steady += $3 == $5 }
    END {
        printf "%d cases and lengths, of which libc is steady in %d. The charge is out by %.1f%% on average.\n", NR, steady, 100 * shares / NR
        printf "Where it is out by over 10 instructions, the worst is %.0f%%, for %s.\n", 100 * worst, where
        exit failed || NR == 0 || steady == NR
    }'
