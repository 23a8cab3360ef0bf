#!/bin/bash
# Prints the whole lines among the first $1 bytes of the file $2, as the service refuses a long text.
set -euo pipefail

if [ "$(wc -c <"$2")" -le "$1" ]; then
    cat "$2"
else
    head -c "$1" "$2" | sed '$d'
    printf '\nThe rest is too long to show here.\n'
fi
