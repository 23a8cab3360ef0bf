#!/bin/bash
# Installs what pmc needs, and names the place and the cache key of its build.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The simulator links Valgrind's core, so it works only with the Valgrind that it was built with.
ingredients() {
    find CMakeLists.txt cmake include tools scripts/action/build.sh -type f -print0 |
        LC_ALL=C sort -z | xargs -0 sha256sum
    cat /etc/os-release
    uname -m
    valgrind --version
}

scripts/install.sh ci
key=$(ingredients | sha256sum)
echo "key=pmc-${key%% *}" >>"$GITHUB_OUTPUT"
echo "prefix=$RUNNER_TEMP/pmc" >>"$GITHUB_OUTPUT"
echo "$RUNNER_TEMP/pmc/bin" >>"$GITHUB_PATH"
