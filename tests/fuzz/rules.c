/* libFuzzer's target for rules files, which then judge a stored baseline. */
#include "command.h"

static void read_file(const char *path)
{
    struct rules rules = rules_new();

    rules_add_file(&rules, path);
    judge_and_write(stored_baseline(), stored_baseline(), &rules);
}
