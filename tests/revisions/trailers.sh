#!/bin/bash
# pmc gate --against-rev: what a commit message lets pass, and what it does not.
set -euo pipefail
source "$(dirname "$0")/project.sh"
gate=(pmc gate -r 1 -e instructions -f json --build make)
against=("${gate[@]}" --against-rev base)
failed='[.findings[] | select(.result == "regression") | .path[-1]] | sort'

# change MACRO VALUE MESSAGE... makes one commit after the base.
change() {
    git reset -q --hard base
    define "$1" "$2"
    commit "${@:3}"
}

new_project "$work/a-project-with-a-long-name"
git tag base

echo "an accepted rise passes with its parent, and for that change only"
change PARSE_TURNS 11000 "Check more" "Pmc-Accept: pars*" "A line after it, as in a squashed commit."
check 0 "${against[@]}" -- ./program
holds ".cautions | any(contains(\"Pmc-Accept: pars*\") and contains(\"$(git rev-parse --short HEAD)\") and contains(\"all/parse\"))"
check 1 "${against[@]}" -l instructions=max:1000@parse -- ./program
define OWN_TURNS 11000
check 1 "${against[@]}" -- ./program
holds "$failed == [\"all\"]"
git checkout -q .
define PARSE_TURNS 12000
commit "Check yet more"
check 1 "${gate[@]}" --against-rev HEAD^ -- ./program

echo "a shallow clone does not revive an old trailer"
git clone -q --depth 2 "file://$PWD" "$work/a-shallow-clone-of-it"
(
    cd "$work/a-shallow-clone-of-it"
    check 3 "${gate[@]}" --against-rev HEAD~2 -- ./program
    says "--unshallow"
    git fetch -q --depth 1 origin tag base
    check 1 "${against[@]}" -- ./program
    holds '.notes | any(contains("too shallow"))'
)

echo "a rule bounds the rise, and other regions stay gated"
change PARSE_TURNS 11000 "Check more" "Pmc-Accept: instructions=15%@parse" "Pmc-Acept: emit"
check 0 "${against[@]}" -- ./program
holds '.cautions | any(contains("Pmc-Acept") and contains("is ignored"))'
define EMIT_TURNS 11000
define PARSE_TURNS 12000
check 1 "${against[@]}" -- ./program
holds "$failed == [\"all\", \"emit\", \"parse\"]"

echo "a renamed region is compared with its old self"
change PARSE_NAME '"read/64"' "Rename"
check 3 "${against[@]}" -- ./program
says "Pmc-Rename: all/parse -> NEW"
commit "Say so" "Pmc-Rename: parse -> scan" "Pmc-Rename: all/scan -> all/read/64"
check 0 "${against[@]}" -- ./program
define PARSE_TURNS 10200
check 1 "${against[@]}" -- ./program
holds "$failed == [\"read/64\"]"
change PARSE_NAME '"other"' "Replace" "Pmc-Accept: parse"
check 0 "${against[@]}" -- ./program
holds '.cautions | any(contains("all/parse is gone"))'

echo "a new program"
git reset -q --hard base
printf 'bench: program\n\tcp program bench\n' >>Makefile
echo bench >>.gitignore
commit "Add a benchmark"
check 3 "${against[@]}" --build 'make bench' -- ./bench
says "Pmc-New: bench"
mkdir "$work/installed" && cp bench "$work/installed"
check 3 env PATH="$PWD:$work/installed:$PATH" "${against[@]}" -- bench
says "has no bench"
check 3 "${against[@]}" -- env ./bench
says PMC_REPOSITORY
commit "Say so" "Pmc-New: bench"
check 0 "${against[@]}" -- env ./bench
check 0 "${against[@]}" --build 'make bench' -- ./bench
holds '.cautions | any(contains("nothing was compared"))'
check 1 "${against[@]}" -l instructions=max:1000@parse -- ./bench

echo "but one that the base has is compared, under its old name too"
define PARSE_TURNS 11000
commit "Slow down" "Pmc-New: program" "Pmc-Rename: ./program -> ./bench"
check 1 "${against[@]}" -- ./program
check 1 "${against[@]}" --build 'make && cp program copy; make bench; true' -- ./bench

echo "a program that had no regions"
git reset -q --hard base
echo 'int main(void) { return 0; }' >program.c
commit "Have no regions"
git checkout -q base program.c
commit "Add regions" "Pmc-New: program"
check 0 "${gate[@]}" --against-rev HEAD^ -- ./program
says "has no regions"
echo "trailers: passed"
