#!/bin/bash
# Builds the zlib example, and runs it on the given files or on pmc's own headers.
set -euo pipefail
top=$(dirname "$0")/..

"$top/scripts/install.sh" demo
cmake -S "$top" -B "$top/build/demo" -DPMC_BUILD_EXAMPLES=ON >/dev/null
cmake --build "$top/build/demo" --target compress >/dev/null
[ $# -gt 0 ] || set -- "$top"/include/*/*.h
exec "$top/build/demo/examples/compress" "$@"
