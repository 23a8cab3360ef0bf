#!/bin/bash
# Prints the commit to compare with: the one that $1 names, or else the base of the event's change.
# Fetches what a shallow checkout lacks.
set -euo pipefail

refuse() {
    echo "pmc: $*" >&2
    exit 1
}

# commit_of NAME
commit_of() {
    git rev-parse --quiet --verify --end-of-options "$1^{commit}" && return
    git fetch --quiet --no-tags -- origin "${1#origin/}" ||
        refuse "cannot fetch \"$1\"; check the input \`against\`, or check out with fetch-depth: 0"
    git rev-parse --verify 'FETCH_HEAD^{commit}'
}

# A pull request is checked out merged into its base, which may be newer than the event says.
base_of_event() {
    local name commit
    if [[ ${GITHUB_REF:-} = refs/pull/*/merge && $head = "${GITHUB_SHA:-}" ]]; then
        commit_of HEAD^1
        return
    fi
    name=$(jq -r '.pull_request.base.sha // .merge_group.base_sha // .before // ""' "$GITHUB_EVENT_PATH")
    [[ $name = *[!0]* ]] || refuse "this event has no base; give the input \`against\`"
    commit=$(commit_of "$name")
    git merge-base "$commit" HEAD
}

shopt -s inherit_errexit
head=$(git rev-parse HEAD) || refuse "there is no repository here; run actions/checkout first"

# The trailers are in the change's commits, and the base may have other commits of the submodules.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    git fetch --quiet --no-tags --no-recurse-submodules --unshallow origin "$head" ||
        refuse "cannot fetch the history; check out with fetch-depth: 0"
    git submodule --quiet foreach --recursive 'git fetch --quiet --unshallow 2>/dev/null || true'
fi

if [ -n "$1" ]; then
    commit_of "$1"
    exit
fi
base=$(base_of_event)
[ "$base" != "$head" ] || refuse "the base itself is checked out; use the event pull_request"
echo "$base"
