/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Adds the counting to each block of Valgrind's IR, and runs rdpmc, which Valgrind does not know.
 */
#include "block.h"
#include "data.h"
#include "nest.h"
#include "system.h"

#include <pub_tool_libcassert.h>

static void check_watch(struct block *block)
{
    IRExpr *now = load(block, load(block, address_of(&watched)));
    IRExpr *has_changed = apply(block, Iop_CmpNE64, now, load(block, address_of(&watched_value)));

    call(block, "watch_notice", watch_notice, mkIRExprVec_0())->guard = has_changed;
}

/* A thread's turn ends after a number of blocks. One that starts twice must count once, or turns
 * would end elsewhere in a run that traces more. */
static void give_back_block(struct block *block, IRExpr *is_restarted)
{
    const Int offset = offsetof(VexGuestAMD64State, host_EvC_COUNTER);
    IRExpr *blocks_left = named(block, IRExpr_Get(offset, Ity_I32));

    put_register(
        block, offset,
        apply(block, Iop_Add32, blocks_left, named(block, IRExpr_Unop(Iop_1Uto32, is_restarted))));
}

/* When the trace is full, the block leaves for the scheduler, with a request to discard no code.
 * The trace is drained before it comes back. A call here would cost every block its registers. */
static void begin_trace(struct block *block, Addr start)
{
    IRExpr *end = load(block, address_of(&trace_end));
    IRExpr *is_full = apply(block, Iop_CmpLE64U, address_of(trace + TRACE_LENGTH), end);

    if (repeats)
        give_back_block(block, is_full);
    put_register(block, GUEST_REGISTER(CMLEN), number(0));
    addStmtToIRSB(block->out,
                  IRStmt_Exit(is_full, Ijk_InvalICache, IRConst_U64(start), GUEST_REGISTER(RIP)));
    block->saved_cursor = block->cursor = end;
}

/* The entry stays only if `is_wanted`, which may be NULL for always. */
static void append(struct block *block, IRExpr *entry, IRExpr *is_wanted)
{
    IRExpr *step =
        is_wanted ? shift(block, Iop_Shl64, named(block, IRExpr_Unop(Iop_1Uto64, is_wanted)), 3)
                  : number(sizeof trace[0]);

    block->entries++;
    tl_assert(block->entries < BLOCK_ENTRIES);
    store(block, block->cursor, entry);
    block->cursor = apply(block, Iop_Add64, block->cursor, step);
}

static void mark(struct block *block, enum marker marker, const Addr *instructions, UInt length,
                 IRExpr *is_wanted)
{
    Addr place = (Addr)place_of(instructions, length);

    append(block, number(place << ADDRESS_SHIFT | marker << SIZE_SHIFT | TRACE_BLOCK), is_wanted);
}

static void add_entry(struct block *block, IRExpr *entry, IRExpr *is_wanted)
{
    if (profiled_events & NEEDS_TRACE)
        mark(block, MARK_CAUSE, &block->address, 1, is_wanted);
    append(block, entry, is_wanted);
}

/* At the end of a block. A return has MARK_STACK alone. */
static void mark_stack(struct block *block, enum marker marker)
{
    IRExpr *pointer = get_register(block, GUEST_REGISTER(RSP));

    append(block,
           apply(block, Iop_Or64, shift(block, Iop_Shl64, pointer, ADDRESS_SHIFT),
                 number(MARK_STACK << SIZE_SHIFT | TRACE_BLOCK)),
           NULL);
    if (marker != MARK_STACK)
        mark(block, marker, &block->address, 1, NULL);
    store(block, address_of(&trace_end), block->cursor);
}

static void trace_address(struct block *block, enum trace_kind kind, Addr address,
                          IRExpr *is_wanted)
{
    add_entry(block, number(address << ADDRESS_SHIFT | kind), is_wanted);
}

static void trace_fetch(struct block *block, Addr line)
{
    IRExpr *latest = address_of(&latest_lines[L1I][line % geometry[L1I].sets % FILTERED_SETS]);
    IRExpr *is_new = NULL;

    if (can_filter(L1I)) {
        is_new = apply(block, Iop_CmpNE64, load(block, latest), number(line));
        store(block, latest, number(line));
    }
    trace_address(block, TRACE_FETCH, line << line_bits, is_new);
}

