/* Pairs that are common optimisations, to check the estimate of cycles on. See corpus.h. */
#define _GNU_SOURCE
#include "corpus.h"

#include <math.h>
#include <pthread.h>

enum {
    ITEMS = 1 << 18,
    FEW = 1 << 10
};
static uint32_t *items, *spare;

static void make_items(void)
{
    items = random_words(ITEMS);
    spare = allocate(ITEMS * sizeof *spare);
}

static void make_equal_items(void)
{
    make_items();
    memset(items, 1, ITEMS * sizeof *items);
}

static void make_repeating_items(void)
{
    make_items();
    for (size_t i = 200; i < ITEMS; i++)
        items[i] = items[i - 200];
}

static void make_other_items(void)
{
    random_state = 12345;
    make_items();
}

/* Layout: one field of wide records, or an array of its own. */

enum {
    RECORDS = 1 << 19
};
static uint64_t *fields;

static void make_records(void)
{
    fields = allocate(RECORDS * 128UL);
}

INLINE uint64_t sum_field(size_t words_in_record)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < RECORDS; i++) {
        sum += fields[i * words_in_record];
        PIN(sum);
    }
    return sum;
}

static uint64_t sum_in_records(void)
{
    return sum_field(16);
}

static uint64_t sum_in_array(void)
{
    return sum_field(1);
}

/* A transposition, plain or by tiles. */

enum {
    EDGE = 1024
};
static uint32_t (*image)[EDGE], (*turned)[EDGE];

static void make_images(void)
{
    image = allocate(EDGE * sizeof *image);
    turned = allocate(EDGE * sizeof *turned);
}

INLINE void transpose_tile(size_t top, size_t left, size_t size)
{
    for (size_t row = top; row < top + size; row++) {
        for (size_t column = left; column < left + size; column++) {
            uint32_t pixel = image[row][column];

            PIN(pixel);
            turned[column][row] = pixel;
        }
    }
}

static uint64_t transpose_plainly(void)
{
    transpose_tile(0, 0, EDGE);
    return turned[1][2];
}

static uint64_t transpose_by_tiles(void)
{
    for (size_t tile = 0; tile < EDGE * EDGE / 64; tile++)
        transpose_tile(tile / (EDGE / 8) * 8, tile % (EDGE / 8) * 8, 8);
    return turned[1][2];
}

/* Stores to a table that fits the L2 cache, or to one far larger. */

INLINE uint64_t scatter(size_t words)
{
    for (uint64_t i = 0; i < 400000; i++)
        fields[next_random() & (words - 1)] = i;
    return fields[0];
}

static uint64_t scatter_near(void)
{
    return scatter(16 * KIB);
}

static uint64_t scatter_far(void)
{
    return scatter(RECORDS * 16UL);
}

/* A short copy by `rep movsb`, or a long one. */

INLINE uint64_t copy_by_rep(size_t size)
{
    for (int i = 0; i < 300; i++) {
        void *to = spare;
        const void *from = items;
        size_t left = size;

        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(left) : : "memory");
    }
    return spare[0];
}

static uint64_t copy_little(void)
{
    return copy_by_rep(8 * KIB);
}

static uint64_t copy_much(void)
{
    return copy_by_rep(64 * KIB);
}

/* An interpreter, on a program that repeats or on one that does not. */

static uint64_t interpret(void)
{
    uint64_t value = 1;

    for (size_t i = 0; i < ITEMS; i++) {
        switch (items[i] >> 29) {
        case 0:
            value += i;
            break;
        case 1:
            value ^= value >> 7;
            break;
        case 2:
            value *= 5;
            break;
        case 3:
            spare[value % FEW] = (uint32_t)i;
            break;
        case 4:
            value -= spare[i % FEW];
            break;
        case 5:
            value = ~value;
            break;
        default:
            value++;
        }
    }
    return value;
}

/* A sum in a register, or in memory that each turn has just written. */

static uint64_t sum_in_register(void)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < 4UL * ITEMS; i++) {
        sum = sum * 3 + items[i % FEW];
        PIN(sum);
    }
    return sum;
}

static uint64_t sum_through_vector(void)
{
    volatile double sum = 0;

    for (size_t i = 0; i < 4UL * ITEMS; i++)
        sum = sum + items[i % FEW];
    return (uint64_t)sum;
}

