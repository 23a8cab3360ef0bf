/* What a verdict says besides its figures: what stands in its way, and what deserves a look. */
#include "internal.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>

#define LARGE_DROP 0.1
#define IMPLAUSIBLE_DROP 0.5
#define EMPTY_CALL 8 /* instructions */

static const char *difference(const char *what, const char *old, const char *new)
{
    if (text_order(old, new) == 0)
        return NULL;
    return text_of("%s was %s, and is now %s", what, old ? old : "not set", new ? new : "not set");
}

static bool uses(const struct results *results, const char *source)
{
    for (unsigned i = 0; i < results->report.event_count; i++) {
        if (text_order(results->report.events[i].source, source) == 0)
            return true;
    }
    return false;
}

static const char *pmu_of(const struct results *results)
{
    return uses(results, "simulated") ? "the simulator" : "the machine itself";
}

static const char *functions_by(const struct results *results)
{
    return results->conditions[FUNCTIONS_BY] ? "the simulator" : "the program's hooks";
}

static const char *why_models_differ(const struct results *old, const struct results *new)
{
    if (!old->report.cache_model || !new->report.cache_model)
        return "a report that the program saved itself lacks the cache model, which `pmc run -o` "
               "has";
    return difference("the cache model", old->report.cache_model, new->report.cache_model);
}

static struct texts those_set(const char *const *list, size_t count)
{
    struct texts texts = {0};

    for (size_t i = 0; i < count; i++) {
        if (list[i])
            texts_add(&texts, list[i]);
    }
    return texts;
}

/* The simulator's counts do not depend on the CPU's model. */
struct texts mismatches_of(const struct results *old, const struct results *new)
{
    bool is_native = !uses(old, "simulated") && !uses(new, "simulated");
    const char *const mismatches[] = {
        difference("the architecture", old->report.architecture, new->report.architecture),
        difference("the source of the counts", pmu_of(old), pmu_of(new)),
        is_native ? difference("the CPU", old->report.cpu, new->report.cpu) : NULL,
        uses(old, "simulated") && uses(new, "simulated") ? why_models_differ(old, new) : NULL,
        difference("the choice of string routines", old->conditions[STRING_ROUTINES],
                   new->conditions[STRING_ROUTINES]),
        old->conditions[FUNCTION_GLOBS] && new->conditions[FUNCTION_GLOBS]
            ? difference("what counts --functions", functions_by(old), functions_by(new))
            : NULL,
    };

    return those_set(mismatches, PMCI_LENGTH(mismatches));
}

/* Returns whether there is none. */
static bool remark_on_mismatch(struct verdict *verdict, const struct results *old,
                               const struct results *new)
{
    struct texts mismatches = mismatches_of(old, new);

    for (size_t i = 0; i < mismatches.count; i++)
        texts_add(&verdict->obstacles,
                  text_of("not comparable: %s; %s", mismatches.list[i],
                          old->is_loaded ? "measure both alike, as `pmc gate --against` does"
                                         : "build both alike"));
    free(mismatches.list);
    return mismatches.count == 0;
}

struct texts changes_of(const struct results *old, const struct results *new)
{
    const char *const changes[] = {
        difference("the compiler", old->report.compiler, new->report.compiler),
        difference("libc", old->report.libc, new->report.libc),
        difference("GLIBC_TUNABLES", old->conditions[TUNABLES], new->conditions[TUNABLES]),
        difference("PMC_REGIONS", old->conditions[REGION_GLOBS], new->conditions[REGION_GLOBS]),
        difference("PMC_INHERIT", old->conditions[INHERIT], new->conditions[INHERIT]),
        difference("--functions", old->conditions[FUNCTION_GLOBS], new->conditions[FUNCTION_GLOBS]),
        difference("the clock", old->conditions[CLOCK], new->conditions[CLOCK]),
        difference("ASLR", old->conditions[ASLR], new->conditions[ASLR]),
        difference("the list of CPU features", old->conditions[CPU_FEATURES],
                   new->conditions[CPU_FEATURES]),
    };

    return those_set(changes, PMCI_LENGTH(changes));
}

