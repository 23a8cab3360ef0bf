#!/bin/bash
# Gates real programs against themselves: programs.sh BUILD_FOLDER [CHECKS]
#
# Each gets a baseline, and is checked against it CHECKS times (20), each time with another
# environment. Then its work is raised by twice the limit. It needs Debian's lua5.4, python3 and
# sqlite3. OPTIONS are given to the gate, as in OPTIONS=--real-clock.
# shellcheck disable=SC2317 # the programs are called by name
set -euo pipefail
source "$(dirname "$0")/figures.sh"
build=$(realpath "${1:?usage: programs.sh BUILD_FOLDER [CHECKS]}")
checks=${2:-20}
read -ra options <<<"${OPTIONS:-}"
for package in lua5.4 python3 sqlite3; do
    [ -x "/usr/bin/$package" ] || { echo "programs.sh: install Debian's $package first" >&2 && exit 2; }
done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
RANDOM=1

# Each of these sets $command, with so many turns of an idle loop added to its work.

lua() {
    command=(/usr/bin/lua5.4 -e "
        local counts, keys = {}, {}
        for i = 1, 30000 do
            local key = 'key' .. math.random(20000)
            counts[key] = (counts[key] or 0) + 1
        end
        for key in pairs(counts) do keys[#keys + 1] = key end
        table.sort(keys)
        for i = 1, $1 do end")
}

python() {
    command=(/usr/bin/python3 -B -c "
import json, random
words = {str(random.random()) for _ in range(10000)}
json.loads(json.dumps({word: len(word) for word in sorted(words)}))
for _ in range($1): pass")
}

sqlite() {
    local numbers="with recursive n(i) as (select 1 union all select i + 1 from n where i <"
    command=(/usr/bin/sqlite3 :memory: "
        create table t(a, b);
        $numbers 10000) insert into t select random(), hex(randomblob(8)) from n;
        create index by_b on t(b);
        select count(*), datetime() from t where b like 'A%';
        $numbers $1) select count(*) from n;")
}

pool() {
    command=("$build/bench/task-queue" "$1")
}

# gate OPTION...: leaves its exit status in $status, and the process's row in $row.
gate() {
    local variables=() i
    for ((i = RANDOM % 10; i > 0; i--)); do
        variables+=("V$i=$RANDOM")
    done
    status=0
    env "${variables[@]}" "$build/bin/pmc" gate -f markdown -e instructions "${options[@]}" "$@" -- "${command[@]}" \
        2>/dev/null </dev/null | all_figures >verdict.txt || status=$?
    read -ra row <<<"$(grep '^(process)' verdict.txt | tr -d %+,)"
}

# In percent.
change() {
    awk "BEGIN { printf \"%.4f\", 100 * (${row[4]} / ${row[3]} - 1) }"
}

# try PROGRAM LIMIT
try() {
    local statuses=(0 0 0 0) largest=0 noise=0 check turns
    $1 '     0' # a script of another length, or with a wider constant, moves the heap
    gate -l "instructions=$2%@(process)" --save "$1.json"
    if [ $status != 0 ]; then
        echo "$1 is too unstable to be saved: its runs differ by ${row[4]}%"
        return 1
    fi
    for ((check = 0; check < checks; check++)); do
        gate --baseline "$1.json"
        ((++statuses[status]))
        read -r largest noise < <(awk "BEGIN { c = $(change); c = c < 0 ? -c : c
            print (c > $largest ? c : $largest), (${row[6]} > $noise ? ${row[6]} : $noise) }")
    done
    $1 ' 30000' && gate --baseline "$1.json"
    turns=$(awk "BEGIN { printf \"%6d\", 30000 * 2 * $2 / $(change) }")
    $1 "$turns" && gate --baseline "$1.json"
    line "$1" "$2%" "${statuses[@]:0:2}" "${statuses[3]}" "$largest%" "$noise%" "+$(change)%" $status
    [ "${statuses[0]}" = "$checks" ] && [ $status = 1 ]
}

line() {
    printf '%-8s %6s %7s %13s %9s %15s %14s %8s %9s\n' "$@"
}

line program limit passed 'false alarms' unjudged 'largest change' 'largest noise' planted 'its exit'
failed=0
for each in lua:0.1 python:0.1 sqlite:0.1 pool:1; do
    try "${each%:*}" "${each#*:}" || failed=1
done
exit $failed
