/* Touches data of each kind, with known numbers of misses. No pass finds a line still in the
 * simulator's L2. The tests find lines by their comments. */
#define _GNU_SOURCE
#include <pmc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum {
    LINE = 64,
    LINES = 32768,
    SIZE = LINES * LINE
};

static _Alignas(LINE) char table[SIZE]; /* is the global */
static char *nodes[2][LINES];

/* Reads the first bytes of each line. */
APART static void skim(const char *data, size_t bytes)
{
    for (size_t at = 0; at < SIZE; at += LINE) {
        for (size_t i = 0; i < bytes; i += sizeof(long))
            PMC_KEEP(*(const volatile long *)(const void *)(data + at + i)); /* skims */
    }
}

APART static void *new_node(void)
{
    void *node = aligned_alloc(LINE, LINE); /* makes a node */

    PMC_KEEP(node);
    return node;
}

APART static void *use_stack(void *unused)
{
    _Alignas(LINE) char local[SIZE];

    PMC_KEEP(&local[0]);
    skim(local, 16);
    return unused;
}

static void use_each_kind(void)
{
    char *block = aligned_alloc(LINE, SIZE); /* is the block */
    char *mapped = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* is mapped */
    void *aligned = NULL;
    pthread_t thread;

    if (posix_memalign(&aligned, LINE, SIZE) != 0) /* is aligned */
        return;
    skim(table, 8);
    skim(block, 64);
    skim(table, 8);
    skim(mapped, 32);
    skim(aligned, 48);
    use_stack(NULL);
    pthread_create(&thread, NULL, use_stack, NULL);
    pthread_join(thread, NULL);
    free(block);
    free(aligned);
}

static void visit(char **list)
{
    skim(table, 8);
    PMC_BEGIN("visit");
    for (size_t i = 0; i < LINES; i++)
        PMC_KEEP(*(volatile char *)list[i]);
    PMC_END("visit");
}

/* The third list gets the memory of the first. */
static void use_nodes(void)
{
    for (size_t i = 0; i < LINES; i++) {
        nodes[0][i] = new_node(); /* starts the first list */
        nodes[1][i] = new_node(); /* starts the second list */
    }
    visit(nodes[0]);
    visit(nodes[1]);
    visit(nodes[1]);
    for (size_t i = 0; i < LINES; i++)
        free(nodes[0][i]);
    for (size_t i = 0; i < LINES; i++)
        nodes[0][i] = new_node(); /* starts the third list */
    for (int pass = 0; pass < 3; pass++)
        visit(nodes[0]);
}

/* Each read has four bytes in each of two lines. */
static void straddle(void)
{
    typedef long __attribute__((aligned(1))) unaligned;

    for (size_t at = LINE - 4; at < SIZE; at += 2UL * LINE)
        PMC_KEEP(*(volatile unaligned *)(void *)(table + at));
}

static void use_in_child(void)
{
    char *block = aligned_alloc(LINE, SIZE); /* is inherited */
    pid_t child = fork();

    skim(block, 8);
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
    free(block);
}

static void reuse_a_large_block(void)
{
    char *block = malloc(100000);

    PMC_KEEP(block);
    free(block);
    block = malloc(100000); /* takes it over */
    for (size_t at = 0; at < 100000; at += 100)
        ((volatile char *)block)[at] = 1;
    free(block);
}

APART static void descend(int depth)
{
    static volatile size_t size = SIZE;

    if (depth == 0)
        PMC_KEEP(memchr(table, 1, size)); /* calls libc */
    else
        descend(depth - 1);
    PMC_KEEP(depth);
}

int main(int argc, char **argv)
{
    const char *task = argc > 1 ? argv[1] : "";

    if (strcmp(task, "kinds") == 0)
        use_each_kind();
    if (strcmp(task, "nodes") == 0)
        use_nodes();
    if (strcmp(task, "straddle") == 0)
        straddle();
    if (strcmp(task, "reuse") == 0)
        reuse_a_large_block();
    if (strcmp(task, "fork") == 0)
        use_in_child();
    for (int left = strcmp(task, "deep") == 0 ? atoi(argv[2]) : 0; left > 0; left--)
        descend(500);
    return 0;
}
