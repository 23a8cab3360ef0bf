#!/bin/bash
# pmc gate --against-rev: each side runs from its own tree, and the repository stays as it was.
set -euo pipefail
source "$(dirname "$0")/project.sh"
gate=(pmc gate -r 1 -e instructions -f json)
against=("${gate[@]}" --against-rev HEAD --build make)
equal='[.findings[] | select(.rule)] | length >= 3 and all(.old.value == .new.value)'

state() {
    (cd "$project" && find .git -type f -print0 | sort -z | xargs -0 sha256sum && ls -A "$TMPDIR")
}

left_alone() {
    [ "$(state)" = "$before" ] || fail "line ${BASH_LINENO[0]}: something was left: $(diff <(state) - <<<"$before")"
}

project=$work/home/someone/sources/project
new_project "$project"
git tag -a v1 -m v1
for hook in post-checkout post-index-change reference-transaction; do
    printf '#!/bin/sh\ntouch "%s/.git/hooked"\n' "$project" >".git/hooks/$hook"
    chmod +x ".git/hooks/$hook"
done
before=$(state)

echo "unchanged code counts the same, whichever way its paths are written"
check 0 "${gate[@]}" --against-rev v1 --build 'git describe --always | grep -x v1 && make' \
    -l 'instructions=0%@(process)' -- ./program
holds "$equal"
grep -q compiling "$work/err"
mkdir "$work/with space"
check 0 env TMPDIR="$work/with space" "${against[@]}" -- "$PWD/program" "$PWD/Makefile"
holds "$equal"
rmdir "$work/with space"
mkdir -p "$work/a/b/c/d"
check 0 env TMPDIR="$work/a/b/c/d" "${against[@]}" -- ./program
holds "$equal"
left_alone

echo "a change that is not committed is the new side"
define PARSE_TURNS 11000
ln -s "$project" "$work/link"
check 1 "${against[@]}" -- "$work/link/program"
holds '.findings[0].path == ["all", "parse"]'
serial=$(jq -c '[.findings[] | select(.rule)]' "$work/out")
check 1 "${against[@]}" --jobs 2 -- "$work/link/program"
holds "[.findings[] | select(.rule)] == $serial"
check 1 env PATH="$PWD:$PATH" "${against[@]}" -- program
check 1 "${gate[@]}" --against-rev HEAD --build "make -C $PWD && test \$PMC_REPOSITORY -ef $work/link" -- ./program

echo "each side loads its own library"
mkdir "$work/sources"
echo 'void work(void) { for (volatile int i = 0; i < TURNS; i++); }' >"$work/sources/work.c"
echo 'void work(void); int main(void) { work(); return 0; }' >"$work/sources/main.c"
build="mkdir -p lib && cc -shared -fPIC -DTURNS=\$(sed -n 's/.* PARSE_TURNS //p;T;q' program.c) \
    $work/sources/work.c -o lib/libwork.so && cc $work/sources/main.c -Llib -lwork -o lib/main"
check 1 env LD_LIBRARY_PATH="$PWD/lib" "${gate[@]}" --against-rev HEAD --build "$build" \
    -l 'instructions=0.1%@(process)' -- lib/main
holds '.obstacles == []'
rm -r lib

echo "from a subfolder, in a hook, with input that git does not track"
mkdir untracked
echo input | tee untracked/input >../outside
cd untracked
check 1 env GIT_DIR="$project/.git" GIT_INDEX_FILE="$project/.git/index" "${gate[@]}" -o verdict.md \
    --against-rev HEAD --build "make -C .. && test \$(git rev-parse --absolute-git-dir) -ef ../.git" \
    -- ../program input ../../outside
holds '.notes | any(contains("lacks untracked/input"))'
grep -q FAILED verdict.md
cd ..
rm -r untracked
left_alone

echo "the old side's own arguments and variables"
seq 100 >'long file'
check 0 "${against[@]}" --old-env EXTRA_TURNS=1000 --old-args "'long file'" -- ./program long\ file
check 1 "${gate[@]}" --old-args '' --against ./program -- ./program 'long file'
holds '.findings[0].path == ["all", "emit"]'
check 1 env EXTRA_TURNS=500 "${gate[@]}" --old-env EXTRA_TURNS=0 --against ./program -- ./program
rm 'long file'

echo "a build that fails, or writes outside the repository"
check 3 "${gate[@]}" --against-rev HEAD --build 'exit 7' -- ./program
says "the present state does not build"
check 3 "${gate[@]}" --against-rev HEAD -- ./program
says "no --build was given"
check 3 "${gate[@]}" --against-rev HEAD --build "make && cp program $work/shared" -- "$work/shared"
says "build inside the repository"
left_alone

# interrupt SIGNAL COMMAND... sends it once $work/started names the process and its folder.
interrupt() {
    local pmc child folder
    rm -f "$work/started"
    env --default-signal "${@:2}" &>/dev/null </dev/null &
    pmc=$!
    until [ -s "$work/started" ]; do
        kill -0 $pmc || fail "it ended before the signal"
        sleep 0.05
    done
    read -r child folder <"$work/started"
    kill -"$1" $pmc
    ! wait $pmc 2>/dev/null || fail "it passed after SIG$1"
    [ "$1" != KILL ] || timeout 10 sh -c "while [ -n \"\$(ls '$TMPDIR')\" ]; do sleep 0.05; done"
    [ ! -e "$folder" ] || fail "SIG$1 left $folder"
    ! grep -qs 'State:.[RS]' "/proc/$child/status" || fail "SIG$1 left a process"
    left_alone
}

echo "signals"
hang="mkdir -p locked/in && chmod a-w locked; echo \$\$ \$PWD >$work/started; exec sleep 60"
for signal in INT TERM KILL; do
    interrupt $signal "${gate[@]}" --against-rev HEAD --build "test -e program || { $hang; }" -- ./program
done
interrupt TERM "${gate[@]}" --against-rev HEAD -- sh -c "echo \$\$ \$PWD >$work/started; while :; do :; done"

echo "mistakes"
check 3 "${gate[@]}" --against-rev nowhere -- ./program
says 'no commit \"nowhere\"'
check 3 "${gate[@]}" --against-rev --all -- ./program
check 2 "${gate[@]}" --against ./program --build make -- ./program
check 2 "${gate[@]}" --save r.json --old-args x -- ./program
check 2 "${against[@]}" --old-args "'open" -- ./program
check 2 "${against[@]}" --old-env NAME -- ./program
(cd "$work" && check 2 env GIT_CEILING_DIRECTORIES="${work%/*}" "${against[@]}" -- ./program)

echo "the base has its own commit of a submodule, and files that a sparse checkout hides"
git init -q "$work/library"
(cd "$work/library" && echo '#define TURNS 10000' >turns.h && commit "Start")
new_project "$work/outer project"
git submodule --quiet add "$work/library" library
sed -i '1a #include "library/turns.h"' program.c
sed -i 's/[^ ]*CURDIR[^ ]*/program.c/' Makefile
define PARSE_TURNS TURNS
mkdir hidden && touch hidden/file
commit "Add a library"
git sparse-checkout set --no-cone '/*' '!/hidden'
(cd library && echo '#define TURNS 12000' >turns.h && commit "Slow down")
check 1 "${gate[@]}" --against-rev HEAD --build 'make && ls hidden | grep -c file; true' -- ./program
holds '.findings[0].path == ["all", "parse"]'
grep -qx 1 "$work/err"
echo "trees: passed"
