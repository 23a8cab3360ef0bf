#!/bin/bash
# Guards what a release has promised. Its folder here has `git archive RELEASE include examples`, and
# the baselines that its own command saved of program.c and benchmark.c. Never change those files.
#
#   check.sh BUILD_FOLDER
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
build=$1 pmc=$1/bin/pmc here=$top/tests/released
release=$here/df9e0c9
cd "$work"
tar -xf "$release/source.tar.xz"
old=(-I"$work/include" -pthread) new=(-I"$top/include" -pthread)
unset PMC_EVENTS PMC_OUTPUT PMC_REGIONS

# expect_figure FILE PATH EVENT KEY LEAST MOST
expect_figure() {
    local region figure
    region=$(grep -F -A9 "\"path\": [\"$2\"]" "$1")
    figure=$(grep -m1 "\"$3\": {" <<<"$region" | sed -E "s/.*\"$4\": ([0-9]+).*/\1/")
    [[ $figure -ge $5 && $figure -le $6 ]] || fail "$4 of $3 in $2 is $figure, not from $5 to $6"
}

expect_log() {
    grep -Eq -- "$1" log || fail "no \"$1\" in: $(cat log)"
}

old_programs_run_under_todays_command() {
    expect 0 "$pmc" run -e time,page-faults -o r.json ./old-program pages
    expect_figure r.json touch page-faults total 200 205
    expect 0 "$pmc" record -e page-faults -o r.json ./old-program pages
    expect_figure r.json touch page-faults total 200 205
    expect 0 "$pmc" run -e time --functions touch_pages ./old-program pages
    expect_log '^touch_pages +1 '
    has_simulator "$build" || return 0

    # The median is the first child's, and the 99th percentile the second's: histograms have merged.
    expect 0 "$pmc" run --pmu sim -e instructions -o r.json ./old-program family
    expect_figure r.json parse instructions min 2000 2050
    expect_figure r.json parse instructions p50 18750 21250
    expect_figure r.json parse instructions p99 187500 212500
    expect 0 "$pmc" record --pmu sim -e instructions -o r.json ./old-program family
    expect_log '% +2,36[0-9],[0-9]+ +parse$'

    expect 0 cc "${old[@]}" -DPMC_BENCH_MAIN "$here/benchmark.c" -o old-benchmark
    expect 0 "$pmc" gate -r 1 -f markdown --against ./old-benchmark ./old-benchmark
    expect_log 'spin +. +instructions/op .* 1,0[01][0-9.]* '
    expect 3 "$pmc" gate -r 1 --judge speed --against ./old-benchmark ./old-benchmark
    expect_log 'spin, estimated-cycles.*older pmc.h'
}

old_examples_build_with_todays_header() {
    for example in examples/*.c; do
        expect 0 cc "${new[@]}" -Wall -Wextra -Werror "$example" -lz -lcriterion -o "$(basename "$example" .c)"
    done
    expect 0 env PMC_EVENTS=time ./compress examples/compress.c
    expect_log deflate
    expect 0 ./counters
    expect_log '^page-faults +[1-9]'
    expect 0 ./search --max-time 0.001 --events time --filter '*/1024'
}

# gate STATUS BASELINE COMPILER_ARGUMENT...
gate() {
    local rules=()
    # What the string routines cost follows the compiler that built them.
    [[ $2 != program.json || $(cc -dumpfullversion) = 12.2.0 ]] || rules=(--limit instructions=off@copy)
    expect 0 cc "${new[@]}" -O2 "${@:3}" -o gated
    expect "$1" "$pmc" gate -f markdown --baseline "$release/$2" "${rules[@]}" ./gated
}

old_baselines_gate_as_they_did() {
    has_simulator "$build" || return 0
    gate 0 program.json "$here/program.c" "$build/lib/libpmc.a"
    expect_log '^. parse +. +instructions .* 100,00. . +100,0.. '
    ! grep 'fewer instructions' log || fail "the same program counts otherwise now"
    gate 1 program.json "$here/program.c" "$build/lib/libpmc.a" -DTURNS=50600
    gate 3 program.json "$here/program.c" "$build/lib/libpmc.a" -DMISSPELT='"other"'
    expect 0 cc "${new[@]}" -O2 -c "$top/tests/support/bench_main.c"
    gate 0 benchmark.json "$here/benchmark.c" bench_main.o
    gate 1 benchmark.json "$here/benchmark.c" bench_main.o -DTURNS=506
}

# A set's layout has changed since, and that of a region's call site has not.
layouts_do_not_mix() {
    expect 1 cc "${old[@]}" "$here/set.c" "$build/lib/libpmc.a"
    expect_log 'undefined.*pmc_counters_open'
    expect 1 cc "${new[@]}" "$here/set.c" old.o
    expect_log 'undefined.*pmc_counters_open_layout'
    expect 0 cc "${new[@]}" "$here/set.c" "$build/lib/libpmc.a"
    expect 0 cc "${old[@]}" "$here/program.c" "$build/lib/libpmc.a"
    expect 0 env PMC_EVENTS=page-faults ./a.out pages
    expect_log '^touch +1 +20[0-5]$'
}

expect 0 cc "${old[@]}" -O1 -DPMC_FUNCTIONS -c "$top/tests/support/implementation.c" -o old.o
expect 0 cc "${old[@]}" -O1 -g -finstrument-functions "$here/program.c" old.o -o old-program
old_programs_run_under_todays_command
old_examples_build_with_todays_header
old_baselines_gate_as_they_did
layouts_do_not_mix
echo "released: passed"
