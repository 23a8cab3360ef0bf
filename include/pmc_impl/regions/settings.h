/* The process's settings. The first call that needs them fixes them for good. */
#ifndef PMCI_REGIONS_SETTINGS_H
#define PMCI_REGIONS_SETTINGS_H

#include "../events/check_list.h"
#include "../events/meters.h"
#include "../format/destination.h"
#include "../format/report.h"
#include "../sys/shared.h"
#include "../sys/text.h"
#include "../tree/glob.h"

enum pmci_phase {
    PMCI_UNSET,
    PMCI_SETTING,
    PMCI_SET
};

/* Returns whether the caller is the one to go from PMCI_UNSET to PMCI_SETTING. */
static int pmci_phase_claim(int *phase)
{
    int unset = PMCI_UNSET;

    return __atomic_compare_exchange_n(phase, &unset, PMCI_SETTING, 0, __ATOMIC_ACQUIRE,
                                       __ATOMIC_ACQUIRE);
}

enum {
    PMCI_MAX_BAD_SETTINGS = 7
};

static struct {
    int phase; /* enum pmci_phase */
    int off, threads, quiet, inherit, details;
    int reports_to_command; /* the process runs under `pmc run` */
    int is_sampled;         /* by the kernel, for `pmc record` */
    struct pmci_event events[PMC_MAX_EVENTS];
    unsigned event_count;
    struct pmci_reasons reasons;
    struct pmci_globs globs;
    struct pmci_destination destination;
    const char *mistakes[PMCI_MAX_BAD_SETTINGS];
    unsigned mistake_count;
} pmci_settings;

/* One line on stderr. `subject` may be NULL. */
static PMCI_NOINLINE void pmci_notice(const char *subject, const char *message)
{
    struct pmci_sink sink;

    if (pmci_settings.quiet)
        return;
    pmci_sink_init(&sink, NULL, STDERR_FILENO);
    pmci_put(&sink, "pmc: ");
    if (subject) {
        pmci_put_text(&sink, subject, PMCI_FOR_TERMINAL);
        pmci_put(&sink, ": ");
    }
    pmci_put_text(&sink, message, PMCI_FOR_TERMINAL);
    pmci_put(&sink, "\n");
    pmci_sink_flush(&sink);
}

/* `path` may be NULL. */
static PMCI_COLD void pmci_notice_lacking_format(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;

    if (dot && (pmci_equal_ignoring_case(dot, ".html") || pmci_equal_ignoring_case(dot, ".gz") ||
                pmci_equal_ignoring_case(dot, ".folded")))
        pmci_notice(path, "this gets the table; save .json, and convert it with `pmc report -o`");
}

static void pmci_settings_note_mistake(const char *mistake)
{
    pmci_settings.mistakes[pmci_settings.mistake_count++] = mistake;
    pmci_notice(NULL, mistake);
}

static const char *pmci_setting(const char *variable, const char *from_code, const char *otherwise)
{
    const char *value = pmci_sys_variable(variable);

    if (value)
        return value;
    return from_code && from_code[0] ? from_code : otherwise;
}

static int pmci_settings_find_event(const char *name)
{
    for (unsigned i = 0; i < pmci_settings.event_count; i++) {
        if (pmci_same_name(pmci_settings.events[i].name, name))
            return (int)i;
    }
    return -1;
}

/* A program is not stopped for a wrong list. It counts what can be counted, and is told the rest.
 */
static void pmci_settings_take_events(const char *list)
{
    struct pmci_event *events = pmci_settings.events;
    unsigned *count = &pmci_settings.event_count;
    unsigned faults;

    if (pmci_equal_ignoring_case(list, "none")) {
        pmci_settings.off = 1;
        return;
    }
    faults =
        pmci_events_take(list, PMCI_DROP_REPEATS, events, count, &pmci_settings.reasons).faults;
    if (faults & PMCI_LIST_EMPTY) {
        pmci_events_take(PMCI_DEFAULT_EVENTS, PMCI_DROP_REPEATS, events, count,
                         &pmci_settings.reasons);
        pmci_events_make_optional(events, *count);
    }
    if (faults & PMCI_LIST_TOO_LONG)
        pmci_settings_note_mistake(
            "the last events in PMC_EVENTS are left out: " PMCI_TOO_MANY_EVENTS);
    if (faults & PMCI_LIST_SHARED_NAME)
        pmci_settings_note_mistake("an event in PMC_EVENTS is left out: " PMCI_SHARED_NAME);
    pmci_settings.off = *count == 1 && pmci_settings_find_event("none") == 0;
}

