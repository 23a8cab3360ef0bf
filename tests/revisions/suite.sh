#!/bin/bash
# Projects that have never heard of pmc: one command finds the planted commit, and names its line.
#
#   suite.sh BUILD_FOLDER
set -euo pipefail
source "$(dirname "$0")/project.sh"

enter_new_repository() {
    mkdir "$work/$1"
    cd "$work/$1"
    git init -q
    echo program >.gitignore
}

# Each commit moves all the lines.
a_suite_has_its_commit_among_ten() {
    local planted line
    enter_new_repository suite
    mkdir src
    cp "$top/tests/revisions/words.cpp" src
    commit Start
    for number in {1..10}; do
        sed -i "1i // Change $number" src/words.cpp
        [ "$number" != 6 ] || sed -i 's/const auto &word/const auto word/' src/words.cpp
        commit "Change $number"
    done
    planted=$(git rev-parse --short HEAD~4)
    line=$(git show "$planted:src/words.cpp" | grep -n 'auto word :' | cut -d: -f1)
    local build=(--build 'c++ -O2 -g src/words.cpp -lbenchmark -pthread -o program')

    check 1 pmc history HEAD~10..HEAD --bisect "${build[@]}" -- ./program
    says "1 step up"
    says "At $planted Change 6"
    says "- BM_longest/100, instructions/op"
    says "  - longest, words.cpp:$line: +"
    check 1 pmc gate -r 1 -f json --against-rev HEAD~10 "${build[@]}" -- ./program
    holds ".findings[0].functions[0] | .file == \"src/words.cpp\" and .line == $line + 4"
    holds '[.findings[] | select(.result == "regression") | .path[0]] | sort == ["BM_longest/10", "BM_longest/100"]'
}

a_plain_program_is_gated_as_a_whole() {
    local options=(-e instructions --build 'cc -O2 -g numbers.c -o program' -- ./program)
    enter_new_repository plain
    cp "$top/tests/unchanged/numbers.c" .
    commit Start
    check 0 pmc gate --against-rev HEAD "${options[@]}"
    says "the whole process is gated"
    sed -i '1i #define BUFFERS' numbers.c
    check 1 pmc gate --against-rev HEAD "${options[@]}"
    says "parse_number, numbers.c:352"
    check 0 pmc gate -r 1 --against-rev HEAD -l instructions=50% --build 'cc -O2 -g numbers.c -o program' -- ./program
    says "- (process), estimated-cycles: "
    ! grep -q "outside all regions" "$work/out" || fail "a program with no regions has no outside"
    commit Buffers
    check 1 pmc history HEAD~1..HEAD "${options[@]}"
    says "parse_number, numbers.c:352"
}

a_suite_has_its_commit_among_ten
a_plain_program_is_gated_as_a_whole
