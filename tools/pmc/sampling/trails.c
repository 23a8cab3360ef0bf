/* Follows the trails in which threads note their regions. protocol.h has the format. */
#include "internal.h"

#include <pmc_impl/counters/clock.h>
#include <search.h>

struct node {
    uint64_t address;
    struct region *step;   /* on its path */
    struct region *region; /* the nearest that PMC_REGIONS selects */
};

struct trail {
    pid_t thread;
    struct pmci_trail *ring;
    void *nodes; /* for tsearch() */
    bool has_started;
    uint64_t current; /* a node's address, or an enum pmci_trail_region */
};

/* A forked child is in its parent's region until it has a trail of its own. */
struct forked_child {
    pid_t thread;
    struct region *region;
};

static struct {
    const char *folder;
    struct results *results;
    int bell;
    struct trail *list;
    size_t count;
    void *forked_children;      /* for tsearch() */
    struct pmci_clock from, to; /* the round lies between these two points */
} trails;

static void take_point(void)
{
    trails.from = trails.to;
    if (pmci_sys_ticks_are_steady())
        pmci_clock_take_point(&trails.to);
    else
        trails.to.ns = pmci_sys_now();
}

int trails_open(const char *folder, struct results *results)
{
    const char *path = path_in(folder, PMCI_TRAIL_BELL);

    trails.folder = folder;
    trails.results = results;
    trails.bell = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    if (trails.bell < 0)
        die("cannot make the pipe %s: %s; set TMPDIR to a local folder", path, strerror(errno));
    take_point();
    return trails.bell;
}

static void note_lost_trail(void)
{
    results_add_problem(trails.results, PMCI_UNTRACED_THREAD,
                        "pmc lost track of a thread's regions, so its later samples are outside "
                        "regions; pmc was held up for seconds, or a process had no free descriptor",
                        1);
}

