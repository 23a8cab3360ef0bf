#!/bin/bash
# pmc history: it finds the planted commits, and measures none twice.
set -euo pipefail
source "$(dirname "$0")/project.sh"
history=(pmc history -r 1 -e instructions --build "echo >>$work/builds && test ! -e program && make")
rises='[.steps[] | select(.rises != []) | .to]'

# built COUNT checks the number of builds since the last call.
built() {
    touch "$work/builds"
    [ "$(wc -l <"$work/builds")" = "$1" ] || fail "line ${BASH_LINENO[0]}: $(wc -l <"$work/builds") builds, not $1"
    rm "$work/builds"
}

# note MESSAGE... commits a change that costs nothing.
note() {
    echo "$1" >>notes
    commit "$@"
}

new_project "$work/the-100%p-project"
note "One"
echo '#error' >>program.c && commit "Break the build"
sed -i '$d' program.c && note "Mend it"
note "Four"
define PARSE_TURNS 11000 && commit $'Plant <b>it</b> | \033[31m'
planted=$(git rev-parse HEAD)
note "Six"
define PARSE_NAME '"scan/8"' && commit "Rename" "Pmc-Rename: parse -> scan/8"
note "Eight"
note "Nine"
note "Ten"

echo "bisection finds it in few builds"
check 1 "${history[@]}" -f json --bisect HEAD~10..HEAD -- ./program
holds "$rises == [\"$planted\"] and .steps[0].rises[0].path == [\"all\", \"scan/8\"]"
built 7

echo "the whole range takes only the rest, and the one that does not build"
check 1 "${history[@]}" HEAD~10..HEAD -f json -o "$work/history.md" -o "$work/history.txt" -- ./program
built 5
holds "$rises == [\"$planted\"]"
holds '[.commits[] | select(.state != "measured") | .subject] == ["Break the build"]'
holds '.series[] | select(.path[-1] == "scan/8") | [.figures[].value // empty] | length == 10 and (unique | length) == 2'
grep -q "^At ${planted:0:7} Plant" "$work/history.txt"
grep -q '^  - .*spin' "$work/history.txt"
grep -qE "^${planted:0:7} .* \+10.00% +#{20} +Plant" "$work/history.txt"
! grep -q -e $'\033' -e '[^\]<b>' "$work/history.md" || fail "a subject is not shown as text"
pmc report "$(find .git/pmc -name '*.json' -print -quit)" >/dev/null

echo "a limit needs no new measurement, but all that affects one does"
last=(HEAD^..HEAD -- ./program)
check 0 env SSH_TTY=other "${history[@]}" --jobs 2 -l instructions=20% HEAD~7..HEAD -- ./program
built 0
check 2 "${history[@]}" -l instructions=1%@nothing "${last[@]}"
built 0
one=(HEAD~10 -- ./program)
check 3 "${history[@]}" --real-clock "${one[@]}"
says "fewer than two"
built 1
check 3 "${history[@]}" --cache l2=256K:8 "${one[@]}"
built 1
check 3 env EXTRA_TURNS=5 "${history[@]}" "${one[@]}"
built 1
check 3 "${history[@]}" --afresh "${one[@]}"
built 1
for text in one other other; do
    echo $text >input
    check 3 "${history[@]}" "${one[@]}" input
done
built 2
rm input
truncate -s 100 .git/pmc/"$(git rev-parse 'HEAD^{tree}')"-*
check 0 "${history[@]}" "${last[@]}"
built 1

echo "a fall, a step behind a commit that fails, and a slow creep"
define EMIT_TURNS 10070 && commit "Creep"
define OWN_TURNS 5000 && commit "Speed up"
define PARSE_TURNS '(exit(1), 1)' && commit "Fail"
define PARSE_TURNS 11200 && define EMIT_TURNS 10140 && commit "Creep again"
check 1 "${history[@]}" HEAD~4..HEAD -- ./program
says "all, instructions (simulated): fell from"
says "Creep again, or at a skipped commit after"
grep -q '^- all/emit' <<<"$(grep -A1 '^Little by little' "$work/out")"

echo "mistakes"
check 2 "${history[@]}" nowhere..HEAD -- ./program
check 2 "${history[@]}" -- ./program
check 2 "${history[@]}" -f junit "${last[@]}"
check 2 "${history[@]}" -e nonsense "${last[@]}"
[ -z "$(git status --porcelain)$(ls "$TMPDIR")" ] || fail "something was left"
echo "history: passed"
