#!/bin/bash
# Installs what is missing, then runs the linters and every suite. With CI=true, a suite that needs
# no real PMU may not skip.
#
#   test.sh          everything
#   test.sh native   without the linters and the guests, which need an x86-64 machine
#   test.sh quick    only the suites that say most about a change to the header
set -euo pipefail
cd "$(dirname "$0")/.."

# build FOLDER TARGET [OPTION...]
build() {
    cmake -S . -B "$1" -DPMC_BUILD_TESTS=ON -DPMC_WERROR=ON "${@:3}" >/dev/null
    cmake --build "$1" --target "$2" --parallel "$(nproc)" >/dev/null
}

# Verbose, so that every skipped test shows its reason.
run_tests() {
    (cd "$1" && ctest --parallel "$(nproc)" --no-tests=error --verbose) |
        grep -Ev '^([0-9]+: (Test command|Working Directory|Test timeout|Environment| [A-Z_]+=|$)|test [0-9]+$|$)'
}

skip_guest() {
    echo "SKIPPED: the suites of the $1 guest, as it could not be made" >&2
    [ "${CI:-}" != true ]
}

case ${1:-all} in
all | native) ;;
quick)
    scripts/install.sh quick
    build build/host quick
    cd build/host && exec ctest --parallel "$(nproc)" --label-regex quick --output-on-failure
    ;;
*)
    echo "usage: test.sh [native|quick]" >&2
    exit 2
    ;;
esac

scripts/install.sh tests
has_x86_guest=OFF
if [ "${1:-}" != native ]; then
    if scripts/guest-x86.sh >/dev/null; then has_x86_guest=ON; else skip_guest x86-64; fi
fi
build build/host all -DPMC_X86_GUEST=$has_x86_guest
run_tests build/host
[ "${1:-}" != native ] || exit 0
scripts/lint.sh

if scripts/guest-arm64.sh >/dev/null; then
    build build/guest all -DCMAKE_TOOLCHAIN_FILE="$PWD/cmake/guest-toolchain.cmake"
    run_tests build/guest
else
    skip_guest arm64
fi
