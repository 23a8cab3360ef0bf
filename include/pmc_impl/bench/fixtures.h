/* Sets a fixture up for the first job that has it, and tears it down after the last. */
#ifndef PMCI_BENCH_FIXTURES_H
#define PMCI_BENCH_FIXTURES_H

#include "jobs.h"

struct pmci_fixture_state {
    const struct pmc_fixture *fixture;
    void *state;
    size_t jobs_left;
    struct pmci_fixture_state *next;
};

static struct pmci_fixture_state *pmci_state_of_fixture(const struct pmc_fixture *fixture)
{
    static struct pmci_fixture_state *all;
    struct pmci_fixture_state *found = all;

    while (found && found->fixture != fixture)
        found = found->next;
    if (found)
        return found;
    found = PMCI_JOBS_TAKE(struct pmci_fixture_state, 1);
    found->fixture = fixture;
    found->next = all;
    for (const struct pmci_job *job = pmci_jobs.first; job; job = job->next)
        found->jobs_left += job->entry->fixture == fixture;
    found->state = fixture->set_up();
    return all = found;
}

static void pmci_job_take_fixture(struct pmci_job *job)
{
    if (!job->entry->fixture)
        return;
    job->bench.fixture = pmci_state_of_fixture(job->entry->fixture)->state;
    if (!job->bench.fixture)
        job->mistake = "the set_up() of its fixture returned NULL";
}

static void pmci_job_return_fixture(const struct pmci_job *job)
{
    const struct pmc_fixture *fixture = job->entry->fixture;

    if (fixture && --pmci_state_of_fixture(fixture)->jobs_left == 0 && job->bench.fixture &&
        fixture->tear_down)
        fixture->tear_down(job->bench.fixture);
}

#endif
