#!/bin/bash
# Puts the file $1 into a comment on the pull request. The job has one comment for each subject, $2.
set -euo pipefail

number=$(jq -r '.pull_request.number // ""' "$GITHUB_EVENT_PATH")
[ -n "$number" ] || exit 0
issues=repos/$GITHUB_REPOSITORY/issues
key=$(sha256sum <<<"$GITHUB_WORKFLOW $GITHUB_JOB $2")
marker="<!-- pmc ${key:0:16} -->"
body=$1.comment
{ echo "$marker" && "$(dirname "$0")/shorten.sh" 60000 "$1"; } >"$body"

# Anyone can post the marker, so the author counts too. A workflow's own token has no user.
find_comment() {
    local author
    author=$(gh api user --jq .login 2>/dev/null) || author='github-actions[bot]'
    gh api --paginate "$issues/$number/comments" |
        jq -rs --arg author "$author" --arg marker "$marker" \
            'add | map(select(.user.login == $author and (.body | startswith($marker)))) | .[0].id // ""'
}

post() {
    local id
    id=$(find_comment) || return
    if [ -n "$id" ]; then
        gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$body"
    else
        gh api --silent --method POST "$issues/$number/comments" --field "body=@$body"
    fi
}

post || echo "::warning title=pmc::The comment was not written. It needs gh and the permission" \
    "pull-requests: write, which a fork's pull request does not get."
