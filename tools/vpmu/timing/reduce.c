/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Reduces a block of Valgrind's IR to a plan. Valgrind has already passed registers on within the
 * block, so dependencies are followed through its temporaries as well. */
#include "timing.h"

#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>

/* An instruction's latency is added once, when its result leaves it. */
struct value {
    struct time time;
    UShort latency;
    UInt maker; /* the instruction's number, from 1 */
    Bool divides;
};

static struct reduction {
    struct block *block;
    Bool has_ended;
    struct value *temporaries;
    struct time registers[REGISTERS];
    UInt writers[REGISTERS]; /* 0 if it is as the block found it */
    Addr addresses[LONGEST_RUN];
    UInt dispatch, access_count, loads, stores, first_load, uses[UNITS];
    struct cost cost;    /* of the instruction in hand */
    struct value loaded; /* by it */
    struct plan plan;
} now;

static struct step steps[MOST_STEPS];

static struct time in_slot(UInt slot)
{
    return (struct time){.inputs[0].slot = (UShort)slot};
}

static UShort sum(UInt a, UInt b)
{
    return (UShort)VG_MIN(a + b, 0xffff);
}

static struct time delayed(struct time time, UInt ticks)
{
    time.start = sum(time.start, ticks);
    for (UInt i = 0; i < MOST_INPUTS && time.inputs[i].slot; i++)
        time.inputs[i].delay = sum(time.inputs[i].delay, ticks);
    return time;
}

static struct time add_step(enum step_kind kind, struct time time, UInt operand)
{
    UInt index = now.plan.step_count++;

    tl_assert(index < MOST_STEPS - REGISTERS);
    steps[index] = (struct step){time, (UShort)(REGISTERS + index), (UChar)kind,
                                 (UChar)(now.plan.instructions - 1), (UShort)operand};
    return in_slot(REGISTERS + index);
}

/* Returns whether there was room. */
static Bool try_to_merge(struct time *into, struct time other)
{
    struct time both = *into;

    both.start = VG_MAX(both.start, other.start);
    for (UInt i = 0; i < MOST_INPUTS && other.inputs[i].slot; i++) {
        UInt at = 0;

        while (at < MOST_INPUTS && both.inputs[at].slot &&
               both.inputs[at].slot != other.inputs[i].slot)
            at++;
        if (at == MOST_INPUTS)
            return False;
        both.inputs[at].slot = other.inputs[i].slot;
        both.inputs[at].delay = VG_MAX(both.inputs[at].delay, other.inputs[i].delay);
    }
    *into = both;
    return True;
}

static struct time latest_of(struct time first, struct time second)
{
    if (try_to_merge(&first, second))
        return first;
    first = add_step(COMPUTE, first, 0);
    if (!try_to_merge(&first, second))
        try_to_merge(&first, add_step(COMPUTE, second, 0));
    return first;
}

static struct time dispatched(struct time time)
{
    time.start = (UShort)VG_MAX(time.start, now.dispatch);
    return time;
}

static struct value *value_of(const IRExpr *atom)
{
    static struct value constant;

    return atom->tag == Iex_RdTmp ? &now.temporaries[atom->Iex.RdTmp.tmp] : &constant;
}

static struct time finished(struct value *value)
{
    static struct value last_division;

    if (value->divides && now.uses[DIVIDER] && last_division.maker == value->maker &&
        now.plan.step_count > 0 && steps[now.plan.step_count - 1].kind == DIVIDE)
        value->time = last_division.time; /* the quotient and the remainder, or more lanes */
    else if (value->divides)
        value->time = add_step(DIVIDE, value->time, value->latency);
    else
        value->time = delayed(value->time, value->latency);
    if (value->divides)
        last_division = *value;
    *value = (struct value){.time = value->time};
    return value->time;
}

/* As an operand of the instruction in hand. */
static struct time operand(const IRExpr *atom)
{
    struct value *value = value_of(atom);

    return value->maker == now.plan.instructions ? value->time : finished(value);
}

static struct value computed(struct time inputs)
{
    UInt cycles = now.cost.unit == MICROCODE ? 1 : now.cost.cycles;

