/* Which thread owns a set. Only that one may read the set's pages: another thread would get its own
 * CPU's counters, and the child of a fork has no such pages. */
#ifndef PMCI_COUNTERS_OWNER_H
#define PMCI_COUNTERS_OWNER_H

#include "../sys/base.h"

enum {
    PMCI_NO_TOKEN = 1
};

__thread uintptr_t pmci_thread_token = PMCI_NO_TOKEN;
static uintptr_t pmci_last_token = PMCI_NO_TOKEN;
static unsigned long pmci_forks; /* raised in each child, which disowns the sets it inherited */
static __thread uintptr_t pmci_token_before_fork;

static void pmci_counters_take_ownership(struct pmc_counters *set)
{
    if (pmci_thread_token == PMCI_NO_TOKEN)
        pmci_thread_token = PMCI_COUNT(pmci_last_token);
    set->owner = pmci_thread_token;
    set->forks = pmci_forks;
}

static int pmci_counters_inherited(const struct pmc_counters *set)
{
    return set->forks != pmci_forks;
}

/* The child may run a signal handler, or another library's fork handler, before it runs pmc's. So
 * the thread owns no set for the length of the fork. */
static void pmci_sets_before_fork(void)
{
    pmci_token_before_fork = pmci_thread_token;
    pmci_thread_token = PMCI_NO_TOKEN;
}

static void pmci_sets_in_parent(void)
{
    pmci_thread_token = pmci_token_before_fork;
}

static void pmci_sets_in_child(void)
{
    pmci_forks++;
    pmci_thread_token = PMCI_NO_TOKEN;
}

#endif
