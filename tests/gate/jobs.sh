#!/bin/bash
# --jobs: runs go at the same time, and give what they would one after the other.
#
#   jobs.sh BUILD_FOLDER OBJECT_WITH_THE_BENCHMARK_RUNNER
# shellcheck disable=SC2016 # the measured shells expand these
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
build=$(realpath "$1")
runner=$(realpath "$2")
has_simulator "$build" || exit 77
command -v jq >/dev/null || skip "jq is missing"
cd "$work"
mkdir tmp
export PATH=$build/bin:$PATH TMPDIR=$work/tmp
exec </dev/null
run=(pmc run --pmu sim -e instructions)
gate=(pmc gate -e instructions)
whole=(-l 'instructions=50%@(process)')

wrong() {
    head -n 40 out errors
    fail "line ${BASH_LINENO[-2]}: $1"
}

# check STATUS COMMAND...
check() {
    local status=0
    "${@:2}" >out 2>errors || status=$?
    [ $status = "$1" ] || wrong "the status is $status, not $1"
    ! compgen -G 'tmp/pmc-*' || wrong "a folder is left"
}

said() {
    grep -qF -- "$1" out errors || wrong "it did not say: $1"
}

# But for pmc's own work, which moves by a few instructions with the name of each gate's folder.
are_alike() {
    local rest='del(.conditions.outside_regions, (.findings[]? | select(.path == ["(process)"])))'
    jq -e "$rest" "$1" >first.json
    jq -e "$rest" "$2" | diff first.json - || wrong "the results differ"
}

# Waits up to a minute for a command to succeed.
eventually() {
    for _ in {1..600}; do
        ! "$@" || return 0
        sleep 0.1
    done
    wrong "it never held: $*"
}

has_lines() {
    [ -e "$2" ] && [ "$(wc -l <"$2")" = "$1" ]
}

# Its lock is free once no run is left.
is_all_over() {
    flock -n lock true && ! compgen -G 'tmp/pmc-*' >/dev/null
}

compile() {
    cc -O1 -g -I"$top/include" "$top/tests/gate/$1.c" "$build/lib/libpmc.a" -pthread "${@:2}"
}

compile program -o old
compile program -o new -DPARSE_TURNS=60000
compile counted -o counted

echo "bad values"
for value in 0 -1 two 2x '' 65 99999999999999999999999; do
    check 2 "${gate[@]}" --jobs "$value" --save r.json ./old
    said "--jobs takes a whole number from 1 to 64"
done
check 125 "${run[@]}" -j 0 ./old
check 125 "${run[@]}" -j 2 -r 2 --interval 1 ./old
said "cannot be used with --jobs"

echo "the same verdict, with its figures and its blame"
check 1 pmc gate -f json --against ./old ./new
mv out serial.json
check 1 pmc gate -f json --jobs 3 --against ./old ./new
are_alike serial.json out
said '"tokenise"'

echo "benchmarks get the old side's iterations"
cc -O2 -I"$top/include" -DEXTRA_TURNS=40 "$top/tests/bench/program.c" "$runner" -pthread -o much-slower
suites=(-r 1 -f json --against "$build/tests/benchmarks" ./much-slower --filter uneven)
check 1 "${gate[@]}" "${suites[@]}"
mv out serial.json
check 1 "${gate[@]}" -j 2 "${suites[@]}"
are_alike serial.json out

echo "the same baseline"
check 0 "${gate[@]}" --save serial.json ./old
check 0 "${gate[@]}" -j 2 --save parallel.json ./old
are_alike serial.json parallel.json

echo "all runs see one environment, and no run is made in vain"
check 0 env HASH_ENVIRONMENT=1 "${gate[@]}" -j 4 -l instructions=0 --against ./counted ./counted
said "2 of 2"
has_lines 4 runs || wrong "there were $(wc -l <runs) runs"

echo "runs that differ are all made"
rm runs
check 3 "${gate[@]}" -j 2 --save r.json "${whole[@]}" sh -c 'if mkdir first 2>&-; then ./counted 9; else ./counted; fi'
said unstable
has_lines 3 runs || wrong "there were $(wc -l <runs) runs"

