#!/bin/bash
# Runs every case at its usual size times each factor. With "1 10", it shows how time and memory grow.
#
#   run.sh STRESS_PROGRAM FACTOR...
set -euo pipefail

"$1" | while read -r name size; do
    events="time"
    # Four events, and descriptors to leak, where those matter.
    [[ $name = *threads || $name = forks ]] && events=time,page-faults,minor-faults,task-clock
    for factor in "${@:2}"; do
        printf '%-15s %10d: ' "$name" $((size * factor))
        PMC_EVENTS=$events "$1" "$name" $((size * factor))
    done
done
