#!/bin/bash
# Builds the command, and installs it under $1.
set -euo pipefail
unset CC CFLAGS CPPFLAGS LDFLAGS # the job's are for its own program

folder=$(mktemp -d -p "$RUNNER_TEMP")
cmake -S "$(dirname "$0")/../.." -B "$folder" -DPMC_BUILD_TOOLS=ON
cmake --build "$folder" --parallel "$(nproc)"
cmake --install "$folder" --prefix "$1"
