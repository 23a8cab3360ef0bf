# shellcheck shell=bash
# A small project in git for the tests of revisions. $1 is the build folder.
source "$(dirname "${BASH_SOURCE[0]}")/../support/script.sh"
has_simulator "$1" || exit 77
command -v jq >/dev/null || skip "jq is missing"

export PATH=$1/bin:$PATH CPATH=$top/include LIBRARY_PATH=$1/lib LD_LIBRARY_PATH=$1/lib
export GIT_CONFIG_GLOBAL=$work/gitconfig GIT_CONFIG_NOSYSTEM=1 TMPDIR=$work/t
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
mkdir "$TMPDIR"
git config --global user.name test
git config --global user.email test@example.invalid
git config --global init.defaultBranch main
git config --global advice.detachedHead false
git config --global protocol.file.allow always

# new_project FOLDER enters it.
new_project() {
    mkdir -p "$1"
    cd "$1" || exit
    git init -q
    cp "$top/tests/revisions/program.c" .
    # shellcheck disable=SC2016
    printf 'program: program.c\n\t@echo compiling\n\t@cc -g -O1 $(CURDIR)/program.c -lpmc -o $@\n' >Makefile
    echo program >.gitignore
    commit "Start"
}

# commit MESSAGE...
commit() {
    git add -A
    git commit -q --allow-empty "${@/#/-m}"
}

# define MACRO VALUE changes one of the program's.
define() {
    sed -i "s|^#define $1 .*|#define $1 $2|" program.c
}

# check STATUS COMMAND... leaves its stdout in $work/out, and its stderr in $work/err.
check() {
    local status=0
    "${@:2}" >"$work/out" 2>"$work/err" </dev/null || status=$?
    [ "$status" = "$1" ] || fail "line ${BASH_LINENO[-2]}: ${*:2} gave $status, not $1: $(cat "$work/err" "$work/out")"
}

# holds FILTER checks the JSON on stdout.
holds() {
    jq -e "$1" "$work/out" >/dev/null || fail "line ${BASH_LINENO[-2]}: not $1 in $(cat "$work/out")"
}

# says TEXT looks in both streams.
says() {
    grep -qF -- "$1" "$work/out" "$work/err" ||
        fail "line ${BASH_LINENO[-2]}: \"$1\" is not in $(cat "$work/err" "$work/out")"
}
