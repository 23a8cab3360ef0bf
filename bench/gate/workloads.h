/* Four workloads for the trial of the gate. Each is a file, so that their order can change. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#include <stddef.h>
#include <stdint.h>

/* A regression: with -DGUILTY=name -DNOPS=n, each call of that function runs n more instructions.
 */
#ifdef GUILTY
#define QUOTE(word) QUOTE_EXPANDED(word)
#define QUOTE_EXPANDED(word) #word
#define SUSPECT()                                                      \
    do {                                                               \
        if (__builtin_strcmp(__func__, QUOTE(GUILTY)) == 0)            \
            __asm__ __volatile__(".rept " QUOTE(NOPS) "\nnop\n.endr"); \
    } while (0)
#else
#define SUSPECT() ((void)0)
#endif

uint64_t next_random(void);

/* A word of 3 to 34 letters, on the heap. */
char *new_word(void);

void run_zlib(void);
void run_hash(void);
void run_sort(void);
void run_lines(void);

#endif
