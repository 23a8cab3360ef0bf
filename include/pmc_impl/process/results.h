/* Reports and resets: the work that looks at every thread. `thread` is the caller's, and
 * NULL if it has none. */
#ifndef PMCI_PROCESS_RESULTS_H
#define PMCI_PROCESS_RESULTS_H

#include "../format/output.h"
#include "../regions/task.h"
#include "report_build.h"
#include "sharing.h"

struct pmci_print_request {
    FILE *stream;
    enum pmc_format format;
};

struct pmci_printing {
    const struct pmci_report *report;
    enum pmc_format format;
};

static void pmci_write_printing(struct pmci_sink *sink, const void *content)
{
    const struct pmci_printing *printing = (const struct pmci_printing *)content;

    pmci_write_report(sink, printing->report, printing->format);
}

static int pmci_report_print(const struct pmci_report *report, enum pmc_format format, FILE *stream,
                             int descriptor)
{
    struct pmci_printing printing = {report, format};

    return pmci_output(pmci_write_printing, &printing, stream, descriptor);
}

/* Writing may block, so it is left until the lock is free again. */
static PMCI_COLD int pmci_report_take(struct pmci_tree *sum, struct pmci_report **report,
                                      int is_over)
{
    memset(sum, 0, sizeof *sum);
    if (!pmci_registry_lock())
        return -EBUSY;
    *report = NULL;
    if (pmci_registry_sum_up(sum, is_over)) {
        pmci_problem_add(sum, PMCI_SUSPENDED_TASK, "", "",
                         is_over ? PMCI_RECEIVE(pmci_suspended_tasks) : 0);
        *report = pmci_report_build(sum);
    }
    pmci_registry_unlock();
    return *report ? 0 : -ENOMEM;
}

static int pmci_work_print(struct pmci_thread *thread, const void *argument)
{
    const struct pmci_print_request *request = (const struct pmci_print_request *)argument;
    struct pmci_tree sum;
    struct pmci_report *report;
    int error = pmci_report_take(&sum, &report, 0);

    (void)thread;
    if (!error)
        error = pmci_report_print(report, request->format, request->stream, -1);
    if (!error && fflush(request->stream) != 0)
        error = -errno;
    pmci_tree_release(&sum);
    return error;
}

/* The name that PMC_OUTPUT gives may belong to another process. */
static int pmci_path_for(const char *pattern, char path[PMCI_PATH_SIZE])
{
    int error;

    if (strcmp(pattern, pmci_settings.destination.pattern) != 0)
        return pmci_path_expand(path, "", pattern);
    if (!pmci_registry_lock())
        return -EBUSY;
    error = pmci_destination_path(&pmci_settings.destination, path);
    pmci_registry_unlock();
    return error;
}

static PMCI_COLD int pmci_report_save(const struct pmci_report *report, const char *pattern)
{
    struct pmci_printing printing = {report, pmci_format_of(pattern)};
    char path[PMCI_PATH_SIZE];
    int error = pmci_path_for(pattern, path);

    return error ? error : pmci_output_to_path(pmci_write_printing, &printing, path);
}

static int pmci_work_save(struct pmci_thread *thread, const void *path)
{
    struct pmci_tree sum;
    struct pmci_report *report;
    int error = pmci_report_take(&sum, &report, 0);

    (void)thread;
    if (!error)
        error = pmci_report_save(report, (const char *)path);
    pmci_tree_release(&sum);
    return error;
}

/* If the file cannot be written, the figures go to stderr rather than nowhere. */
static void pmci_report_finally(void)
{
    const char *pattern = pmci_settings.destination.pattern;
    struct pmci_tree sum;
    struct pmci_report *report;
    int error = pmci_report_take(&sum, &report, 1);

    pmci_board_set_reported(!error);
    if (error) {
        pmci_notice("no report can be made", strerror(-error));
    } else if (pattern[0] && (error = pmci_report_save(report, pattern)) < 0) {
        char message[256] = "the report cannot be written (";

        pmci_board_set_reported(0);
        pmci_append(message, sizeof message, strerror(-error));
        pmci_append(message, sizeof message, "), so it follows here; check PMC_OUTPUT");
        pmci_notice(pattern, message);
    }
    pmci_board_note_report(!error);
    if (error != -EBUSY && report && (error || !pattern[0])) {
        report->follows_notices = 1;
        pmci_report_print(report, PMC_TABLE, NULL, STDERR_FILENO);
    }
    pmci_tree_release(&sum);
}

static PMCI_COLD int pmci_work_reset(struct pmci_thread *thread, const void *unused)
{
    (void)unused;
    if (!pmci_registry_lock())
        return -EBUSY;
    pmci_registry_forget();
    pmci_registry_alert(PMCI_WAS_RESET);
    pmci_registry_unlock();
    if (thread) {
        pmci_thread_handle_alerts(thread);
        pmci_stack_restart(thread);
    }
    return 0;
}

#endif
