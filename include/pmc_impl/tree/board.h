/* What the command needs, besides its trees, to report on a process that has not done so itself. */
#ifndef PMCI_TREE_BOARD_H
#define PMCI_TREE_BOARD_H

#include "../sys/rank.h"
#include "status.h"
#include "tree.h"

/* What was dropped where no tree could note it. */
enum pmci_loss {
    PMCI_LOST_TO_MEMORY,
    PMCI_LOST_INSIDE_PMC,
    PMCI_LOST_AFTER_END,
    PMCI_LOSSES
};

enum {
    PMCI_BOARD_REASON_SIZE = 320
};

struct pmci_board {
    struct pmci_piece piece;
    unsigned long moves; /* odd while a thread's figures move into the sum of those that ended */
    unsigned long generation; /* a tree of another has been reset */
    unsigned long losses[PMCI_LOSSES];
    int lacks_threads;                               /* one could not share its tree */
    int lists_threads;                               /* as PMC_THREADS */
    char rank[PMCI_RANK_SIZE], host[PMCI_HOST_SIZE]; /* "" if it has no rank */
    char compiler[128], libc[32];
    unsigned event_count;
    struct pmci_status status; /* what its pointers lead to is copied below */
    char reasons[PMC_MAX_EVENTS][PMCI_BOARD_REASON_SIZE];
    struct pmci_event list[PMC_MAX_EVENTS];
};

PMCI_STATIC_ASSERT(sizeof(struct pmci_board) <= PMCI_PIECE_STEP, "it is the least piece");

/* The command reads all these as they are. A change of their meaning needs a new number too. */
PMCI_STATIC_ASSERT(sizeof(void *) != 8 ||
                       (sizeof(struct pmci_board) == 24424 && sizeof(struct pmci_chunk) == 72 &&
                        sizeof(struct pmci_tree_head) == 120 && sizeof(struct pmci_node) == 256 &&
                        sizeof(struct pmci_tally) == 40 && sizeof(struct pmci_tally_extra) == 72),
                   "a new layout needs a new PMCI_SHARED_LAYOUT");

static unsigned long pmci_losses[PMCI_LOSSES];

/* NULL unless the process shares its figures. */
static struct pmci_board *pmci_own_board(void)
{
    return (struct pmci_board *)(void *)PMCI_RECEIVE(pmci_shared.board);
}

static PMCI_COLD void pmci_count_loss(enum pmci_loss loss)
{
    struct pmci_board *board = pmci_own_board();

    PMCI_COUNT(pmci_losses[loss]);
    if (board)
        PMCI_COUNT(board->losses[loss]);
}

#endif
