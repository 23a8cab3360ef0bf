/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Lays each access's events on its data, and finds how much of a fetched line is used.
 *
 * A line that misses has left the cache since it was last fetched. So the bytes that a thread
 * touches from one miss of a line to the next are those that the first one fetched to some purpose,
 * and evictions need not be followed. */
#include "data.h"

#include <pub_tool_mallocfree.h>

enum {
    GROUP_BITS = 6,
    PART_BITS = 6 /* a line has at most so many parts, of a byte or more each */
};

/* The latest fetch of each of some neighbouring lines. */
struct fetches {
    struct fetches *next; /* the first two fields are the hash table's */
    UWord key;
    struct fetch {
        struct cell *cell; /* that missed; NULL if none has */
        ULong parts;       /* a bit for each that was touched since */
    } of_line[1 << GROUP_BITS];
};

UInt profiles_data;

/* Of each of latest_lines, which data_work_off() keeps in place of translated code. */
static struct fetch *latest_fetches[FILTERED_SETS];

static struct fetch *fetch_of(struct follower *follower, ULong line)
{
    struct fetches *group;

    if (!follower->fetches)
        follower->fetches = VG_(HT_construct)("vpmu.fetches");
    group = VG_(HT_lookup)(follower->fetches, line >> GROUP_BITS);
    if (!group) {
        group = VG_(calloc)("vpmu.fetch", 1, sizeof *group);
        group->key = line >> GROUP_BITS;
        VG_(HT_add_node)(follower->fetches, group);
    }
    return &group->of_line[line % (1 << GROUP_BITS)];
}

static inline void note_use(struct fetch *fetch, Addr first, Addr last)
{
    UInt shift = line_bits > PART_BITS ? line_bits - PART_BITS : 0;
    Addr in_line = (1UL << line_bits) - 1;
    ULong parts = (2ULL << ((last & in_line) >> shift)) - (1ULL << ((first & in_line) >> shift));
    ULong new_parts = parts & ~fetch->parts;

    if (fetch->cell && new_parts)
        fetch->cell->used += (ULong)__builtin_popcountll(new_parts) << shift;
    fetch->parts |= parts;
}

/* The bytes lie in one line. */
static struct fetch *touch(struct core *core, enum trace_kind kind, Addr first, Addr last)
{
    static const UInt misses_of[] = {[L1D] = PMCI_SIM_L1D_MISSES,
                                     [L1I] = PMCI_SIM_L1I_MISSES,
                                     [L2] = PMCI_SIM_L2_MISSES,
                                     [LLC] = PMCI_SIM_LLC_MISSES};
    const ULong entry = first << ADDRESS_SHIFT | (last - first + 1) << SIZE_SHIFT | kind;
    const ULong *misses = &counts[misses_of[profiles_data - 1]];
    ULong before = *misses;
    struct cell *cell = charge_cause(core, &entry, &entry + 1, first);
    struct fetch *fetch = fetch_of(core->follower, first >> line_bits);

    if (*misses != before) {
        *fetch = (struct fetch){cell, 0};
        if (cell)
            cell->fetched += 1UL << line_bits;
    }
    note_use(fetch, first, last);
    return fetch;
}

static ULong set_of(ULong line)
{
    return line & (geometry[L1D].sets - 1) & (FILTERED_SETS - 1);
}

/* What an access has in a further line is no access of its own. */
static void touch_lines(struct core *core, ULong entry)
{
    enum trace_kind kind = kind_of(entry);
    Addr first = entry >> ADDRESS_SHIFT;
    Addr last = first + ((UShort)entry >> SIZE_SHIFT) - 1;

    if (shares_llc)
        keep_coherent(&entry, &entry + 1);
    while (first <= last) {
        Addr last_in_line = VG_MIN(last, first | ((1UL << line_bits) - 1));

        latest_fetches[set_of(first >> line_bits)] = touch(core, kind, first, last_in_line);
        latest_lines[L1D][set_of(first >> line_bits)] = first >> line_bits;
        first = last_in_line + 1;
        kind = TRACE_LANE;
    }
}

ULong *data_work_off(struct core *core, ULong *entry, const ULong *end)
{
    const Bool filters = can_filter(L1D);

    for (; entry < end; entry++) {
        Addr first = *entry >> ADDRESS_SHIFT;
        Addr last = first + ((UShort)*entry >> SIZE_SHIFT) - 1;
        ULong set = set_of(first >> line_bits);

        if (kind_of(*entry) <= TRACE_LANE) {
            if (filters && latest_lines[L1D][set] == last >> line_bits && last >> line_bits)
                note_use(latest_fetches[set], first, last);
            else
                touch_lines(core, *entry);
        } else if (marker_of(*entry) == MARK_CAUSE) {
            core->follower->cause = (struct place *)first;
        } else if (marker_of(*entry)) {
            break;
        } else {
            if (kind_of(*entry) == TRACE_FETCH && last == first) /* a prefetch */
                latest_lines[L1D][set] = 0;
            charge_cause(core, entry, entry + 1, 0);
        }
    }
    return entry;
}
