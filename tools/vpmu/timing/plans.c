/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Finishes plans, and keeps each as long as Valgrind keeps the block's translation. */
#include "timing.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

struct kept {
    struct kept *next; /* the first two fields are the hash table's */
    UWord translation;
    struct plan *plan;
};

static VgHashTable *plans;

static Bool is_read_after(UInt slot, const struct step *step, const struct step *end)
{
    while (++step < end) {
        for (UInt i = 0; i < MOST_INPUTS; i++) {
            if (step->time.inputs[i].slot == slot)
                return True;
        }
    }
    return False;
}

static void rename_inputs(struct time *time, UShort from, UShort to)
{
    for (UInt i = 0; i < MOST_INPUTS; i++)
        time->inputs[i].slot = time->inputs[i].slot == from ? to : time->inputs[i].slot;
}

static void rename_slot(struct plan *plan, struct step *steps, UShort *finals, UShort from,
                        UShort to)
{
    for (struct step *step = steps; step < steps + plan->step_count; step++) {
        step->to = step->to == from ? to : step->to;
        rename_inputs(&step->time, from, to);
    }
    for (UInt slot = 0; slot < (UShort)REGISTERS; slot++)
        finals[slot] = finals[slot] == from ? to : finals[slot];
    rename_inputs(&plan->decider, from, to);
}

/* The step that makes a register's last value writes it there, unless a later one reads the old. */
struct plan *plan_finish(struct plan plan, struct step *steps, UShort finals[REGISTERS])
{
    struct plan *finished;

    for (UShort slot = FIRST_INTEGER; slot < (UShort)REGISTERS; slot++) {
        if (finals[slot] >= REGISTERS &&
            !is_read_after(slot, &steps[finals[slot] - REGISTERS], steps + plan.step_count))
            rename_slot(&plan, steps, finals, finals[slot], slot);
    }
    for (UShort slot = FIRST_INTEGER; slot < (UShort)REGISTERS; slot++) {
        if (finals[slot] && finals[slot] != slot)
            steps[plan.step_count++] =
                (struct step){.time.inputs[0].slot = finals[slot], .to = slot};
    }
    finished = VG_(malloc)("vpmu.plan", sizeof plan + plan.step_count * sizeof *steps);
    *finished = plan;
    VG_(memcpy)(finished->steps, steps, plan.step_count * sizeof *steps);
    return finished;
}

void plan_keep(struct plan *plan, Addr translation, const Addr *instructions)
{
    struct kept *kept = VG_(malloc)("vpmu.kept", sizeof *kept);

    if (profiled_events & EVENT_BIT(ESTIMATED_CYCLES)) {
        plan->blame =
            VG_(calloc)("vpmu.blame", 1, sizeof *plan->blame + plan->instructions * sizeof(ULong));
        plan->blame->run = place_of(instructions, plan->instructions);
    }
    plans = plans ? plans : VG_(HT_construct)("vpmu.plans");
    *kept = (struct kept){NULL, translation, plan};
    VG_(HT_add_node)(plans, kept);
}

/* What is short of a cycle goes to the next instruction, and the last one's waits. */
void plan_hand_over_blame(struct plan *plan)
{
    struct blame *blame = plan->blame;
    ULong share = blame->shared / plan->instructions;
    ULong ticks = 0;

    for (UInt i = 0; i < plan->instructions; i++) {
        ticks += blame->ticks[i] + share;
        blame->ticks[i] = 0;
        if (ticks >= CYCLES(1))
            profile_add(blame->region, blame->chain, place_in_run(blame->run, i),
                        PMCI_SIM_ESTIMATED_CYCLES, ticks / CYCLES(1));
        ticks %= CYCLES(1);
    }
    blame->shared = blame->shared % plan->instructions + ticks;
}

void timing_hand_over_blame(void)
{
    if (!plans)
        return;
    VG_(HT_ResetIter)(plans);
    for (const struct kept *kept; (kept = VG_(HT_Next)(plans));) {
        if (kept->plan->blame)
            plan_hand_over_blame(kept->plan);
    }
}

void timing_forget_block(Addr translation, VexGuestExtents extents)
{
    struct kept *kept = plans ? VG_(HT_remove)(plans, translation) : NULL;

    (void)extents;
    if (!kept)
        return;
    if (kept->plan->blame) {
        plan_hand_over_blame(kept->plan);
        VG_(free)(kept->plan->blame);
    }
    VG_(free)(kept->plan);
    VG_(free)(kept);
}
