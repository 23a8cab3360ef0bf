#!/bin/bash
# Checks the format, runs clang-tidy and shellcheck, and type-checks with clang.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() {
    find include examples bench tests -name "$1" | sort
}

{ sources '*.[ch]' && sources '*.cpp'; } | xargs clang-format --dry-run --Werror
shellcheck .ci/run scripts/*.sh tests/*/*.sh

# clang-tidy reports clang's own warnings too. libperf's headers are not installed.
flags=(-std=gnu11 -Wall -Wextra -Wconversion -Werror -Iinclude -Itests -DBUILD_FOLDER='"."')
sources '*.c' | grep -v 'bench/overhead/libperf.c' |
    xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${flags[@]}" 2>&1 |
    { grep -v 'warnings\? generated' || true; }
clang-tidy --quiet tests/portability/main.cpp -- -std=c++11 -Iinclude 2>&1 |
    { grep -v 'warnings\? generated' || true; }
echo "lint: passed"
