/* Every kind of problem that a report can list, for the header and the command alike.
 *
 * A row has the kind, its name in JSON and CSV, and its effect on a gate (enum gate_effect in
 * tools/pmc/judging/problems.c). Stored reports hold the names, so none may change. A test checks
 * that docs/reports.md and the schema list them all. */
#ifndef PMCI_TREE_PROBLEM_KINDS_H
#define PMCI_TREE_PROBLEM_KINDS_H

#define PMCI_PROBLEM_TABLE(ROW)                                           \
    /* Found by regions. problems.h has their messages, in this order. */ \
    ROW(PMCI_MISMATCHED_END, "mismatched-end", FAILS_IF_NEW)              \
    ROW(PMCI_STRAY_END, "stray-end", FAILS_IF_NEW)                        \
    ROW(PMCI_MISSING_END, "missing-end", FAILS_IF_NEW)                    \
    ROW(PMCI_UNFINISHED_RECURSION, "unfinished-recursion", FAILS_IF_NEW)  \
    ROW(PMCI_STRAY_RESUME, "stray-resume", FAILS_IF_NEW)                  \
    ROW(PMCI_MISSING_RESUME, "missing-resume", FAILS_IF_NEW)              \
    ROW(PMCI_NULL_NAME, "null-name", FAILS_IF_NEW)                        \
    ROW(PMCI_TOO_DEEP, "too-deep", FAILS_IF_NEW)                          \
    ROW(PMCI_TOO_MANY_REGIONS, "too-many-regions", FAILS_IF_NEW)          \
    ROW(PMCI_NO_MEMORY, "out-of-memory", FAILS)                           \
    ROW(PMCI_INTERRUPTED, "interrupted", FAILS_IF_NEW)                    \
    ROW(PMCI_TORN_FIGURES, "torn-figures", FAILS_IF_NEW)                  \
    ROW(PMCI_UNMATCHED_GLOB, "unmatched-glob", IGNORED)                   \
    ROW(PMCI_UNTRACED_THREAD, "untraced-thread", FAILS_IF_NEW)            \
    ROW(PMCI_OVERLAP, "overlapping-calls", NOTED)                         \
    ROW(PMCI_SUSPENDED_TASK, "suspended-task", FAILS_IF_NEW)              \
    ROW(PMCI_AFTER_THREAD_END, "after-thread-end", NOTED)                 \
    /* Found at set-up. */                                                \
    ROW(PMCI_UNAVAILABLE_EVENT, "unavailable-event", IGNORED)             \
    ROW(PMCI_UNMEASURED_THREADS, "unmeasured-threads", FAILS_IF_NEW)      \
    ROW(PMCI_DOUBTFUL_COUNTERS, "doubtful-counters", FAILS_IF_NEW)        \
    ROW(PMCI_BAD_SETTING, "bad-setting", FAILS_IF_NEW)                    \
    /* Found by the benchmark runner. */                                  \
    ROW(PMCI_BROKEN_BENCHMARK, "broken-benchmark", FAILS_IF_NEW)          \
    ROW(PMCI_EMPTY_BENCHMARK, "empty-benchmark", FAILS_IF_NEW)            \
    ROW(PMCI_UNSTABLE_BENCHMARK, "unstable-benchmark", IGNORED)           \
    ROW(PMCI_OFF_CPU_BENCHMARK, "off-cpu-benchmark", IGNORED)             \
    ROW(PMCI_OTHER_THREADS_WORKED, "other-threads-worked", CAUTIONS)      \
    /* Found by the command. */                                           \
    ROW(PMCI_COMMAND_FAILED, "failed", FAILS)                             \
    ROW(PMCI_COMMAND_KILLED, "killed", FAILS)                             \
    ROW(PMCI_LOST_REPORT, "lost-report", FAILS)                           \
    ROW(PMCI_LOST_COUNTS, "lost-counts", FAILS)                           \
    ROW(PMCI_UNKNOWN_INSTRUCTION, "unknown-instruction", FAILS)           \
    ROW(PMCI_SIMULATOR_DIFFERS, "simulator-differs", CAUTIONS)            \
    ROW(PMCI_OTHER_EVENTS, "other-events", IGNORED)                       \
    ROW(PMCI_PIPED_INPUT, "piped-input", IGNORED)                         \
    ROW(PMCI_UNSTEADY_CALLS, "unsteady-calls", NOTED)                     \
    ROW(PMCI_NO_FUNCTION_RAN, "no-function-ran", FAILS_IF_NEW)            \
    ROW(PMCI_UNREPORTED_CALLS, "unreported-calls", FAILS_IF_NEW)          \
    ROW(PMCI_LOST_SAMPLES, "lost-samples", FAILS_IF_NEW)                  \
    ROW(PMCI_THROTTLED, "throttled", FAILS_IF_NEW)                        \
    ROW(PMCI_UNSAMPLED, "unsampled", FAILS_IF_NEW)

#define PMCI_PROBLEM_KIND(kind, name, effect) kind,
#define PMCI_PROBLEM_NAME(kind, name, effect) name,

enum pmci_problem_kind {
    PMCI_PROBLEM_TABLE(PMCI_PROBLEM_KIND) PMCI_PROBLEM_KINDS
};

static inline const char *pmci_problem_name(enum pmci_problem_kind kind)
{
    static const char names[][24] = {PMCI_PROBLEM_TABLE(PMCI_PROBLEM_NAME)};

    return names[kind];
}

#endif
