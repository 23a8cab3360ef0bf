/* The `pmc` command: hands over to a verb. */

#include "verbs.h"

#include <string.h>

static const char help[] =
    "Usage: pmc VERB [OPTION]...\n"
    "Counts what a program and its regions cost, on hardware or on a simulated PMU.\n"
    "\n"
    "  run      measure a command\n"
    "  record   find the lines where its events happen\n"
    "  gate     fail if a command's regions cost more than they did\n"
    "  history  find the commits at which their costs changed\n"
    "  compare  judge two stored reports in the same way\n"
    "  report   show a stored report\n"
    "  diff     show what changed between two reports or profiles, with no verdict\n"
    "  list     show the events, and which of them work here\n"
    "  doctor   say what works on this machine, and what would help\n"
    "\n"
    "`pmc VERB --help` lists a verb's options, and `pmc --version` gives the version.\n"
    "\n"
    "Examples:\n"
    "  pmc run -o report.json -- ./program input.txt\n"
    "  pmc report --sort instructions report.json\n";

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } verbs[] = {{"run", run_verb},         {"record", record_verb},   {"gate", gate_verb},
                 {"compare", compare_verb}, {"report", report_verb},   {"list", list_verb},
                 {"doctor", doctor_verb},   {"history", history_verb}, {"diff", diff_verb}};

    start_time = time(NULL);
    if (argc < 2) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        return fputs(help, stdout) < 0;
    if (!strcmp(argv[1], "--version"))
        return puts("pmc " PMC_VERSION) < 0;
    for (size_t i = 0; i < sizeof verbs / sizeof verbs[0]; i++) {
        if (!strcmp(argv[1], verbs[i].name))
            return verbs[i].run(argc - 1, argv + 1);
    }
    die("there is no verb \"%s\"; to measure a command, use `pmc run -- COMMAND`", argv[1]);
}
