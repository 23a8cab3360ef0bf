#!/bin/bash
# Uses pmc in every way that it is shipped, from outside the checkout, on the README's program.
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
cd "$work"
export PMC_EVENTS=time

# The program in the first block of C on a page.
example() {
    awk '/^```/ { if (inside) exit; inside = /^```c$/; next } inside' "$top/$1"
}

expect_squares() {
    expect 0 "$@"
    grep -Eq '^squares +100 ' log || fail "$* printed: $(cat log)"
    ! grep ERROR log || fail "$* printed an error"
}

# with_cmake LINES [ARGUMENT...]
with_cmake() {
    rm -rf user && mkdir user
    printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(user C)' "$1" \
        "add_executable(squares ../${program:-squares.c})" "target_link_libraries(squares ${target:-pmc::pmc})" \
        >user/CMakeLists.txt
    expect 0 cmake -S user -B user/build "${@:2}"
    expect 0 cmake --build user/build
    expect_squares user/build/squares
}

check_prefix() {
    local flags
    with_cmake 'find_package(pmc 0.1 REQUIRED)' -DCMAKE_PREFIX_PATH="$1"
    eval "flags=($(PKG_CONFIG_PATH=$1/share/pkgconfig pkg-config --cflags --libs pmc))"
    expect 0 cc -O2 squares.c "${flags[@]}" -o squares
    expect_squares "$1/bin/pmc" run -- ./squares
    if has_simulator "$1"; then
        expect_squares "$1/bin/pmc" run --pmu sim -e instructions -- ./squares
        expect 0 "$1/bin/pmc" gate -e instructions -r 1 --against ./squares -- ./squares
    fi
}

# The README's program is linked with libpmc instead, and so are those in other languages.
check_library() {
    local lib flags
    lib=$(dirname "$(find "$1" -name libpmc.a)")
    local -x PKG_CONFIG_PATH=$lib/pkgconfig LD_LIBRARY_PATH=$lib
    grep -v PMC_IMPLEMENTATION squares.c >linked.c
    for kind in static shared; do
        program=linked.c target=pmc::$kind with_cmake 'find_package(pmc REQUIRED)' -DCMAKE_PREFIX_PATH="$1"
    done
    eval "flags=($(pkg-config --cflags --libs libpmc))"
    expect 0 cc linked.c "${flags[@]}" -o linked
    expect_squares ./linked
    expect 0 ldd linked
    grep -q libpmc.so.0 log || fail "the shared library was not used"
    eval "flags=($(pkg-config --static --cflags --libs libpmc))"
    expect 0 cc -static linked.c "${flags[@]}" -o linked
    expect_squares ./linked

    expect 0 rustc -O --edition 2021 "$top/examples/regions.rs" -L "$lib" -l static=pmc
    expect_sums "$1" ./regions
    expect_sums "$1" /usr/bin/python3 "$top/examples/regions.py"
}

# expect_sums PREFIX COMMAND...: three sums of 100,000 numbers, inside one region.
expect_sums() {
    expect 0 "${@:2}"
    grep -Eq '^  sum +3 ' log || fail "${*:2} printed: $(cat log)"
    has_simulator "$1" || return 0
    expect 0 "$1/bin/pmc" run --pmu sim -e instructions -- "${@:2}"
    grep -Eq '^  sum +3 +([0-9]+,)?[0-9]{3},[0-9]{3} ' log || fail "simulated, ${*:2} gave: $(cat log)"
}

check_single_header() {
    local strict=(-Wall -Wextra -Wconversion -Werror -pedantic-errors)
    mkdir alone && cp "$1" alone
    expect 0 cc -std=c99 "${strict[@]}" -Ialone squares.c -o squares
    expect_squares ./squares
    expect 0 cc "${strict[@]}" -DPMC_DISABLE -Ialone squares.c -o squares
    expect 0 c++ "${strict[@]}" -DPMC_OVERFLOW -DPMC_FUNCTIONS -Ialone -x c++ -c squares.c
    expect 0 cc "${strict[@]}" -Ialone "$top/examples/counters.c" -o counters
    example docs/benchmarks.md >benchmark.c
    expect 0 cc "${strict[@]}" -Ialone benchmark.c -o benchmark
    expect 0 ./benchmark --filter sum/1024 --max-time 0.01
}

# complete_words WORD...
complete_words() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _pmc "$1" "${!#}" "${*: -2:1}"
    echo "${COMPREPLY[*]}"
}

check_manuals() {
    local pmc=$1/bin/pmc manual=$1/share/man/man1/pmc.1
    # shellcheck source=tools/pmc/pmc.bash
    source "$1/share/bash-completion/completions/pmc"
    [ "$(complete_words "$pmc" re)" = "record report" ] || fail "verbs are not completed"
    [ "$(complete_words "$pmc" gate --pa)" = --passes ] || fail "options are not completed"
    [ "$(complete_words "$pmc" run -e time,llc-m)" = time,llc-misses ] || fail "events are not completed"
    expect 0 mandoc -T lint -W error "$manual"
    for verb in $(complete_words "$pmc" ""); do
        for option in $verb $(complete_words "$pmc" "$verb" --); do
            grep -Fq -- "${option//-/\\-}" "$manual" || fail "the man page lacks $option"
        done
    done
}

for tool in git dpkg-deb dpkg-shlibdeps mandoc rustc; do
    command -v $tool >/dev/null || skip "$tool is missing"
done
example README.md >squares.c
mkdir source
cp -r "$top"/{CMakeLists.txt,LICENSE,README.md,CONTRIBUTING.md,cmake,docs,examples,include,lib,tools} source
git -C source init -q && git -C source add .
git -C source -c user.name=test -c user.email=test@example.invalid commit -qm release

with_cmake "add_subdirectory($work/source pmc)"
with_cmake "include(FetchContent)
FetchContent_Declare(pmc GIT_REPOSITORY file://$work/source GIT_TAG $(git -C source rev-parse HEAD))
FetchContent_MakeAvailable(pmc)"

expect 0 cmake -S source -B build
expect 0 cmake --install build --prefix header-only
with_cmake 'find_package(pmc REQUIRED)' -DCMAKE_PREFIX_PATH="$work/header-only"

expect 0 cmake -S source -B build -DPMC_BUILD_TOOLS=ON -DPMC_BUILD_LIBRARY=ON -DCMAKE_BUILD_TYPE=Debug
expect 0 cmake --build build
expect 0 cmake --install build --prefix installed
expect 0 cmake --build build --target package
expect 0 dpkg-deb -f build/pmc_*.deb Depends
grep -q libjansson log || fail "the .deb names no libraries"
dpkg-deb -x build/pmc_*.deb deb
mkdir tarball && tar -xf build/pmc-*.tar.gz -C tarball --strip-components 1
mv installed "moved away" && rm -rf build source

for prefix in "moved away" deb/usr tarball; do
    check_prefix "$work/$prefix"
done
check_library "$work/moved away"
check_single_header tarball/share/pmc/pmc.h
check_manuals "$work/deb/usr"
echo "package: passed"
