/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Spares Valgrind work that the tool does not need. A short run spends most of its time there. */
#include "system.h"

Bool checks_blocks;

/* Valgrind calls this to read debug information. Version 3.19 aborts on some of clang's, and
 * skipping it halves the start-up. */
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allow_file_v, Int descriptor)
{
    (void)address, (void)allow_file_v, (void)descriptor;
    return 0;
}

/* Valgrind checks each block several times for mistakes of its own or of the tool's. That changes
 * nothing in the block, so it is left to those who look for a fault. */
void __wrap_sanityCheckIRSB(const IRSB *block, const HChar *caller, Bool is_flat, IRType word)
{
    if (checks_blocks)
        __real_sanityCheckIRSB(block, caller, is_flat, word);
}
