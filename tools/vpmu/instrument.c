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

static IRExpr *one_if(struct block *block, IRExpr *condition)
{
    return named(block, IRExpr_Unop(Iop_1Uto64, condition));
}

static const ULong *latest_fetch(Addr line)
{
    return &latest_lines[L1I][line % geometry[L1I].sets % FILTERED_SETS];
}

/* Most blocks start in the latest line of its set, and with room in the trace. */
static void enter_line(struct block *block, Addr line, IRExpr *excess)
{
    IRExpr *latest = load(block, variable(block, latest_fetch(line)));
    IRExpr *change = apply(block, Iop_Xor64, latest, number(line));
    IRExpr *is_due = apply(block, Iop_CmpNE64, apply(block, Iop_Or64, change, excess), number(0));

    block->is_new_line = apply(block, Iop_CmpNE64, latest, number(line));
    block->entry_call =
        call(block, "trace_enter_line", trace_enter_line, mkIRExprVec_1(number(line)));
    block->entry_call->guard = is_due;
    block->last_line = line;
}

static IRExpr *load_cursor(struct block *block)
{
    IRExpr *next = named(block, IRExpr_Load(Iend_LE, Ity_I32, variable(block, &trace_cursor.next)));

    return named(block, IRExpr_Unop(Iop_32Uto64, next));
}

/* Nothing is in a register yet, so a call that is seldom made costs little here. `first` marks the
 * first instruction. */
static void begin_trace(struct block *block, const IRStmt *first)
{
    IRExpr *excess;

    block->zero = get_register(block, SHADOW_REGISTERS);
    excess = apply(block, Iop_And64, load(block, variable(block, &trace_cursor)),
                   number(-(ULong)TRACE_LENGTH));
    if (chosen_events & NEEDS_L1I && can_filter(L1I) && !profiled_events && first->Ist.IMark.len) {
        enter_line(block, first->Ist.IMark.addr >> line_bits, excess);
    } else {
        IRExpr *is_full = apply(block, Iop_CmpNE64, excess, number(0));

        call(block, "trace_drain", trace_drain, mkIRExprVec_0())->guard = is_full;
    }
    block->cursor = load_cursor(block);
    block->saved_cursor = block->entry_call ? NULL : block->cursor; /* a fetch may be unsettled */
}

/* `count` is 1 if the entry is to stay and 0 if not, or NULL for always. */
static void append(struct block *block, IRExpr *entry, IRExpr *count)
{
    block->entries++;
    tl_assert(block->entries < BLOCK_ENTRIES);
    store(block, element(block, trace, block->cursor), entry);
    block->cursor = apply(block, Iop_Add64, block->cursor, count ? count : number(1));
}

static void mark(struct block *block, enum marker marker, const Addr *instructions, UInt length,
                 IRExpr *count)
{
    Addr place = (Addr)place_of(instructions, length);

    append(block, number(place << ADDRESS_SHIFT | marker << SIZE_SHIFT | TRACE_BLOCK), count);
}

static void add_entry(struct block *block, IRExpr *entry, IRExpr *count)
{
    if (profiled_events & NEEDS_TRACE)
        mark(block, MARK_CAUSE, &block->address, 1, count);
    append(block, entry, count);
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
    store(block, variable(block, &trace_cursor), block->cursor);
}

static void trace_address(struct block *block, enum trace_kind kind, Addr address, IRExpr *count)
{
    add_entry(block, number(address << ADDRESS_SHIFT | kind), count);
}

static void trace_fetch(struct block *block, Addr line)
{
    const ULong *place = latest_fetch(line);
    IRExpr *count = NULL;

    if (can_filter(L1I)) {
        IRExpr *latest = load(block, variable(block, place));

        count = one_if(block, apply(block, Iop_CmpNE64, latest, number(line)));
        store(block, variable(block, place), number(line));
    }
    trace_address(block, TRACE_FETCH, line << line_bits, count);
}

static IRExpr *set_of(struct block *block, IRExpr *line)
{
    return apply(block, Iop_And64, line, number(geometry[L1D].sets - 1));
}

/* 1 if the access is to anything but the latest line of its set. One that spans two lines always
 * is, since the second is never the latest in the set of the first. */
static IRExpr *filter_access(struct block *block, IRExpr *address, Int size)
{
    IRExpr *first = shift(block, Iop_Shr64, address, (UChar)line_bits);
    IRExpr *set = set_of(block, first);
    IRExpr *latest = load(block, element(block, latest_lines[L1D], set));
    IRExpr *last = first;

    store(block, element(block, latest_lines[L1D], set), first);
    if (size > 1) {
        last = shift(block, Iop_Shr64, apply(block, Iop_Add64, address, number((ULong)size - 1)),
                     (UChar)line_bits);
        store(block, element(block, latest_lines[L1D], set_of(block, last)), last);
    }
    return one_if(block, apply(block, Iop_CmpNE64, latest, last));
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
        add_entry(block, entry, guard ? one_if(block, guard) : NULL);
    } else if (!guard && size <= 1 << line_bits) {
        add_entry(block, entry, filter_access(block, address, size));
    } else {
        add_entry(block, entry, guard ? one_if(block, guard) : NULL);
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
    IRExpr *sum = apply(block, Iop_Add64, load(block, variable(block, &counts[index])), amount);

    store(block, variable(block, &counts[index]), sum);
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
            count_instructions(block, one_if(block, guard));
        else
            block->run[block->uncounted++] = block->address;
        if (guard && profiled_events & PER_INSTRUCTION)
            mark(block, MARK_RUN, &block->address, 1, one_if(block, guard));
    }
    if (block->uncounted > 0 && profiled_events & PER_INSTRUCTION)
        mark(block, MARK_RUN, block->run, block->uncounted, NULL);
    if (block->uncounted > 0)
        count_instructions(block, number(block->uncounted));
    if (block->cursor != block->saved_cursor)
        store(block, variable(block, &trace_cursor), block->cursor);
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

static void begin_block(struct block *block, Addr code, const IRStmt *first)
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
        begin_trace(block, first);
    if (chosen_events & NEEDS_PREDICTOR)
        append(block, number(code << ADDRESS_SHIFT | TRACE_BLOCK), NULL);
    if (chosen_events & NEEDS_TIMING)
        timing_begin_block(block);
}

static void add_statement(struct block *block, IRStmt *statement, Bool is_needless)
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
    if (!is_needless)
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
    if (block->entry_call && block->entries == 0)
        block->entry_call->guard = block->is_new_line;
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word)
{
    struct block block = {.out = deepCopyIRSBExceptStmts(in), .start = closure->nraddr};
    const Bool *is_needless = NULL;
    Int next = 0;

    (void)layout, (void)host, (void)guest_word, (void)host_word;
    while (next < in->stmts_used && in->stmts[next]->tag != Ist_IMark) /* Valgrind's own preamble */
        addStmtToIRSB(block.out, in->stmts[next++]);
    if (chosen_events & (NEEDS_DATA | NEEDS_TIMING))
        is_needless = find_needless_puts(in, next);
    begin_block(&block, extents->base[0], in->stmts[next]);
    for (; next < in->stmts_used; next++)
        add_statement(&block, in->stmts[next], is_needless && is_needless[next]);
    end_block(&block, in, extents->base[0]);
    return block.out;
}
