#!/bin/bash
# Breaks each guard of the fast paths in a copy of the header, and checks that the scripted suite notices.
set -euo pipefail
source "$(dirname "$0")/../support/script.sh"
cd "$top"

suite_passes() {
    "${CC:-cc}" -O2 -I"$work/include" -Itests tests/scripted/*.c tests/support/{check,fake_kernel,implementation}.c \
        -Wl,--wrap=syscall,--wrap=mmap,--wrap=clock_gettime -lcriterion -ljansson -pthread -o "$work/suite" || exit 1
    "$work/suite" --fail-fast --timeout 60 --filter "*/$1*" >"$work/log" 2>&1
}

expect_caught() {
    local guard=$1 test=$2 file=$3 edit=$4
    cp -r include "$work/"
    sed -i "$edit" "$work/include/$file"
    if cmp -s "include/$file" "$work/include/$file"; then
        fail "the edit that removes $guard no longer applies"
    fi
    if suite_passes "$test" && grep -q 'Passing: 0' "$work/log"; then
        echo "SKIPPED: rdpmc cannot be scripted here"
    elif grep -q 'Failing: 0 | Crashing: 0' "$work/log"; then
        fail "no test notices the loss of $guard"
    else
        echo "caught: the loss of $guard"
    fi
}

expect_caught "the retry" survive_a_page pmc_inline/page.h \
    's/return .*state.word == state;/return 1;/'
expect_caught "a region's retry" keep_their_length_whenever_the pmc_impl/regions/fast_read.h \
    's/return .*state.word == reading->state;/return 1;/'
expect_caught "the test of a region's widths" are_right_when pmc_impl/regions/begin_end_slow.h \
    's/ && !pmci_thread_has_usual_widths(thread)/ \&\& 0/'
expect_caught "the sign extension" extend pmc_impl/counters/read.h \
    's/^    slot->base = /    slot->upper = 0;\n&/'
expect_caught "the test of the capability" check_the_index pmc_inline/page.h \
    's/ || !pmci_page_allows_read(page)//'
expect_caught "the test of the index" fall_back pmc_impl/counters/read.h \
    's/seen.state.field.index == 0/0/; s/!pmci_arch_can_read(.*))/0)/'
expect_caught "the other kinds' counts" on_mixed_cores_add pmc_impl/counters/read.h \
    '/slot->base += page->offset/d'
expect_caught "the counters that every core has" on_mixed_cores_never pmc_arch/x86.h \
    's/if (mixed_cores)/if (0)/'
expect_caught "the fence before the first counter" stand_around pmc_arch/x86.h 's/lfence; rdpmc/rdpmc/'
expect_caught "a report's sequence lock" are_whole pmc_impl/tree/merge.h \
    's/return PMCI_LOAD(node->sequence) == 2 . copy->calls;/return 1;/'
