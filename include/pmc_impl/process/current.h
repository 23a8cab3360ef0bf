/* What the calling thread's BEGIN and END lead to: its state, or a stand-in. */
#ifndef PMCI_PROCESS_CURRENT_H
#define PMCI_PROCESS_CURRENT_H

#include "../../pmc_arch/tls.h"
#include "../regions/dispatch.h"

struct pmci_stand_in;

typedef void pmci_stand_in_handler(struct pmci_site *site, struct pmci_stand_in *stand_in);

/* For a thread that has no state, or must not use it. It is always busy, which spares the fast path
 * a test for NULL. */
struct pmci_stand_in {
    struct pmci_dispatch dispatch;
    pmci_stand_in_handler *begin, *end;
    unsigned long skipped; /* only in pmci_dormant: regions and pauses that have not ended */
};

#define PMCI_ALWAYS_BUSY 1 /* no call site has this address */
#define PMCI_STAND_IN(begin, end)               \
    {                                           \
        {NULL, PMCI_ALWAYS_BUSY}, begin, end, 0 \
    }

/* These are in lifecycle.h. */
static pmci_stand_in_handler pmci_first_begin, pmci_first_end, pmci_dormant_begin, pmci_dormant_end;

static void pmci_ignore(struct pmci_site *site, struct pmci_stand_in *unused)
{
    (void)site;
    (void)unused;
}

static void pmci_count_interruption(struct pmci_site *site, struct pmci_stand_in *unused)
{
    pmci_ignore(site, unused);
    pmci_count_loss(PMCI_LOST_INSIDE_PMC);
}

static void pmci_drop(struct pmci_site *site, struct pmci_stand_in *unused)
{
    pmci_ignore(site, unused);
    pmci_count_loss(PMCI_LOST_TO_MEMORY);
}

static void pmci_skip_after_end(struct pmci_site *site, struct pmci_stand_in *unused)
{
    pmci_ignore(site, unused);
    pmci_count_loss(PMCI_LOST_AFTER_END);
}

static struct pmci_stand_in pmci_not_set_up = PMCI_STAND_IN(pmci_first_begin, pmci_first_end);
static struct pmci_stand_in pmci_inside_pmc = PMCI_STAND_IN(pmci_count_interruption, pmci_ignore);
static struct pmci_stand_in pmci_out_of_memory = PMCI_STAND_IN(pmci_drop, pmci_ignore);
static struct pmci_stand_in pmci_thread_is_over = PMCI_STAND_IN(pmci_skip_after_end, pmci_ignore);
static struct pmci_stand_in pmci_switched_off = PMCI_STAND_IN(pmci_ignore, pmci_ignore);

/* That of a thread that has met only a library's regions, while nobody asks for them. */
static __thread struct pmci_stand_in pmci_dormant =
    PMCI_STAND_IN(pmci_dormant_begin, pmci_dormant_end);

/* Not static, since pmc_arch/tls.h names it in assembly. */
extern __thread struct pmci_dispatch *pmci_current __attribute__((visibility("hidden")));
__thread struct pmci_dispatch *pmci_current __attribute__((used)) = &pmci_not_set_up.dispatch;

#if PMCI_ARCH_TLS_BY_OFFSET
static intptr_t pmci_current_offset;

/* Before any thread's set-up, so that calibration sees the way that later calls take. */
static void pmci_current_find(void)
{
    PMCI_STORE(pmci_current_offset, pmci_arch_tls_offset());
}

/* Defines an entry point, whose `body` takes its `argument`, pmci_current and the rest. */
#define PMCI_ENTRY(name, type, argument, body, ...)                                        \
    static PMCI_NOINLINE void pmci_slowly_##name(type argument)                            \
    {                                                                                      \
        body(argument, pmci_current, __VA_ARGS__);                                         \
    }                                                                                      \
    PMCI_NOINLINE void name(type argument)                                                 \
    {                                                                                      \
        intptr_t offset = PMCI_LOAD_FENCED(pmci_current_offset);                           \
                                                                                           \
        if (PMCI_UNLIKELY(!offset))                                                        \
            pmci_slowly_##name(argument);                                                  \
        else                                                                               \
            body(argument, (struct pmci_dispatch *)pmci_arch_tls_at(offset), __VA_ARGS__); \
    }
#else
#define pmci_current_find() ((void)0)
#define PMCI_ENTRY(name, type, argument, body, ...)                    \
    PMCI_NOINLINE void name(type argument)                             \
    {                                                                  \
        body(argument, PMCI_ARCH_TLS_LOAD(pmci_current), __VA_ARGS__); \
    }
#endif

/* For a dispatch that is busy. A signal handler that interrupts pmc finds its thread so at its
 * BEGIN, and again at its END. */
PMCI_INLINE void pmci_call_while_busy(struct pmci_site *site, int begins,
                                      struct pmci_dispatch *dispatch)
{
    struct pmci_stand_in *stand_in = (struct pmci_stand_in *)dispatch;

    if (PMCI_LIKELY(dispatch->busy == PMCI_ALWAYS_BUSY))
        (begins ? stand_in->begin : stand_in->end)(site, stand_in);
    else if (begins)
        pmci_count_loss(PMCI_LOST_INSIDE_PMC);
}

static int pmci_awaits_set_up(const struct pmci_dispatch *dispatch)
{
    return dispatch == &pmci_not_set_up.dispatch || dispatch == &pmci_dormant.dispatch;
}

/* NULL for a stand-in. */
static PMCI_NOINLINE struct pmci_thread *pmci_thread_behind(struct pmci_dispatch *dispatch)
{
    return dispatch->busy == PMCI_ALWAYS_BUSY ? NULL : (struct pmci_thread *)(void *)dispatch;
}

static struct pmci_thread *pmci_current_thread(void)
{
    return pmci_thread_behind(pmci_current);
}

static void pmci_make_current(struct pmci_dispatch *dispatch)
{
    PMCI_COMPILER_BARRIER();
    PMCI_STORE(pmci_current, dispatch);
    PMCI_COMPILER_BARRIER();
}

#endif
