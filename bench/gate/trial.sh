#!/bin/bash
# Puts the gate on trial: trial.sh BUILD_FOLDER [RUNS]
#
# Unchanged regions are checked RUNS times (200) at a limit of 0.1%, each time with another
# environment, folder, program path, heap layout and link order. Then regressions are planted in six
# functions, and three that move work into or out of libc. Every check is made by simulated
# instructions, by those with --libc-strings, and by wall time.
set -euo pipefail
runs=${2:-200}
source "$(dirname "$0")/workloads.sh" "$1"

methods=(instructions libc-strings time)
declare -A options=(
    [instructions]="-e instructions -l instructions=0.1%"
    [libc-strings]="-e instructions -l instructions=0.1% --libc-strings"
    [time]="-e time -l instructions=off -l time=0.1%"
)
declare -A tally moved

# check METHOD [HEAP_SEED]: leaves the verdict in verdict.txt, and its exit status in $status.
check() {
    local flags
    read -ra flags <<<"${options[$1]}"
    status=0
    gate_somehow "${2:-$RANDOM}" --baseline "$work/$1.json" "${flags[@]}" >verdict.txt || status=$?
}

count() {
    tally[$1]=$((${tally[$1]:-0} + 1))
}

# The new figure in a region's row of the verdict.
figure_of() {
    awk -v region="$1" '$1 == region { gsub(",", ""); print $(NF - 4) }' verdict.txt
}

# The largest change, up or down, in any verdict so far.
note_movement() {
    moved[$1]=$(awk -v most="${moved[$1]:-0}" '$1 ~ /^(zlib|hash|sort|lines)$/ {
        change = $(NF - 3) + 0; if (change < 0) change = -change; if (change > most) most = change
    } END { print most }' verdict.txt)
}

# plant REGION FUNCTION NOPS
plant() {
    local objects=(main.o zlib.o hash.o sort.o lines.o)
    compile "$1" guilty.o -DGUILTY="$2" -DNOPS="$3"
    link_somewhere "${objects[@]/$1.o/guilty.o}"
}

# Planting also changes the code around it, so the size of a regression is measured.
try_regressions() {
    local region=$1 function=$2 total calls nops permille method rise
    link_somewhere main.o zlib.o hash.o sort.o lines.o && check instructions 1
    total=$(figure_of "$region")
    plant "$region" "$function" 1000 && check instructions 1
    calls=$((($(figure_of "$region") - total + 500) / 1000))
    for permille in 2 5 20; do
        for ((nops = 0, rise = 0; rise * 1000 < total * permille; )); do
            nops=$((nops + (total * permille / 1000 - rise) / calls + 1))
            plant "$region" "$function" "$nops" && check instructions
            rise=$(($(figure_of "$region") - total))
        done
        for method in "${methods[@]}"; do
            check "$method"
            count "planted $method"
            grep -q "^$region .*regression *$" verdict.txt || continue
            count "caught $method"
            if grep -q "^  - ${function}[,:]" <<<"$(grep -A1 "^- $region," verdict.txt)"; then
                count "named $method"
            fi
        done
        awk "BEGIN { printf \"planted in $function: +%.2f%%\\n\", 100 * $rise / $total }" >&2
    done
}

# The change must fail, and its reversal pass.
try_moving_work() {
    local method flags
    link_somewhere main.o zlib.o hash.o sort.o lines.o && cp "$program" unchanged
    compile lines guilty.o -D"$1"
    link_somewhere main.o zlib.o hash.o sort.o guilty.o
    for method in "${methods[@]}"; do
        check "$method"
        count "moved $method"
        awk -v what="$1, by $method:" '$1 == "lines" { print what, $(NF - 3) }' verdict.txt >&2
        grep -q "^lines .*regression *$" verdict.txt || continue
        read -ra flags <<<"${options[$method]}"
        "$pmc" gate -f markdown "${flags[@]}" --against "$program" -- ./unchanged 2>/dev/null </dev/null |
            all_figures >verdict.txt || true
        ! grep -q "^lines .*pass *$" verdict.txt || count "right $method"
    done
}

for method in "${methods[@]}"; do
    read -ra flags <<<"${options[$method]/time=0.1/time=1000}" # or it would refuse to save
    "$pmc" gate --save "$method.json" "${flags[@]}" -- "$program" >/dev/null 2>&1 </dev/null
done

for ((run = 1; run <= runs; run++)); do
    [ ! -t 2 ] || printf 'unchanged: %d of %d\r' $run "$runs" >&2
    link_somewhere main.o zlib.o hash.o sort.o lines.o
    for method in "${methods[@]}"; do
        check "$method"
        count "$status $method"
        note_movement "$method"
    done
done
for suspect in zlib:feed_chunk zlib:take_memory hash:hash_word hash:add_entry \
    sort:compare_words sort:is_distinct; do
    try_regressions "${suspect%:*}" "${suspect#*:}"
done
for change in SEARCH_BY_HAND COPY_BY_LIBC SEARCH_TWICE; do
    try_moving_work $change
done

row() {
    printf '%-13s %7s %13s %9s %14s %8s %7s %12s %6s %16s\n' "$@"
}
row method passed 'false alarms' unjudged 'largest change' planted caught 'named first' moved \
    'right both ways'
for method in "${methods[@]}"; do
    row "$method" "${tally[0 $method]:-0}" "${tally[1 $method]:-0}" "${tally[3 $method]:-0}" \
        "${moved[$method]}%" "${tally[planted $method]}" "${tally[caught $method]:-0}" \
        "${tally[named $method]:-0}" "${tally[moved $method]}" "${tally[right $method]:-0}"
done
