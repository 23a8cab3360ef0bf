/* Under `pmc record`, a thread notes when it changes regions, so that the command can give each of
 * the kernel's samples to the region that was open. protocol.h has the format. Only the slow path
 * writes here, and a thread with a trail takes no other. */
#ifndef PMCI_REGIONS_TRAIL_H
#define PMCI_REGIONS_TRAIL_H

#include "settings.h"

PMCI_STATIC_ASSERT(offsetof(struct pmci_trail, tail) == 64 &&
                       offsetof(struct pmci_trail, words) == 128,
                   "the protocol fixes a trail's layout");

enum {
    PMCI_SLEEPS_BETWEEN_BELLS = 200,
    PMCI_MOST_SLEEPS = 50000 /* some seconds */
};

/* Wakes the command. Fails if it has gone. No descriptor is kept, as the program may close them. */
static PMCI_NOINLINE int pmci_trail_ring_bell(uint64_t new_trail)
{
    char path[PMCI_PATH_SIZE];
    int error;
    int bell;

    pmci_run_path(path, PMCI_TRAIL_BELL);
    bell = pmci_sys_open(path, O_WRONLY | O_NONBLOCK);
    if (bell < 0)
        return bell;
    while ((error = pmci_sys_write(bell, (const char *)&new_trail, sizeof new_trail)) == -EAGAIN)
        pmci_sys_sleep_briefly();
    pmci_sys_close(bell);
    return error;
}

static void pmci_trail_close(struct pmci_trail **trail)
{
    if (*trail)
        pmci_sys_unmap(*trail, sizeof **trail);
    *trail = NULL;
}

/* The file is written in full first, or a full disk would raise SIGBUS later. */
static struct pmci_trail *pmci_trail_map(int file)
{
    char *zeros = (char *)pmci_sys_map(sizeof(struct pmci_trail));
    void *trail = MAP_FAILED;

    if (zeros && pmci_sys_write(file, zeros, sizeof(struct pmci_trail)) == 0)
        trail = mmap(NULL, sizeof(struct pmci_trail), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (zeros)
        pmci_sys_unmap(zeros, sizeof(struct pmci_trail));
    return trail == MAP_FAILED ? NULL : (struct pmci_trail *)trail;
}

/* NULL on failure. Its number is the thread's id, and above that what makes it unique. */
static PMCI_NOINLINE struct pmci_trail *pmci_trail_open(void)
{
    uint64_t number = (uint64_t)pmci_sys_thread_id() | pmci_sys_now() << 32;
    struct pmci_trail *trail;
    char path[PMCI_PATH_SIZE];
    char name[48];
    int file;

    (void)snprintf(name, sizeof name, PMCI_TRAIL_FILE, (unsigned long long)number);
    pmci_run_path(path, name);
    file = pmci_sys_open(path, O_RDWR | O_CREAT | O_EXCL);
    if (file < 0)
        return NULL;
    trail = pmci_trail_map(file);
    pmci_sys_close(file);
    if (trail) {
        trail->has_ticks = (unsigned)pmci_sys_ticks_are_steady();
        if (pmci_trail_ring_bell(number) < 0)
            pmci_trail_close(&trail);
    }
    return trail;
}

/* Waits for the command if the ring is full, so that no change is lost. Returns 0 if it has gone,
 * cannot be reached, or takes nothing for too long. */
static int pmci_trail_make_room(struct pmci_trail *trail, unsigned words)
{
    const unsigned half = PMCI_TRAIL_WORDS / 2;

    if (trail->head / half != (trail->head + words) / half)
        pmci_trail_ring_bell(0);
    for (unsigned sleeps = 1; trail->head + words - PMCI_RECEIVE(trail->tail) > PMCI_TRAIL_WORDS;
         sleeps++) {
        if (sleeps == PMCI_MOST_SLEEPS ||
            (sleeps % PMCI_SLEEPS_BETWEEN_BELLS == 0 && pmci_trail_ring_bell(0) < 0))
            return 0;
        pmci_sys_sleep_briefly();
    }
    return 1;
}

PMCI_INLINE unsigned long long *pmci_trail_word(struct pmci_trail *trail, unsigned index)
{
    return &trail->words[(trail->head + index) % PMCI_TRAIL_WORDS];
}

static int pmci_trail_reserve(struct pmci_trail **trail, unsigned words)
{
    if (*trail && !pmci_trail_make_room(*trail, words)) {
        PMCI_PUBLISH((*trail)->is_broken, 1U);
        pmci_trail_close(trail);
    }
    return *trail != NULL;
}

/* `region` is a node's address, or an enum pmci_trail_region. */
static void pmci_trail_note(struct pmci_trail **place, uintptr_t region)
{
    struct pmci_trail *trail = *place;

    if (!pmci_trail_reserve(place, 2))
        return;
    *pmci_trail_word(trail, 0) = trail->has_ticks ? pmci_arch_ticks() : pmci_sys_now();
    *pmci_trail_word(trail, 1) = region;
    PMCI_PUBLISH(trail->head, trail->head + 2);
}

static void pmci_trail_introduce(struct pmci_trail **place, const struct pmci_node *node)
{
    struct pmci_trail *trail = *place;
    size_t length = (size_t)pmci_min(strlen(node->name), PMCI_TRAIL_LONGEST_NAME);
    unsigned words = PMCI_TRAIL_NAME + (unsigned)(length + 7) / 8;

    if (!pmci_trail_reserve(place, words))
        return;
    *pmci_trail_word(trail, 0) = 0;
    *pmci_trail_word(trail, PMCI_TRAIL_REGION) = (uintptr_t)node;
    *pmci_trail_word(trail, PMCI_TRAIL_PARENT) = (uintptr_t)node->parent;
    *pmci_trail_word(trail, PMCI_TRAIL_IS_UNSELECTED) = pmci_state_of(node) == PMCI_NODE_UNSELECTED;
    *pmci_trail_word(trail, PMCI_TRAIL_LENGTH) = length;
    for (size_t at = 0; at < length; at += 8)
        memcpy(pmci_trail_word(trail, PMCI_TRAIL_NAME + (unsigned)at / 8), node->name + at,
               (size_t)pmci_min(length - at, 8));
    PMCI_PUBLISH(trail->head, trail->head + words);
}

#endif
