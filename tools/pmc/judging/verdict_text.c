/* The words for a verdict's figures, findings and culprits. */
#include "internal.h"

#include <math.h>

const char *figure_text(double value)
{
    uint64_t hundredths = (uint64_t)(fmod(fabs(value), 1) * 100 + 0.5);
    struct pmci_sink sink;

    pmci_sink_init(&sink, NULL, -1);
    pmci_put_grouped(&sink, (uint64_t)fmin(fabs(value), 1e19) + hundredths / 100, ',');
    return text_of(value == floor(value) ? "%s%.*s" : "%s%.*s.%02u", value < 0 ? "-" : "",
                   (int)sink.used, sink.buffer, (unsigned)(hundredths % 100));
}

static const char *signed_text(double value)
{
    return text_of("%s%s", value > 0 ? "+" : "", figure_text(value));
}

const char *change_text(double change)
{
    if (isnan(change) || isinf(change))
        return isnan(change) ? "-" : "from 0";
    return change == 0 ? "0%" : text_of("%+.*f%%", fabs(change) < 0.001 ? 4 : 2, 100 * change);
}

const char *outcome_word(enum outcome outcome)
{
    static const char *const words[] = {"shown", "pass", "unjudged", "regression", "error"};

    return words[outcome];
}

const char *verdict_summary(const struct verdict *verdict)
{
    size_t counts[MISUSED + 1] = {0};
    size_t gated;

    for (size_t i = 0; i < verdict->count; i++)
        counts[verdict->findings[i].outcome]++;
    gated = verdict->count - counts[SHOWN];
    if (verdict->outcome == PASSED)
        return text_of("passed: %zu of %zu checks within limits", counts[PASSED], gated);
    if (verdict->outcome == REGRESSED)
        return text_of("FAILED: %zu of %zu checks over the limit", counts[REGRESSED], gated);
    if (verdict->outcome == MISUSED)
        return "ERROR: a rule matches nothing";
    return counts[UNJUDGED] ? text_of("CANNOT JUDGE %zu of %zu checks", counts[UNJUDGED], gated)
                            : "CANNOT JUDGE";
}

const char *event_text(const struct finding *finding)
{
    return text_of("%s%s%s", finding->event,
                   finding->per_operation ? "/op"
                   : finding->per_call    ? "/call"
                                          : "",
                   finding->is_simulated ? " (simulated)" : "");
}

const char *finding_text(const struct finding *finding)
{
    if (finding->reason)
        return text_of("%s, %s: %s", finding->path, event_text(finding), finding->reason);
    if (finding->rule->kind == BUDGET)
        return text_of("%s, %s: %s is %s over the budget %s", finding->path, event_text(finding),
                       figure_text(finding->new.value),
                       figure_text(finding->new.value - finding->rule->amount),
                       finding->rule->text);
    return text_of("%s, %s: %s -> %s (%s), over the limit %s", finding->path, event_text(finding),
                   figure_text(finding->old.value), figure_text(finding->new.value),
                   change_text(finding_change(finding)), finding->rule->text);
}

static const char *calls_text(const char *before, double more_calls, const char *after)
{
    if (more_calls < LEAST_CALLS)
        return "";
    if (more_calls == 1)
        return text_of("%scalled once more%s", before, after);
    return text_of("%scalled %s more times%s", before, figure_text(more_calls), after);
}

/* Such as ", in malloc and free, called 2,000 more times". */
static const char *callees_text(const struct culprit *culprit)
{
    const struct callee *callees = culprit->callees;
    unsigned count = culprit->callee_count;
    const char *list = "";
    bool are_alike = true;
    double rise = 0;

    for (unsigned i = 0; i < count; i++) {
        are_alike &= callees[i].more_calls == callees[0].more_calls;
        rise += callees[i].rise;
    }
    for (unsigned i = 0; i < count; i++)
        list = text_of("%s%s%s%s", list,
                       i == 0          ? ""
                       : i + 1 < count ? ", "
                                       : " and ",
                       callees[i].function,
                       calls_text(" (", are_alike ? 0 : callees[i].more_calls, ")"));
    if (count == 0)
        return "";
    return text_of(", %sin %s%s", 2 * rise < culprit->new - culprit->old ? "partly " : "", list,
                   calls_text(", ", are_alike ? callees[0].more_calls : 0, ""));
}

static const char *cause_text(const struct cause *cause)
{
    if (!cause->caller)
        return "";
    return text_of("; as %s is %s by %s%s%s", cause->callee.function,
                   calls_text("", cause->callee.more_calls, ""), cause->caller,
                   cause->line ? ", " : "", cause->line ? basename(cause->line) : "");
}

const char *culprit_text(const struct culprit *culprit)
{
    const char *lines = culprit->line ? text_of(", %s", basename(culprit->line)) : "";

    if (culprit->second_line)
        lines = text_of("%s and %s", lines, basename(culprit->second_line));
    return text_of("%s%s: %s%s%s", culprit->function, lines,
                   signed_text(culprit->new - culprit->old), callees_text(culprit),
                   cause_text(&culprit->cause));
}
