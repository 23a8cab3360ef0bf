#!/bin/bash
# PMC_KEEP and PMC_OPAQUE take every type with no warning, and add no instruction to a loop.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source "$here/../support/script.sh"
cd "$work"

flags=(-I"$here/../../include" -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -Wno-psabi)

# FUNCTION: the instructions from its loop's label to the jump back there. An fxch only renames.
loop_length() {
    awk -F "[ \t,]+" -v start="$1:" '
        $1 == start { inside = 1 }
        inside && $1 ~ /^\.L.*:$/ { labels[substr($1, 1, length($1) - 1)] = count }
        inside && /^\t[a-z]/ && $2 != "fxch" { count++; if ($NF in labels) { print count - labels[$NF]; exit } }
    ' keep.s
}

# TYPES COMPILER...: each of the types has a loop as short as that of a long.
expect_nothing_added() {
    local type macro least
    expect 0 "${@:2}" "${flags[@]}" -O2 -fno-unroll-loops -S "$here/keep.c" -o keep.s
    least=$(loop_length opaque_long)
    [ "$least" -le 3 ] || fail "${*:2}: the loop of a long has $least instructions"
    for type in $1; do
        for macro in kept opaque; do
            [ "$(loop_length "${macro}_$type")" -le "$least" ] ||
                fail "${*:2}: ${macro}_$type has $(loop_length "${macro}_$type") instructions"
        done
    done
}

scalars="int long float double floats16 ints16"
for compiler in "gcc -std=c99" "clang -std=c99" "g++ -xc++ -std=c++11" "clang++ -xc++ -std=c++11"; do
    read -ra command <<<"$compiler"
    for level in -O0 -O2; do
        expect 0 "${command[@]}" "${flags[@]}" $level "$here/keep.c" -o keep
        expect 0 ./keep
    done
    [ "$(uname -m)" = x86_64 ] || continue
    expect_nothing_added "$scalars char long_double" "${command[@]}"
    expect_nothing_added "$scalars doubles32 chars32 floats64" "${command[@]}" -march=skylake-avx512
done
expect_nothing_added "$scalars floats8" aarch64-linux-gnu-gcc
expect_nothing_added "$scalars floats8" clang --target=aarch64-linux-gnu
expect_nothing_added "long float double" riscv64-linux-gnu-gcc
for compiler in i686-linux-gnu-gcc s390x-linux-gnu-gcc "clang --target=i686-linux-gnu" \
    "clang --target=riscv64-linux-gnu"; do
    read -ra command <<<"$compiler"
    expect 0 "${command[@]}" "${flags[@]}" -O2 -S "$here/keep.c" -o keep.s
done
echo "keep: passed"
