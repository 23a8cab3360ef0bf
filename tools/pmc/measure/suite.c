/* Recognises a Google Benchmark suite, and the functions of the library by which the simulator
 * follows it. tools/vpmu/suite.c does that. */
#include "internal.h"

#define STATE "_ZN9benchmark5State"
#define START STATE "16StartKeepRunningEv"

enum entry_kind suite_entry(const char *symbol)
{
    static const struct {
        const char *start;
        enum entry_kind kind;
    } entries[] = {
        {"_ZNK9benchmark13BenchmarkName3strB5cxx11Ev", ENTRY_NAME},
        {"_ZNK9benchmark13BenchmarkName3strEv", ENTRY_LIBCXX_NAME},
        {STATE "C1El", ENTRY_STATE},
        {STATE "C1Em", ENTRY_STATE},
        {STATE "C1ENS", ENTRY_NAMED_STATE},
        {START, ENTRY_START},
        {STATE "17FinishKeepRunningEv", ENTRY_FINISH},
        {STATE "11PauseTimingEv", ENTRY_PAUSE},
        {STATE "12ResumeTimingEv", ENTRY_RESUME},
        {STATE "16SetIterationTimeEd", ENTRY_SET_TIME},
        {STATE "13SkipWithError", ENTRY_SKIP},
        {STATE "15SkipWithMessage", ENTRY_SKIP},
    };

    if (strstr(symbol, ".cold"))
        return ENTRY_FUNCTION;
    for (size_t i = 0; i < PMCI_LENGTH(entries); i++) {
        if (pmci_after_name(symbol, entries[i].start))
            return entries[i].kind;
    }
    return ENTRY_FUNCTION;
}

/* The library's help is there whatever the symbols. A program with pmc in it needs no reading. */
static bool holds_the_library(const char *path)
{
    return file_holds(path, "[--benchmark_list_tests") && !file_holds(path, PMCI_RUN_VARIABLE);
}

const char *why_unreadable(const char *program)
{
    const char *path = command_file(program);

    if (!holds_the_library(path) || file_holds(path, START))
        return NULL;
    return text_of("%s is a Google Benchmark suite that cannot be read, as it has the library "
                   "linked in without its symbols; link it without -s and -flto, or with the "
                   "shared library",
                   program);
}

bool is_plain_suite(const char *program)
{
    const char *path = command_file(program);

    return file_holds(path, START) && !file_holds(path, PMCI_RUN_VARIABLE) &&
           !file_holds(path, "libpmc.so");
}

void suite_announce(const struct plan *plan)
{
    const char *why = why_unreadable(plan->command[0]);

    if (why)
        die("%s", why);
    say("each benchmark of the suite is a region, with figures for one iteration");
    for (char **word = plan->command; *word; word++) {
        if (pmci_after_name(*word, "--benchmark_out="))
            say("the times and iterations of %s will mean nothing, as pmc sets the suite's clock",
                *word);
    }
    drop_command_output();
}

void note_suite_problem(struct results *results, char *text)
{
    const char *problem = strsep(&text, " ");
    const char *name = text ? strsep(&text, "\n") : "";

    if (strcmp(problem, "skipped") == 0)
        results_add_problem(results, PMCI_BROKEN_BENCHMARK,
                            interned(text_of("%s skipped itself, so it has no figures", name)), 1);
    else
        results_add_problem(results, PMCI_LOST_REPORT,
                            "benchmarks are missing, as the suite's Google Benchmark cannot be "
                            "read; use a version from 1.7 to 1.9, built without -flto and with "
                            "libstdc++'s C++11 strings or libc++",
                            1);
}

bool has_benchmark(const struct region *region)
{
    bool has_one = region->operations > 0;

    for (size_t i = 0; !has_one && i < region->child_count; i++)
        has_one = has_benchmark(region->children[i]);
    return has_one;
}

void suite_check_results(struct results *results)
{
    if (!has_benchmark(results->root) && results->report.problem_count == 0)
        results_add_problem(results, PMCI_LOST_REPORT,
                            "no benchmark of Google Benchmark ran; check the command and its "
                            "--benchmark_filter, and that the library has its symbols",
                            1);
}
