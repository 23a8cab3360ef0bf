/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * A block of Valgrind's IR while it is instrumented, and the means to add to it. */
#ifndef BLOCK_H
#define BLOCK_H

#include "profile.h"

#include <pub_tool_machine.h>

struct block {
    IRSB *out;
    Addr start;
    Addr address, next_address;     /* of the instruction in hand */
    struct instruction instruction; /* one that repeats counts only when it moves on */
    Bool has_loaded;
    Bool has_saved_x87_status;
    Bool is_unknown;      /* Valgrind could not decode it */
    UInt uncounted;       /* instructions not yet added to the count */
    Addr last_line;       /* that was fetched */
    IRExpr *cursor;       /* the next entry's index; NULL if nothing is traced */
    IRExpr *saved_cursor; /* what trace_cursor holds, if that is known */
    IRExpr *zero;         /* see variable(); NULL if nothing is traced */
    IRDirty *entry_call;  /* of trace_enter_line(), or NULL */
    IRExpr *is_new_line;  /* its guard, if the block turns out to need no room */
    UInt entries;
    Bool has_unfiltered_access; /* in the instruction in hand */
    Addr run[LONGEST_RUN];      /* the uncounted instructions */
};

static inline IRExpr *number(ULong value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static inline IRExpr *address_of(const void *place)
{
    return number((Addr)place);
}

/* Valgrind takes only flat IR, in which every operand has a name. */
static inline IRExpr *named(struct block *block, IRExpr *value)
{
    IRTemp name = newIRTemp(block->out->tyenv, typeOfIRExpr(block->out->tyenv, value));

    addStmtToIRSB(block->out, IRStmt_WrTmp(name, value));
    return IRExpr_RdTmp(name);
}

static inline IRExpr *apply(struct block *block, IROp operation, IRExpr *left, IRExpr *right)
{
    return named(block, IRExpr_Binop(operation, left, right));
}

static inline IRExpr *shift(struct block *block, IROp operation, IRExpr *value, UChar bits)
{
    return apply(block, operation, value, IRExpr_Const(IRConst_U8(bits)));
}

static inline IRExpr *load(struct block *block, IRExpr *address)
{
    return named(block, IRExpr_Load(Iend_LE, Ity_I64, address));
}

static inline void store(struct block *block, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(block->out, IRStmt_Store(Iend_LE, address, value));
}

/* The address of one of the tool's variables. Valgrind spends an instruction and a register on each
 * use of a constant address, and none on an offset from a value that it does not know to be 0. It
 * folds an address into the access only if that is its one use. */
static inline IRExpr *variable(struct block *block, const void *place)
{
    return block->zero ? apply(block, Iop_Add64, block->zero, address_of(place))
                       : address_of(place);
}

static inline IRExpr *element(struct block *block, const ULong *array, IRExpr *index)
{
    IRExpr *offset = apply(block, Iop_Add64, block->zero, shift(block, Iop_Shl64, index, 3));

    return apply(block, Iop_Add64, offset, address_of(array));
}

static inline IRExpr *get_register(struct block *block, Int offset)
{
    return named(block, IRExpr_Get(offset, Ity_I64));
}

static inline void put_register(struct block *block, Int offset, IRExpr *value)
{
    addStmtToIRSB(block->out, IRStmt_Put(offset, value));
}

static inline IRDirty *call(struct block *block, const HChar *name, void *function,
                            IRExpr **arguments)
{
    IRDirty *helper = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(function), arguments);

    addStmtToIRSB(block->out, IRStmt_Dirty(helper));
    return helper;
}

/* At a function's first instruction: calls `function` with `subject`, the stack pointer and the
 * first three arguments. */
static inline void call_with_arguments(struct block *block, const HChar *name, void *function,
                                       IRExpr *subject)
{
    IRExpr *stack = get_register(block, GUEST_REGISTER(RSP));
    IRExpr *first = get_register(block, GUEST_REGISTER(RDI));
    IRExpr *second = get_register(block, GUEST_REGISTER(RSI));
    IRExpr *third = get_register(block, GUEST_REGISTER(RDX));

    call(block, name, function, mkIRExprVec_5(subject, stack, first, second, third));
}

static inline IRExpr *field_of_core(struct block *block, SizeT offset)
{
    return apply(block, Iop_Add64, load(block, address_of(&running_core)), number(offset));
}

/* Calls `function` with the stack pointer, if that is above the limit which the core's `field`
 * points to. */
static inline void call_if_above(struct block *block, SizeT field, const HChar *name,
                                 void *function)
{
    IRExpr *limit = load(block, load(block, field_of_core(block, field)));
    IRExpr *stack_pointer = get_register(block, GUEST_REGISTER(RSP));
    IRExpr *is_above = apply(block, Iop_CmpLT64U, limit, stack_pointer);

    call(block, name, function, mkIRExprVec_1(stack_pointer))->guard = is_above;
}

/* ---- puts.c ---- */

/* Whether each statement from `first` on can be left out. Valgrind frees the array. */
const Bool *find_needless_puts(const IRSB *in, Int first);

/* ---- intercept.c ---- */

/* For a block's start and its end, where all registers are up to date. */
void intercept_routine_start(struct block *block, Addr start);
void intercept_routine_end(struct block *block, Addr start);

/* For functions that the command has named. `guard` may be NULL. */
void intercept_entry(struct block *block, Addr start);
void intercept_jump(struct block *block, Addr target, IRExpr *guard);
void intercept_departure(struct block *block, const IRSB *in);

/* For the instruction in hand. */
void intercept_instruction(struct block *block);

/* Adds a statement. It may be one by which Valgrind runs rdtsc, rdrand, cpuid or ldmxcsr. */
void intercept_statement(struct block *block, IRStmt *statement);

/* ---- allocations.c ---- */

void intercept_allocator_start(struct block *block, Addr start);
void intercept_allocator_end(struct block *block, Bool is_call); /* or else a return */

/* ---- blame.c ---- */

Bool jumps_out(const struct block *block, const IRSB *in); /* of the program's own code */
void blame_end_block(struct block *block, const IRSB *in);

/* ---- timing/reduce.c ---- */

void timing_begin_block(struct block *block);

/* `prefetched` is NULL, or the address that the instruction in hand prefetches. */
void timing_add_instruction(IRExpr *prefetched);

/* Before it is added to the block. */
void timing_add_statement(const IRStmt *statement);
void timing_end_block(const IRSB *in);

#endif
