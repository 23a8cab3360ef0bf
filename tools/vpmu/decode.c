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

/* From the first byte after the plain prefixes. */
static void find_opcode(struct instruction *instruction, const UChar *at)
{
    instruction->is_vex = at[0] == 0xc4 || at[0] == 0xc5;
    if (instruction->is_vex) {
        instruction->map = at[0] == 0xc5 ? MAP_0F : (enum opcode_map)(at[1] & 3);
        instruction->opcode = at[0] == 0xc5 ? at + 2 : at + 3;
    } else if (at[0] == 0x0f && (at[1] == 0x38 || at[1] == 0x3a)) {
        instruction->map = at[1] == 0x38 ? MAP_0F38 : MAP_0F3A;
        instruction->opcode = at + 2;
    } else {
        instruction->map = at[0] == 0x0f ? MAP_0F : ONE_BYTE;
        instruction->opcode = at[0] == 0x0f ? at + 1 : at;
    }
}

static Bool is_on_memory(const struct instruction *instruction, UChar opcode)
{
    return instruction->map == MAP_0F && instruction->opcode[0] == opcode &&
           instruction->opcode[1] < 0xc0;
}

static struct memory_operand memory_operand(const UChar *modrm, UChar rex)
{
    struct memory_operand operand = {.base = *modrm & 7, .index = NO_REGISTER};
    const UChar *rest = modrm + 1;
    UInt mode = *modrm >> 6;
    Bool has_sib = operand.base == 4;
    Bool has_base;
    Int wide = 0;

    if (has_sib) {
        Int index = (*rest >> 3 & 7) | (rex & 2) << 2;

        operand.index = index == 4 ? NO_REGISTER : index;
        operand.scale = *rest >> 6;
        operand.base = *rest++ & 7;
    }
    has_base = mode != 0 || operand.base != 5;
    operand.base = has_base ? operand.base | (rex & 1) << 3 : NO_REGISTER;
    operand.is_relative = !has_base && !has_sib;
    if (mode == 2 || !has_base)
        __builtin_memcpy(&wide, rest, sizeof wide);
    operand.displacement = mode == 1 ? (Char)*rest : wide;
    return operand;
}

/* Reads no byte that Valgrind has not read before it. */
struct instruction decode(Addr address)
{
    const UChar *start = (const UChar *)address;
    const UChar *at = start;
    struct instruction result = {0};

    for (; at < start + 14 && is_prefix(*at); at++) {
        result.has_rep |= *at == 0xf2 || *at == 0xf3;
        result.rex = (*at & 0xf0) == 0x40 ? *at : 0;
    }
    find_opcode(&result, at);
    result.branch = branch_kind(at);
    result.is_string = *at >= 0xa4 && *at <= 0xaf;
    result.repeats = result.has_rep && result.is_string;
    /* bt, bts, btr and btc on registers. */
    result.has_false_accesses = at[0] == 0x0f && (at[1] & 0xe7) == 0xa3 && at[2] >= 0xc0;
    result.is_rdpmc = start[0] == 0x0f && start[1] == 0x33;
    result.is_ud2 = at[0] == 0x0f && at[1] == 0x0b;
    /* The EVEX prefix, or the VEX-coded operations on mask registers. */
    result.is_avx512 =
        at[0] == 0x62 || (at[0] == 0xc5 && ((at[2] & 0xf4) == 0x90 || (at[2] & 0xf0) == 0x40));
    result.uses_long_double = uses_long_double(at);
    result.loads_float_modes = is_on_memory(&result, 0xae) && operation_of(result.opcode) == 2;
    result.saves_float_modes = is_on_memory(&result, 0xae) && operation_of(result.opcode) == 3;
    result.saves_x87_status = (at[0] == 0xdf && at[1] == 0xe0) ||
                              (at[0] == 0xdd && at[1] < 0xc0 && operation_of(at) == 7);
    result.is_full_fence = at[0] == 0x0f && at[1] == 0xae && at[2] == 0xf0;
    result.is_prefetch = is_on_memory(&result, 0x18) || is_on_memory(&result, 0x0d);
    if (result.is_prefetch)
        result.memory = memory_operand(result.opcode + 1, result.rex);
    return result;
}

/* After a comparison, a second branch or a conditional move may follow the first. */
Bool keeps_flags(const struct instruction *instruction, Addr next_address)
{
    const UChar *next = (const UChar *)next_address;
    Addr in_page = next_address % (1 << PAGE_BITS);

    if (instruction->branch != TRACE_CONDITIONAL)
        return instruction->branch == TRACE_NOTHING;
    if (in_page == 0 || in_page + 3 > 1 << PAGE_BITS)
        return False; /* it may not be there to read */
    next += (next[0] & 0xf0) == 0x40;
    return (next[0] & 0xf0) == 0x70 ||
           (next[0] == 0x0f && ((next[1] & 0xe0) == 0x80 || (next[1] & 0xf0) == 0x40));
}
