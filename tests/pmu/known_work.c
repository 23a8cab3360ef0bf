#define _GNU_SOURCE
#include "known_work.h"

#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_t pest;
static atomic_bool pest_must_stop;

static bool is_x86(void)
{
    return strcmp(PMCI_ARCH_CLOCKSOURCE, "tsc") == 0;
}

uint64_t slack(uint64_t pairs, uint64_t instructions)
{
    return 8 * pairs + (is_x86() ? 10 + instructions / 2000 : 0);
}

double known_ipc(void)
{
    if (!getenv("PMC_TEST_EXPECT"))
        cr_skip_test("only an emulated CPU has a known IPC");
    return is_x86() ? 0.5 : 1;
}

char *instructions_and_copies(int copies)
{
    static char list[512];

    snprintf(list, sizeof list, "instructions");
    for (int i = 1; i <= copies; i++) /* r08, r008 and so on */
        snprintf(list + strlen(list), sizeof list - strlen(list), ",r%0*d%s", i, 0,
                 is_x86() ? "c0" : "8");
    return list;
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

    return expected ? strcmp(expected, "user") == 0 : is_x86();
}

static void *pester(void *unused)
{
    prctl(PR_SET_TIMERSLACK, 1);
    for (useconds_t i = 0; !pest_must_stop; i++)
        usleep(100 + i % 37);
    return unused;
}

__attribute__((noinline)) void spend_in_blocks(uint64_t instructions)
{
    for (uint64_t blocks = instructions / BLOCK; blocks > 0; blocks--)
        __asm__ __volatile__(".rept 998\n nop\n .endr");
}

static __attribute__((noinline)) uint64_t least_count(struct pmc_counters *set,
                                                      uint64_t instructions)
{
    uint64_t least = UINT64_MAX;

    PMC_OPAQUE(instructions);
    for (int i = 0; i < 5; i++) {
        struct pmc_reading before;
        struct pmc_reading after;
        uint64_t count;

        pmc_counters_read(set, &before);
        if (instructions)
            spend_in_blocks(instructions);
        pmc_counters_read(set, &after);
        count = delta_of(set, &before, &after).counts[0].value;
        least = count < least ? count : least;
    }
    return least;
}

uint64_t count_blocks(uint64_t instructions)
{
    struct pmc_counters set;
    uint64_t block;
    uint64_t call;

    cr_assert_eq(pmc_counters_open(&set, "instructions", 0), 0);
    block = least_count(&set, UINT64_C(2) * BLOCK) - least_count(&set, BLOCK);
    call = least_count(&set, BLOCK) - least_count(&set, 0) - block;
    pmc_counters_close(&set);
    expect_between(call, 0, 20);
    expect_between(block, BLOCK, BLOCK + 3);
    return instructions / BLOCK * block + call;
}

void stay_on_this_cpu(void)
{
    cpu_set_t here;

    CPU_ZERO(&here);
    CPU_SET((size_t)sched_getcpu(), &here);
    cr_assert_eq(sched_setaffinity(0, sizeof here, &here), 0);
}

void start_pest(void)
{
    stay_on_this_cpu();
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

static int takers[2 * PMC_MAX_EVENTS];
static size_t taker_count;

/* As large a group as opens, less what keeps it from running. Being one group, it takes all the
 * counters in one step. */
static void take_counters(const struct pmci_code *code)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = code->type,
                                   .config = code->config[0],
                                   .pinned = 1,
                                   .disabled = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    int leader = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    size_t first = taker_count;
    uint64_t count;

    cr_assert_geq(leader, 0);
    attr.pinned = attr.disabled = 0;
    for (int member = leader; member >= 0;
         member = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0))
        takers[taker_count++] = member;
    while (!ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) && read(leader, &count, sizeof count) == 0 &&
           taker_count > first + 1)
        close(takers[--taker_count]);
}

void take_the_pmu(void)
{
    struct pmc_counters set;

    stay_on_this_cpu();
    cr_assert_eq(pmc_counters_open(&set, "instructions", PMC_OPEN_DISABLED), 0);
    for (unsigned kind = 0; set.events[0].kinds >> kind; kind++)
        take_counters(&set.events[0].codes[kind]);
    pmc_counters_close(&set);
}

void give_back_the_pmu(void)
{
    while (taker_count > 0)
        close(takers[--taker_count]);
    usleep(1); /* or the other events would wait for the next turn */
}
