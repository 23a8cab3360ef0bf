#!/bin/bash
# Checks that the manual and the schema list the kinds of problem just as the header's table does.
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
cd "$top"

sed -nE 's/^ *ROW\(PMCI_[A-Z_]+, "([a-z-]+)", ([A-Z_]+)\).*/\1 \2/p' \
    include/pmc_impl/tree/problem_kinds.h | tr A-Z_ 'a-z ' >"$work/table"
[ -s "$work/table" ] || fail "the table was not found"

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -nE '/^## Problems/,/^## /s/^\| `([a-z-]+)` \|.*\| ([a-z ]+) \|$/\1 \2/p' docs/reports.md |
    diff "$work/table" - || fail "docs/reports.md differs from the table"
jq -r '.["$defs"].problem.properties.kind.anyOf[1].enum[]' docs/report.schema.json |
    diff <(cut -d' ' -f1 "$work/table") - || fail "the schema differs from the table"
echo "problem kinds: $(wc -l <"$work/table") listed alike"