static void follow(unsigned long long number)
{
    char *name = text_of(PMCI_TRAIL_FILE, number);
    char *path = path_in(trails.folder, name);
    int file = open(path, O_RDWR | O_CLOEXEC);
    void *ring = mmap(NULL, sizeof(struct pmci_trail), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    if (ring == MAP_FAILED)
        note_lost_trail();
    else
        *APPEND(trails.list, trails.count) =
            (struct trail){.thread = (pid_t)(uint32_t)number, .ring = ring};
    if (file >= 0)
        close(file);
    unlink(path);
    free(path);
    free(name);
}

uint64_t trails_start_round(void)
{
    uint64_t numbers[512];
    ssize_t size;

    take_point();
    while ((size = read(trails.bell, numbers, sizeof numbers)) > 0) {
        for (size_t i = 0; i < (size_t)size / sizeof numbers[0]; i++) {
            if (numbers[i] != 0)
                follow(numbers[i]);
        }
    }
    return trails.to.ns;
}

static int by_address(const void *a, const void *b)
{
    return ORDER(((const struct node *)a)->address, ((const struct node *)b)->address);
}

static struct node node_at(const struct trail *trail, uint64_t address)
{
    struct region *root = trails.results->root;
    struct node outside = {address, root, region_child(root, PROCESS_REGION)};
    struct node **found = tfind(&outside, &trail->nodes, by_address);

    return found ? **found : outside;
}

static uint64_t word_at(const struct pmci_trail *ring, unsigned index)
{
    return ring->words[(ring->tail + index) % PMCI_TRAIL_WORDS];
}

/* Returns the entry's length in words. */
static unsigned take_node(struct trail *trail)
{
    const struct pmci_trail *ring = trail->ring;
    unsigned length = (unsigned)pmci_min(word_at(ring, PMCI_TRAIL_LENGTH), PMCI_TRAIL_LONGEST_NAME);
    struct node node = node_at(trail, word_at(ring, PMCI_TRAIL_PARENT));
    uint64_t name[PMCI_TRAIL_LONGEST_NAME / 8 + 1];

    for (unsigned i = 0; i * 8 < length; i++)
        name[i] = word_at(ring, PMCI_TRAIL_NAME + i);
    ((char *)name)[length] = '\0';
    node.address = word_at(ring, PMCI_TRAIL_REGION);
    node.step = region_child(node.step, reported_name(node.step, (char *)name));
    if (!word_at(ring, PMCI_TRAIL_IS_UNSELECTED))
        node.region = region_with_values(node.step, trails.results);
    kept_like(&node, sizeof node, &trail->nodes, by_address);
    return PMCI_TRAIL_NAME + (length + 7) / 8;
}

/* A time in the round, as a trail would note it. */
static uint64_t stamp_of(const struct pmci_trail *ring, uint64_t time)
{
    double share = (double)(int64_t)(time - trails.from.ns) /
                   (double)pmci_max(trails.to.ns - trails.from.ns, 1);

    if (!ring->has_ticks)
        return time;
    return trails.from.tick +
           (uint64_t)(int64_t)(share * (double)(trails.to.tick - trails.from.tick));
}

/* The program can write anything here, so the distance to the head is not trusted. */
static void advance(struct trail *trail, uint64_t time)
{
    struct pmci_trail *ring = trail->ring;
    uint64_t stamp = stamp_of(ring, time);
    unsigned head = PMCI_RECEIVE(ring->head);

    while (head - ring->tail - 1 < PMCI_TRAIL_WORDS && word_at(ring, 0) <= stamp) {
        unsigned words = 2;

        if (word_at(ring, 0) == 0) {
            words = take_node(trail);
        } else {
            trail->current = word_at(ring, PMCI_TRAIL_REGION);
            trail->has_started = true;
        }
        PMCI_PUBLISH(ring->tail, ring->tail + words);
    }
}

static int by_thread(const void *a, const void *b)
{
    return ORDER(((const struct forked_child *)a)->thread,
                 ((const struct forked_child *)b)->thread);
}

static void forget_forked_child(pid_t thread)
{
    struct forked_child key = {thread, NULL};
    struct forked_child **found = tfind(&key, &trails.forked_children, by_thread);
    struct forked_child *forked_child = found ? *found : NULL;

    tdelete(&key, &trails.forked_children, by_thread);
    free(forked_child);
}

/* A thread has a trail for each copy of pmc in its process. */
struct region *trails_region_at(pid_t thread, uint64_t time)
{
    struct region *region = NULL;
    struct forked_child **forked_child;

    for (struct trail *trail = trails.list; trail < trails.list + trails.count; trail++) {
        if (trail->thread != thread)
            continue;
        advance(trail, time);
        if (trail->current == PMCI_TRAIL_INSIDE_PMC)
            return NULL;
        if (trail->has_started && (!region || region_is_process(region)))
            region = node_at(trail, trail->current).region;
    }
    forked_child =
        region ? NULL
               : tfind(&(struct forked_child){thread, NULL}, &trails.forked_children, by_thread);
    if (forked_child)
        return (*forked_child)->region;
    return region ? region : region_child(trails.results->root, PROCESS_REGION);
}

void trails_fork(pid_t parent_thread, pid_t child, uint64_t time)
{
    struct forked_child forked_child = {child, trails_region_at(parent_thread, time)};

    forget_forked_child(child);
    if (forked_child.region)
        kept_like(&forked_child, sizeof forked_child, &trails.forked_children, by_thread);
}

static void drop(size_t index)
{
    if (PMCI_RECEIVE(trails.list[index].ring->is_broken))
        note_lost_trail();
    munmap(trails.list[index].ring, sizeof(struct pmci_trail));
    tdestroy(trails.list[index].nodes, free);
    trails.list[index] = trails.list[--trails.count];
}

/* One that has not started by then belongs to the next program, or thread, with this id. */
void trails_end_thread(pid_t thread, uint64_t time)
{
    forget_forked_child(thread);
    for (size_t i = trails.count; i-- > 0;) {
        if (trails.list[i].thread != thread)
            continue;
        advance(&trails.list[i], time);
        if (trails.list[i].has_started)
            drop(i);
    }
}

void trails_end_round(void)
{
    for (size_t i = trails.count; i-- > 0;) {
        advance(&trails.list[i], trails.to.ns);
        if (PMCI_RECEIVE(trails.list[i].ring->is_broken))
            drop(i);
    }
}

void trails_close(void)
{
    while (trails.count > 0)
        drop(0);
    tdestroy(trails.forked_children, free);
    trails.forked_children = NULL;
    close(trails.bell);
}
