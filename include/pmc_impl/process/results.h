/* Reports, queries and resets: the work that looks at every thread. `thread` is the caller's, and
 * NULL if it has none. */
#ifndef PMCI_PROCESS_RESULTS_H
#define PMCI_PROCESS_RESULTS_H

#include "../format/output.h"
#include "../regions/begin_end_slow.h"
#include "report_build.h"

struct pmci_request {
    const char *text; /* a file's path, or a region's */
    const char *event;
    struct pmc_stats *stats;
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
static PMCI_COLD int pmci_report_take(struct pmci_summary *summary, struct pmci_report **report,
                                      int is_over)
{
    memset(summary, 0, sizeof *summary);
    if (!pmci_registry_lock())
        return -EBUSY;
    *report = pmci_registry_summarise(summary, is_over) ? pmci_report_build(summary) : NULL;
    pmci_registry_unlock();
    return *report ? 0 : -ENOMEM;
}

static int pmci_work_print(struct pmci_thread *thread, const void *argument)
{
    const struct pmci_request *request = (const struct pmci_request *)argument;
    struct pmci_summary summary;
    struct pmci_report *report;
    int error = pmci_report_take(&summary, &report, 0);

    (void)thread;
    if (!error)
        error = pmci_report_print(report, request->format, request->stream, -1);
    if (!error && fflush(request->stream) != 0)
        error = -errno;
    pmci_summary_release(&summary);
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
    struct pmci_summary summary;
    struct pmci_report *report;
    int error = pmci_report_take(&summary, &report, 0);

    (void)thread;
    if (!error)
        error = pmci_report_save(report, (const char *)path);
    pmci_summary_release(&summary);
    return error;
}

/* If the file cannot be written, the figures go to stderr rather than nowhere. */
static void pmci_report_finally(void)
{
    const char *pattern = pmci_settings.destination.pattern;
    struct pmci_summary summary;
    struct pmci_report *report;
    int error = pmci_report_take(&summary, &report, 1);

    if (error) {
        pmci_notice("no report can be made", strerror(-error));
    } else if (pattern[0] && (error = pmci_report_save(report, pattern)) < 0) {
        char message[256] = "the report cannot be written (";

        pmci_append(message, sizeof message, strerror(-error));
        pmci_append(message, sizeof message, "), so it follows here; check PMC_OUTPUT");
        pmci_notice(pattern, message);
    }
    if (error != -EBUSY && report && (error || !pattern[0])) {
        report->follows_notices = 1;
        pmci_report_print(report, PMC_TABLE, NULL, STDERR_FILENO);
    }
    pmci_summary_release(&summary);
}

/* Whether `text` is the node's name, or its names from the top joined by slashes. */
static int pmci_node_has_name_or_path(const struct pmci_node *node, const char *text)
{
    size_t length = strlen(text);

    if (strcmp(node->name, text) == 0)
        return 1;
    for (;; node = node->parent) {
        size_t name_length = strlen(node->name);

        if (name_length > length ||
            memcmp(text + length - name_length, node->name, name_length) != 0)
            return 0;
        length -= name_length;
        if (node->depth == 1)
            return length == 0 || (length == 1 && text[0] == '/');
        if (length == 0 || text[--length] != '/')
            return 0;
    }
}

static int pmci_summary_query(struct pmci_summary *summary, const struct pmci_request *request,
                              unsigned event)
{
    struct pmci_merge unchanging = {&summary->tree, NULL, 0};
    struct pmci_node *sum = pmci_node_new(&summary->tree, "");
    int found = 0;

    if (!sum)
        return -ENOMEM;
    pmci_count_nested_calls(summary->tree.root, summary->tree.columns);
    PMCI_EACH_NODE(node, summary->tree.root) {
        if (pmci_state_of(node) != PMCI_NODE_UNSELECTED &&
            pmci_node_has_name_or_path(node, request->text)) {
            pmci_node_merge(&unchanging, sum, node);
            sum->nested += node->nested;
            found |= pmci_calls(node) > 0;
        }
    }
    *request->stats = pmci_stats_of(sum, event);
    return found ? 0 : -ENOENT;
}

static PMCI_COLD int pmci_work_query(struct pmci_thread *thread, const void *argument)
{
    const struct pmci_request *request = (const struct pmci_request *)argument;
    int event = pmci_settings_find_event(request->event);
    struct pmci_summary summary;
    int error;

    (void)thread;
    if (event < 0) {
        request->stats->reason = "this event is not in the list; add it to PMC_EVENTS";
        return -EINVAL;
    }
    if (!pmci_registry_lock())
        return -EBUSY;
    error = pmci_registry_summarise(&summary, 0) ? 0 : -ENOMEM;
    pmci_registry_unlock();
    if (!error)
        error = pmci_summary_query(&summary, request, (unsigned)event);
    pmci_summary_release(&summary);
    return error;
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
