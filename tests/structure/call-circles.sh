#!/bin/bash
# Fails if files of the command use each other in a circle.
#
#   call-circles.sh OBJECT...
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"

# "USER DEFINER" for each symbol that one object takes from another.
nm --print-file-name --extern-only "$@" | sed 's,^.*\.dir/,,; s,\.o:[0-9a-f]*,,' | awk '
    $2 == "U" { users[$3] = users[$3] " " $1; next }
    { definer[$3] = $1 }
    END {
        for (symbol in definer)
            for (i = split(users[symbol], files, " "); i > 0; i--)
                print files[i], definer[symbol]
    }' | sort -u >"$work/uses"
[ -s "$work/uses" ] || fail "no file was seen to use another"
tsort "$work/uses" >/dev/null || fail "those files use each other in a circle"
echo "call circles: none among $# files"
