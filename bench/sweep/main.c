/* The cache sweep: time and misses per access, over sizes around each level. With no PMU, it runs
 * itself once more under the simulator for the misses. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

#include "sweep.h"

#include <getopt.h>
#include <pmc_impl/sys/caches.h>

static const char help[] =
    "Usage: sweep [--svg FILE] [--max-size MIB]\n"
    "Walks data of each size by a random pointer chase, a stride of four lines and a stream of\n"
    "words. Prints the time and the misses of one access, and where the curves bend.\n"
    "The sizes go to four times the last level, or to 256 MiB.\n";

const char *const pattern_names[PATTERNS] = {"chase", "stride", "stream"};
const char *const level_names[LEVELS] = {"L1D", "L2", "LLC"};

static struct sweep sweep;

/* Four to each doubling, but only two far out, where they are slow. */
static void choose_sizes(size_t most)
{
    for (size_t power = 4096; power <= most; power *= 2) {
        for (size_t quarters = 4; quarters < 8 && power / 4 * quarters <= most;
             quarters += power < 4 << 20 ? 1 : 2)
            sweep.sizes[sweep.count++] = power / 4 * quarters;
    }
}

static void print_misses_for_parent(void)
{
    for (size_t i = 0; i < PATTERNS * sweep.count; i++) {
        for (int level = 0; level < LEVELS; level++)
            printf("%f\n", sweep.costs[i / sweep.count][i % sweep.count].misses[level]);
    }
}

/* `pmc` is in bin, beside this program's folder. */
static void simulate_misses(size_t most_mib)
{
    char self[PMCI_PATH_SIZE];
    char command[256];
    char line[64] = "";
    FILE *child;

    pmci_sys_read_link("/proc/self/exe", self);
    setenv("SWEEP", self, 1);
    snprintf(command, sizeof command,
             "\"${SWEEP%%/*}/../bin/pmc\" run --pmu sim --cache host -e l1d-misses,l2-misses,"
             "llc-misses -- sh -c '\"$SWEEP\" --for-parent --max-size %zu 2>&3' 3>&2 2>/dev/null",
             most_mib);
    child = popen(command, "r");
    for (size_t i = 0; child && i < PATTERNS * sweep.count * LEVELS; i++) {
        sweep.is_simulated = fgets(line, sizeof line, child) != NULL;
        sweep.costs[i / LEVELS / sweep.count][i / LEVELS % sweep.count].misses[i % LEVELS] =
            sweep.is_simulated ? strtod(line, NULL) : -1;
    }
    if (!child || pclose(child) != 0)
        fputs("sweep: misses can be neither counted nor simulated here; see `pmc doctor`\n",
              stderr);
}

static void print_figure(double figure)
{
    printf(figure < 0 ? "      -" : " %6.2f", figure);
}

static void print_costs(void)
{
    printf("Time and %smisses per access, %s huge pages\n\n%9s",
           sweep.is_simulated ? "simulated " : "", sweep.has_huge_pages ? "on" : "without", "");
    for (enum pattern pattern = CHASE; pattern < PATTERNS; pattern++)
        printf(pattern + 1 < PATTERNS ? "       %-23s" : "       %s\n", pattern_names[pattern]);
    printf("%9s", "size");
    for (enum pattern pattern = CHASE; pattern < PATTERNS; pattern++)
        printf("   %6s %6s %6s %6s", "ns", level_names[0], level_names[1], level_names[2]);
    for (size_t i = 0; i < sweep.count; i++) {
        printf("\n%9s", size_text(sweep.sizes[i]));
        for (enum pattern pattern = CHASE; pattern < PATTERNS; pattern++) {
            printf("  ");
            print_figure(sweep.costs[pattern][i].ns);
            for (int level = 0; level < LEVELS; level++)
                print_figure(sweep.costs[pattern][i].misses[level]);
        }
    }
    printf("\n");
}

static void print_knees(void)
{
    size_t knees[LEVELS] = {0};

    find_time_knees(&sweep, knees);
    printf("\n%-5s %10s %14s %16s\n", "level", "size", "knee in time", "knee in misses");
    for (int level = 0; level < LEVELS; level++)
        printf("%-5s %10s %14s %16s\n", level_names[level], size_text(sweep.caches[level]),
               size_text(knees[level]), size_text(find_miss_knee(&sweep, level)));
}

static int refuse(const char *subject, const char *message)
{
    fprintf(stderr, "sweep: %s: %s\n", subject, message);
    return 2;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"svg", required_argument, NULL, 's'},
                                            {"max-size", required_argument, NULL, 'm'},
                                            {"for-parent", no_argument, NULL, 'p'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool is_for_parent = false;
    uint64_t most_mib = 0;
    FILE *svg = NULL;

    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h' || option == '?')
            return fputs(help, option == 'h' ? stdout : stderr) < 0 || option == '?' ? 2 : 0;
        if (option == 'm' && (!pmci_parse_number(optarg, 10, &most_mib) || most_mib - 1 >= 16384))
            return refuse("--max-size", "it takes a whole number of MiB from 1 to 16384");
        if (option == 's' && !(svg = fopen(optarg, "w")))
            return refuse(optarg, strerror(errno));
        is_for_parent |= option == 'p';
    }
    pmci_pin_thread();
    for (int level = 0; level < LEVELS; level++)
        sweep.caches[level] = (size_t)pmci_cache_size((enum pmc_cache)(PMC_L1 + level));
    if (most_mib == 0)
        most_mib = pmci_min(pmci_max(4 * sweep.caches[LEVELS - 1] >> 20, 16), 256);
    choose_sizes((size_t)most_mib << 20);
    if (!measure_sweep(&sweep))
        simulate_misses((size_t)most_mib);
    if (is_for_parent) {
        print_misses_for_parent();
        return 0;
    }
    print_costs();
    print_knees();
    if (svg)
        plot(svg, &sweep);
    return svg && fclose(svg) != 0 ? refuse("--svg", strerror(errno)) : 0;
}
