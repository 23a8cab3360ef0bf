/* What counter sets need when they are compiled without regions, under PMC_COUNTERS_ONLY. */
#ifndef PMCI_COUNTERS_STANDALONE_H
#define PMCI_COUNTERS_STANDALONE_H

#include "api.h"

static void pmci_sets_watch_forks(void)
{
    int saved_errno = errno;

    pthread_atfork(pmci_sets_before_fork, pmci_sets_in_parent, pmci_sets_in_child);
    errno = saved_errno;
}

int pmc_counters_open(struct pmc_counters *set, const char *events, unsigned flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, pmci_sets_watch_forks);
    return pmci_counters_open(set, events, flags);
}

#endif
