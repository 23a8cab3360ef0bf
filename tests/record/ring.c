/* The reader of the kernel's ring, on a ring of the test's own. */
#include "../../tools/pmc/sampling/ring.h"
#include "support/check.h"

enum {
    SIZE = 256
};

static struct {
    struct perf_event_mmap_page control;
    unsigned char data[SIZE];
} ring = {.control = {.data_offset = sizeof ring.control, .data_size = SIZE}};

static uint32_t written, taken;

static void write_record(uint16_t size)
{
    unsigned char record[SIZE];

    for (size_t i = 0; i < size; i++)
        record[i] = (unsigned char)(written + i);
    memcpy(record, &(struct perf_event_header){.type = written++, .size = size}, 8);
    for (size_t i = 0; i < size; i++)
        ring.data[ring.control.data_head++ % SIZE] = record[i];
}

static void check_record(const struct perf_event_header *record, void *unused)
{
    (void)unused;
    cr_assert_eq(record->type, taken);
    for (size_t i = sizeof *record; i < record->size; i++)
        cr_assert_eq(((const unsigned char *)record)[i], (unsigned char)(taken + i));
    taken++;
}

Test(ring, gives_every_record_whole_wherever_it_wraps)
{
    ring.control.data_head = ring.control.data_tail = (uint64_t)-4096; /* this wraps too */
    for (int round = 0; round < 500; round++) {
        for (uint64_t room = SIZE; room > 0 && next_random() % 4;) {
            uint16_t size = (uint16_t)(8 + next_random() % (room / 8) * 8);

            write_record(size);
            room -= size;
        }
        ring_drain(&ring.control, check_record, NULL);
        cr_assert_eq(taken, written);
        cr_assert_eq(ring.control.data_tail, ring.control.data_head);
    }
    cr_expect_gt(taken, 500);
}

Test(ring, does_not_hang_on_a_record_of_no_size)
{
    write_record(16);
    memset(ring.data + 16, 0, 8);
    ring.control.data_head += 8;
    ring_drain(&ring.control, check_record, NULL);
    expect_equal(taken, 1);
    expect_equal(ring.control.data_tail, 24);
}