    return (struct value){dispatched(inputs), (UShort)CYCLES(cycles), now.plan.instructions,
                          now.cost.unit == DIVIDER};
}

/* The list may end early, with NULL. */
static struct time operands(IRExpr *const *atoms, UInt count)
{
    struct time time = {0};

    for (UInt i = 0; i < count && atoms[i]; i++)
        time = latest_of(time, operand(atoms[i]));
    return time;
}

static struct time add_access(enum step_kind kind, struct time time, IRExpr *address, IRExpr *guard)
{
    if (guard)
        address = named(now.block, IRExpr_ITE(guard, address, number(0)));
    store(now.block, address_of(&accessed[now.access_count]), address);
    now.stores += kind == STORE;
    now.loads += kind != STORE;
    if (!now.first_load && kind == LOAD)
        now.first_load = now.plan.instructions;
    return add_step(kind, dispatched(time), now.access_count++);
}

/* Adding up the address is part of the load's latency. Valgrind loads some vectors by lanes. A
 * return's address is predicted, so nothing waits for it. */
static struct value load_from(IRExpr *address, IRExpr *guard)
{
    const struct instruction *instruction = &now.block->instruction;
    Bool has_many = instruction->is_string || now.cost.unit == MICROCODE;

    if (instruction->has_false_accesses || instruction->branch == TRACE_CERTAIN)
        return (struct value){0};
    if (now.loaded.maker != now.plan.instructions || has_many)
        now.loaded = (struct value){
            .time = add_access(instruction->branch == TRACE_INDIRECT ? LOAD_TARGET : LOAD,
                               operand(address), address, guard),
            .maker = now.plan.instructions};
    return now.loaded;
}

static struct time stored(const IRExpr *data)
{
    const struct instruction *instruction = &now.block->instruction;
    Bool is_from_vector = instruction->map != ONE_BYTE && instruction->opcode[0] < 0x80;

    return delayed(finished(value_of(data)),
                   is_from_vector || now.cost.unit == VECTOR_UNIT ? VECTOR_FORWARD : 0);
}

static void store_to(IRExpr *address, struct time data, IRExpr *guard)
{
    const struct instruction *instruction = &now.block->instruction;

    if (!instruction->has_false_accesses && instruction->branch == TRACE_NOTHING)
        add_access(STORE, latest_of(data, operand(address)), address, guard);
}

/* The stack pointer is always ready, as the front end keeps track of it. */
static UInt register_at(Int offset)
{
    SizeT at = (SizeT)offset;

    if (at / sizeof(ULong) == GUEST_REGISTER(RSP) / sizeof(ULong))
        return ALWAYS_READY;
    if (at >= GUEST_REGISTER(RAX) && at < GUEST_REGISTER(CC_OP))
        return (UInt)(FIRST_INTEGER + (at - GUEST_REGISTER(RAX)) / sizeof(ULong));
    if (at >= GUEST_REGISTER(CC_DEP1) && at < GUEST_REGISTER(CC_NDEP))
        return FLAGS;
    if (at >= GUEST_REGISTER(YMM0) && at < GUEST_REGISTER(FTOP))
        return (UInt)(FIRST_VECTOR + (at - GUEST_REGISTER(YMM0)) / sizeof(U256));
    return ALWAYS_READY;
}

/* An instruction may write a register in pieces. */
static void write_register(UInt slot, struct time time)
{
    if (slot == ALWAYS_READY)
        return;
    if (now.writers[slot] == now.plan.instructions)
        time = latest_of(now.registers[slot], time);
    now.registers[slot] = time;
    now.writers[slot] = now.plan.instructions;
}

/* Most flags are never read, so no step is made for their sake. */
static void put(Int offset, const IRExpr *data)
{
    UInt slot = register_at(offset);
    Bool clears_upper_lane = slot >= FIRST_VECTOR && data->tag == Iex_Const &&
                             ((SizeT)offset - GUEST_REGISTER(YMM0)) % sizeof(U256) != 0;
    struct value *value = value_of(data);

    if (slot == FLAGS && now.writers[FLAGS] == now.plan.instructions)
        try_to_merge(&now.registers[FLAGS], delayed(value->time, value->latency));
    else if (slot == FLAGS)
        write_register(FLAGS, delayed(value->time, value->latency));
    else if (slot != ALWAYS_READY && !clears_upper_lane)
        write_register(slot, finished(value));
}

