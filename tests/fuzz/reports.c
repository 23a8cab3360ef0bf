/* libFuzzer's target for reports, which are then written in every format, judged and compared. */
#include "../../tools/pmc/judging/diff.h"
#include "command.h"

static void compare_and_write(struct results *old, struct results *new, enum grouping grouping)
{
    static pmci_writer *const writers[] = {write_diff_text, write_diff_markdown, write_diff_json,
                                           write_diff_csv};
    struct diff diff = {
        .files = {"old", "new"}, .results = {old, new}, .options.view.grouping = grouping};

    diff_compare(&diff);
    for (size_t i = 0; i < PMCI_LENGTH(writers); i++)
        pmci_output(writers[i], &diff, NULL, -1);
}

static void read_file(const char *path)
{
    const char *why = NULL;
    struct results *results = results_load(path, &why);
    struct rules rules = rules_new();

    if (!results && !(why && why[0]))
        abort();
    if (!results)
        return;
    judge_and_write(stored_baseline(), results, &rules);
    judge_and_write(results, stored_baseline(), &rules);
    compare_and_write(stored_baseline(), results, GROUP_BY_LINE);
    compare_and_write(results, results, results->has_data ? GROUP_BY_DATA : GROUP_BY_LINE);
    for (int format = FORMAT_PPROF; format >= PMC_TABLE; format--)
        results_print(results, (struct view_options){.event = -1, .shows_callers = true}, format,
                      stderr);
}
