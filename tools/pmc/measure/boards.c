/* The file in which a run's processes keep their figures: whose pieces it holds, and when they can
 * go. */
#include "internal.h"

#include <sys/resource.h>

enum {
    MOST_ATTEMPTS = 20 /* to read a running process between two ends of threads */
};

#define FILE_SIZE (UINT64_C(1) << 56) /* it is sparse, and offsets are never used again */

struct boards {
    int file;
    struct results *unreported, *reported; /* of the processes that were retired */
};

struct listing {
    struct pmci_piece *pieces; /* by board, and then by address */
    size_t count;
};

struct boards *boards_new(const char *folder, struct results *unreported, struct results *reported)
{
    struct boards *boards = NEW(struct boards, 0);
    struct pmci_shared_file start = {PMCI_PIECE_STEP, FILE_SIZE};
    char *link = path_in(folder, PMCI_SHARED_FILE);
    struct rlimit limit = {0, 0};
    char target[64];

    *boards = (struct boards){pmci_sys_keep_off_streams(memfd_create("pmc", MFD_CLOEXEC)),
                              unreported, reported};
    getrlimit(RLIMIT_FSIZE, &limit);
    start.limit = pmci_min(start.limit, limit.rlim_cur);
    snprintf(target, sizeof target, "/proc/%d/fd/%d", getpid(), boards->file);
    if (boards->file < 0 || start.limit < sizeof start ||
        ftruncate(boards->file, (off_t)start.limit) != 0 ||
        write(boards->file, &start, sizeof start) != sizeof start || symlink(target, link) != 0)
        say("only processes that exit will be reported, as memory cannot be shared with them: %s",
            strerror(errno));
    free(link);
    return boards;
}

void boards_free(struct boards *boards)
{
    close(boards->file);
    results_free(boards->unreported);
    if (boards->reported)
        results_free(boards->reported);
    free(boards);
}

static int piece_order(const void *first, const void *second)
{
    const struct pmci_piece *a = first;
    const struct pmci_piece *b = second;

    return a->board != b->board ? ORDER(a->board, b->board) : ORDER(a->address, b->address);
}

/* What is no piece's start is being made or freed. */
static struct listing list_pieces(int file)
{
    struct listing listing = {0};

    for (off_t at = PMCI_PIECE_STEP; (at = lseek(file, at, SEEK_DATA)) > 0;) {
        struct pmci_piece piece = {0};
        bool is_piece;

        at -= at % PMCI_PIECE_STEP;
        is_piece = pread(file, &piece, sizeof piece, at) == sizeof piece &&
                   piece.offset == (uint64_t)at && piece.size >= PMCI_PIECE_STEP &&
                   piece.size % PMCI_PIECE_STEP == 0 &&
                   piece.size <= (uint64_t)(lseek(file, 0, SEEK_END) - at);
        if (is_piece)
            *APPEND(listing.pieces, listing.count) = piece;
        at += is_piece ? (off_t)piece.size : PMCI_PIECE_STEP;
    }
    if (listing.count > 1)
        qsort(listing.pieces, listing.count, sizeof *listing.pieces, piece_order);
    return listing;
}

/* The pieces of the process whose first one is at `start`. */
static struct listing process_at(struct listing all, size_t start)
{
    struct listing own = {all.pieces + start, 1};

    while (start + own.count < all.count && own.pieces[own.count].board == own.pieces->board)
        own.count++;
    return own;
}

static const void *map_piece(int file, uint64_t offset, uint64_t size)
{
    void *start = mmap(NULL, size, PROT_READ, MAP_SHARED, file, (off_t)offset);

    if (start == MAP_FAILED)
        die("cannot map a process's figures: %s", strerror(errno));
    return start;
}