static IRExpr *latest_in_set_of(struct block *block, IRExpr *line)
{
    IRExpr *set = apply(block, Iop_And64, line, number(geometry[L1D].sets - 1));

    return apply(block, Iop_Add64, address_of(latest_lines[L1D]), shift(block, Iop_Shl64, set, 3));
}

/* Whether the access is to anything but the latest line of its set. One that spans two lines always
 * is, since the second is never the latest in the set of the first. */
static IRExpr *filter_access(struct block *block, IRExpr *address, Int size)
{
    IRExpr *first = shift(block, Iop_Shr64, address, (UChar)line_bits);
    IRExpr *place = latest_in_set_of(block, first);
    IRExpr *latest = load(block, place);
    IRExpr *last = first;

    store(block, place, first);
    if (size > 1) {
        last = shift(block, Iop_Shr64, apply(block, Iop_Add64, address, number((ULong)size - 1)),
                     (UChar)line_bits);
        store(block, latest_in_set_of(block, last), last);
    }
    return apply(block, Iop_CmpNE64, latest, last);
}

/* After the odd access that the filter cannot follow. */
static void forget_latest_lines(struct block *block)
{
    if (block->has_unfiltered_access)
        call(block, "trace_forget_lines", trace_forget_lines, mkIRExprVec_0());
    block->has_unfiltered_access = False;
}

/* `guard` may be NULL. */
static void trace_access(struct block *block, enum trace_kind kind, IRExpr *address, Int size,
                         IRExpr *guard)
{
    IRExpr *entry = apply(block, Iop_Or64, shift(block, Iop_Shl64, address, ADDRESS_SHIFT),
                          number((ULong)size << SIZE_SHIFT | kind));

    if (!can_filter(L1D) || profiles_data) {
        add_entry(block, entry, guard);
    } else if (!guard && size <= 1 << line_bits) {
        add_entry(block, entry, filter_access(block, address, size));
    } else {
        add_entry(block, entry, guard);
        block->has_unfiltered_access = True;
    }
}

static Int size_of(const struct block *block, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(block->out->tyenv, value));
}

static void trace_helper_accesses(struct block *block, const IRDirty *call)
{
    if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify)
        trace_access(block, TRACE_LOAD, call->mAddr, call->mSize, call->guard);
    if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify)
        trace_access(block, TRACE_STORE, call->mAddr, call->mSize, call->guard);
}

static void trace_accesses(struct block *block, const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load) {
        const IRExpr *loaded = statement->Ist.WrTmp.data;

        trace_access(block,
                     block->has_loaded && !block->instruction.is_string ? TRACE_LANE : TRACE_LOAD,
                     loaded->Iex.Load.addr, size_of(block, loaded), NULL);
        block->has_loaded = True;
    } else if (statement->tag == Ist_Store) {
        trace_access(block, TRACE_STORE, statement->Ist.Store.addr,
                     size_of(block, statement->Ist.Store.data), NULL);
    } else if (statement->tag == Ist_LoadG) {
        const IRLoadG *masked = statement->Ist.LoadG.details;
        IRType widened;
        IRType loaded;

        typeOfIRLoadGOp(masked->cvt, &widened, &loaded);
        trace_access(block, TRACE_LOAD, masked->addr, sizeofIRType(loaded), masked->guard);
    } else if (statement->tag == Ist_StoreG) {
        const IRStoreG *masked = statement->Ist.StoreG.details;

        trace_access(block, TRACE_STORE, masked->addr, size_of(block, masked->data), masked->guard);
    } else if (statement->tag == Ist_CAS) {
        const IRCAS *swap = statement->Ist.CAS.details;

        if (!block->has_loaded)
            trace_access(block, TRACE_LOAD, swap->addr, size_of(block, swap->dataLo), NULL);
        trace_access(block, TRACE_STORE, swap->addr,
                     size_of(block, swap->dataLo) * (swap->dataHi ? 2 : 1), NULL);
    } else if (statement->tag == Ist_Dirty) {
        trace_helper_accesses(block, statement->Ist.Dirty.details);
    }
}

