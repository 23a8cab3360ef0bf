/* What the region macros expand to. */
#ifndef PMCI_SITE_H
#define PMCI_SITE_H

#include "compiler.h"

/* What a site has for a hash until its first use. */
#define PMCI_UNUSED_SITE 4
#define PMCI_UNUSED_LIBRARY_SITE 16

#ifdef PMC_LIBRARY
#define PMCI_NEW_SITE PMCI_UNUSED_LIBRARY_SITE
#else
#define PMCI_NEW_SITE PMCI_UNUSED_SITE
#endif

/* One use of a macro. It is called through its own pointer, which the loader fills in, so the call
 * costs the same from every module and never runs the dynamic linker. It is known by the hash of
 * its name and not by its address, which the next library loaded may reuse. */
struct pmci_site {
    void (*call)(struct pmci_site *);
    uint64_t hash;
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

#ifdef __cplusplus

/* A static variable in an inline function or a template is one for the whole process, even across
 * plugins that each have their own pmc. This one belongs to its file. */
extern "C++" {
template <class Name, void (*function)(pmci_site *), int alignment>
PMCI_INLINE pmci_site *pmci_site_of()
{
    alignas(alignment) static pmci_site site = {function, PMCI_NEW_SITE, Name::text()};

    return &site;
}
}

/* The local class has a __PRETTY_FUNCTION__ of its own. */
#define PMCI_DECLARE_FUNCTION_NAME(id) \
    static constexpr const char *pmci_function_##id = __extension__ __PRETTY_FUNCTION__;
#define PMCI_FUNCTION_NAME(id) pmci_function_##id

#define PMCI_DECLARE_SITE(id, function, name)                   \
    PMCI_NEEDS_REGIONS                                          \
    struct function##_##id {                                    \
        static constexpr PMCI_UNINSTRUMENTED const char *text() \
        {                                                       \
            return name;                                        \
        }                                                       \
    }
#define PMCI_SITE(id, function) \
    (pmci_site_of<function##_##id, function, PMCI_ALIGNMENT_OF_##function>())

#else

#define PMCI_DECLARE_SITE(id, function, name) \
    PMCI_NEEDS_REGIONS                        \
    static struct pmci_site function##_##id   \
        __attribute__((aligned(PMCI_ALIGNMENT_OF_##function))) = {function, PMCI_NEW_SITE, name}
#define PMCI_SITE(id, function) (&function##_##id)
#define PMCI_DECLARE_FUNCTION_NAME(id)
#define PMCI_FUNCTION_NAME(id) __func__

#endif

/* The empty strings make anything but a literal a syntax error. */
#define PMCI_CALL_SITE(function, name)                              \
    do {                                                            \
        PMCI_DECLARE_SITE(here, function, "" name "");              \
        PMCI_SITE(here, function)->call(PMCI_SITE(here, function)); \
    } while (0)

PMCI_INLINE struct pmci_site *pmci_scope_enter(struct pmci_site *begin, struct pmci_site *end)
{
    begin->call(begin);
    return end;
}

#if defined(__cplusplus) || defined(__clang__) || defined(__EDG__)

PMCI_INLINE void pmci_scope_leave(struct pmci_site *const *end)
{
    (*end)->call(*end);
}

#define PMCI_DECLARE_LEAVE(id)
#define PMCI_LEAVE(id) pmci_scope_leave

#else

/* In C, gcc lets a goto jump past the variable, and still cleans it up. So its value is not used,
 * and the jump makes a stray END. This nested function needs no trampoline. */
#define PMCI_DECLARE_LEAVE(id)                                                                    \
    __extension__ inline PMCI_UNINSTRUMENTED __attribute__((always_inline)) void pmci_leave_##id( \
        struct pmci_site *const *pmci_unused __attribute__((unused)))                             \
    {                                                                                             \
        pmci_end_##id.call(&pmci_end_##id);                                                       \
    }
#define PMCI_LEAVE(id) pmci_leave_##id

#endif

#define PMCI_SCOPE(name) PMCI_SCOPE_EXPANDED("" name "", __COUNTER__)
#define PMCI_SCOPE_FUNCTION() PMCI_SCOPE_FUNCTION_EXPANDED(__COUNTER__)
#define PMCI_SCOPE_FUNCTION_EXPANDED(id) \
    PMCI_DECLARE_FUNCTION_NAME(id) PMCI_SCOPE_NUMBERED(PMCI_FUNCTION_NAME(id), id)
#define PMCI_SCOPE_EXPANDED(name, id) PMCI_SCOPE_NUMBERED(name, id)
#define PMCI_SCOPE_NUMBERED(name, id)                                                          \
    PMCI_DECLARE_SITE(id, pmci_begin, name);                                                   \
    PMCI_DECLARE_SITE(id, pmci_end, name);                                                     \
    PMCI_DECLARE_LEAVE(id)                                                                     \
    struct pmci_site *const pmci_scope_##id __attribute__((cleanup(PMCI_LEAVE(id)), unused)) = \
        pmci_scope_enter(PMCI_SITE(id, pmci_begin), PMCI_SITE(id, pmci_end))

#endif
