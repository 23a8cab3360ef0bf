#!/bin/bash
# Runs the commands of the CI recipes, and pmc_add_gate(), on a small project: before and after a
# regression. The recipes' own installing of pmc is left out, and the build in $1 used instead.
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
export PATH=$1/bin:$PATH
has_simulator "$1" || exit 77
mkdir -p "$work/project/third_party"
cd "$work/project"

github_step() {
    sed -n "/- name: $1/,/- name:/s/^ \{10\}//p" "$top/examples/ci/github.yml" | bash -e
}

github() {
    local -x RUNNER_TEMP GITHUB_BASE_REF=main GITHUB_STEP_SUMMARY=$work/summary
    local status=0
    RUNNER_TEMP=$(mktemp -d -p "$work")
    github_step Gate || status=$?
    github_step Summary
    return $status
}

gitlab() {
    sed -n '/^  script:/,/^  artifacts:/s/^    - //p' "$top/examples/ci/gitlab.yml" | bash -e
}

ln -s "$top" third_party/pmc
{ echo '#define PMC_IMPLEMENTATION' && sed "s,\.\./support,$top/tests/support," "$top/tests/gate/program.c"; } >program.c
printf 'CFLAGS = -g\nprogram:\n' >Makefile
cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.16)
project(user C)
enable_testing()
add_subdirectory(third_party/pmc)
add_executable(program program.c)
target_link_libraries(program pmc::pmc)
pmc_add_gate(speed BASELINE speed.json LIMITS instructions=0.5%@parse* COMMAND program)
CMAKE
git init -q && git add Makefile program.c
git -c user.name=test -c user.email=test@example.invalid commit -qm base
git update-ref refs/remotes/origin/main HEAD

expect 0 github
expect 3 gitlab
expect 0 pmc gate --judge speed --save perf.json -- ./program
expect 0 gitlab
expect 0 cmake -S . -B build
expect 0 cmake --build build --target speed-baseline
expect 0 cmake --build build --target test

sed -i 's/PARSE_TURNS 50000/PARSE_TURNS 50400/' program.c
expect 1 github
grep -q 'FAILED.*' "$work/summary"
expect 1 gitlab
grep -q '<failure' verdict.xml
expect 0 cmake --build build
expect 2 cmake --build build --target test
echo "recipes: passed"
