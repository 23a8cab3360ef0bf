#!/bin/bash
# Checks real output against the schema, and that files which a release stored still open whole.
# Never change a file in v1/: users have ones like it.
#
#   check.sh BUILD_FOLDER
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
pmc=$1/bin/pmc
python=/usr/bin/python3 # the one that the system's packages are for
cd "$work"
$python -c 'import jsonschema' 2>/dev/null || skip "python3-jsonschema is missing"

# So that a key which the schema lacks is noticed.
sed 's/"properties": {$/"additionalProperties": false, &/' "$top/docs/report.schema.json" >schema

validate() {
    expect "$1" $python -m jsonschema -i "$2" schema
}

# Prints what the first file holds and the second does not.
lost() {
    $python - "$@" <<'PYTHON'
import json
import sys
from typing import Any, Iterator


def leaves(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, (dict, list)):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{path}/{key}")
    else:
        yield f"{path} = {value!r}"


old, new = (set(leaves(json.load(open(name)), "")) for name in sys.argv[1:])
print("\n".join(sorted(old - new)), end="")
PYTHON
}

for stored in "$top"/tests/formats/v1/*.json; do
    validate 0 "$stored"
    for format in table csv markdown folded json; do
        expect 0 "$pmc" report -f $format -o again "$stored"
    done
    [ -z "$(lost "$stored" again)" ] || fail "$stored loses $(lost "$stored" again)"
done
old=$top/tests/formats/v1/baseline.json
sed 's/"total": 100002,/"total": 110002,/' "$old" >slower.json
expect 0 "$pmc" compare "$old" "$old"
expect 1 "$pmc" compare "$old" slower.json
[ -n "$(lost "$old" slower.json)" ] || fail "a changed figure is not noticed"
sed 's/"total": 100002,/"total": null,/' "$old" >damaged.json
validate 1 damaged.json

expect 0 env PMC_THREADS=1 PMC_EVENTS=time,cycles,nonsense PMC_OUTPUT=own.json "$1/tests/scenario" plain
expect 0 "$pmc" run -r 2 -e time,page-faults -o run.json "$1/tests/scenario" plain
expect 0 "$pmc" record -g -e page-faults -o sampled.json "$1/tests/guilty" faults
expect 0 "$1/tests/benchmarks" --filter hundred --max-time 0.01 --output benchmarks.json
expect 0 "$1/tests/features" --filter 'spin*,team' --max-time 0.01 --output variants.json
expect 0 "$pmc" report -o again.json variants.json
facts='[.machine.cache_sizes, (.regions | sort_by(.path)[].benchmark)]'
diff <(jq "$facts" variants.json) <(jq "$facts" again.json) || fail "a report of variants changes"
if has_simulator "$1"; then
    expect 0 "$pmc" gate -r 1 --save baseline.json "$1/tests/guilty" faults
    expect 0 "$pmc" record -e l2-misses,l2-accesses --data -o simulated.json "$1/tests/guilty" faults
fi
rm slower.json damaged.json
for made in *.json; do
    validate 0 "$made"
done
echo "formats: passed"