/* Valgrind leaves nothing of a prefetch. */
static IRExpr *prefetched_address(struct block *block)
{
    struct memory_operand operand = block->instruction.memory;
    IRExpr *address =
        number((ULong)operand.displacement + (operand.is_relative ? block->next_address : 0));

    if (operand.base != NO_REGISTER)
        address =
            apply(block, Iop_Add64, get_register(block, register_offset(operand.base)), address);
    if (operand.index != NO_REGISTER)
        address = apply(block, Iop_Add64, address,
                        shift(block, Iop_Shl64, get_register(block, register_offset(operand.index)),
                              operand.scale));
    return address;
}

static void model_instruction(struct block *block)
{
    Bool prefetches =
        block->instruction.is_prefetch && model > 1 && chosen_events & (NEEDS_L1D | NEEDS_TIMING);
    IRExpr *address = prefetches ? prefetched_address(block) : NULL;

    if (address && chosen_events & NEEDS_L1D)
        trace_access(block, TRACE_FETCH, address, 1, NULL);
    if (chosen_events & NEEDS_TIMING)
        timing_add_instruction(address);
}

static void add_to_count(struct block *block, UInt index, IRExpr *amount)
{
    IRExpr *count = address_of(&counts[index]);

    store(block, count, apply(block, Iop_Add64, load(block, count), amount));
}

static void begin_instruction(struct block *block, Addr address, UInt length)
{
    struct instruction instruction = decode(address);

    forget_latest_lines(block);
    block->address = address;
    block->next_address = address + length;
    block->instruction = instruction;
    block->has_loaded = False;
    block->is_unknown = length == 0;
    if (block->is_unknown)
        return;
    intercept_instruction(block);
    tl_assert(block->uncounted < LONGEST_RUN);
    block->run[block->uncounted] = address;
    block->uncounted += !instruction.repeats;
    if (instruction.repeats)
        add_to_count(block, HIDDEN_WORK, number(1));
    for (Addr line = address >> line_bits; line <= (address + length - 1) >> line_bits; line++) {
        if (chosen_events & NEEDS_L1I && line != block->last_line)
            trace_fetch(block, line);
        block->last_line = line;
    }
    if (chosen_events & NEEDS_BRANCHES && instruction.branch != TRACE_NOTHING)
        trace_address(block, instruction.branch, address + length, NULL);
    model_instruction(block);
}

static void count_instructions(struct block *block, IRExpr *amount)
{
    add_to_count(block, PMCI_SIM_INSTRUCTIONS, amount);
}

/* Brings the count and the trace up to date, before the block may be left for `target`. */
static void settle(struct block *block, const IRConst *target, IRExpr *guard)
{
    if (block->instruction.repeats && target && target->Ico.U64 != block->address) {
        if (guard)
            count_instructions(block, named(block, IRExpr_Unop(Iop_1Uto64, guard)));
        else
            block->run[block->uncounted++] = block->address;
        if (guard && profiled_events & PER_INSTRUCTION)
            mark(block, MARK_RUN, &block->address, 1, guard);
    }
    if (block->uncounted > 0 && profiled_events & PER_INSTRUCTION)
        mark(block, MARK_RUN, block->run, block->uncounted, NULL);
    if (block->uncounted > 0)
        count_instructions(block, number(block->uncounted));
    if (block->cursor != block->saved_cursor)
        store(block, address_of(&trace_end), block->cursor);
    forget_latest_lines(block);
    block->uncounted = 0;
    block->saved_cursor = block->cursor;
}

