#!/bin/bash
# Times the same operations under pmc's runner and Google Benchmark, each with its defaults. The two
# take turns on one CPU, and each figure is the median of the rounds. Exits with 1 if the two differ
# by over 10%, or if either's multiply does from a hundredth of a hundred.
#
#   versus-google.sh [ROUNDS]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A short loop that straddles a cache line is slower, under either.
flags=(-std=c++17 -O2 -falign-loops=64 -pthread)
"${CXX:-g++}" "${flags[@]}" -I"$here/../../include" "$here/with_pmc.cpp" -o pmc
"${CXX:-g++}" "${flags[@]}" "$here/with_google.cpp" -lbenchmark -o google
for round in $(seq "${1:-5}"); do
    taskset -c 0 ./pmc --events time --format google >"pmc.$round"
    taskset -c 0 ./google --benchmark_format=json >"google.$round"
done

medians() {
    jq -s '[.[].benchmarks[]] | group_by(.name) |
        map({(.[0].name): (map(.real_time) | sort | .[length / 2 | floor])}) | add' "$@"
}

jq -nr --argjson pmc "$(medians pmc.*)" --argjson google "$(medians google.*)" '
    $pmc | to_entries | sort_by(.value)[] | [.key, .value, $google[.key]] | @tsv' |
    awk 'function check(a, b) { failed += a > 1.1 * b || b > 1.1 * a; return a / b }
        BEGIN { printf "%-20s %14s %14s %6s\n", "ns", "pmc", "Google", "ratio" }
        { printf "%-20s %14.2f %14.2f %6.3f\n", $1, $2, $3, check($2, $3) }
        $1 == "multiply" { pmc = $2; google = $3 }
        $1 == "multiply_100_times" { unrolled = $2 / 100; googles_unrolled = $3 / 100 }
        END {
            printf "one multiply against a hundredth of a hundred: pmc %.3f, Google %.3f\n",
                check(pmc, unrolled), check(google, googles_unrolled)
            exit failed > 0
        }'