/* Those that only pick or widen the bits of a register. */
static Bool is_cast(IROp operation)
{
    switch (operation) {
    case Iop_8Uto16 ... Iop_1Sto64:
    case Iop_V128to64 ... Iop_SetV128lo32:
    case Iop_V256to64_0 ... Iop_V128HLtoV256:
    case Iop_ReinterpF64asI64 ... Iop_ReinterpI32asF32:
        return True;
    default:
        return False;
    }
}

static struct value evaluate(IRExpr *expression)
{
    switch (expression->tag) {
    case Iex_Get:
        return (struct value){.time = now.registers[register_at(expression->Iex.Get.offset)]};
    case Iex_GetI:
        return (struct value){
            .time = now.registers[expression->Iex.GetI.descr->elemTy == Ity_F64 ? X87_STACK
                                                                                : ALWAYS_READY]};
    case Iex_Load:
        return load_from(expression->Iex.Load.addr, NULL);
    case Iex_Unop:
        return is_cast(expression->Iex.Unop.op) ? *value_of(expression->Iex.Unop.arg)
                                                : computed(operand(expression->Iex.Unop.arg));
    case Iex_Binop:
        return computed(
            operands((IRExpr *[]){expression->Iex.Binop.arg1, expression->Iex.Binop.arg2}, 2));
    case Iex_Triop: {
        const IRTriop *parts = expression->Iex.Triop.details;

        return computed(operands((IRExpr *[]){parts->arg1, parts->arg2, parts->arg3}, 3));
    }
    case Iex_Qop: {
        const IRQop *parts = expression->Iex.Qop.details;

        return computed(
            operands((IRExpr *[]){parts->arg1, parts->arg2, parts->arg3, parts->arg4}, 4));
    }
    case Iex_ITE: /* Valgrind has moved the comparison here */
        return computed(latest_of(
            delayed(operand(expression->Iex.ITE.cond), CYCLES(1)),
            operands((IRExpr *[]){expression->Iex.ITE.iftrue, expression->Iex.ITE.iffalse}, 2)));
    case Iex_CCall:
        return computed(operands(expression->Iex.CCall.args, ~0U));
    default:
        return *value_of(expression);
    }
}

/* AES and the string comparisons are calls that say which registers they use. */
static void reduce_call(const IRDirty *helper)
{
    struct value result = {0};

    for (Int i = 0; i < helper->nFxState; i++) {
        if (helper->fxState[i].fx != Ifx_Write)
            result.time =
                latest_of(result.time, now.registers[register_at(helper->fxState[i].offset)]);
    }
    result = computed(result.time);
    finished(&result);
    for (Int i = 0; i < helper->nFxState; i++) {
        if (helper->fxState[i].fx != Ifx_Read)
            write_register(register_at(helper->fxState[i].offset), result.time);
    }
    if (helper->tmp != IRTemp_INVALID)
        now.temporaries[helper->tmp] = result;
}

/* Every locked instruction comes as this. */
static void reduce_swap(const IRCAS *swap)
{
    struct time old = load_from(swap->addr, NULL).time;
    struct time done = add_step(LOCKED, latest_of(old, operand(swap->dataLo)), 0);

    now.temporaries[swap->oldLo] = (struct value){.time = done};
    store_to(swap->addr, old, NULL);
}

static UShort slot_for(struct time time)
{
    Bool is_a_slot = !time.inputs[1].slot && !time.inputs[0].delay && !time.start;

    return (is_a_slot && time.inputs[0].slot >= REGISTERS ? time : add_step(COMPUTE, time, 0))
        .inputs[0]
        .slot;
}

