#!/bin/bash
# What a default gate costs on a program with regions that runs for about 10 ms: the seconds of CPU
# (user and system, children included) and of wall time, each the median of several rounds. With
# more than one build of pmc, they take turns.
#
#   [ROUNDS=5] speed.sh BUILD_FOLDER...
set -euo pipefail
: "${1:?usage: speed.sh BUILD_FOLDER...}"
mapfile -t builds < <(realpath "$@")
rounds=${ROUNDS:-5}
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for name in main zlib hash sort lines; do
    cc -O2 -g -I"$here/../../include" -c "$here/$name.c"
done
cc -O2 -g -I"$here/../../include" -DGUILTY=compare_words -DNOPS=5 -c "$here/sort.c" -o slower.o
cc main.o zlib.o hash.o lines.o sort.o -lz -o old
cc main.o zlib.o hash.o lines.o slower.o -lz -o bad
cp old new

# time_it ROW STATUS COMMAND...: adds a line to the row's file for the present build.
time_it() {
    local TIMEFORMAT='%U %S %R' status=0
    { time "${@:3}" </dev/null >out 2>&1 || status=$?; } 2>>"$1.$build"
    [ $status = "$2" ] || { cat out && echo "$1: the status is $status, not $2" && exit 1; } >&2
    [[ " ${rows[*]} " = *" $1 "* ]] || rows+=("$1")
}

one_round() {
    local gate=("${builds[build]}/bin/pmc" gate)
    rm -f ./*.json
    time_it native 0 env PMC_EVENTS=time ./new
    time_it save 0 "${gate[@]}" --save plain.json ./old
    time_it check 0 "${gate[@]}" --baseline plain.json ./new
    time_it check,failing 1 "${gate[@]}" --baseline plain.json ./bad
    time_it save,speed 0 "${gate[@]}" --judge speed --save speed.json ./old
    time_it check,speed 0 "${gate[@]}" --baseline speed.json ./new
    time_it against 0 "${gate[@]}" --against ./old ./new
    time_it against,speed 0 "${gate[@]}" --judge speed --against ./old ./new
    [[ $("${builds[build]}/bin/pmc" run --help) = *--jobs* ]] || return 0
    time_it check,jobs=2 0 "${gate[@]}" --jobs 2 --baseline plain.json ./new
    time_it against,jobs=2 0 "${gate[@]}" --jobs 2 --against ./old ./new
}

# median EXPRESSION FILE
median() {
    [ -e "$2" ] || { echo - && return; }
    awk "{ print $1 }" "$2" | sort -g | awk '{ all[NR] = $1 } END { printf "%.3f", all[int((NR + 1) / 2)] }'
}

rows=()
for ((round = 0; round < rounds; round++)); do
    for build in "${!builds[@]}"; do
        one_round
    done
done
echo "Seconds of CPU and of wall time, for: $*"
for row in "${rows[@]}"; do
    printf '%-16s' "$row"
    for build in "${!builds[@]}"; do
        # shellcheck disable=SC2016 # these are awk's
        printf ' | %6s %6s' "$(median '$1 + $2' "$row.$build")" "$(median '$3' "$row.$build")"
    done
    echo
done
