/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The places in a block at which the tool steps in: string routines, functions that are to be
 * regions, and instructions that tell the time, give random numbers or describe the CPU. */
#include "block.h"
#include "nest.h"
#include "system.h"

void intercept_routine_start(struct block *block, Addr start)
{
    if (routine_at(start) != NO_ROUTINE)
        call_with_arguments(block, "routine_starts", routine_starts, number(start));
}

void intercept_routine_end(struct block *block, Addr start)
{
    IRExpr *awaited;
    IRExpr *is_due;
    IRExpr *result;
    IRExpr *second_result;

    if (!may_end_routine(start))
        return;
    awaited = load(block, field_of_core(block, offsetof(struct core, string_call.stack_after)));
    is_due = apply(block, Iop_CmpEQ64, awaited, get_register(block, GUEST_REGISTER(RSP)));
    result = get_register(block, GUEST_REGISTER(RAX));
    second_result = get_register(block, GUEST_REGISTER(RDX));
    call(block, "routine_returns", routine_returns, mkIRExprVec_2(result, second_result))->guard =
        is_due;
}

void intercept_entry(struct block *block, Addr start)
{
    struct entry *entry = entry_at(start);
    IRExpr *stack = entry ? get_register(block, GUEST_REGISTER(RSP)) : NULL;

    if (entry)
        call(block, "nest_enter", nest_enter,
             mkIRExprVec_3(address_of(entry), number(start), stack));
}

/* A loop may start at a function's first instruction, and is no call. */
void intercept_jump(struct block *block, Addr target, IRExpr *guard)
{
    const struct entry *entry = target <= block->address ? entry_at(target) : NULL;
    IRExpr *nest;

    if (!entry || block->address - target >= entry->size)
        return;
    nest = load(block, field_of_core(block, offsetof(struct core, nest)));
    store(block, apply(block, Iop_Add64, nest, number(offsetof(struct nest, loop))),
          guard ? named(block, IRExpr_ITE(guard, number(target), number(0))) : number(target));
}

/* longjmp() and exceptions leave by an indirect jump. */
void intercept_departure(struct block *block, const IRSB *in)
{
    if (in->next->tag != Iex_Const && in->jumpkind != Ijk_Call)
        call_if_above(block, offsetof(struct core, nest), "nest_unwind", nest_unwind);
    else if (in->jumpkind == Ijk_Boring)
        intercept_jump(block, in->next->Iex.Const.con->Ico.U64, NULL);
}

/* pmc reads the ticks on its slow path, as often as the figures make it. That must not move them.
 */
static ULong repeating_rdtsc(void)
{
    return (ULong)(clock_origin(CLOCK_STEADY) + (*watched ? clock_peek() : clock_read()));
}

static void repeating_rdtscp(VexGuestAMD64State *registers)
{
    ULong ticks = repeating_rdtsc();

    registers->guest_RAX = (UInt)ticks;
    registers->guest_RDX = ticks >> 32;
    registers->guest_RCX = 0;
}

/* 32 bits, under the carry flag. */
static ULong repeating_rdrand(void)
{
    return 1ULL << 32 | (UInt)entropy_draw();
}

static void make_repeat(IRDirty *helper)
{
    static const struct {
        const HChar *name;
        void *function;
    } replacements[] = {
        {"amd64g_dirtyhelper_RDTSC", repeating_rdtsc},
        {"amd64g_dirtyhelper_RDTSCP", repeating_rdtscp},
        {"amd64g_dirtyhelper_RDRAND", repeating_rdrand},
        {"amd64g_dirtyhelper_RDSEED", repeating_rdrand},
    };

    for (UInt i = 0; i < LENGTH(replacements); i++) {
        if (VG_(strcmp)(helper->cee->name, replacements[i].name) == 0)
            helper->cee = mkIRCallee(0, replacements[i].name, replacements[i].function);
    }
}

static void add_cpuid(struct block *block, IRStmt *statement)
{
    IRExpr *leaf = get_register(block, GUEST_REGISTER(RAX));
    IRExpr *subleaf = get_register(block, GUEST_REGISTER(RCX));
    IRExpr *thread_pointer = get_register(block, GUEST_REGISTER(FS_CONST));
    IRTemp added = newIRTemp(block->out->tyenv, Ity_I64);

    addStmtToIRSB(block->out, statement);
    call(block, "after_cpuid", after_cpuid,
         mkIRExprVec_4(leaf, subleaf, thread_pointer, number(block->address)))
        ->tmp = added;
    put_register(
        block, GUEST_REGISTER(RBX),
        apply(block, Iop_Or64, get_register(block, GUEST_REGISTER(RBX)), IRExpr_RdTmp(added)));
}

/* fetestexcept() reads the flags of both units. libm's own functions save only the modes. */
void intercept_instruction(struct block *block)
{
    if (block->instruction.uses_long_double)
        note_long_double(block->address);
    if (block->instruction.saves_float_modes && block->has_saved_x87_status)
        log_limit("float-flags", "");
    block->has_saved_x87_status |= block->instruction.saves_x87_status;
}

static void check_float_modes(struct block *block, const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load &&
        statement->Ist.WrTmp.data->Iex.Load.ty == Ity_I32)
        call(block, "note_float_modes", note_float_modes,
             mkIRExprVec_1(
                 named(block, IRExpr_Unop(Iop_32Uto64, IRExpr_RdTmp(statement->Ist.WrTmp.tmp)))));
}

void intercept_statement(struct block *block, IRStmt *statement)
{
    IRDirty *helper = statement->tag == Ist_Dirty ? statement->Ist.Dirty.details : NULL;

    if (helper && repeats)
        make_repeat(helper);
    if (helper && VG_(strstr)(helper->cee->name, "_CPUID_"))
        add_cpuid(block, statement);
    else
        addStmtToIRSB(block->out, statement);
    if (block->instruction.loads_float_modes)
        check_float_modes(block, statement);
}
