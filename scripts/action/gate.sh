#!/bin/bash
# Runs the gate, and writes the job summary and the annotations. The gate's status is an output, so
# that the comment can be written before the action fails.
set -euo pipefail
scripts=$(dirname "$0")
verdict=$(mktemp -d -p "$RUNNER_TEMP")

# split ARRAY TEXT takes quotes as a shell does, and expands nothing.
split() {
    xargs -r printf '%s\0' <<<"$2" >"$verdict/words" && mapfile -d '' "$1" <"$verdict/words"
}

gate() {
    local base options command
    split options "$GATE_OPTIONS" && split command "$GATE_COMMAND" || return 2
    base=$("$scripts/base.sh" "$GATE_AGAINST") || return 3
    [ -z "$GATE_BUILD" ] || options+=(--build "$GATE_BUILD")
    pmc gate --against-rev "$base" "${options[@]}" -o "$verdict/verdict.json" \
        -o "$verdict/verdict.md" -- "${command[@]}" </dev/null
}

# What the program prints, and its regions' names, must not be taken for workflow commands.
token=$(cat /proc/sys/kernel/random/uuid)
status=0
echo "::stop-commands::$token"
gate 2>&1 || status=$?
printf '\n::%s::\n' "$token"

if [ -s "$verdict/verdict.json" ]; then
    jq -r --arg folder "$(git rev-parse --show-prefix)" -f "$scripts/annotations.jq" "$verdict/verdict.json"
else
    echo "::error title=pmc::The gate gave no verdict; the lines above say why"
    printf '### pmc CANNOT JUDGE\n\nThe log of the job says why.\n' >"$verdict/verdict.md"
fi
"$scripts/shorten.sh" 1000000 "$verdict/verdict.md" >>"$GITHUB_STEP_SUMMARY"
printf 'status=%s\nverdict=%s\n' "$status" "$verdict" >>"$GITHUB_OUTPUT"
