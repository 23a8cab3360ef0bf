#!/bin/bash
# What pmc adds to a compile and to a start: the median of 21 runs of each, or of 5 for an
# implementation. Given nanobench.h, it compiles that too.
#
#   run.sh BUILD_FOLDER [NANOBENCH_HEADER]
set -euo pipefail
build=${1:?usage: run.sh BUILD_FOLDER [NANOBENCH_HEADER]}
nanobench=${2:-}
top=$(dirname "$0")/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

median() {
    for _ in $(seq 21); do "$@"; done | sort -n | sed -n 11p
}

# compile COMPILER LANGUAGE [FLAG...]
compile() {
    local start=${EPOCHREALTIME/[.,]/}
    "$1" -O2 -x "$2" "${@:3}" -c /dev/null -o "$work/object"
    echo $((${EPOCHREALTIME/[.,]/} - start))
}

# weigh NAME COMPILER LANGUAGE [FLAG...]
weigh() {
    compile "${@:2}" >>"$work/$1.times"
    size "$work/object" | awk 'NR == 2 { print $1 }' >"$work/$1.size"
}

# They take turns, so that a slow minute of the machine slows them all.
for _ in $(seq 5); do
    pmc=(gcc c -DPMC_IMPLEMENTATION -include "$top/include/pmc.h")
    weigh whole "${pmc[@]}"
    weigh counters-only "${pmc[@]}" -DPMC_COUNTERS_ONLY
    weigh benchmarks "${pmc[@]}" -DPMC_BENCH_MAIN
    [ -z "$nanobench" ] || weigh nanobench g++ c++ -DANKERL_NANOBENCH_IMPLEMENT -include "$nanobench"
done
for times in "$work"/*.times; do
    echo "$(basename "$times" .times): $(sort -n "$times" | sed -n 3p) us, $(cat "${times%.times}.size") bytes"
done

for compiler in "gcc c" "g++ c++" "clang c"; do
    read -ra words <<<"$compiler"
    empty=$(median compile "${words[@]}")
    for header in "$top/include/pmc.h" "$build/single/pmc.h"; do
        echo "${words[0]}, $header: $(($(median compile "${words[@]}" -include "$header") - empty)) us more"
    done
done
if [ -n "$nanobench" ]; then
    echo "g++, $nanobench: $(($(median compile g++ c++ -include "$nanobench") - $(median compile g++ c++))) us more"
fi
echo "to the end of the first region: $(median "$build/bench/first-region")"
