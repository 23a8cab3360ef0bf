/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The little that must be known of an x86-64 instruction, and that Valgrind's IR does not tell. */
#include "vpmu.h"

static Bool is_prefix(UChar byte)
{
    return (byte & 0xf0) == 0x40 || (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 ||
           byte == 0xf0 || byte == 0xf2 || byte == 0xf3;
}

static enum trace_kind branch_kind(const UChar *opcode)
{
    switch (opcode[0]) {
    case 0x70 ... 0x7f: /* jcc */
    case 0xe0 ... 0xe3: /* loop, jrcxz */
        return TRACE_CONDITIONAL;
    case 0x0f:
        return (opcode[1] & 0xf0) == 0x80 ? TRACE_CONDITIONAL : TRACE_NOTHING;
    case 0xc2: /* ret */
    case 0xc3:
    case 0xe8: /* call */
    case 0xe9: /* jmp */
    case 0xeb:
        return TRACE_CERTAIN;
    case 0xff: /* call and jmp are operations 2 to 5 */
        return (UInt)(opcode[1] >> 3 & 7) - 2 < 4 ? TRACE_INDIRECT : TRACE_NOTHING;
    default:
        return TRACE_NOTHING;
    }
}

/* The x87's arithmetic, its functions, and its load of 80 bits. */
static Bool uses_long_double(const UChar *opcode)
{
    return (opcode[0] & 0xf9) == 0xd8 || (opcode[0] == 0xd9 && opcode[1] >= 0xf0) ||
           (opcode[0] == 0xdb && opcode[1] < 0xc0 && (opcode[1] >> 3 & 7) == 5);
}

/* Of opcode 0f ae, plain or with a short VEX prefix, on memory. */
static Bool is_state_operation(const UChar *opcode, UInt operation)
{
    const UChar *rest = opcode[0] == 0x0f ? opcode + 1 : opcode[0] == 0xc5 ? opcode + 2 : NULL;

    return rest && rest[0] == 0xae && rest[1] < 0xc0 && (rest[1] >> 3 & 7) == operation;
}

/* Reads no byte that Valgrind has not read before it. */
struct instruction decode(Addr address)
{
    const UChar *start = (const UChar *)address;
    const UChar *opcode = start;
    Bool has_rep = False;

    for (; opcode < start + 14 && is_prefix(*opcode); opcode++)
        has_rep |= *opcode == 0xf2 || *opcode == 0xf3;
    return (struct instruction){
        .branch = branch_kind(opcode),
        .is_string = *opcode >= 0xa4 && *opcode <= 0xaf,
        /* bt, bts, btr and btc on registers. */
        .has_false_accesses = opcode[0] == 0x0f && (opcode[1] & 0xe7) == 0xa3 && opcode[2] >= 0xc0,
        .repeats = has_rep && *opcode >= 0xa4 && *opcode <= 0xaf,
        .is_rdpmc = start[0] == 0x0f && start[1] == 0x33,
        .uses_long_double = uses_long_double(opcode),
        .loads_float_modes = is_state_operation(opcode, 2),
        .saves_float_modes = is_state_operation(opcode, 3),
        .saves_x87_status = (opcode[0] == 0xdf && opcode[1] == 0xe0) ||
                            (opcode[0] == 0xdd && opcode[1] < 0xc0 && (opcode[1] >> 3 & 7) == 7),
        .is_ud2 = opcode[0] == 0x0f && opcode[1] == 0x0b,
        /* The EVEX prefix, or the VEX-coded operations on mask registers. */
        .is_avx512 = opcode[0] == 0x62 || (opcode[0] == 0xc5 && ((opcode[2] & 0xf4) == 0x90 ||
                                                                 (opcode[2] & 0xf0) == 0x40)),
    };
}
