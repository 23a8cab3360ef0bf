#!/bin/bash
# How far each simulated event moves when nothing that matters has changed: the environment, the
# folder, the program's path, the heap's layout and the link order.
#
#   movement.sh BUILD_FOLDER [RUNS]
set -euo pipefail
runs=${2:-40}
source "$(dirname "$0")/workloads.sh" "$1"
events=instructions,estimated-cycles,branch-misses,l1d-misses,l2-exposed-misses,llc-exposed-misses
events+=,l2-misses,llc-misses,allocations,allocated-bytes,syscalls

gate_somehow 0 -r 1 -e $events --save "$work/baseline.json" >/dev/null
for ((run = 0; run < runs; run++)); do
    link_somewhere main.o zlib.o hash.o sort.o lines.o
    gate_somehow $RANDOM --baseline "$work/baseline.json" || true
done | tr -d , | awk '
    $1 ~ /^(zlib|hash|sort|lines)$/ && $3 == "(simulated)" {
        moved = $5 > $4 ? $5 - $4 : $4 - $5
        if (moved >= most[$2, $1]) most[$2, $1] = moved
        base[$2, $1] = $4
        events[$2]
    }
    END {
        split("zlib hash sort lines", regions)
        printf "The largest change, and the count that it is of\n%-19s", ""
        for (i = 1; i <= 4; i++) printf "%22s", regions[i]
        for (event in events) {
            printf "\n%-19s", event
            for (i = 1; i <= 4; i++) printf "%10d of %8d", most[event, regions[i]], base[event, regions[i]]
        }
        print ""
    }'
