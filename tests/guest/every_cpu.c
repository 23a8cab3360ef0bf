/* What must hold on each of the guest's CPUs, with the NMI watchdog on. */
#include "guest.h"

TestSuite(every_cpu, .init = set_up_guest, .fini = leave_scratch_folder);

static const char *const default_events[] = {"instructions", "cycles", "l2-misses", "llc-misses"};

static void expect_exact_user_reads(const char *region)
{
    for (size_t i = 0; i < LENGTH(default_events); i++) {
        json_t *event = json_array_get(json_object_get(saved(), "events"), 1 + i);

        /* After a move to another kind of core, one reading takes a read(). */
        cr_expect(
            strcmp(text_at(event, "read"), "user") == 0 ||
            (sysconf(_SC_NPROCESSORS_ONLN) > 1 && strcmp(text_at(event, "read"), "mixed") == 0));
        expect_status(region, default_events[i], "exact");
    }
}

Test(every_cpu, the_process_has_exact_instructions_and_no_estimate)
{
    expect_success(AS_USER(RUN "--" WORK "100 65536"));
    expect_exact_user_reads("all/one");
    expect_exact_work(100, 65536);
    expect_exact_process("instructions", 1);
    for (size_t i = 1; i < LENGTH(default_events); i++) {
        if (strcmp(status_of("(process)", default_events[i]), "exact") == 0)
            expect_exact_process(default_events[i], 2);
        else
            expect_reason("(process)", default_events[i], "regions needed");
    }
}

Test(every_cpu, a_program_with_no_counters_of_its_own_leaves_the_process_all)
{
    expect_success(AS_USER(RUN "-- sh -c 'ls /bin >/dev/null; true'"));
    for (size_t i = 0; i < LENGTH(default_events); i++)
        expect_status("(process)", default_events[i], "exact");
    expect_within(total_of("(process)", "cycles"), 2 * total_of("(process)", "instructions"), 2000);
}

Test(every_cpu, the_readmes_program_and_the_zlib_example_are_exact)
{
    expect_success(AS_USER(RUN "-- " BUILD_FOLDER "/tests/readme"));
    expect_exact_user_reads("squares");
    expect_status("(process)", "instructions", "exact");
    expect_within(number_at(value_of(saved(), "squares", "instructions"), "max"),
                  number_at(value_of(saved(), "squares", "instructions"), "min"), 2);
    expect_success(AS_USER(RUN "-- " BUILD_FOLDER "/examples/compress /etc/passwd /init /command"));
    expect_status("(process)", "instructions", "exact");
    cr_expect_null(strchr(file_text("err"), '~'));
    for (size_t i = 0; i < json_array_size(json_object_get(saved(), "regions")); i++) {
        json_t *events =
            json_object_get(json_array_get(json_object_get(saved(), "regions"), i), "events");

        cr_expect_str_eq(text_at(json_object_get(events, "instructions"), "status"), "exact");
    }
}

Test(every_cpu, a_gate_judges_the_process)
{
    expect_success(AS_USER(
        PMC "gate -r 2 -l 'instructions=5%@(process)' -l 'cycles=5%@(process)' --against" WORK
            "--" WORK "100 65536"));
    expect_contains(file_text("out"), "passed: 4 of 4");
    cr_expect_null(strstr(file_text("out"), "about"));
}

#define SETS " " BUILD_FOLDER "/tests/sets "
#define expect_same_under_run(use) \
    expect_same(AS_USER("taskset 1" SETS use), AS_USER(RUN "--pin 0 --" SETS use))

static void expect_same(const char *alone, const char *under_run)
{
    long number;

    expect_success(alone);
    number = strtol(file_text("out"), NULL, 10);
    cr_expect_geq(number, 5, "%s", alone);
    expect_success(under_run);
    expect_equal(strtol(file_text("out"), NULL, 10), number);
}

#define ROTATE_EVERY(ms) \
    "echo " #ms " | tee /sys/bus/event_source/devices/cpu*/perf_event_mux_interval_ms"

/* If the kernel rotates events in the instant that a set is tried, an earlier set loses a turn. */
Test(every_cpu, a_programs_own_counters_count_as_they_do_alone)
{
    expect_success(
        "cat /sys/bus/event_source/devices/cpu*/perf_event_mux_interval_ms | head -1 >usual");
    expect_success(ROTATE_EVERY(20000));
    expect_same_under_run("open");
    expect_status("(process)", "instructions", "not-counted");
    expect_same_under_run("enable");
    expect_same_under_run("toggle");
    expect_status("(process)", "instructions", "exact");
    expect_same_under_run("overflow");
    expect_status("all", "instructions", "exact");
    expect_success(
        ROTATE_EVERY($(cat usual)) " && sleep 20"); /* a timer that is set must run out */
}

Test(every_cpu, passes_give_every_count_exactly)
{
    expect_success(AS_USER(RUN "--passes --" WORK "100 65536"));
    for (size_t i = 0; i < LENGTH(default_events); i++)
        expect_exact_process(default_events[i], 2);
}

Test(every_cpu, a_benchmarks_exact_figures_come_with_no_reason)
{
    expect_success(
        AS_USER(PMC "run -- " BUILD_FOLDER "/tests/benchmarks --filter hundred --max-time 0.01"));
    expect_contains(file_text("err"), "hundred");
    cr_expect_null(strstr(file_text("err"), "not exact"), "%s", file_text("err"));
}

/* A pair on the slow path takes several times as long. */
Test(every_cpu, another_clock_source_changes_neither_cost_nor_figures)
{
    uint64_t process;
    uint64_t time;

    expect_success(AS_USER(RUN "--pin 0 --" WORK "5000 200"));
    process = total_of("(process)", "instructions");
    time = number_at(value_of(saved(), "all/one", "time"), "p50");
    expect_success(CLOCKSOURCE("hpet") AS_USER(RUN "--pin 0 --" WORK "5000 200"));
    expect_exact_work(5000, 200);
    expect_within(total_of("(process)", "instructions"), process, process / 10);
    expect_within(number_at(value_of(saved(), "all/one", "time"), "p50"), time, time / 10);
    cr_expect_float_eq(json_real_value(json_object_get(
                           json_object_get(find_region(saved(), "all/one"), "metrics"), "ipc")),
                       0.5, 0.05);
}
