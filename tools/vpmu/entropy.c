/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Random numbers that repeat. Each process of the run has a sequence of its own, which takes the
 * place of whatever the kernel gives it. */
#include "system.h"

#include <pub_tool_libcfile.h>
#include <pub_tool_libcproc.h>

enum {
    AUXILIARY_RANDOM = 25, /* AT_RANDOM */
    AUXILIARY_BYTES = 16,
    DEVICE_RANDOM = 1 << 8 | 8,
    DEVICE_URANDOM = 1 << 8 | 9
};

/* SplitMix64's function, of a counter. */
ULong entropy_draw(void)
{
    ULong bits = (((ULong)own_number << 40) + ++self->draws) * 0x9e3779b97f4a7c15ULL;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31;
}

static void fill(Addr start, SizeT size)
{
    for (SizeT done = 0; done < size; done += sizeof(ULong)) {
        ULong bits = entropy_draw();

        VG_(memcpy)((UChar *)start + done, &bits, VG_MIN(sizeof bits, size - done));
    }
}

/* The auxiliary vector follows the environment. */
void entropy_start(void)
{
    const UWord *word = (const UWord *)VG_(client_envp);

    while (*word++)
        continue;
    for (; word[0]; word += 2) {
        if (word[0] == AUXILIARY_RANDOM)
            fill(word[1], AUXILIARY_BYTES);
    }
}

static Bool is_random_device(UWord descriptor)
{
    struct vg_stat status;

    return VG_(fstat)((Int)descriptor, &status) == 0 && VKI_S_ISCHR(status.mode) &&
           (status.rdev == DEVICE_RANDOM || status.rdev == DEVICE_URANDOM);
}

static void fill_vectors(const struct vki_iovec *vector, SizeT size)
{
    for (; size > 0; size -= VG_MIN(size, vector->iov_len), vector++)
        fill((Addr)vector->iov_base, VG_MIN(size, vector->iov_len));
}

void entropy_after(const struct call *call)
{
    Bool is_plain = call->number == __NR_read || call->number == __NR_pread64;
    Bool has_vectors = call->number == __NR_readv || call->number == __NR_preadv;

    if (call->number == __NR_getrandom)
        fill(call->arguments[0], (SizeT)call->result);
    else if (is_plain && is_random_device(call->arguments[0]))
        fill(call->arguments[1], (SizeT)call->result);
    else if (has_vectors && is_random_device(call->arguments[0]))
        fill_vectors((const struct vki_iovec *)call->arguments[1], (SizeT)call->result);
}