/* Floating point: a quotient or a product, and a square root or none. */

INLINE uint64_t scale(bool divides)
{
    volatile double given = 1.5;
    double factor = given;
    double value = 1;

    for (size_t i = 0; i < 2UL * ITEMS; i++)
        value = (divides ? value / factor : value * (1 / factor)) + 1;
    return (uint64_t)value;
}

static uint64_t scale_by_quotient(void)
{
    return scale(true);
}

static uint64_t scale_by_product(void)
{
    return scale(false);
}

INLINE uint64_t count_near(bool takes_root)
{
    uint64_t count = 0;

    for (size_t i = 0; i < 2UL * ITEMS; i++) {
        double square = items[i % FEW];

        count += takes_root ? sqrt(square) < 30000 : square < 9e8;
        PIN(count);
    }
    return count;
}

static uint64_t near_by_root(void)
{
    return count_near(true);
}

static uint64_t near_by_square(void)
{
    return count_near(false);
}

/* Bits, one at a time or all at once. */

static uint64_t count_bits_by_loop(void)
{
    uint64_t count = 0;

    for (size_t i = 0; i < ITEMS / 2; i++) {
        for (uint32_t word = items[i]; word; word &= word - 1) {
            count++;
            PIN(count);
        }
    }
    return count;
}

static uint64_t count_bits_by_masks(void)
{
    uint64_t count = 0;

    for (size_t i = 0; i < ITEMS / 2; i++) {
        uint32_t word = items[i] - (items[i] >> 1 & 0x55555555);

        word = (word & 0x33333333) + (word >> 2 & 0x33333333);
        count += ((word + (word >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
        PIN(count);
    }
    return count;
}

/* The greatest common divisor, by remainders or by shifts. */

static uint64_t divisors_by_remainders(void)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < 30000; i++) {
        uint32_t a = items[2 * i];

        for (uint32_t b = items[2 * i + 1]; b;) {
            uint32_t rest = a % b;

            a = b;
            b = rest;
        }
        sum += a;
    }
    return sum;
}

static uint64_t divisors_by_shifts(void)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < 30000; i++) {
        uint32_t a = items[2 * i] | 1;

        for (uint32_t b = items[2 * i + 1] | 1; a != b;) {
            uint32_t difference = a > b ? a - b : b - a;

            b = a < b ? a : b;
            a = difference >> __builtin_ctz(difference);
        }
        sum += a;
    }
    return sum;
}

/* Numbers as text, by snprintf or by hand. */

static uint64_t print_by_libc(void)
{
    char digits[16];
    uint64_t length = 0;

    for (size_t i = 0; i < 30000; i++)
        length += (uint64_t)snprintf(digits, sizeof digits, "%u", items[i]);
    return length;
}

static uint64_t print_by_hand(void)
{
    char digits[16];
    uint64_t length = 0;

    for (size_t i = 0; i < 30000; i++) {
        for (uint32_t rest = items[i]; rest; rest /= 10)
            digits[length++ % 16] = (char)('0' + rest % 10);
        PMC_KEEP(&digits[0]);
    }
    return length;
}

/* A spin lock around each update, or around all. */

INLINE uint64_t update(size_t updates_in_lock)
{
    pthread_spinlock_t lock;

    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
    for (size_t i = 0; i < ITEMS; i += updates_in_lock) {
        pthread_spin_lock(&lock);
        for (size_t j = i; j < i + updates_in_lock; j++)
            spare[mix(j) % FEW] += items[j];
        pthread_spin_unlock(&lock);
    }
    return spare[0];
}

static uint64_t lock_each(void)
{
    return update(1);
}

static uint64_t lock_batches(void)
{
    return update(64);
}

/* Small sorts, by insertion or by counting the smaller ones. */

enum {
    GROUP = 16
};

static uint64_t sort_by_insertion(void)
{
    for (size_t i = 0; i < ITEMS / 2; i++) {
        size_t at = i;

        for (; at % GROUP > 0 && spare[at - 1] > items[i]; at--)
            spare[at] = spare[at - 1];
        spare[at] = items[i];
    }
    return spare[0];
}

