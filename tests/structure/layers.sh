#!/bin/bash
# Checks that lint-layers.sh passes the tree, and refuses each kind of include that it is there for.
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
mkdir "$work/tools"
cp -r "$top/include" "$work"
cp -r "$top/tools/pmc" "$work/tools"
cd "$work"

# refuses FILE LINE MESSAGE
refuses() {
    echo "$2" >"$1"
    expect 1 "$top/scripts/lint-layers.sh" "$work"
    grep -q "$3" log || fail "$2 in $1 gave: $(cat log)"
    rm "$1"
}

expect 0 "$top/scripts/lint-layers.sh" "$work"
refuses include/pmc_impl/tree/new.h '#include "../regions/thread.h"' 'later folder'
refuses tools/pmc/results/new.c '#include "../measure/measure.h"' 'later folder'
refuses tools/pmc/verbs/new.c '#include <pmc_impl/regions/thread.h>' 'stays within'
refuses tools/pmc/verbs/new.c '#include "../measure/internal.h"' 'only for that folder'
refuses tools/pmc/verbs/new.c '#define PMC_IMPLEMENTATION' 'must not compile'
echo "layers: passed"