static struct results *read_pieces(int file, const struct pmci_board *board, struct listing own,
                                   const char **why)
{
    struct piece *pieces = NEW(struct piece, own.count);
    struct results *results;
    size_t count = 0;

    for (const struct pmci_piece *piece = own.pieces; piece < own.pieces + own.count; piece++) {
        if (piece->board == board->piece.offset && piece->offset != piece->board)
            pieces[count++] = (struct piece){piece->address, piece->size,
                                             map_piece(file, piece->offset, piece->size)};
    }
    results = board_read(board, pieces, count, why);
    while (count-- > 0)
        pmci_sys_unmap(pieces[count].start, pieces[count].size);
    free(pieces);
    return results;
}

/* A thread that ends meanwhile would be counted twice, or not at all. */
static struct results *read_running(int file, const struct pmci_board *board, const char **why)
{
    for (int attempt = 1;; attempt++) {
        unsigned long moves = PMCI_RECEIVE(board->moves);
        struct listing all = list_pieces(file);
        struct results *results = read_pieces(file, board, all, why);

        free(all.pieces);
        if (attempt == MOST_ATTEMPTS ||
            (results && moves % 2 == 0 && moves == PMCI_RECEIVE(board->moves)))
            return results;
        if (results)
            results_free(results);
    }
}

/* `own` has its pieces if it has ended, and is NULL if not. Either sum may be NULL. */
static void add_process(int file, uint64_t offset, const struct listing *own,
                        struct results *unreported, struct results *reported)
{
    const struct pmci_board *board = map_piece(file, offset, PMCI_PIECE_STEP);
    struct results *sum = PMCI_RECEIVE(board->piece.has_reported) ? reported : unreported;
    const char *why =
        "its pmc.h lays them out otherwise; rebuild it with the one that came with this command";
    struct results *part = NULL;

    if (sum && board->piece.layout == PMCI_SHARED_LAYOUT)
        part = own ? read_pieces(file, board, *own, &why) : read_running(file, board, &why);
    if (part) {
        results_add(sum, part, NULL);
        results_free(part);
    } else if (sum) {
        results_add_problem(sum, PMCI_LOST_REPORT,
                            interned(text_of("the regions of a process are missing, as it wrote no "
                                             "report, and its figures cannot be read: %s",
                                             why)),
                            1);
    }
    pmci_sys_unmap(board, PMCI_PIECE_STEP);
}

static bool is_board(const struct pmci_piece *piece)
{
    return piece->offset == piece->board;
}

static void retire(struct boards *boards, struct listing own)
{
    add_process(boards->file, own.pieces->board, &own, boards->unreported, boards->reported);
    for (const struct pmci_piece *piece = own.pieces; piece < own.pieces + own.count; piece++)
        fallocate(boards->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)piece->offset,
                  (off_t)piece->size);
}

static int by_offset(const void *offset, const void *piece)
{
    return ORDER(*(const unsigned long long *)offset, ((const struct pmci_piece *)piece)->offset);
}

/* A process may take more pieces until it ends, so they are listed again once that is known. */
void boards_retire(struct boards *boards)
{
    struct listing ended = list_pieces(boards->file);
    struct listing all = {0};
    size_t count = 0;

    for (size_t i = 0; i < ended.count; i++) {
        if (is_board(&ended.pieces[i]) &&
            !pmci_sys_byte_is_locked(boards->file, ended.pieces[i].offset))
            ended.pieces[count++] = ended.pieces[i];
    }
    if (count > 0)
        all = list_pieces(boards->file);
    for (size_t i = 0; i < all.count; i += process_at(all, i).count) {
        if (bsearch(&all.pieces[i].board, ended.pieces, count, sizeof *ended.pieces, by_offset))
            retire(boards, process_at(all, i));
    }
    free(ended.pieces);
    free(all.pieces);
}

void boards_add(struct boards *boards, struct results *results, bool has_all)
{
    struct listing all;

    boards_retire(boards);
    results_add(results, boards->unreported, NULL);
    if (has_all)
        results_add(results, boards->reported, NULL);
    all = list_pieces(boards->file);
    for (size_t i = 0; i < all.count; i++) {
        if (is_board(&all.pieces[i]))
            add_process(boards->file, all.pieces[i].offset, NULL, results,
                        has_all ? results : NULL);
    }
    free(all.pieces);
}
