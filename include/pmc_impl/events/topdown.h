/* Intel's topdown events. P-cores keep the shares in one register, which only the kernel can turn
 * into counts, and only in a group that `slots` leads. E-cores have plain events for the four main
 * shares, and none for the slots: those are their cycles times their width. */
#ifndef PMCI_EVENTS_TOPDOWN_H
#define PMCI_EVENTS_TOPDOWN_H

#include "cpu_table.h"

enum {
    PMCI_INTEL_CYCLES = 0x003c,
    PMCI_INTEL_SLOTS = 0x0400,
    PMCI_INTEL_FIRST_SHARE = 0x8000
};

static void pmci_event_mark_topdown(struct pmci_event *event, const struct pmci_cores *cores)
{
    uint64_t config = event->codes[0].config[0];

    if (event->source != PMCI_HARDWARE || cores->vendor != PMCI_INTEL || !(event->kinds & 1) ||
        event->codes[0].type != PMCI_TYPE_RAW)
        return;
    if (config != PMCI_INTEL_SLOTS && (config & ~(uint64_t)0x0f00) != PMCI_INTEL_FIRST_SHARE)
        return;
    event->traits |= config == PMCI_INTEL_SLOTS ? PMCI_TOPDOWN | PMCI_LEADS : PMCI_TOPDOWN;
    event->bundle = PMC_MAX_EVENTS;
}

/* Slots in each cycle of an E-core; 0 if that is not known. */
static unsigned pmci_core_width(unsigned core)
{
    return core == PMCI_GRACEMONT ? 5 : core == PMCI_CRESTMONT ? 6 : core == PMCI_SKYMONT ? 8 : 0;
}

/* Whether a topdown event can be counted on that kind of E-core too. A raw code is the same on
 * every kind, and means something else there. */
static int pmci_topdown_extends_to(const struct pmci_event *event, unsigned kind)
{
    if (event->traits & PMCI_LEADS)
        return pmci_after_name(event->name, "slots") != NULL;
    return event->kinds >> kind & 1 && event->codes[kind].config[0] != event->codes[0].config[0];
}

/* They are one group, so they get the kinds of core that all of them have. */
static void pmci_topdown_choose_kinds(struct pmci_event *events, unsigned size,
                                      const struct pmci_cores *cores)
{
    unsigned kinds = 1;

    for (unsigned kind = 1; kind < cores->count; kind++) {
        int has_all = pmci_core_width(pmci_core_of(cores, kind)) > 0;

        for (unsigned i = 0; i < size; i++)
            has_all &=
                !(events[i].traits & PMCI_TOPDOWN) || pmci_topdown_extends_to(&events[i], kind);
        kinds |= (unsigned)has_all << kind;
    }
    for (struct pmci_event *event = events; event < events + size; event++) {
        if (event->traits & PMCI_TOPDOWN)
            event->kinds = kinds;
        PMCI_EACH_KIND(kind, event->traits & PMCI_LEADS ? kinds & ~1U : 0) {
            event->codes[kind].type = cores->kinds[kind].type;
            event->codes[kind].config[0] = PMCI_INTEL_CYCLES;
            event->codes[kind].factor = pmci_core_width(pmci_core_of(cores, kind));
            event->codes[kind].meaning = "cycles times the core's width";
        }
    }
}

#endif
