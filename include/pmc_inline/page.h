/* The page that the kernel shares for each event, and the read of one counter through it.
 *
 * The kernel rewrites the page when it moves the event, and adds to `lock` each time. It does so
 * on this thread's CPU, between two of its instructions, so compiler barriers are order enough.
 * As long as `lock` is unchanged, so is the rest. A slot caches what was decoded from the page.
 *
 * The CPU, though, may read a counter or its ticks before earlier instructions have finished, and
 * start later ones before that read. So every reading stands between two fences. The first keeps
 * the work before it in the count, and the last keeps the work after it out. The first counter is
 * read by the very next instruction after a fence: any in between might or might not have retired,
 * and `instructions`, which is read first, would not repeat. Further counters and the ticks need
 * no fence of their own, as only pmc's few instructions can pass them. The END of a region that
 * reads no counter needs no last fence, as later work cannot change the time. */
#ifndef PMCI_PAGE_H
#define PMCI_PAGE_H

#include "../pmc_arch/arch.h"
#include "compiler.h"

#include <stddef.h>

/* The start of struct perf_event_mmap_page, so that no kernel header is needed. */
struct pmci_page {
    uint32_t version, compat_version;
    union {
        uint64_t word; /* both fields in one load */
        struct {
            uint32_t lock, index;
        } field;
    } state;
    uint64_t offset;
    uint64_t time_enabled, time_running;
    uint64_t capabilities;
    uint16_t pmc_width, time_shift;
    uint32_t time_mult;
    uint64_t time_offset, time_zero;
    uint32_t size, reserved;
    uint64_t time_cycles, time_mask;
};

PMCI_STATIC_ASSERT(offsetof(struct pmci_page, state) == 8 &&
                       offsetof(struct pmci_page, capabilities) == 40 &&
                       offsetof(struct pmci_page, time_mult) == 52 &&
                       sizeof(struct pmci_page) == 96,
                   "the kernel fixes the page's layout");

#define PMCI_CAP_DISTINCT_BITS PMCI_FLAG_BIT(1) /* before Linux 3.12 the next two shared a bit */
#define PMCI_CAP_USER_READ PMCI_FLAG_BIT(2)
#define PMCI_CAP_USER_TIME PMCI_FLAG_BIT(3)
#define PMCI_CAP_SHORT_TIME PMCI_FLAG_BIT(5)

/* A state that no page has. */
#define PMCI_STALE UINT64_MAX

/* All that is needed to read one counter. */
struct pmci_slot {
    const volatile struct pmci_page *page;
    uint64_t state; /* the lock and index that the rest was decoded under, or PMCI_STALE */
    uintptr_t selector;
    uint64_t upper;    /* the counter's top bit, and all above it */
    uint64_t base;     /* the page's offset, less `upper` */
    uint64_t self_sum; /* kept here for regions, to save a cache line; see regions/frame.h */
};

/* The page without `volatile`, for a field that is only compared, between two compiler barriers.
 * x86 can then compare it in memory, with no separate load. */
PMCI_INLINE const struct pmci_page *pmci_page_plain(const volatile struct pmci_page *page)
{
    return (const struct pmci_page *)(uintptr_t)page;
}

PMCI_INLINE int pmci_page_allows_read(const volatile struct pmci_page *page)
{
    return (pmci_page_plain(page)->capabilities & PMCI_CAP_USER_READ) != 0;
}

enum pmci_read_position {
    PMCI_FIRST_READ, /* of a reading; it brings the first fence */
    PMCI_LATER_READ
};

/* Flipping the top bit, setting those above it and subtracting all of these extends the sign. */
PMCI_INLINE uint64_t pmci_slot_count(const struct pmci_slot *slot, enum pmci_read_position position)
{
    uint64_t upper = slot->upper;
    uint64_t flipped =
        upper ^ (position == PMCI_LATER_READ ? pmci_arch_read_counter(slot->selector)
                                             : pmci_arch_read_first_counter(slot->selector, 0));

    return (flipped | upper << 1) + slot->base;
}

/* Returns 0 if the page's lock or index has moved since the decoding, or if it forbids the read.
 * The counter is then read only if they moved meanwhile. */
PMCI_INLINE int pmci_slot_read(const struct pmci_slot *slot, enum pmci_read_position position,
                               uint64_t *value)
{
    const volatile struct pmci_page *page = slot->page;
    uint64_t state = slot->state;

    PMCI_COMPILER_BARRIER();
    if (PMCI_UNLIKELY(pmci_page_plain(page)->state.word != state || !pmci_page_allows_read(page)))
        return 0;
    /* A signal handler may decode the slot anew. What is loaded between the barriers is then
     * either of this state, or caught by the last test. */
    PMCI_COMPILER_BARRIER();
    *value = pmci_slot_count(slot, position);
    PMCI_COMPILER_BARRIER();
    return pmci_page_plain(page)->state.word == state;
}

#endif
