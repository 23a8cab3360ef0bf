#!/bin/bash
# Stands in for gh. The comments of pull request 7 are in the file $COMMENTS, and come one to a page.
set -euo pipefail
[ "$GH_TOKEN" = the-token ]
issues=repos/owner/project/issues
body=${*: -1}

# change FILTER [OPTION...]
change() {
    [ -z "${IS_FORK:-}" ]
    jq --rawfile body "${body#body=@}" "${@:2}" "$1" "$COMMENTS" >"$COMMENTS.new"
    mv "$COMMENTS.new" "$COMMENTS"
}

# shellcheck disable=SC2016
case $* in
"api --paginate $issues/7/comments") jq '[], (.[] | [.])' "$COMMENTS" ;;
"api --silent --method POST $issues/7/comments --field body=@"*)
    change '. + [{id: length, user: {login: "github-actions[bot]"}, $body}]'
    ;;
"api --silent --method PATCH $issues/comments/"*) change '.[$id].body = $body' --argjson id "${5##*/}" ;;
*) exit 1 ;;
esac
