/* The threads of one benchmark: each runs its body, and they start each batch together. */
#ifndef PMCI_BENCH_TEAM_H
#define PMCI_BENCH_TEAM_H

#include "../sys/caches.h"

#include <pthread.h>

struct pmci_team {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    unsigned size, waiting;
    unsigned long meetings;
    unsigned long starts; /* of batches, by all threads */
    int has_lost_one;     /* so nobody waits any more */
};

static void pmci_team_start(struct pmci_team *team, unsigned size)
{
    memset(team, 0, sizeof *team);
    team->size = size;
    pthread_mutex_init(&team->mutex, NULL);
    pthread_cond_init(&team->changed, NULL);
}

static void pmci_team_end(struct pmci_team *team)
{
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->mutex);
}

/* Waits for all the others. Returns 0 if one of them will never come. */
static int pmci_team_meet(struct pmci_team *team)
{
    unsigned long meeting;
    int has_met;

    if (team->size == 1)
        return 1;
    pthread_mutex_lock(&team->mutex);
    meeting = team->meetings;
    if (++team->waiting == team->size && !team->has_lost_one) {
        team->waiting = 0;
        team->meetings++;
        pthread_cond_broadcast(&team->changed);
    }
    while (team->meetings == meeting && !team->has_lost_one)
        pthread_cond_wait(&team->changed, &team->mutex);
    has_met = team->meetings != meeting;
    pthread_mutex_unlock(&team->mutex);
    return has_met;
}

/* After a meeting. Waking a thread may take as long as a short batch does. The simulator's
 * threads take turns, and one that yields would miss its own. */
static void pmci_team_await_all_awake(struct pmci_team *team)
{
    unsigned long batch = __atomic_fetch_add(&team->starts, 1, __ATOMIC_SEQ_CST) / team->size;

    while (__atomic_load_n(&team->starts, __ATOMIC_SEQ_CST) / team->size == batch) {
        if (!pmci_sys_is_simulated())
            PMCI_SYSCALL(SYS_sched_yield, 0L);
    }
}

static void pmci_team_leave(struct pmci_team *team)
{
    pthread_mutex_lock(&team->mutex);
    team->has_lost_one = 1;
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->mutex);
}

#ifdef PMC_HWLOC

/* As they were before the first thread was pinned; NULL if that is not known. */
static hwloc_bitmap_t pmci_allowed_cpus, pmci_first_cpu;

static void pmci_pin_first_thread(void)
{
    if (!pmci_topology() || pmci_sys_is_simulated())
        return;
    pmci_allowed_cpus = hwloc_bitmap_alloc();
    pmci_first_cpu = hwloc_bitmap_alloc();
    hwloc_get_cpubind(pmci_topology(), pmci_allowed_cpus, HWLOC_CPUBIND_THREAD);
    pmci_pin_thread();
    hwloc_get_cpubind(pmci_topology(), pmci_first_cpu, HWLOC_CPUBIND_THREAD);
}

/* On a core of its own while there are any; NULL if all are taken. */
static hwloc_obj_t pmci_free_cpu(hwloc_const_bitmap_t taken)
{
    hwloc_obj_t sibling = NULL;

    for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_inside_cpuset_by_type(
                                      pmci_topology(), pmci_allowed_cpus, HWLOC_OBJ_PU, cpu));) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(pmci_topology(), HWLOC_OBJ_CORE, cpu);

        if (!hwloc_bitmap_intersects(taken, (core ? core : cpu)->cpuset))
            return cpu;
        if (!sibling && !hwloc_bitmap_intersects(taken, cpu->cpuset))
            sibling = cpu;
    }
    return sibling;
}

/* The calling thread is the team's `index`th. One for which no CPU is left may run on any. */
static void pmci_pin_further_thread(unsigned index)
{
    hwloc_bitmap_t taken = pmci_first_cpu ? hwloc_bitmap_dup(pmci_first_cpu) : NULL;
    hwloc_obj_t cpu = NULL;

    if (!taken)
        return;
    for (; index > 0 && (cpu = pmci_free_cpu(taken)); index--)
        hwloc_bitmap_or(taken, taken, cpu->cpuset);
    hwloc_set_cpubind(pmci_topology(), cpu ? cpu->cpuset : pmci_allowed_cpus, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(taken);
}

#else

static void pmci_pin_first_thread(void)
{
}

static void pmci_pin_further_thread(unsigned index)
{
    (void)index;
}

#endif

#endif
