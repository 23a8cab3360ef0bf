/* Ten fibers take turns on one thread. The scheduler resumes and suspends each one's task, so a
 * request counts only its own 5,000 turns of the loop.
 *
 *     cc -O2 -DPMC_IMPLEMENTATION fibers.c && pmc run -- ./a.out
 */
#include <pmc.h>
#include <ucontext.h>

enum {
    FIBERS = 10,
    SLICES = 5,
    TURNS = 1000
};

static struct fiber {
    ucontext_t context;
    struct pmc_task task;
    char stack[1 << 17];
} fibers[FIBERS], *running;

static ucontext_t scheduler;

static void serve(void)
{
    PMC_SCOPE("request");
    for (int slice = 0; slice < SLICES; slice++) {
        for (int i = 0; i < TURNS; i++)
            PMC_KEEP(i);
        swapcontext(&running->context, &scheduler);
    }
}

static void create(struct fiber *fiber)
{
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = sizeof fiber->stack};
    fiber->context.uc_link = &scheduler;
    makecontext(&fiber->context, serve, 0);
}

static void give_a_turn(struct fiber *fiber)
{
    running = fiber;
    pmc_task_resume(&fiber->task);
    swapcontext(&scheduler, &fiber->context);
    pmc_task_suspend(&fiber->task);
}

int main(void)
{
    PMC_SCOPE("scheduler");
    for (int i = 0; i < FIBERS; i++)
        create(&fibers[i]);
    for (int turn = 0; turn < FIBERS * (SLICES + 1); turn++)
        give_a_turn(&fibers[turn % FIBERS]);
}
