/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Each thread's core. Valgrind runs one thread at a time, so translated code always adds to the
 * one array `counts`, which is swapped when another thread's turn comes. */
#include "data.h"
#include "nest.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_transtab.h>
#include <pub_tool_vki.h>

struct core *running_core, *all_cores;
static struct core **cores;            /* by thread */
static ULong settled[PMCI_SIM_EVENTS]; /* of threads that have ended, less all that was taken */
static ULong others_instructions;      /* of all threads but the running one */

void threads_start(void)
{
    cores = VG_(calloc)("vpmu.cores", VG_N_THREADS, sizeof *cores);
}

static void save_running_core(void)
{
    if (!running_core)
        return;
    trace_drain();
    VG_(memcpy)(running_core->counts, counts, sizeof counts);
}

struct core *thread_core(ThreadId thread)
{
    return cores[thread];
}

ULong threads_instructions(void)
{
    return others_instructions + (running_core ? counts[PMCI_SIM_INSTRUCTIONS] : 0);
}

/* No count but that of allocated bytes can grow by as much again within one turn. */
static Bool has_wide_count(const struct core *core)
{
    ULong all = 0;

    for (UInt event = 0; event < PMCI_SIM_EVENTS; event++)
        all |= core->counts[event];
    return all >= WIDE_COUNT;
}

void thread_runs(ThreadId thread)
{
    save_running_core();
    if (cores[thread] && has_wide_count(cores[thread]))
        handles_widen(thread);
    if (running_core && running_core == cores[thread])
        return;
    if (!cores[thread]) {
        cores[thread] = VG_(calloc)("vpmu.core", 1, sizeof(struct core));
        cores[thread]->follower = VG_(calloc)("vpmu.follower", 1, sizeof(struct follower));
        cores[thread]->thread = thread;
        cores[thread]->follower->limit = NO_FRAME;
        cores[thread]->nest = nests ? nest_new() : NULL;
        cores[thread]->next = all_cores;
        all_cores = cores[thread];
        core_build_models(cores[thread]);
    }
    others_instructions = threads_instructions() - cores[thread]->counts[PMCI_SIM_INSTRUCTIONS];
    running_core = cores[thread];
    watch_resume(running_core->follower);
    trace_forget_lines();
    VG_(memcpy)(counts, running_core->counts, sizeof counts);
}

ULong thread_count(ThreadId thread, UInt event)
{
    save_running_core();
    return cores[thread] ? cores[thread]->counts[event] : 0;
}

void thread_ends(ThreadId thread)
{
    struct core **link = &all_cores;

    if (!cores[thread])
        return;
    handles_freeze(thread);
    nest_end(cores[thread]);
    nest_free(cores[thread]->nest);
    for (UInt event = 0; event < PMCI_SIM_EVENTS; event++)
        settled[event] += thread_count(thread, event);
    if (running_core == cores[thread]) {
        others_instructions = threads_instructions();
        running_core = NULL;
    }
    if (cores[thread]->string_call.scratch)
        VG_(free)(cores[thread]->string_call.scratch);
    while (*link != cores[thread])
        link = &(*link)->next;
    *link = cores[thread]->next;
    core_free(cores[thread]);
    cores[thread] = NULL;
}

void threads_lose_pages(Addr start, SizeT size)
{
    if (!(chosen_events & NEEDS_TIMING))
        return;
    pages_set(start, size, False);
    for (const struct core *core = all_cores; core; core = core->next)
        timing_lose_memory(core->timing, start, size);
}

void threads_lose_memory(Addr start, SizeT size)
{
    threads_lose_pages(start, size);
    data_lose_memory(start, size);
    for (const struct core *core = all_cores; core; core = core->next)
        watch_forget(core->follower, start, size);
}

/* A program may open an event that the command did not choose. Its models start cold. */
void threads_choose_events(UInt events)
{
    events &= ~(UInt)(PER_INSTRUCTION | EVENT_BIT(SYSCALLS));
    if ((chosen_events & events) == events || is_muted)
        return;
    save_running_core();
    chosen_events |= events;
    trace_forget_lines();
    for (struct core *core = all_cores; core; core = core->next)
        core_build_models(core);
    VG_(discard_translations_safely)(VKI_PAGE_SIZE, ~(SizeT)0 - VKI_PAGE_SIZE, "vpmu");
}

void threads_take_totals(ULong totals[PMCI_SIM_EVENTS])
{
    save_running_core();
    for (UInt event = 0; event < PMCI_SIM_EVENTS; event++) {
        totals[event] = settled[event];
        for (ThreadId thread = 0; thread < VG_N_THREADS; thread++)
            totals[event] += cores[thread] ? cores[thread]->counts[event] : 0;
        settled[event] -= totals[event];
    }
}