static void remark_on_changes(struct verdict *verdict, const struct results *old,
                              const struct results *new)
{
    struct texts changes = changes_of(old, new);

    for (size_t i = 0; i < changes.count; i++)
        texts_add(&verdict->notes, changes.list[i]);
    free(changes.list);
    if (is_old_baseline(old))
        texts_add(
            &verdict->notes,
            "an older pmc saved the baseline, so this gate measures as that did: the clock and "
            "random numbers vary, and preloaded string routines may count many times too "
            "high. Save the baseline anew");
    if (text_order(new->conditions[STRING_ROUTINES], "static") == 0)
        texts_add(&verdict->notes, "the program is static, so it keeps libc's string routines, "
                                   "whose counts move with the alignment of their data");
    if (text_order(new->conditions[ASLR], "on") == 0 && !uses(new, "simulated"))
        texts_add(&verdict->notes, "ASLR could not be turned off, so counts may be noisier");
}

bool remark_on_runs(struct verdict *verdict, const struct results *old, const struct results *new)
{
    bool is_whole = old == new || remark_on_problems(verdict, old, NULL);

    is_whole &= remark_on_problems(verdict, new, old);
    if (is_whole)
        remark_on_changes(verdict, old, new);
    return is_whole && remark_on_mismatch(verdict, old, new);
}

const char *why_events_differ(const struct pmci_report_event *old,
                              const struct pmci_report_event *new)
{
    const char *why = difference("its source", old->source, new->source);

    if (!why && pmci_is_simulated(old) && text_order(old->encoding, new->encoding) != 0)
        return "the two runs have it from different models of the simulator; measure both with one "
               "pmc";
    if (!why && old->is_corrected != new->is_corrected)
        return "pmc's own cost is subtracted in only one of the runs";
    return why ? why : difference("its encoding", old->encoding, new->encoding);
}

/* With fewer calls, it is each call that must have got cheaper. Beside a caution, the cost may only
 * have moved. */
static void remark_on_drop(struct verdict *verdict, const struct finding *finding, bool can_accept)
{
    struct finding total = *finding;
    struct finding each;
    double drop;

    total.rule = NULL;
    each = for_each_call(total);
    drop = fmin(-finding_change(&total), -finding_change(&each));
    if (drop >= IMPLAUSIBLE_DROP)
        texts_add(&verdict->notes,
                  text_of("%s has %.0f%% fewer instructions; check that it still does its work",
                          finding->path, 100 * drop));
    else if (drop >= LARGE_DROP && verdict->cautions.count == 0)
        texts_add(&verdict->notes,
                  text_of("%s has %.0f%% fewer instructions%s", finding->path, 100 * drop,
                          can_accept ? "; accept it into the baseline to keep the gain" : ""));
}

/* `finding` is of the region's instructions. */
static void remark_on_region(struct verdict *verdict, const struct finding *finding,
                             const struct results *old_run)
{
    bool can_accept = is_baseline(old_run);
    const struct region *old = finding->old_region;
    const struct region *new = finding->region;

    if (!old)
        texts_add(&verdict->notes,
                  text_of("%s is new; only a budget can gate it%s", finding->path,
                          can_accept ? " until it is accepted into the baseline" : ""));
    if (old && old->calls != new->calls && !new->operations)
        texts_add(&verdict->notes, text_of("%s had %" PRIu64 " calls, and now has %" PRIu64,
                                           finding->path, old->calls, new->calls));
    if (old && old->operations != new->operations && finding->is_simulated)
        texts_add(&verdict->notes, text_of("%s had %" PRIu64 " operations, and now has %" PRIu64
                                           "; if they are not all alike, fix --iterations",
                                           finding->path, old->operations, new->operations));
    remark_on_drop(verdict, finding, can_accept);
    if (finding->new.exists && !new->operations && !old_run->conditions[FUNCTIONS_BY] &&
        for_each_call(*finding).new.value <= EMPTY_CALL)
        texts_add(&verdict->notes, text_of("%s costs next to nothing; if its work was optimised "
                                           "away, pass the result to PMC_KEEP",
                                           finding->path));
}

/* A region may have two findings, by its limit and by its budget. */
void remark_on_regions(struct verdict *verdict, const struct results *old)
{
    void *done = NULL;

    for (const struct finding *each = verdict->findings; each < verdict->findings + verdict->count;
         each++) {
        if (!each->region || is_of_process(each->region) ||
            !same_event(each->event, "instructions") || tfind(each->region, &done, address_order))
            continue;
        checked(tsearch(each->region, &done, address_order));
        remark_on_region(verdict, each, old);
    }
    tdestroy(done, keep_item);
}
