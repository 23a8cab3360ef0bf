/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The tool's options and life. */
#include "data.h"
#include "nest.h"
#include "system.h"

#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_options.h>
#include <pub_tool_threadstate.h>

UInt chosen_events, model;
Bool repeats, mends, is_muted;

void program_ends(void)
{
    HChar line[24 * (PMCI_SIM_EVENTS + 1)] = "counts";
    ULong totals[PMCI_SIM_EVENTS];

    threads_take_totals(totals);
    for (struct core *core = all_cores; core; core = core->next)
        nest_end(core);
    if (chosen_events & NEEDS_ALLOCATORS && !allocations_are_known(0))
        log_line("no-allocator\n");
    clock_leave();
    profile_flush(shown_id(VG_(getpid)()));
    for (UInt event = 0; event < PMCI_SIM_EVENTS; event++)
        VG_(sprintf)(line + VG_(strlen)(line), " %llu", totals[event]);
    log_line(VG_(strcat)(line, "\n"));
}

/* "LINE_BITS,SETS,WAYS,..." for each level in turn. */
static Bool parse_geometry(const HChar *text)
{
    HChar *rest;

    line_bits = (UInt)VG_(strtoull10)(text, &rest);
    for (int level = 0; level < LEVELS; level++) {
        geometry[level].sets = *rest == ',' ? VG_(strtoull10)(rest + 1, &rest) : 0;
        geometry[level].ways = *rest == ',' ? VG_(strtoull10)(rest + 1, &rest) : 0;
        if (geometry[level].sets == 0 || geometry[level].ways == 0)
            return False;
    }
    return *rest == '\0' && line_bits > 0 && line_bits <= PAGE_BITS;
}

static const HChar *value_of(const HChar *argument, const HChar *option)
{
    SizeT length = VG_(strlen)(option);

    return VG_(strncmp)(argument, option, length) == 0 ? argument + length : NULL;
}

/* Returns whether the argument is that option. */
static Bool take_number(const HChar *argument, const HChar *option, UInt *number)
{
    const HChar *value = value_of(argument, option);

    if (value)
        *number = (UInt)VG_(strtoull10)(value, NULL);
    return value != NULL;
}

static Bool take_flag(const HChar *argument, const HChar *option, Bool *flag)
{
    const HChar *value = value_of(argument, option);

    if (value)
        *flag = *value == '1';
    return value != NULL;
}

static Bool take_option(const HChar *argument)
{
    const HChar *caches = value_of(argument, "--geometry=");
    const HChar *log = value_of(argument, "--counts-file=");
    const HChar *start = value_of(argument, "--repeats-since=");
    const HChar *alias = value_of(argument, "--alias=");

    if (start)
        gate_start = VG_(strtoll10)(start, NULL);
    if (log)
        log_path = log;
    return start || log || (caches && parse_geometry(caches)) || (alias && alias_parse(alias)) ||
           take_number(argument, "--events=", &chosen_events) ||
           take_number(argument, "--profile=", &profiled_events) ||
           take_number(argument, "--model=", &model) ||
           take_number(argument, "--data=", &profiles_data) ||
           take_flag(argument, "--records=", &records) ||
           take_flag(argument, "--calls=", &profiles_calls) ||
           take_flag(argument, "--blames=", &blames) || take_flag(argument, "--nests=", &nests) ||
           take_flag(argument, "--mends=", &mends) ||
           take_flag(argument, "--checks=", &checks_blocks) ||
           take_flag(argument, "--shared=", &shares_llc) ||
           take_flag(argument, "--muted=", &is_muted);
}

static void print_usage(void)
{
    VG_(printf)("    This tool is run by `pmc run --pmu sim`, which sets its options.\n");
}

static void in_forking_parent(ThreadId thread)
{
    (void)thread;
    log_line("spawn\n");
}

/* A child's totals start from nothing, and its only thread is the one that forked. */
static void in_forked_child(ThreadId survivor)
{
    ULong parents[PMCI_SIM_EVENTS];

    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++) {
        if (thread != survivor)
            thread_ends(thread);
    }
    threads_take_totals(parents);
    if (nests)
        nest_in_child();
    profile_flush(0);
    if (repeats) {
        family_in_child();
        clock_use = (struct clock_use){0};
        timers_forget();
        turns_start();
    }
    log_line("start\n");
}

static void before_client_code(ThreadId thread, ULong blocks_done)
{
    (void)blocks_done;
    thread_runs(thread);
    sharing_shorten_turn(thread);
    calls_resume(thread);
}

static void start(void)
{
    if (line_bits == 0)
        VG_(fmsg_bad_option)("--geometry", "It is missing; use `pmc run --pmu sim`.\n");
    repeats = gate_start != 0;
    chosen_events = is_muted ? 0 : chosen_events;
    /* A block must hold only instructions that run, once each, and end at every branch. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    /* Otherwise a load vanishes if its register is overwritten later in the block. */
    if (chosen_events & (NEEDS_DATA | NEEDS_TIMING)) {
        VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtEachInsn;
        VG_(clo_px_file_backed) = VexRegUpdAllregsAtEachInsn;
    }
    if (nests)
        tallies_start(chosen_events);
    threads_start();
    calls_start();
    if (repeats) {
        family_join();
        clock_start();
        entropy_start();
        turns_start();
    }
    VG_(atfork)(NULL, in_forking_parent, in_forked_child);
    log_line("start\n");
}

static void finish(Int exit_status)
{
    (void)exit_status;
    program_ends();
}

static void describe_tool(void)
{
    VG_(details_name)("vpmu");
    VG_(details_version)(NULL);
    VG_(details_description)("pmc's simulated PMU");
    VG_(details_copyright_author)("Copyright (c) 2026 The pmc authors; GPL-2.0-or-later.");
    VG_(details_bug_reports_to)("the pmc project");
    VG_(details_avg_translation_sizeB)(400);
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(needs_client_requests)(handle_request);
    calls_register();
    VG_(track_start_client_code)(before_client_code);
    VG_(track_pre_thread_ll_create)(limits_check_thread);
    VG_(track_die_mem_munmap)(threads_lose_memory);
    VG_(track_die_mem_brk)(threads_lose_pages);
    VG_(needs_superblock_discards)(timing_forget_block);
    VG_(track_pre_thread_ll_exit)(thread_ends);
}

VG_DETERMINE_INTERFACE_VERSION(describe_tool)
