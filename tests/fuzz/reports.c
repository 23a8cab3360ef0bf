/* libFuzzer's target for reports, which are then written in every format, and judged. */
#include "command.h"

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
    for (int format = FORMAT_GOOGLE; format >= PMC_TABLE; format--)
        results_print(results, (struct view_options){.event = -1, .shows_callers = true}, format,
                      stderr);
}
