#!/bin/bash
# Builds the header, without a warning, in every way that is promised, and runs what it can.
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
cd "$top/tests/portability"
strict=(-I"$top/include" -Wall -Wextra -Wconversion -Wshadow -Wundef -Werror -pedantic-errors)
program=(main.c library.c implementation.c)
unset PMC_EVENTS PMC_REGIONS
export PMC_OUTPUT=/dev/null

have() {
    command -v "$1" >/dev/null && return
    [ "${CI:-}" != true ] || fail "$1 is missing"
    echo "SKIPPED: $1 is missing"
    return 1
}

build() {
    echo "$*"
    "$1" "${strict[@]}" "${@:2}" -o "$work/program" || fail "it does not build"
}

run() {
    "$@" "$work/program" >"$work/out" 2>"$work/err" || fail "$(cat "$work/err")"
}

check_languages() {
    local c=$1 cxx=$2
    build "$c" -std=c99 -O0 "${program[@]}" && run
    build "$c" -std=c11 -O2 "${program[@]}" && run
    for standard in c++11 c++20; do
        build "$cxx" -std=$standard -x c++ main.cpp library.c implementation.c && run
    done
    build "$c" -std=c99 -O2 "$top/examples/particles.c"
    build "$cxx" -std=c++11 -x c++ ../bench/program.c ../support/bench_main.c
    local extras=(-DPMC_OVERFLOW -DPMC_FUNCTIONS -finstrument-functions)
    build "$c" -std=c99 -D_POSIX_C_SOURCE=200809L "${extras[@]}" "${program[@]}" && run
    build "$cxx" -std=c++11 -x c++ "${extras[@]}" -c implementation.c
    build "$c" -std=c99 -D_POSIX_C_SOURCE=200809L -DPMC_OVERFLOW "$top/examples/counters.c" && run
    build "$cxx" -std=c++11 -x c++ -DPMC_COUNTERS_ONLY -c implementation.c
    "$c" -I"$top/include" -DPMC_COUNTERS_ONLY -fsyntax-only main.c 2>"$work/err" || true
    grep -q 'leave PMC_COUNTERS_ONLY out' "$work/err" || fail "a region among counters alone is not refused"
    build "$c" -std=c99 -O2 -DPMC_DISABLE "${program[@]}" && run
    grep -q PMC_DISABLE "$work/out"
    if nm "$work/program" | grep -i pmc; then
        fail "PMC_DISABLE left code behind"
    fi
    build "$cxx" -std=c++11 -DPMC_DISABLE -x c++ -c library.c
    build "$c" -std=c99 -U__linux__ "${program[@]}" && run
    grep -q 'needs Linux' "$work/out"
    for disable in -UPMC_DISABLE -DPMC_DISABLE; do
        if echo 'void f(const char *n) { PMC_BEGIN(n); }' |
            "$c" -I"$top/include" $disable -include pmc.h -x c -fsyntax-only - 2>/dev/null; then
            fail "PMC_BEGIN took a name that is no literal"
        fi
    done
}

check_linking() {
    build gcc -std=c99 -O2 -flto=auto -c implementation.c && mv "$work/program" "$work/a.o"
    build gcc -std=c99 -O2 -flto=auto -c library.c && mv "$work/program" "$work/b.o"
    build g++ -O2 -flto=auto main.cpp "$work/a.o" "$work/b.o" && run

    build gcc -shared -fPIC library.c implementation.c && mv "$work/program" "$work/libboth.so"
    build gcc main.c "$work/libboth.so" && run
    build gcc -shared -fPIC library.c && mv "$work/program" "$work/libuser.so"
    build gcc main.c implementation.c "$work/libuser.so" && run
    # Two copies, of which the program's overrides the library's: one report, under its own name.
    build gcc main.c implementation.c "$work/libboth.so" && PMC_OUTPUT=$work/one.csv run
    grep -q main/library "$work/one.csv"
}

# check_other COMPILER RUNNER [FLAG...]
check_other() {
    have "$1" && have "$2" || return 0
    build "$1" -std=c99 -O2 -static "${@:3}" "${program[@]}" && run "$2"
}

check_headers_stand_alone() {
    for header in "$top"/include/pmc_impl/{,*/}*.h; do
        local flags=(-std=c99 -fsyntax-only -Werror=implicit-function-declaration)
        [[ $header != */overflow.h ]] || flags+=(-D_POSIX_C_SOURCE=200809L) # it needs sigaction
        gcc "${flags[@]}" -x c "$header" ||
            fail "$header does not include all that it uses"
    done
}

check_languages gcc g++
if have clang; then
    check_languages clang clang++
    build clang --target=aarch64-linux-gnu -O2 -mbranch-protection=standard -c implementation.c
    build clang --target=riscv64-linux-gnu -O2 -c implementation.c
fi
check_linking
check_headers_stand_alone
check_other musl-gcc env
check_other i686-linux-gnu-gcc qemu-i386
check_other i686-linux-gnu-gcc qemu-i386 -O0 -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64
check_other s390x-linux-gnu-gcc qemu-s390x
check_other riscv64-linux-gnu-gcc qemu-riscv64
if have riscv64-linux-gnu-gcc && have qemu-riscv64; then
    build riscv64-linux-gnu-gcc -O2 -static riscv_stubs.c && run qemu-riscv64
fi
if have valgrind; then
    build gcc -gdwarf-4 "${program[@]}" && run valgrind --error-exitcode=1 --leak-check=full
fi
echo "portability: passed"
