#!/bin/bash
# Builds each libFuzzer target and runs it with the given flags, such as -max_total_time=300 -fork=1.
# An input that fails is kept in the current folder. Put it in corpus/, which is run first.
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
flags=(-artifact_prefix="$PWD/" -close_fd_mask=2 -timeout=20 "$@")
compile=(clang -g -O1 "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all
    -I"$top/include" -I"$top/tests" -DSOURCE_FOLDER="\"$top\"")
cd "$work"

echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' | clang -fsanitize=fuzzer -x c - 2>/dev/null ||
    skip "clang or its libFuzzer is missing"

# fuzz NAME SEEDS [COMPILER ARGUMENT...]
fuzz() {
    "${compile[@]}" "$top/tests/fuzz/$1.c" "${@:3}" -o "$1"
    mkdir "$1-corpus"
    if ! "./$1" -dict="$top/tests/fuzz/$1.dict" "${flags[@]}" "$1-corpus" "$top/tests/fuzz/corpus" \
        "$top/tests/$2" >log 2>&1; then
        tail -n 60 log
        fail "the reader of $1"
    fi
    echo "$1: $(grep -E '^(#[0-9]+|Done)' log | tail -n 1)"
}

fuzz events fuzz/corpus "$top/tests/support/fake_kernel.c" -Wl,--wrap=syscall,--wrap=mmap

# The command frees only what grows, and a refusal leaves by exit().
export ASAN_OPTIONS=detect_leaks=0
flags+=(-detect_leaks=0)
cmake -DTO="$work/assets.c" -P "$top/tools/pmc/page/Embed.cmake"
"${compile[@]}" -c assets.c
for source in "$top"/tools/pmc/{cli,page/*,results/*,judging/*}.c; do
    "${compile[@]}" -D_GNU_SOURCE -c "$source" -o "$(tr / - <<<"${source#*/tools/pmc/}").o"
done
fuzz rules gate -D_GNU_SOURCE ./*.o -Wl,--wrap=exit -ljansson -lz -lm
fuzz reports formats/v1 -D_GNU_SOURCE ./*.o -Wl,--wrap=exit -ljansson -lz -lm
