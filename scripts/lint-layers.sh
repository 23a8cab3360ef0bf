#!/bin/bash
# Checks that includes run one way: a folder includes only itself and those before it in its list.
# The command gets the header's public API and its folders up to format/, but no later one.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

header=(pmc_impl/{sys,events,counters,tree,format,regions,process,bench,optional})
last_for_command=pmc_impl/format
command=(pmc pmc/{page,results,symbols,sampling,measure,judging,revisions,verbs})
status=0

declare -A rank=([include]=0 [include/pmc_arch]=0 [include/pmc_inline]=0)
for folder in "${header[@]/#/include/}" include/pmc_impl "${command[@]/#/tools/}"; do
    rank[$folder]=${#rank[@]}
done

complain() {
    echo "$*" >&2
    status=1
}

# check FILE INCLUDED
check() {
    local from=${1%/*} to=${2%/*}
    if [[ $1 = include/pmc.h && $2 = include/pmc_impl/all.h ]]; then
        return
    elif [[ ! -v rank[$to] || ${rank[$to]} -gt ${rank[$from]} ]]; then
        complain "$1 includes $2, which is in a later folder"
    elif [[ $1 = tools/* && $2 = include/* && ${rank[$to]} -gt ${rank[include/$last_for_command]} ]]; then
        complain "$1 includes $2, but the command stays within the folders up to $last_for_command"
    elif [[ $2 = */internal.h && $from != "$to" ]]; then
        complain "$1 includes $2, which is only for that folder"
    fi
}

while read -r file; do
    if [[ ! -v rank[${file%/*}] ]]; then
        complain "$file is in a folder that $0 does not list"
        continue
    fi
    while read -r included; do
        check "$file" "$(realpath -m --relative-to . "$included")"
    done < <(sed -nE "s,^ *# *include *\"(.*)\".*,${file%/*}/\1,p; s,^ *# *include *<(pmc.*)>.*,include/\1,p" "$file")
done < <(find include tools/pmc -name '*.[ch]')

if grep -rnE 'define +PMC_(IMPLEMENTATION|BENCH_MAIN)' tools/pmc >&2; then
    complain "the command must not compile the header's regions"
fi
exit $status
