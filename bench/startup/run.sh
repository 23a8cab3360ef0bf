#!/bin/bash
# What pmc adds to a compile and to a start: the median of 21 runs of each.
#
#   run.sh BUILD_FOLDER
set -euo pipefail
build=${1:?usage: run.sh BUILD_FOLDER}
top=$(dirname "$0")/../..

median() {
    for _ in $(seq 21); do "$@"; done | sort -n | sed -n 11p
}

# compile COMPILER LANGUAGE [FLAG...]
compile() {
    local start=${EPOCHREALTIME/[.,]/}
    "$1" -O2 -x "$2" "${@:3}" -c /dev/null -o /dev/null
    echo $((${EPOCHREALTIME/[.,]/} - start))
}

for compiler in "gcc c" "g++ c++" "clang c"; do
    read -ra words <<<"$compiler"
    empty=$(median compile "${words[@]}")
    for header in "$top/include/pmc.h" "$build/single/pmc.h"; do
        echo "${words[0]}, $header: $(($(median compile "${words[@]}" -include "$header") - empty)) us more"
    done
done
echo "to the end of the first region: $(median "$build/bench/first-region")"
