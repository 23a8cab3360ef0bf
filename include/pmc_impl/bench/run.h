/* Runs a benchmark's body once, on each of its threads. */
#ifndef PMCI_BENCH_RUN_H
#define PMCI_BENCH_RUN_H

#include "../process/api.h"
#include "case.h"

/* The mistake of the threads that go on when another has ended early. */
static const char pmci_was_left_alone[] = "one of its threads could not be started";

/* A further thread does as the first is about to, with sets of its own. */
static void pmci_member_follow(struct pmci_member *member)
{
    const struct pmci_case *test = member->test;
    const struct pmci_batch *first = &test->members->batch;

    member->batch.iterations = first->mistake ? 0 : first->iterations;
    member->batch.is_sizing = first->is_sizing;
    pmci_batch_use_set(&member->batch,
                       &member->passes->sets[test->stage == PMCI_SAMPLING ? test->pass : 0]);
}

/* Between the two meetings, the first thread has all the batches to itself. */
static void pmci_plan_member(struct pmci_batch *batch)
{
    struct pmci_member *member = (struct pmci_member *)batch->context;
    struct pmci_case *test = member->test;
    int is_first = member == test->members;

    if (batch->started_at && batch->iterations == 0) {
        batch->mistake = "it has a second PMC_LOOP; make that a benchmark of its own";
        return;
    }
    if (pmci_team_meet(&test->team) && is_first)
        pmci_case_plan(test);
    if (!pmci_team_meet(&test->team)) {
        batch->mistake = pmci_was_left_alone;
        return;
    }
    if (!is_first)
        pmci_member_follow(member);
    pmci_team_await_all_awake(&test->team);
}

static void pmci_member_run(struct pmci_member *member)
{
    struct pmci_case *test = member->test;
    struct pmci_batch *batch = &member->batch;

    batch->bench = test->bench;
    batch->bench.thread = (unsigned)(member - test->members);
    batch->plan = pmci_plan_member;
    batch->context = member;
    batch->evictor = &test->evictor;
    batch->is_sizing = batch->is_outside_profile = 1;
    pmci_take_pause = pmci_batch_take_pause;
    pmci_show_to_simulator(&batch->is_outside_profile, test->node, &batch->is_outside_profile);
    pmci_batch_run(batch, test->body);
    pmci_running_batch = NULL;
    batch->is_outside_profile = 1;
    if (!batch->mistake && (!batch->started_at || batch->iterations))
        batch->mistake = "it returned before its PMC_LOOP had ended, or has none";
    pmci_team_leave(&test->team);
    pmci_batch_use_set(batch, NULL);
}

static void *pmci_run_further_member(void *argument)
{
    struct pmci_member *member = (struct pmci_member *)argument;
    struct pmci_passes passes = *member->test->passes;
    struct pmci_arena arena;

    memset(&arena, 0, sizeof arena);
    member->passes = &passes;
    pmci_pin_further_thread((unsigned)(member - member->test->members));
    if (pmci_passes_open(&passes, &arena)) {
        pmci_member_run(member);
        for (unsigned pass = 0; pass < passes.count; pass++)
            pmci_counters_release(&passes.sets[pass]);
    } else {
        pmci_team_leave(&member->test->team);
    }
    pmci_arena_release(&arena);
    return NULL;
}

/* That of the thread that ended first, if it did. */
static const char *pmci_case_mistake(const struct pmci_case *test)
{
    const char *mistake = NULL;

    for (unsigned i = 0; i < test->team.size; i++) {
        if (test->members[i].batch.mistake && (!mistake || mistake == pmci_was_left_alone))
            mistake = test->members[i].batch.mistake;
    }
    return mistake;
}

/* Returns NULL, or what the benchmark does wrong. */
static const char *pmci_case_run(struct pmci_case *test)
{
    struct pmci_member *members = test->members;
    unsigned started = 1;

    memset(members, 0, test->bench.threads * sizeof *members);
    for (unsigned i = 0; i < test->bench.threads; i++)
        members[i].test = test;
    members->passes = test->passes;
    test->stage = PMCI_NOT_STARTED;
    pmci_team_start(&test->team, test->bench.threads);
    while (started < test->team.size &&
           pthread_create(&members[started].thread, NULL, pmci_run_further_member,
                          &members[started]) == 0)
        started++;
    if (started < test->team.size)
        pmci_team_leave(&test->team);
    pmci_member_run(members);
    while (--started > 0)
        pthread_join(members[started].thread, NULL);
    pmci_team_end(&test->team);
    pmci_evictor_release(&test->evictor);
    return pmci_case_mistake(test);
}

#endif
