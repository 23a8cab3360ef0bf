/* Memory that the `pmc` command shares; see PMCI_SHARED_FILE. No descriptor is kept, as the program
 * may close them. */
#ifndef PMCI_SYS_SHARED_H
#define PMCI_SYS_SHARED_H

#include "files.h"
#include "protocol.h"

/* tree/board.h says when this must change. */
#define PMCI_SHARED_LAYOUT 1

static struct {
    char path[PMCI_PATH_SIZE];
    struct pmci_piece *board; /* NULL unless the process shares its figures */
    uint64_t semaphore_key;   /* see PMCI_MISSING_VARIABLE; 0 if there is none */
} pmci_shared;

static void *pmci_shared_map_at(int file, uint64_t offset, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);

    return memory == MAP_FAILED ? NULL : memory;
}

/* Returns the offset of that many unused bytes, or 0. */
static uint64_t pmci_shared_reserve(int file, size_t size)
{
    struct pmci_shared_file *start =
        (struct pmci_shared_file *)pmci_shared_map_at(file, 0, sizeof *start);
    uint64_t offset;

    if (!start)
        return 0;
    /* Only 64-bit processes come here, and the others have no such addition for a long long. */
    offset = __atomic_fetch_add((unsigned long *)(void *)&start->end, size, __ATOMIC_SEQ_CST);
    offset = offset + size <= start->limit ? offset : 0;
    pmci_sys_unmap(start, sizeof *start);
    return offset;
}

/* A zeroed piece, or NULL. `size` is a multiple of PMCI_PIECE_STEP. The first is the board. A
 * forked child has no other, so it cannot change its parent's figures. */
static PMCI_COLD struct pmci_piece *pmci_shared_map(size_t size)
{
    int file = sizeof(void *) == 8 ? pmci_sys_open(pmci_shared.path, O_RDWR) : -1;
    uint64_t offset = file < 0 ? 0 : pmci_shared_reserve(file, size);
    struct pmci_piece *piece =
        offset ? (struct pmci_piece *)pmci_shared_map_at(file, offset, size) : NULL;

    if (piece) {
        pmci_sys_leave_unlocked(piece, size, PMCI_MADV_REMOVE);
        if (pmci_shared.board)
            PMCI_SYSCALL(SYS_madvise, piece, size, (long)PMCI_MADV_DONTFORK);
        else
            pmci_sys_lock_byte(file, offset);
        piece->size = size;
        piece->board = pmci_shared.board ? pmci_shared.board->offset : offset;
        piece->address = (uintptr_t)piece;
        piece->layout = PMCI_SHARED_LAYOUT;
        PMCI_RELEASE_FENCE();
        PMCI_STORE(piece->offset, offset);
    }
    pmci_sys_close(file);
    return piece;
}

/* Never waits. Where there are no such semaphores, it does nothing. */
static void pmci_shared_count_missing(enum pmci_missing kind, int change)
{
#ifdef SYS_semop
    const short no_wait = 04000;
    short operation[] = {(short)kind, (short)change, no_wait}; /* a struct sembuf */
    long key = (long)pmci_shared.semaphore_key;
    long set = key ? PMCI_SYSCALL(SYS_semget, key, 0L, 0L) : -1;

    if (set >= 0)
        PMCI_SYSCALL(SYS_semop, set, operation, 1L);
#else
    (void)kind, (void)change;
#endif
}

/* The command frees whatever is left when the process has ended. */
static void pmci_shared_free(struct pmci_piece *piece)
{
    size_t size = (size_t)piece->size;

    PMCI_SYSCALL(SYS_munlock, piece, size);
    PMCI_SYSCALL(SYS_madvise, piece, size, (long)PMCI_MADV_REMOVE);
}

#endif
