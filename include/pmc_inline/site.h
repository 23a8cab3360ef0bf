/* What the region macros expand to. */
#ifndef PMCI_SITE_H
#define PMCI_SITE_H

#include "compiler.h"

#define PMCI_UNUSED_SITE 4

/* One use of a macro. It is called through its own pointer, which the loader fills in, so the call
 * costs the same from every module and never runs the dynamic linker. It is known by the hash of
 * its name and not by its address, which the next library loaded may reuse. */
struct pmci_site {
    void (*call)(struct pmci_site *);
    uint64_t hash; /* PMCI_UNUSED_SITE until first used */
    const char *name;
};

PMCI_STATIC_ASSERT(
    sizeof(void *) != 8 || sizeof(struct pmci_site) == 24,
    "a new layout needs new names for the next two, so that old objects do not link");

void pmci_begin(struct pmci_site *site);
void pmci_end(struct pmci_site *site);

/* So that the sites of a pair share a cache line. clang lays them out forwards, gcc backwards. */
#ifdef __clang__
#define PMCI_ALIGNMENT_OF_pmci_begin 64
#define PMCI_ALIGNMENT_OF_pmci_end 32
#else
#define PMCI_ALIGNMENT_OF_pmci_begin 32
#define PMCI_ALIGNMENT_OF_pmci_end 64
#endif

#ifdef PMC_COUNTERS_ONLY
#define PMCI_NEEDS_REGIONS \
    PMCI_STATIC_ASSERT(0, "regions need the whole of pmc; leave PMC_COUNTERS_ONLY out");
#else
#define PMCI_NEEDS_REGIONS
#endif

/* The empty strings make anything but a literal a syntax error. */
#define PMCI_SITE(variable, function, name)                                                     \
    PMCI_NEEDS_REGIONS                                                                          \
    static struct pmci_site variable __attribute__((aligned(PMCI_ALIGNMENT_OF_##function))) = { \
        function, PMCI_UNUSED_SITE, "" name ""}

#define PMCI_CALL_SITE(function, name)        \
    do {                                      \
        PMCI_SITE(pmci_here, function, name); \
        pmci_here.call(&pmci_here);           \
    } while (0)

PMCI_INLINE struct pmci_site *pmci_scope_enter(struct pmci_site *begin, struct pmci_site *end)
{
    begin->call(begin);
    return end;
}

PMCI_INLINE void pmci_scope_leave(struct pmci_site *const *end)
{
    (*end)->call(*end);
}

#define PMCI_SCOPE(name) PMCI_SCOPE_EXPANDED(name, __COUNTER__)
#define PMCI_SCOPE_EXPANDED(name, id) PMCI_SCOPE_NUMBERED(name, id)
#define PMCI_SCOPE_NUMBERED(name, id)                                                            \
    PMCI_SITE(pmci_begin_##id, pmci_begin, name);                                                \
    PMCI_SITE(pmci_end_##id, pmci_end, name);                                                    \
    struct pmci_site *const pmci_scope_##id __attribute__((cleanup(pmci_scope_leave), unused)) = \
        pmci_scope_enter(&pmci_begin_##id, &pmci_end_##id)

#endif
