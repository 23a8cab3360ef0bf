#!/bin/bash
# Times each pair of three corpora on this machine, and scores the estimate of cycles against that,
# beside instructions and gungraun's formula. The machine should be idle.
#
#   accuracy.sh BUILD_FOLDER [ROUNDS]
set -euo pipefail
here=$(realpath "$(dirname "$0")")
build=$(realpath "${1:?usage: accuracy.sh BUILD_FOLDER [ROUNDS]}")
export PMC=$build/bin/pmc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
estimates=(instructions gungraun estimated-cycles)

"$here/builds.sh" .
for corpus in "$build"/bench/{tuning,checking}-pairs "$work/builds"; do
    "$here/score.py" time "$corpus" --rounds "${2:-15}" >native.json
    for event in "${estimates[@]}"; do
        "$here/score.py" count "$corpus" --event "$event" >"$event.json"
    done
    echo "${corpus##*/}"
    "$here/score.py" score native.json "${estimates[@]/%/.json}" --pairs
done
