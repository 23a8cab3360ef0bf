/* The kernel's ring of records. */
#ifndef RING_H
#define RING_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>

static inline void ring_copy(const struct perf_event_mmap_page *ring, uint64_t from, void *out,
                             size_t size)
{
    const char *data = (const char *)ring + ring->data_offset;
    size_t start = (size_t)(from & (ring->data_size - 1));
    size_t before_end = size < ring->data_size - start ? size : (size_t)ring->data_size - start;

    memcpy(out, data + start, before_end);
    memcpy((char *)out + before_end, data, size - before_end);
}

/* Hands over each record in one piece, which lasts until the next, and gives the room back. */
static inline void ring_drain(struct perf_event_mmap_page *ring,
                              void (*take)(const struct perf_event_header *record, void *context),
                              void *context)
{
    static union {
        struct perf_event_header header;
        uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
    } record;
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

    for (uint64_t tail = ring->data_tail; tail != head; tail += record.header.size) {
        ring_copy(ring, tail, &record, sizeof record.header);
        if (record.header.size < sizeof record.header || record.header.size > head - tail)
            break;
        ring_copy(ring, tail, &record, record.header.size);
        take(&record.header, context);
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_SEQ_CST);
}

#endif
