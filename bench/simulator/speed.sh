#!/bin/bash
# Times the simulator beside Callgrind on the same programs: the best of three runs, in turns.
#
#   speed.sh BUILD_FOLDER
set -euo pipefail
build=${1:?usage: speed.sh BUILD_FOLDER}
simulate=("$build/bin/pmc" run --pmu sim)
callgrind=(valgrind --tool=callgrind --callgrind-out-file=/dev/null)
caches=(--cache-sim=yes "--I1=32768,8,64" "--D1=32768,8,64" "--LL=8388608,16,64")
declare -A best

time_it() {
    local start ms
    start=$(date +%s%N)
    "${@:2}" >/dev/null 2>&1
    ms=$((($(date +%s%N) - start) / 1000000))
    [ "${best[$1]:-$ms}" -lt "$ms" ] || best[$1]=$ms
}

ratio() {
    local tenths=$((10 * best[$1] / best[$2]))
    echo "$((tenths / 10)).$((tenths % 10))x"
}

row() {
    printf '%-8s %7s | %7s %10s %7s | %7s %10s %7s | %7s %10s %7s\n' "$@"
}

echo "Milliseconds, start-up included: counting instructions | with caches (pmc has three levels, Callgrind two)"
echo "| estimating cycles, beside Callgrind with caches and branches"
row "" native pmc Callgrind faster pmc Callgrind faster pmc Callgrind faster
for workload in "zlib 4" "sort 8" "hash 4"; do
    read -ra program <<<"$workload"
    program=("$build/bench/workload" "${program[@]}")
    best=()
    for _ in 1 2 3; do
        time_it native "${program[@]}"
        time_it ours "${simulate[@]}" -e instructions -- "${program[@]}"
        time_it theirs "${callgrind[@]}" "${program[@]}"
        time_it our_caches "${simulate[@]}" -e instructions,l2-misses,llc-misses -- "${program[@]}"
        time_it their_caches "${callgrind[@]}" "${caches[@]}" "${program[@]}"
        time_it estimate "${simulate[@]}" -e estimated-cycles -- "${program[@]}"
        time_it their_all "${callgrind[@]}" "${caches[@]}" --branch-sim=yes "${program[@]}"
    done
    row "${workload% *}" "${best[native]}" "${best[ours]}" "${best[theirs]}" "$(ratio theirs ours)" \
        "${best[our_caches]}" "${best[their_caches]}" "$(ratio their_caches our_caches)" \
        "${best[estimate]}" "${best[their_all]}" "$(ratio their_all estimate)"
done
