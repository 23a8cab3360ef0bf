/* pmc compare */
#include "../judging/judging.h"
#include "verbs.h"

static const char help[] =
    "Usage: pmc compare [OPTION]... OLD.json NEW.json\n"
    "Judges two stored reports or baselines, as `pmc gate` does.\n"
    "Exits with 0 on a pass, 1 on a regression, 2 on a usage error, and 3 if it cannot judge.\n"
    "\n" JUDGING_HELP "\n"
    "Example:\n"
    "  pmc compare --limit 'l2-misses=5%+100@parse*' before.json after.json\n";

int compare_verb(int argc, char **argv)
{
    static const struct option known[] = {JUDGING_OPTIONS, {"help", no_argument, NULL, 'h'}, {0}};
    struct judging_options options = {.rules = rules_new()};
    struct results *old;
    struct verdict verdict;

    for (int option; (option = next_option(argc, argv, ":l:f:o:h", known, help)) != -1;)
        take_judging_option(&options, option);
    if (argc - optind != 2)
        die("compare takes two files, the old and the new; see `pmc compare --help`");
    protect_from_outputs(argv[optind + 1], &options);
    old = load_with_rules(argv[optind], &options);
    verdict = judge(old, load_to_judge(argv[optind + 1], &options), &options.rules);
    return deliver(&verdict, &options);
}