static Bool is_awaited(UInt slot, const UShort *finals)
{
    for (UInt other = FIRST_INTEGER; other < REGISTERS; other++) {
        for (UInt i = 0; other != slot && now.writers[other] && !finals[other] && i < MOST_INPUTS;
             i++) {
            if (now.registers[other].inputs[i].slot == slot)
                return True;
        }
    }
    return False;
}

/* A register whose old value another one needs goes after that, so that it takes no copy. */
static void settle_registers(UShort finals[REGISTERS])
{
    for (UInt pass = 0; pass < 3; pass++) {
        for (UInt slot = FIRST_INTEGER; slot < REGISTERS; slot++) {
            UInt count = now.plan.step_count;

            if (!now.writers[slot] || finals[slot] || (pass < 2 && is_awaited(slot, finals)))
                continue;
            finals[slot] = slot_for(now.registers[slot]);
            if (now.plan.step_count > count)
                steps[count].instruction = (UChar)(now.writers[slot] - 1);
        }
    }
}

/* Three loads, two stores, one product, three vector operations and one taken branch a cycle. */
static UInt busiest_unit(void)
{
    const UInt needs[] = {now.dispatch,
                          CYCLES(now.loads) / 3,
                          CYCLES(now.stores) / 2,
                          CYCLES(now.uses[MULTIPLIER]),
                          CYCLES(now.uses[VECTOR_UNIT]) / 3,
                          now.block->instruction.branch == TRACE_CERTAIN ? CYCLES(1) : 0};
    UInt most = 0;

    for (UInt i = 0; i < LENGTH(needs); i++)
        most = VG_MAX(most, needs[i]);
    return most;
}

static Bool follows_only(struct time time, UInt slot)
{
    return time.inputs[0].slot == slot && !time.inputs[1].slot;
}

/* The plan looks at it after the registers have their last values. That will do for a register that
 * has only been moved on, as a loop's counter is, less that delay. */
static struct time decided_at(struct time time)
{
    struct time afterwards = time;

    for (UInt i = 0; i < MOST_INPUTS; i++) {
        UInt slot = time.inputs[i].slot;

        if (slot >= REGISTERS || !now.writers[slot])
            continue;
        if (!follows_only(now.registers[slot], slot))
            return add_step(COMPUTE, time, 0);
        afterwards.inputs[i].delay -=
            VG_MIN(time.inputs[i].delay, now.registers[slot].inputs[0].delay);
    }
    return afterwards;
}

static void end_plan(enum ending ending, const IRExpr *decider, IRExpr *outcome)
{
    Bool is_profiled = (profiled_events & EVENT_BIT(ESTIMATED_CYCLES)) != 0;
    UShort finals[REGISTERS] = {0};
    struct plan *plan;

    now.has_ended = True;
    if (now.plan.instructions == 0)
        return;
    now.plan.ending = ending;
    if (!keeps_flags(&now.block->instruction, now.block->next_address))
        now.writers[FLAGS] = 0;
    now.plan.decider = decider ? decided_at(finished(value_of(decider))) : in_slot(ALWAYS_READY);
    settle_registers(finals);
    now.plan.ticks[0] = busiest_unit();
    now.plan.ticks[1] = VG_MAX(now.plan.ticks[0], CYCLES(1));
    now.plan.bias = bias_of(now.plan.branch);
    now.plan.first_set = now.plan.first_line % L1_SETS;
    now.plan.last_set = now.plan.last_line % L1_SETS;
    now.plan.waiting = now.first_load ? now.plan.instructions - now.first_load : 0;
    plan = plan_finish(now.plan, steps, finals);
    plan_keep(plan, now.block->start, now.addresses);
    call(now.block, "pipeline_run",
         is_profiled ? (void *)pipeline_run_and_blame : (void *)pipeline_run,
         mkIRExprVec_2(address_of(plan), outcome ? outcome : number(0)));
}

/* Valgrind inverts some conditions, so the side exit may be the way on. The exits of other
 * instructions are for faults and retries. */
