#!/bin/bash
# Checks the format and the direction of includes, runs each language's linter, and type-checks with
# clang.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() {
    find include lib examples bench tests tools -name "$1" | sort
}

tidy() {
    xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- "$@" 2>&1 |
        { grep -v 'warnings\? generated' || true; }
}

{ sources '*.[ch]' && sources '*.[ch]pp'; } | xargs clang-format --dry-run --Werror
shellcheck -x -P SCRIPTDIR .ci/run scripts/*.sh scripts/*/*.sh tests/*/*.sh tools/*/*.sh bench/*/*.sh tools/pmc/pmc.bash
scripts/lint-layers.sh
sources '*.py' | xargs /usr/bin/python3 -m flake8 --max-line-length 100
tsc --project tools/pmc/page
# Debian's eslint has its modules where only Debian's own Node looks.
NODE_PATH=/usr/share/nodejs eslint --format unix tools/pmc/page
sources '*.rs' | xargs rustfmt --check
sources '*.rs' | xargs -n1 clippy-driver --edition 2021 -D warnings --emit metadata --out-dir build/lint

# clang-tidy reports clang's own warnings too. The headers of libperf and QEMU are not installed.
flags=(-std=gnu11 -Wall -Wextra -Wconversion -Werror -Iinclude -Itests -DBUILD_FOLDER='"."' -DSOURCE_FOLDER='"."')
read -r valgrind_headers _ <<<"$(pkg-config --cflags-only-I valgrind)"
tool_flags=(-D_GNU_SOURCE -DPMC_HWLOC -DPMC_LIBPFM -Wno-unused-function -isystem "${valgrind_headers#-I}"
    -DVGA_amd64 -DVGO_linux -DVGP_amd64_linux -DVGPV_amd64_linux_vanilla)
of_tools=(-e ^tools -e fuzz/r -e gate/noise.c -e record/names.c)
# Outside the product, the analyser gets a third of its usual budget of paths.
brief=(-Xclang -analyzer-config -Xclang max-nodes=75000)
sources '*.c' | grep -v "${of_tools[@]}" -e ^lib -e libperf.c -e examples/counters.c |
    tidy "${flags[@]}" -isystem "$(pkg-config --variable includedir mpich)" -DPMC_OVERFLOW -DPMC_FUNCTIONS "${brief[@]}"
printf '%s\n' lib/pmc.c examples/counters.c | tidy "${flags[@]}" -DPMCI_DEBUG
sources '*.c' | grep "${of_tools[@]}" | grep -v x86-pmu | tidy "${flags[@]}" "${tool_flags[@]}"
sources '*.cpp' | tidy -std=c++20 -Iinclude "${brief[@]}"
echo "lint: passed"
