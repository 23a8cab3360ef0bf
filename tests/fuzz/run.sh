#!/bin/bash
# Builds each libFuzzer target and runs it with the given flags, such as -max_total_time=300.
set -euo pipefail
top=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if ! echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
    clang -fsanitize=fuzzer -x c - 2>/dev/null; then
    echo "SKIPPED: clang or its libFuzzer is missing"
    [ "${CI:-}" != true ] && exit 77
    exit 1
fi

# fuzz NAME [COMPILER ARGUMENT...]
fuzz() {
    clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
        -I"$top/include" -I"$top/tests" "$top/tests/fuzz/$1.c" "${@:2}" -o "$1"
    if ! "./$1" -dict="$top/tests/fuzz/$1.dict" -close_fd_mask=2 "${flags[@]}" >log 2>&1; then
        tail -n 60 log
        exit 1
    fi
    echo "$1: $(tail -n 1 log)"
}

flags=("$@")
fuzz events "$top/tests/support/fake_kernel.c" -Wl,--wrap=syscall,--wrap=mmap
