/* With SLOWER set, each region takes longer in about as many instructions. With PREFETCHES set, the
 * gather takes more instructions and less time. */
#define _GNU_SOURCE
#include <pmc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef SLOWER
#define SLOWER 0
#endif
#ifndef PREFETCHES
#define PREFETCHES 0
#endif

enum {
    SIDE = 1100,
    TURNS = 100000,
    PAGE = 4096,
    TABLE = 1 << 22
};

static volatile int slower = SLOWER;
static uint32_t matrix[SIDE * SIDE];
static uint64_t table[TABLE];

static uint64_t mix(uint64_t value)
{
    value *= 0x9e3779b97f4a7c15;
    return (value ^ value >> 32) * 0xd6e8feb86659fd93 >> 32;
}

static void sum_matrix(size_t outer, size_t inner)
{
    PMC_SCOPE("order");

    for (size_t i = 0; i < SIDE; i++) {
        for (size_t j = 0; j < SIDE; j++)
            PMC_KEEP(matrix[i * outer + j * inner] + 1);
    }
}

static void choose(uint64_t mask)
{
    PMC_SCOPE("branch");

    for (uint64_t i = 0; i < TURNS; i++) {
        if (((mix(i) & mask) ^ i) & 1)
            __asm__ volatile("nop");
    }
}

static void divide(void)
{
    double value = 1;
    PMC_SCOPE("division");

    for (int i = 0; i < TURNS; i++) {
        value = SLOWER ? value / 1.0000001 : value * 1.0000001;
        PMC_KEEP(value);
    }
}

static void count(void)
{
    PMC_SCOPE("lock");

    for (int i = 0; i < TURNS; i++) {
        if (SLOWER)
            __asm__ volatile("lock incq %0" : "+m"(table[0]));
        else
            __asm__ volatile("incq %0" : "+m"(table[0]));
    }
}

static void copy(size_t size)
{
    PMC_SCOPE("rep");

    for (int i = 0; i < 100; i++) {
        void *to = table;
        void *from = matrix;
        size_t left = size;

        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(left) : : "memory");
    }
}

static void call_kernel(int calls)
{
    PMC_SCOPE("syscalls");

    for (int i = 0; i < calls; i++)
        PMC_KEEP(getppid());
    for (int i = 0; i < TURNS; i++)
        PMC_KEEP(i);
}

static void touch(char *memory, size_t step)
{
    PMC_SCOPE("faults");

    for (size_t i = 0; i < TURNS; i++)
        ((volatile char *)memory)[i % 64 * step] = 1;
}

static void gather(void)
{
    PMC_SCOPE("gather");

    for (uint64_t i = 0; i < TURNS; i++) {
        if (PREFETCHES)
            __builtin_prefetch(&table[mix(i + 16) % TABLE]);
        PMC_KEEP(mix(mix(mix(table[mix(i) % TABLE]))));
    }
}

int main(void)
{
    for (size_t i = 0; i < TABLE; i += PAGE / sizeof *table)
        table[i] = 1;
    memset(matrix, 1, sizeof matrix);
    sum_matrix(slower ? 1 : SIDE, slower ? SIDE : 1);
    choose((uint64_t)slower);
    divide();
    count();
    copy(slower ? 4 * PAGE : PAGE);
    call_kernel(slower ? 50 : 1);
    touch(mmap(NULL, 64UL * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
          slower ? PAGE + 64 : 64);
    gather();
    return 0;
}
