#define _GNU_SOURCE
#include "known_work.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static pthread_t pest;
static atomic_bool pest_must_stop;

uint64_t slack(uint64_t pairs, uint64_t instructions)
{
    bool is_x86 = strcmp(PMCI_ARCH_CLOCKSOURCE, "tsc") == 0;

    return 8 * pairs + (is_x86 ? 10 + instructions / 2000 : 0);
}

void require_pmu(void)
{
    struct pmc_counters set;

    if (pmc_counters_open(&set, "instructions,cycles", 0) < 0) {
        cr_assert_null(getenv("PMC_TEST_EXPECT"), "%s", pmc_counters_error(&set));
        cr_skip_test("%.*s", (int)strcspn(pmc_counters_error(&set), ",;"),
                     pmc_counters_error(&set));
    }
    pmc_counters_close(&set);
    if (PMCI_ARCH_SPIN_LENGTH == 0)
        cr_skip_test("this architecture has no loop of known length");
}

bool expects_user_reads(void)
{
    const char *expected = getenv("PMC_TEST_EXPECT");

    return expected ? strcmp(expected, "user") == 0 : strcmp(PMCI_ARCH_CLOCKSOURCE, "tsc") == 0;
}

static void *pester(void *unused)
{
    prctl(PR_SET_TIMERSLACK, 1);
    for (useconds_t i = 0; !pest_must_stop; i++)
        usleep(100 + i % 37);
    return unused;
}

void start_pest(void)
{
    cpu_set_t here;

    CPU_ZERO(&here);
    CPU_SET((size_t)sched_getcpu(), &here);
    cr_assert_eq(sched_setaffinity(0, sizeof here, &here), 0);
    cr_assert_eq(pthread_create(&pest, NULL, pester, NULL), 0);
}

long stop_pest(void)
{
    struct rusage usage;

    pest_must_stop = true;
    pthread_join(pest, NULL);
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

void crowd_the_pmu(void)
{
    static struct pmc_counters others[12];

    for (size_t i = 0; i < LENGTH(others); i++)
        cr_assert_eq(pmc_counters_open(&others[i], "cycles", 0), 0);
}