static PMCI_COLD int pmci_setting_is_on(const char *variable, int from_code, const char *mistake)
{
    int is_on = pmci_parse_switch(pmci_setting(variable, NULL, from_code ? "1" : "0"));

    if (is_on < 0)
        pmci_settings_note_mistake(mistake);
    return is_on > 0;
}

/* Under the command, the report goes to its folder, and it prints the notices. */
static void pmci_settings_take_command(const char *value)
{
    const char *folder = pmci_command_folder(value);
    const char *key;

    if (value && !folder)
        pmci_settings_note_mistake(
            "this program's pmc.h cannot report to this `pmc` command, so it reports by itself; "
            "rebuild it with the pmc.h that came with the command");
    if (!folder)
        return;
    pmci_settings.quiet = pmci_settings.reports_to_command = 1;
    pmci_settings.is_sampled = pmci_sys_variable(PMCI_TRAIL_VARIABLE) != NULL;
    key = pmci_sys_variable(PMCI_MISSING_VARIABLE);
    if (key)
        pmci_take_number(&key, 16, &pmci_shared.semaphore_key);
    pmci_destination_share(&pmci_settings.destination, folder, PMCI_RUN_REPORT ".json");
}

/* An older command cannot be asked for its counters. A pinned group goes on the PMU before them. */
static int pmci_must_pin(void)
{
    return pmci_settings.reports_to_command && !PMCI_RECEIVE(pmci_meters.folder);
}

/* A file in the command's folder. */
static void pmci_run_path(char path[PMCI_PATH_SIZE], const char *name)
{
    pmci_path_join(path, PMCI_PATH_SIZE, pmci_settings.destination.folder, name);
}

static PMCI_COLD void pmci_settings_take(const struct pmc_config *config)
{
    const char *output = pmci_setting("PMC_OUTPUT", config->output, NULL);

    pmci_settings.quiet = config->quiet;
    pmci_settings.mistake_count = 0;
    pmci_settings_take_command(pmci_sys_variable(PMCI_RUN_VARIABLE));
    pmci_settings_take_events(pmci_setting("PMC_EVENTS", config->events, ""));
    if (pmci_settings.off)
        return;
    if (pmci_globs_parse(&pmci_settings.globs, pmci_setting("PMC_REGIONS", config->regions, "")))
        pmci_settings_note_mistake("PMC_REGIONS is ignored: it may hold " PMCI_QUOTE(
            PMCI_MAX_GLOBS) " globs and " PMCI_QUOTE(PMCI_MAX_GLOB_TEXT) " bytes; use wider globs");
    pmci_settings.threads =
        pmci_setting_is_on("PMC_THREADS", config->threads,
                           "PMC_THREADS is ignored: set it to 1 for each thread's figures, or 0");
    pmci_settings.inherit = pmci_setting_is_on("PMC_INHERIT", config->inherit,
                                               "PMC_INHERIT is ignored: set it to 1 to put other "
                                               "threads' regions under the main thread's, or 0");
    if (!pmci_settings.reports_to_command)
        pmci_settings.details = pmci_setting_is_on("PMC_DETAILS", 0, PMCI_BAD_DETAILS);
    if (output && !pmci_settings.destination.pattern[0])
        pmci_destination_set(&pmci_settings.destination, output);
    pmci_notice_lacking_format(output);
}

/* Returns 0 if they were fixed already. `config` may be NULL. The caller's signal handlers must be
 * kept out of pmc meanwhile, or they would wait here for their own thread. */
static int pmci_settings_fix(const struct pmc_config *config)
{
    const struct pmc_config defaults = {NULL, NULL, NULL, 0, 0, 0};

    if (pmci_phase_claim(&pmci_settings.phase)) {
        pmci_settings_take(config ? config : &defaults);
        PMCI_PUBLISH(pmci_settings.phase, PMCI_SET);
        return 1;
    }
    while (PMCI_RECEIVE(pmci_settings.phase) != PMCI_SET)
        pmci_sys_sleep_briefly();
    return 0;
}

#endif