# Each run waits until so many have begun.
meet='echo >>met; for i in 1 2 3 4 5 6; do for j in 0 1 2 3 4 5 6 7 8 9; do
    n=0; while read -r _; do n=$((n + 1)); done <met; [ $n -lt $0 ] || exit 0; sleep 1; done; done; exit 1'

echo "both sides go at the same time"
check 0 "${gate[@]}" -j 2 -r 1 -l 'instructions=max:900M@(process)' --against sh sh -c "$meet" 2

echo "no more than N do"
check 0 "${run[@]}" -j 2 -r 4 sh -c 'flock -n a sleep 0.2 || flock -n b sleep 0.2'

echo "each run gets all input, and its output stays in one piece"
printf 'header\none\ntwo\n' >input
rm met
talk='read -r a; read -r c <&3; echo $a; echo $c >&2; ('"$meet"'); read -r b; echo $b; echo end >&2'
{
    read -r _
    check 0 "${run[@]}" -j 2 -r 3 sh -c "$talk" 2
} <input 3<input
[ "$(xargs <out)" = "one two one two one two" ] || wrong "stdout is not in order"
[ "$(grep -x 'header\|end' errors | xargs)" = "header end header end header end" ] || wrong "nor is stderr"
"${run[@]}" -j 2 -r 2 sh -c 'echo 1; echo 2 >&2; echo 3' >out 2>&1
[ "$(grep -x '[123]' out | xargs)" = "1 2 3 1 2 3" ] || wrong "the two streams lost their order"

echo "a pipe is refused"
mkfifo pipe
exec 4<>pipe
echo data >&4
check 125 "${run[@]}" -j 2 -r 2 cat <&4
said "use <FILE"
exec 4<&-

echo "too few descriptors"
for limit in 30 31 32 33 34; do
    check 125 prlimit --nofile=$limit "${run[@]}" -j 64 -r 64 true
    said "Too many open files"
done

echo "native runs go one at a time"
check 0 pmc run -e time -j 3 -r 3 flock -n a sleep 0.1
said "one at a time"
check 0 "${run[@]}" -e time --passes -j 2 -r 2 flock -n a true
said "one at a time"
check 0 "${gate[@]}" -j 2 -r 1 -l 'instructions=max:900M@(process)' -l 'page-faults=1M@(process)' \
    --against sh --old-args "-c '[ \$VALGRIND_LIB ] || [ -e done ]'" sh -c 'sleep 1; : >done'

echo "a run that fails ends those that hang"
# A gate profiles only its first run, so only that one leaves a profile when it starts a program.
check 3 "${gate[@]}" -j 2 -r 2 "${whole[@]}" --save r.json sh -c 'exec 9>lock; flock -s 9
    if [ -e "${PMC_RUN#*:}/counts.profile.5000003" ]; then until [ -e hangs ]; do sleep 0.1; done; exit 7; fi
    : >hangs; sleep 600'
said "exited with status 7"
said "failed under --jobs"
eventually is_all_over

# stop SIGNAL STATUS TARGET COMMAND...: TARGET is - for the whole group, as from a terminal. The runs
# wait with no exec, during which Valgrind would lose the signal.
stop() {
    local status=0 pmc
    rm -f begun
    set -m
    "${@:4}" sh -c 'exec 9>lock; flock -s 9; echo waiting >&2; echo >>begun; read -r _ <>pipe' >out 2>errors &
    pmc=$!
    set +m
    eventually has_lines 2 begun
    kill "-$1" -- "$3$pmc"
    eventually is_all_over 2>/dev/null
    wait $pmc 2>/dev/null || status=$?
    [ $status = "$2" ] || wrong "after SIG$1 the status is $status"
    has_lines 2 begun || wrong "a run began after SIG$1"
}

echo "signals leave nothing behind"
stop TERM 143 '' "${run[@]}" -j 2 -r 5
said waiting
stop INT 3 - "${gate[@]}" -j 2 --against sh
said interrupted
stop KILL 137 '' "${gate[@]}" -j 2 --against sh
