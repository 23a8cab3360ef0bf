#!/bin/bash
# Profiles zlib by task-clock with `pmc record` and with `perf record`, in turns, and compares the
# top functions' shares and the slowdown. Fails if a share differs by over three standard errors.
#
#   versus-perf.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "${1:?usage: versus-perf.sh BUILD_FOLDER}")
source=$(realpath "$(dirname "$0")/../simulator/workload.c")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
runs=7

# Only the static library has the names of zlib's inner functions.
"${CC:-cc}" -O2 "$source" -l:libz.a -o workload
program=(./workload zlib 32)

time_it() {
    local start
    start=$(date +%s%N)
    "${@:2}" >/dev/null 2>&1
    echo $((($(date +%s%N) - start) / 1000000)) >>"$1.ms"
}

for _ in $(seq $runs); do
    time_it native "${program[@]}"
    time_it pmc "$build/bin/pmc" record -e task-clock -F 4000 -o pmc.folded -- "${program[@]}"
    time_it perf perf record -N -e task-clock:u -F 4000 -o perf.data -- "${program[@]}"
    awk '{ n = split($1, frames, ";"); print "pmc", frames[n], $NF / 250000 }' pmc.folded >>samples
    perf report -i perf.data --stdio -q -n --sort symbol 2>/dev/null |
        awk 'NF { print "perf", $4, $2 }' >>samples
done

for tool in native pmc perf; do
    echo "$tool: $(sort -n $tool.ms | sed -n "$((runs / 2 + 1))p") ms, the median of $runs runs"
done
awk '{ count[$1, $2] += $3; all[$1] += $3; names[$2] }
END {
    printf "%-20s %7s %7s %s\n", "function", "pmc", "perf", "standard errors apart"
    for (name in names) {
        ours = count["pmc", name] / all["pmc"]
        theirs = count["perf", name] / all["perf"]
        if (ours + theirs < 0.01)
            continue
        mean = (ours + theirs) / 2
        apart = (ours - theirs) / sqrt(mean * (1 - mean) * (1 / all["pmc"] + 1 / all["perf"]))
        printf "%-20s %6.2f%% %6.2f%% %5.1f\n", name, 100 * ours, 100 * theirs, apart
        failed += apart > 3 || apart < -3
    }
    exit failed > 0
}' samples
