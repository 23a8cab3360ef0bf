#!/bin/bash
# What a gate charges for string routines, against what libc's own count.
#
#   charges.sh BUILD_FOLDER
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"

libc=$(getconf GNU_LIBC_VERSION)
grep -q "of $libc\\." "$top/tools/vpmu/string_curves.h" || skip "the charges are not those of $libc"
"$top/bench/gate/strings.sh" "$1" 1 7 20 36 70 131 700 70000
