#!/bin/bash
# Builds the `pmc` command and the zlib example, and measures the example on the given files, or on
# pmc's own header.
set -euo pipefail
top=$(dirname "$0")/..
build=$top/build/demo

"$top/scripts/install.sh" demo
cmake -S "$top" -B "$build" -DPMC_BUILD_TOOLS=ON -DPMC_BUILD_EXAMPLES=ON >/dev/null
cmake --build "$build" --parallel "$(nproc)" >/dev/null
[ $# -gt 0 ] || set -- "$top/include/pmc.h"
exec "$build/bin/pmc" run -- "$build/examples/compress" "$@"
