/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * What each instruction costs, by its opcode. The latencies lie between those of recent cores of
 * AMD and Intel. Valgrind's IR would not do, as it makes dozens of operations of some instructions,
 * and calls of others. */
#include "timing.h"

static const struct opcodes {
    enum opcode_map map;
    UChar first, last;
    struct cost cost;
} rows[] = {
    /* The first that matches counts. */
    {ONE_BYTE, 0x69, 0x69, {3, MULTIPLIER}},
    {ONE_BYTE, 0x6b, 0x6b, {3, MULTIPLIER}},
    {ONE_BYTE, 0xd8, 0xdf, {4, VECTOR_UNIT}}, /* x87 */
    {ONE_BYTE, 0x00, 0xff, {1, INTEGER_UNIT}},

    {MAP_0F, 0x31, 0x31, {30, MICROCODE}},  /* rdtsc */
    {MAP_0F, 0x01, 0x01, {35, MICROCODE}},  /* rdtscp */
    {MAP_0F, 0xa2, 0xa2, {120, MICROCODE}}, /* cpuid */
    {MAP_0F, 0xaf, 0xaf, {3, MULTIPLIER}},
    {MAP_0F, 0xb8, 0xb8, {2, INTEGER_UNIT}}, /* popcnt */
    {MAP_0F, 0xbc, 0xbd, {2, INTEGER_UNIT}}, /* bit scans */
    {MAP_0F, 0xa4, 0xa5, {3, INTEGER_UNIT}}, /* shld */
    {MAP_0F, 0xac, 0xad, {3, INTEGER_UNIT}}, /* shrd */
    {MAP_0F,
     0x90,
     0x9f,
     {2, INTEGER_UNIT}}, /* setcc, with the comparison that Valgrind moves there */
    {MAP_0F, 0x2a, 0x2a, {5, VECTOR_UNIT}}, /* conversions */
    {MAP_0F, 0x2c, 0x2d, {6, VECTOR_UNIT}},
    {MAP_0F, 0x5a, 0x5b, {4, VECTOR_UNIT}},
    {MAP_0F, 0xe6, 0xe6, {4, VECTOR_UNIT}},
    {MAP_0F, 0x2e, 0x2f, {4, VECTOR_UNIT}}, /* comparisons into the flags */
    {MAP_0F, 0x50, 0x50, {3, VECTOR_UNIT}}, /* masks of signs */
    {MAP_0F, 0xd7, 0xd7, {3, VECTOR_UNIT}},
    {MAP_0F, 0x51, 0x51, {18, DIVIDER}}, /* square roots */
    {MAP_0F, 0x5e, 0x5e, {13, DIVIDER}},
    {MAP_0F, 0x52, 0x53, {4, VECTOR_UNIT}}, /* reciprocals */
    {MAP_0F, 0x58, 0x58, {3, VECTOR_UNIT}}, /* sums, products and differences */
    {MAP_0F, 0x59, 0x59, {4, VECTOR_UNIT}},
    {MAP_0F, 0x5c, 0x5c, {3, VECTOR_UNIT}},
    {MAP_0F, 0x5d, 0x5f, {2, VECTOR_UNIT}}, /* least and greatest */
    {MAP_0F, 0xc2, 0xc2, {2, VECTOR_UNIT}},
    {MAP_0F, 0x7c, 0x7d, {6, VECTOR_UNIT}}, /* horizontal sums */
    {MAP_0F, 0xc4, 0xc5, {3, VECTOR_UNIT}}, /* to and from a lane */
    {MAP_0F, 0xd5, 0xd5, {4, VECTOR_UNIT}}, /* products of integers */
    {MAP_0F, 0xe4, 0xe5, {4, VECTOR_UNIT}},
    {MAP_0F, 0xf4, 0xf6, {4, VECTOR_UNIT}},
    {MAP_0F, 0x14, 0x15, {1, VECTOR_UNIT}},
    {MAP_0F, 0x54, 0x6d, {1, VECTOR_UNIT}},
    {MAP_0F, 0x70, 0x76, {1, VECTOR_UNIT}},
    {MAP_0F, 0xc6, 0xc6, {1, VECTOR_UNIT}},
    {MAP_0F, 0xd0, 0xff, {1, VECTOR_UNIT}},
    {MAP_0F, 0x00, 0xff, {1, INTEGER_UNIT}},

    {MAP_0F38, 0xf0, 0xf1, {3, MULTIPLIER}}, /* crc32 */
    {MAP_0F38, 0xf6, 0xf6, {3, MULTIPLIER}}, /* mulx */
    {MAP_0F38, 0xf2, 0xff, {1, INTEGER_UNIT}},
    {MAP_0F38, 0x40, 0x40, {7, VECTOR_UNIT}}, /* products of integers */
    {MAP_0F38, 0x28, 0x28, {4, VECTOR_UNIT}},
    {MAP_0F38, 0x01, 0x07, {3, VECTOR_UNIT}}, /* horizontal sums */
    {MAP_0F38, 0x16, 0x16, {4, VECTOR_UNIT}}, /* permutations across lanes */
    {MAP_0F38, 0x36, 0x36, {4, VECTOR_UNIT}},
    {MAP_0F38, 0x90, 0x93, {6, MICROCODE}},   /* gathers */
    {MAP_0F38, 0x96, 0xbf, {4, VECTOR_UNIT}}, /* fused multiply-add */
    {MAP_0F38, 0xdb, 0xdf, {4, VECTOR_UNIT}}, /* AES */
    {MAP_0F38, 0x00, 0xff, {1, VECTOR_UNIT}},

    {MAP_0F3A, 0xf0, 0xf0, {1, INTEGER_UNIT}}, /* rorx */
    {MAP_0F3A, 0x08, 0x0b, {6, VECTOR_UNIT}},  /* rounding */
    {MAP_0F3A, 0x0c, 0x0f, {1, VECTOR_UNIT}},  /* blends */
    {MAP_0F3A, 0x4a, 0x4c, {1, VECTOR_UNIT}},
    {MAP_0F3A, 0x40, 0x41, {11, VECTOR_UNIT}}, /* dot products */
    {MAP_0F3A, 0x44, 0x44, {4, MULTIPLIER}},   /* pclmulqdq */
    {MAP_0F3A, 0x60, 0x63, {10, DIVIDER}},     /* string comparisons */
    {MAP_0F3A, 0x00, 0xff, {3, VECTOR_UNIT}},
};

