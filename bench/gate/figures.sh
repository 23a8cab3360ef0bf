# shellcheck shell=bash
# From a verdict in Markdown, leaves its sentences and the table of all figures, in plain columns.
all_figures() {
    awk '/^<details>/ { rows = "" } /^[|]/ { rows = rows $0 "\n"; next } { print } END { printf "%s", rows }' |
        tr -d '|\134' | sed '/^- \|^  - /!s/^ *//'
}