static void run_rdpmc(struct block *block)
{
    IRExpr *rcx = get_register(block, GUEST_REGISTER(RCX));
    IRExpr *offset = shift(block, Iop_Shl64, apply(block, Iop_And64, rcx, number(COUNTERS - 1)), 3);
    IRExpr *count;

    if (chosen_events & NEEDS_TIMING)
        call(block, "timing_fence", timing_fence, mkIRExprVec_0());
    call(block, "trace_drain", trace_drain, mkIRExprVec_0());
    count = load(block, apply(block, Iop_Add64, address_of(counts), offset));
    put_register(block, GUEST_REGISTER(RAX), apply(block, Iop_And64, count, number(0xffffffff)));
    put_register(block, GUEST_REGISTER(RDX), shift(block, Iop_Shr64, count, 32));
    count_instructions(block, number(1));
    block->out->next = number(block->address + 2);
    block->out->jumpkind = Ijk_Boring;
}

/* Valgrind ends a block at an instruction that it does not know, to raise SIGILL there. */
static void end_at_unknown_instruction(struct block *block)
{
    struct instruction instruction = block->instruction;

    if (instruction.is_rdpmc)
        run_rdpmc(block);
    else if (!instruction.is_ud2)
        call(block, "note_unknown_instruction", note_unknown_instruction,
             mkIRExprVec_1(number(instruction.is_avx512)));
}

static Bool follows_allocators(void)
{
    return chosen_events & NEEDS_ALLOCATORS || profiles_data;
}

static void begin_block(struct block *block, Addr code)
{
    if (profiled_events || nests)
        check_watch(block);
    if (nests)
        intercept_entry(block, code);
    if (profiles_data)
        data_add_globals(code);
    if (follows_allocators())
        intercept_allocator_start(block, code);
    intercept_routine_start(block, code);
    if (profiled_events || chosen_events & NEEDS_TRACE)
        begin_trace(block, block->start);
    if (chosen_events & NEEDS_PREDICTOR)
        append(block, number(code << ADDRESS_SHIFT | TRACE_BLOCK), NULL);
    if (chosen_events & NEEDS_TIMING)
        timing_begin_block(block);
}

static void add_statement(struct block *block, IRStmt *statement)
{
    if (statement->tag == Ist_IMark)
        begin_instruction(block, statement->Ist.IMark.addr, statement->Ist.IMark.len);
    else if (statement->tag == Ist_Exit)
        settle(block, statement->Ist.Exit.dst, statement->Ist.Exit.guard);
    else if (chosen_events & NEEDS_DATA && !block->instruction.has_false_accesses)
        trace_accesses(block, statement);
    if (nests && statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring)
        intercept_jump(block, statement->Ist.Exit.dst->Ico.U64, statement->Ist.Exit.guard);
    if (chosen_events & NEEDS_TIMING)
        timing_add_statement(statement);
    intercept_statement(block, statement);
}

static void end_block(struct block *block, const IRSB *in, Addr code)
{
    Bool is_call = in->jumpkind == Ijk_Call;
    Bool is_return = in->jumpkind == Ijk_Ret;

    settle(block, in->next->tag == Iex_Const ? in->next->Iex.Const.con : NULL, NULL);
    if (chosen_events & NEEDS_TIMING)
        timing_end_block(in);
    if (follows_allocators() && (is_call || is_return))
        intercept_allocator_end(block, is_call);
    if (!blames && (records || profiled_events & FOR_CALLERS) && (is_call || is_return))
        mark_stack(block, is_call ? MARK_CALL : MARK_STACK);
    if (records && jumps_out(block, in))
        mark_stack(block, MARK_JUMP);
    if (is_return)
        intercept_routine_end(block, code);
    if (blames)
        blame_end_block(block, in);
    if (nests)
        intercept_departure(block, in);
    if (in->jumpkind == Ijk_NoDecode && block->is_unknown)
        end_at_unknown_instruction(block);
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word)
{
    struct block block = {.out = deepCopyIRSBExceptStmts(in), .start = closure->nraddr};
    Int next = 0;

    (void)layout, (void)host, (void)guest_word, (void)host_word;
    while (next < in->stmts_used && in->stmts[next]->tag != Ist_IMark) /* Valgrind's own preamble */
        addStmtToIRSB(block.out, in->stmts[next++]);
    begin_block(&block, extents->base[0]);
    for (; next < in->stmts_used; next++)
        add_statement(&block, in->stmts[next]);
    end_block(&block, in, extents->base[0]);
    return block.out;
}
