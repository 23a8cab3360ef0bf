/* Under the `pmc` command, the process's trees are in memory that the two share. This opens and
 * closes its board there. */
#ifndef PMCI_PROCESS_SHARING_H
#define PMCI_PROCESS_SHARING_H

#include "../format/machine.h"
#include "../regions/event_status.h"

static int pmci_board_phase; /* enum pmci_phase */
static long pmci_board_process;

static void pmci_board_fill(struct pmci_board *board)
{
    const char *rank = pmci_rank_text();

    if (rank) {
        pmci_append(board->rank, sizeof board->rank, rank);
        pmci_sys_host(board->host);
    }
    pmci_append(board->compiler, sizeof board->compiler, PMCI_COMPILER);
    pmci_append_libc(board->libc, sizeof board->libc);
    board->generation = PMCI_RECEIVE(pmci_generation);
    board->lists_threads = pmci_settings.threads;
    memcpy(board->list, pmci_settings.events, pmci_settings.event_count * sizeof *board->list);
    PMCI_PUBLISH(board->event_count, pmci_settings.event_count);
}

/* The command frees the memory of a board that is not locked. Where a lock ends with its
 * descriptor, as it may in a sandbox that stands in for Linux, nothing can be shared. */
static struct pmci_piece *pmci_board_map(void)
{
    struct pmci_piece *piece = pmci_shared_map(PMCI_PIECE_STEP);
    int file = piece ? pmci_sys_open(pmci_shared.path, O_RDWR) : -1;

    if (piece && !pmci_sys_byte_is_locked(file, piece->offset)) {
        pmci_shared_free(piece);
        pmci_sys_unmap(piece, PMCI_PIECE_STEP);
        piece = NULL;
    }
    pmci_sys_close(file);
    return piece;
}

/* For before a thread's tree is made. An older command has no such file. */
static PMCI_COLD void pmci_board_open(void)
{
    if (!pmci_settings.reports_to_command)
        return;
    if (pmci_phase_claim(&pmci_board_phase)) {
        struct pmci_piece *piece;

        pmci_run_path(pmci_shared.path, PMCI_SHARED_FILE);
        pmci_board_process = pmci_sys_process_id();
        piece = pmci_board_map();
        if (piece)
            pmci_board_fill((struct pmci_board *)(void *)piece);
        else
            pmci_shared_count_missing(PMCI_NOT_SHARED, 1);
        PMCI_PUBLISH(pmci_shared.board, piece);
        PMCI_PUBLISH(pmci_board_phase, PMCI_SET);
    }
    while (PMCI_RECEIVE(pmci_board_phase) != PMCI_SET)
        pmci_sys_sleep_briefly();
}

/* True in a child that was made without fork()'s handlers. It has none of the trees. */
static int pmci_board_is_parents(void)
{
    return pmci_own_board() && pmci_board_process != pmci_sys_process_id();
}

/* From the start of the final report, the command leaves the process's trees to that. */
static void pmci_board_set_reported(int has_reported)
{
    if (pmci_own_board())
        PMCI_PUBLISH(pmci_own_board()->piece.has_reported, (unsigned long long)has_reported);
}

/* Without a board, the final report is all that the command can get. */
static void pmci_board_note_report(int is_written)
{
    if (PMCI_RECEIVE(pmci_board_phase) == PMCI_SET && !pmci_own_board() &&
        pmci_board_process == pmci_sys_process_id())
        pmci_shared_count_missing(is_written ? PMCI_NOT_SHARED : PMCI_NOT_WRITTEN,
                                  is_written ? -1 : 1);
}

/* For the child of a fork, which gets a board of its own at its first region. */
static void pmci_board_close(void)
{
    struct pmci_board *board = pmci_own_board();

    PMCI_PUBLISH(pmci_shared.board, (struct pmci_piece *)NULL);
    pmci_board_phase = PMCI_UNSET;
    if (board)
        pmci_sys_unmap(board, PMCI_PIECE_STEP);
}

#endif
