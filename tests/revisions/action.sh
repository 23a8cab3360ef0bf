#!/bin/bash
# Runs action.yml on a shallow checkout of a pull request, with stand-ins for the runner and gh.
# One for cmake installs the build in $1.
set -euo pipefail
source "$(dirname "$0")/project.sh"
/usr/bin/python3 -c 'import yaml' || skip "python3-yaml is missing"

mkdir "$work/bin" "$work/cache"
ln -s "$top/tests/revisions/fake-gh.sh" "$work/bin/gh"
ln -s "$(type -P true)" "$work/bin/apt-get"
ln -s "$(type -P true)" "$work/bin/sudo"
cat >"$work/bin/cmake" <<SCRIPT
#!/bin/sh
[ "\$1" != --install ] || { echo >>"$work/installs" && mkdir "\$4" && cp -a "$1/bin" "$1/libexec" "\$4"; }
SCRIPT
chmod +x "$work/bin/cmake"
export PATH=$work/bin:${PATH#*:} COMMENTS=$work/comments.json RUNNER_TEMP=$work/runner
export GITHUB_EVENT_PATH=$work/event.json GITHUB_STEP_SUMMARY=$work/summary GITHUB_SHA
export GITHUB_REPOSITORY=owner/project GITHUB_WORKFLOW=Performance GITHUB_JOB=gate GITHUB_REF
echo '[]' >"$COMMENTS"

# job STATUS [INPUT=VALUE...] checks out $GITHUB_REF as actions/checkout does.
job() {
    rm -rf "$RUNNER_TEMP" "$work/the-job's-checkout" "$GITHUB_STEP_SUMMARY"
    mkdir "$RUNNER_TEMP"
    git init -q "$work/the-job's-checkout"
    GITHUB_SHA=$(git rev-parse "$GITHUB_REF")
    pushd "$work/the-job's-checkout" >/dev/null
    git remote add origin "file://$work/origin"
    git fetch -q --depth 1 origin "$GITHUB_REF"
    git checkout -q FETCH_HEAD
    check "$1" "$top/tests/revisions/runner.py" "$work/cache" "${@:2}"
    popd >/dev/null
}

merge() {
    GITHUB_REF=refs/pull/7/merge
    git checkout -q --detach main
    git merge -q --no-ff -m Merge topic
    git update-ref $GITHUB_REF HEAD
    git checkout -q topic
}

comments() {
    jq -e "$1" "$COMMENTS" >/dev/null || fail "line ${BASH_LINENO[0]}: not $1 in $(cat "$COMMENTS")"
}

new_project "$work/origin"
sed -i 's/[^ ]*CURDIR[^ ]*/program.c/' Makefile
define PARSE_NAME '"::error::50%"'
commit "Name it"
printf '{"pull_request": {"number": 7, "base": {"sha": "%s"}}}' "$(git rev-parse main)" >"$GITHUB_EVENT_PATH"
git branch topic
define OWN_TURNS 20000 && commit "Let main move on"
git checkout -q topic

echo "a regression fails the job, after the summary, the annotations and the comment"
define PARSE_TURNS 11000 && commit "Slow down" && merge
job 1
grep -q FAILED "$GITHUB_STEP_SUMMARY"
grep -q '^::error .*all/::error::50%25, instructions: ' "$work/out"
comments 'length == 1 and (.[0].body | contains("FAILED"))'
grep -q '^pmc FAILED' <<<"$(sed -n '/^::stop-commands::/,/^::[0-9a-f-]*::$/p' "$work/out")"

echo "the next job takes pmc from the cache, and updates its own comment"
jq '[.[0] | .user.login = "someone", .id = 1]' "$COMMENTS" >"$work/forged" && mv "$work/forged" "$COMMENTS"
commit "Say so" "Pmc-Accept: *50%" && commit "Go on" && merge
job 0
[ "$(wc -l <"$work/installs")" = 1 ] || fail "pmc was built again"
grep -q '^::warning .*accepted by' "$work/out"
comments 'map(.body | contains("FAILED")) == [true, false]'

echo "inputs are not run, and a fork's job goes without its comment"
IS_FORK=1 job 3 "options=-r 1 -e instructions" "command=./program \$(touch $work/ran) ;touch $work/ran"
[ ! -e "$work/ran" ] || fail "an input was run as code"
says "::warning title=pmc::The comment was not written"
job 2 options=--nonsense comment=false
grep -q "CANNOT JUDGE" "$GITHUB_STEP_SUMMARY"

echo "other events"
GITHUB_REF=refs/heads/main
quick=("options=-r 1 -e instructions")
printf '{"before": "%s"}' "$(git rev-parse main^)" >"$GITHUB_EVENT_PATH"
job 1 "${quick[@]}"
printf '{"pull_request": {"base": {"sha": "%s"}}}' "$(git rev-parse main)" >"$GITHUB_EVENT_PATH"
job 3 "${quick[@]}"
says "the base itself is checked out"
echo '{}' >"$GITHUB_EVENT_PATH"
job 1 "${quick[@]}" against=origin/topic

echo "annotations stand on the guilty lines"
jq -r --arg folder build/ -f "$top/scripts/action/annotations.jq" >"$work/out" <<'JSON'
{"obstacles": [], "cautions": [], "findings": [{"path": ["a"], "event": "e", "result": "regression",
  "rule": "e=1%", "old": {"value": 1}, "new": {"value": 2}, "culprits": [
    {"function": "f", "old": 1, "new": 2, "file": "../src/a,b:c.c", "line": 3, "text": "5%\n::x\u202e\u061c"},
    {"function": "outside", "old": 1, "new": 2, "file": "../../x.h", "line": 4},
    {"function": "fell", "old": 2, "new": 1, "file": "y.c", "line": 5},
    {"function": "unplaced", "old": 1, "new": 2}]}]}
JSON
diff "$work/out" - <<<'::error file=src/a%2Cb%3Ac.c,line=3,title=pmc::5%25%0A::x\u202e\u061c%0Aa, e: 1 -> 2, over the limit e=1%25'
expect 0 "$top/scripts/action/shorten.sh" 7 "$work/out"
grep -q "too long" "$work/log"
echo "action: passed"
