#!/bin/bash
# Runs the commands of GitLab's recipe, and pmc_add_gate(), on a small project: before and after a
# regression. The recipe's own installing of pmc is left out, and the build in $1 used instead.
# revisions/action.sh runs GitHub's.
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
export PATH=$1/bin:$PATH
has_simulator "$1" || exit 77
mkdir -p "$work/project/third_party"
cd "$work/project"

gitlab() {
    sed -n '/^  script:/,/^  artifacts:/s/^    - //p' "$top/examples/ci/gitlab.yml" | bash -e
}

ln -s "$top" third_party/pmc
{ echo '#define PMC_IMPLEMENTATION' && sed "s,\.\./support,$top/tests/support," "$top/tests/gate/program.c"; } >program.c
printf 'CFLAGS = -g -Ithird_party/pmc/include\nprogram:\n' >Makefile
cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.16)
project(user C)
enable_testing()
add_subdirectory(third_party/pmc)
add_executable(program program.c)
target_link_libraries(program pmc::pmc)
pmc_add_gate(speed BASELINE speed.json LIMITS instructions=0.5%@parse* COMMAND program)
CMAKE
git init -q && git add Makefile program.c third_party
git -c user.name=test -c user.email=test@example.invalid commit -qm base
CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD)
export CI_MERGE_REQUEST_DIFF_BASE_SHA

expect 0 gitlab
expect 0 cmake -S . -B build
expect 0 cmake --build build --target speed-baseline
expect 0 cmake --build build --target test

sed -i 's/PARSE_TURNS 50000/PARSE_TURNS 50400/' program.c
expect 1 gitlab
grep -q '<failure' verdict.xml
expect 0 cmake --build build
expect 2 cmake --build build --target test
echo "recipes: passed"