/* Those that the opcode alone does not tell apart. No cycles for any other. */
static struct cost special_cost(const struct instruction *instruction)
{
    const UChar *opcode = instruction->opcode;
    Bool is_plain = instruction->map == ONE_BYTE;

    if (is_plain && (opcode[0] & 0xfe) == 0xf6 && operation_of(opcode) >= 4)
        return operation_of(opcode) < 6
                   ? (struct cost){3, MULTIPLIER}
                   : (struct cost){instruction->rex & REX_WIDE ? 13 : 10, DIVIDER};
    if (is_plain && (opcode[0] & 0xf9) == 0xd8 && operation_of(opcode) >= 6)
        return (struct cost){15, DIVIDER};
    if (is_plain && opcode[0] == 0xd9 && opcode[1] >= 0xf0)
        return opcode[1] == 0xfa ? (struct cost){20, DIVIDER} : (struct cost){60, MICROCODE};
    if (is_plain && opcode[0] == 0x90 && instruction->has_rep) /* pause */
        return (struct cost){60, MICROCODE};
    if (instruction->map == MAP_0F38 && opcode[0] == 0xf6 && !instruction->is_vex) /* adcx */
        return (struct cost){1, INTEGER_UNIT};
    return (struct cost){0, INTEGER_UNIT};
}

struct cost cost_of(const struct instruction *instruction)
{
    const struct opcodes *row = rows;
    struct cost special = special_cost(instruction);

    if (special.cycles)
        return special;
    while (row->map != instruction->map || instruction->opcode[0] < row->first ||
           instruction->opcode[0] > row->last)
        row++;
    return row->cost;
}