static void reduce_exit(const IRStmt *exit)
{
    struct block *block = now.block;
    IRExpr *guard = exit->Ist.Exit.guard;
    IRExpr *is_taken;

    if (block->instruction.branch != TRACE_CONDITIONAL || exit->Ist.Exit.jk != Ijk_Boring)
        return;
    is_taken = exit->Ist.Exit.dst->Ico.U64 == block->next_address
                   ? named(block, IRExpr_Unop(Iop_Not1, guard))
                   : guard;
    end_plan(CONDITIONAL, guard, named(block, IRExpr_Unop(Iop_1Uto64, is_taken)));
}

void timing_add_statement(const IRStmt *statement)
{
    if (now.block->instruction.repeats)
        rep_add_statement(now.block, statement);
    if (now.has_ended)
        return;
    switch (statement->tag) {
    case Ist_WrTmp:
        now.temporaries[statement->Ist.WrTmp.tmp] = evaluate(statement->Ist.WrTmp.data);
        break;
    case Ist_Put:
        put(statement->Ist.Put.offset, statement->Ist.Put.data);
        break;
    case Ist_PutI:
        if (statement->Ist.PutI.details->descr->elemTy == Ity_F64)
            write_register(X87_STACK, finished(value_of(statement->Ist.PutI.details->data)));
        break;
    case Ist_Store:
        store_to(statement->Ist.Store.addr, stored(statement->Ist.Store.data), NULL);
        break;
    case Ist_LoadG:
        now.temporaries[statement->Ist.LoadG.details->dst] =
            load_from(statement->Ist.LoadG.details->addr, statement->Ist.LoadG.details->guard);
        break;
    case Ist_StoreG:
        store_to(statement->Ist.StoreG.details->addr, stored(statement->Ist.StoreG.details->data),
                 statement->Ist.StoreG.details->guard);
        break;
    case Ist_CAS:
        reduce_swap(statement->Ist.CAS.details);
        break;
    case Ist_Dirty:
        reduce_call(statement->Ist.Dirty.details);
        break;
    case Ist_Exit:
        reduce_exit(statement);
        break;
    default:
        break;
    }
}

static struct time time_of_register(Int number)
{
    return now.registers[number < 0 ? ALWAYS_READY : register_at(register_offset(number))];
}

/* A conditional branch is dispatched with the instruction before it. */
void timing_add_instruction(IRExpr *prefetched)
{
    const struct block *block = now.block;
    const struct instruction *instruction = &block->instruction;

    if (instruction->repeats && !now.has_ended)
        end_plan(GOES_ON, NULL, NULL);
    if (now.has_ended)
        return;
    if (now.plan.instructions == 0)
        now.plan.first_line = block->address >> LINE_BITS;
    if (instruction->branch != TRACE_CONDITIONAL || now.plan.instructions == 0)
        now.dispatch += DISPATCH;
    now.cost = cost_of(instruction);
    now.uses[now.cost.unit]++;
    now.dispatch += now.cost.unit == MICROCODE ? CYCLES(now.cost.cycles) : 0;
    now.addresses[now.plan.instructions++] = now.plan.branch = block->address;
    now.plan.last_line = (block->next_address - 1) >> LINE_BITS;
    if (instruction->is_full_fence)
        add_step(LOCKED, dispatched(in_slot(ALWAYS_READY)), 0);
    if (prefetched)
        add_access(PREFETCH,
                   latest_of(time_of_register(instruction->memory.base),
                             time_of_register(instruction->memory.index)),
                   prefetched, NULL);
}

void timing_begin_block(struct block *block)
{
    SizeT size = (SizeT)block->out->tyenv->types_used * sizeof(struct value);

    VG_(memset)(&now, 0, sizeof now);
    now.block = block;
    now.temporaries = VG_(memset)(LibVEX_Alloc(size), 0, size);
    for (UInt slot = 0; slot < REGISTERS; slot++)
        now.registers[slot] = in_slot(slot);
}

void timing_end_block(const IRSB *in)
{
    now.plan.calls = in->jumpkind == Ijk_Call;
    now.plan.returns = in->jumpkind == Ijk_Ret;
    if (now.has_ended)
        return;
    if (now.block->instruction.branch == TRACE_INDIRECT)
        end_plan(INDIRECT, in->next, in->next);
    else
        end_plan(GOES_ON, NULL, NULL);
}