static uint64_t sort_by_rank(void)
{
    for (size_t i = 0; i < ITEMS / 2; i++) {
        size_t first = i - i % GROUP;
        size_t rank = 0;

        for (size_t other = first; other < first + GROUP; other++) {
            rank += items[other] < items[i];
            PIN(rank);
        }
        spare[first + rank] = items[i];
    }
    return spare[0];
}

/* An array that grows by a few items, with a copy each time, or that doubles. */

INLINE uint64_t grow(bool doubles)
{
    uint32_t *list = NULL;
    size_t room = 0;

    for (size_t count = 0; count < 20000; count++) {
        if (count == room) {
            uint32_t *larger = malloc((room = doubles ? 2 * room + 1 : room + 64) * sizeof *list);

            if (list)
                memcpy(larger, list, count * sizeof *list);
            free(list);
            list = larger;
        }
        list[count] = (uint32_t)mix(mix(mix(count)));
    }
    PMC_KEEP(list);
    free(list);
    return room;
}

static uint64_t grow_by_steps(void)
{
    return grow(false);
}

static uint64_t grow_by_doubling(void)
{
    return grow(true);
}

/* A function that is called, or one that is inlined. */

INLINE uint64_t weigh(uint64_t item)
{
    return item * 3 ^ item >> 5;
}

NOINLINE static uint64_t weigh_by_call(uint64_t item)
{
    PIN(item);
    return weigh(item);
}

INLINE uint64_t weigh_all(bool calls)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < 4UL * ITEMS; i++) {
        uint32_t item = items[i % ITEMS];

        sum += calls ? weigh_by_call(item) : weigh(item);
        PIN(sum);
    }
    return sum;
}

static uint64_t weigh_inline(void)
{
    return weigh_all(false);
}

static uint64_t weigh_by_calls(void)
{
    return weigh_all(true);
}

/* A histogram whose items all fall into one bin, or into many. */

static uint64_t count_in_bins(void)
{
    double *bins = (double *)(void *)spare;

    for (size_t i = 0; i < 2UL * ITEMS; i++)
        bins[items[i % ITEMS] >> 24] += 1;
    return (uint64_t)bins[1];
}

static void make_items_on_moved_heap(void)
{
    static void *spacer;

    PMC_KEEP(spacer = malloc(70000));
    make_items();
}

static const struct pair pairs[] = {
    {"record-layout", {make_records, sum_in_records}, {make_records, sum_in_array}},
    {"transposition", {make_images, transpose_plainly}, {make_images, transpose_by_tiles}},
    {"scattered-stores", {make_records, scatter_near}, {make_records, scatter_far}},
    {"rep-movs", {make_items, copy_little}, {make_items, copy_much}},
    {"interpreter", {make_repeating_items, interpret}, {make_items, interpret}},
    {"through-memory", {make_items, sum_in_register}, {make_items, sum_through_vector}},
    {"reciprocal", {NULL, scale_by_quotient}, {NULL, scale_by_product}},
    {"square-root", {make_items, near_by_root}, {make_items, near_by_square}},
    {"bit-count", {make_items, count_bits_by_loop}, {make_items, count_bits_by_masks}},
    {"divisors", {make_items, divisors_by_remainders}, {make_items, divisors_by_shifts}},
    {"print-numbers", {make_items, print_by_libc}, {make_items, print_by_hand}},
    {"spin-lock", {make_items, lock_each}, {make_items, lock_batches}},
    {"small-sorts", {make_items, sort_by_insertion}, {make_items, sort_by_rank}},
    {"growth", {NULL, grow_by_steps}, {NULL, grow_by_doubling}},
    {"inlining", {make_items, weigh_by_calls}, {make_items, weigh_inline}},
    {"one-bin", {make_items, count_in_bins}, {make_equal_items, count_in_bins}},
    {"neutral-items", {make_items, sort_by_insertion}, {make_other_items, sort_by_insertion}},
    {"neutral-program", {make_items, interpret}, {make_other_items, interpret}},
    {"neutral-heap", {make_items, print_by_libc}, {make_items_on_moved_heap, print_by_libc}},
};

int main(int argc, char **argv)
{
    return run_corpus(pairs, LENGTH(pairs), argc, argv);
}
