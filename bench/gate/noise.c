/* How often a gate is wrong on noisy runs. The totals are drawn at random, and the command's own
 * code judges them. It fails if the rates are not as docs/gates.md says. */
#include "../../tools/pmc/judging/internal.h"

#include <math.h>

enum {
    TRIALS = 4000,
    MOST_RUNS = 101,
    TOTAL = 100000000
};

static const struct rule limit = {.kind = GROWTH, .percent = 1};
static struct results *results;

static double normal(void)
{
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

/* Each of these gives one run's error, in percent. */

static double bell(void)
{
    return 0.25 * normal();
}

static double wide_bell(void)
{
    return normal();
}

static double interrupted(void)
{
    return 0.1 * normal() + (drand48() < 0.1 ? 10 * drand48() : 0);
}

static double two_speeds(void)
{
    return 0.1 * normal() + (drand48() < 0.3 ? 3 : 0);
}

static int by_size(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static struct figure measure(double (*noise)(void), size_t runs, double rise, bool by_range)
{
    uint64_t totals[MOST_RUNS];
    struct value value = {0};

    for (size_t i = 0; i < runs; i++)
        totals[i] = (uint64_t)(TOTAL * (1 + (rise + noise()) / 100));
    value_take_spread(&value, totals, runs, results->report.events);
    qsort(totals, runs, sizeof *totals, by_size);
    value.stats.total = totals[(runs - 1) / 2];
    value.spread.has_interval &= !by_range;
    return figure_of(results, &(struct region){.values = &value}, 0);
}

/* In percent of the trials. */
static double rate(enum outcome outcome, double (*noise)(void), size_t runs, double rise,
                   bool by_range)
{
    unsigned count = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        struct finding finding = {.old = measure(noise, runs, 0, by_range)};

        finding.new = measure(noise, runs, rise, by_range);
        count += weigh(&finding, &limit) == outcome;
    }
    return 100.0 * count / TRIALS;
}

/* Returns whether more runs judged more, and few were wrong. */
static bool try_noise(const char *name, double (*noise)(void))
{
    static const size_t runs[] = {5, 11, 31, MOST_RUNS};
    double last_caught = 0;
    bool is_good = true;

    for (size_t i = 0; i < PMCI_LENGTH(runs); i++) {
        double passed = rate(PASSED, noise, runs[i], 0, false);
        double alarms = rate(REGRESSED, noise, runs[i], 0, false);
        double caught = rate(REGRESSED, noise, runs[i], 2, false);
        double missed = rate(PASSED, noise, runs[i], 2, false);

        printf("%-12s %4zu %6.1f %13.2f %7.1f %7.2f %18.1f\n", name, runs[i], passed, alarms,
               caught, missed, rate(REGRESSED, noise, runs[i], 2, true));
        is_good &= alarms < 0.5 && missed < 0.5 && caught >= last_caught;
        last_caught = caught;
    }
    return is_good && last_caught > 50;
}

int main(void)
{
    bool is_good = true;

    results = NEW(struct results, 0);
    results->report.events[0].name = "time";
    srand48(1);
    puts("Percent of trials at a limit of 1%: with no change, and then with a rise of 2%.\n"
         "noise        runs passed  false alarms  caught  missed  caught by range");
    is_good &= try_noise("bell", bell);
    is_good &= try_noise("wide bell", wide_bell);
    is_good &= try_noise("interrupted", interrupted);
    is_good &= try_noise("two speeds", two_speeds);
    return !is_good;
}
