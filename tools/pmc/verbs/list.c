/* pmc list */
#include "../measure/measure.h"
#include "verbs.h"

#include <fnmatch.h>
#include <pmc_impl/events/check_list.h>
#include <pmc_impl/format/width.h>

static const char help[] =
    "Usage: pmc list [GLOB | EVENT]\n"
    "Shows each event's meaning on this CPU, and whether it opens natively and in the simulator.\n"
    "With a GLOB, the CPU vendor's own names are searched too. An EVENT is shown with its "
    "encoding.\n"
    "\n"
    "Examples:\n"
    "  pmc list '*l2*'\n"
    "  pmc list cpu/event=0xa8,umask=0x01/\n";

enum {
    NAME_WIDTH = 26,
    FACTS_WIDTH = NAME_WIDTH + sizeof " native  simulator " - 1,
    LEAST_MEANING_WIDTH = 30,
    INDENT = 4
};

struct listing {
    struct pmci_sink sink;
    struct texts names; /* folded; of those shown */
    const char *glob;   /* folded */
    bool has_simulator;
    unsigned shown;
    const char *reasons[64]; /* why events do not open; each is a footnote */
    unsigned reason_count;
};

/* perf puts a dot where libpfm puts a colon. */
static char *folded(const char *text)
{
    char *copy = checked(strdup(text));

    for (char *c = copy; *c; c++)
        *c = (char)(*c == '.' ? ':' : pmci_fold(*c));
    return copy;
}

static unsigned footnote_of(struct listing *listing, const char *reason)
{
    unsigned i = 0;

    while (i < listing->reason_count && strcmp(listing->reasons[i], reason) != 0)
        i++;
    if (i == listing->reason_count && i < PMCI_LENGTH(listing->reasons))
        listing->reasons[listing->reason_count++] = checked(strdup(reason));
    return i + 1;
}

static void put_paragraph(struct listing *listing, const char *label, const char *text)
{
    pmci_put(&listing->sink, label);
    pmci_wrap_line(&listing->sink, strlen(label), PMCI_FOR_TERMINAL);
    pmci_put_text(&listing->sink, text, PMCI_FOR_TERMINAL);
    pmci_put(&listing->sink, "\n");
}

/* A name is there to be copied, so a long one is not shortened, but gets a line of its own. On a
 * narrow terminal, so does the meaning. */
static void put_row(struct listing *listing, const char *name, const char *native,
                    const char *simulator, const char *meaning)
{
    struct pmci_sink *sink = &listing->sink;
    size_t start = sink->columns;

    pmci_put_text(sink, name, PMCI_FOR_TERMINAL);
    if (sink->columns - start > NAME_WIDTH) {
        pmci_put(sink, "\n");
        start = sink->columns;
    }
    pmci_put_spaces(sink, NAME_WIDTH - (sink->columns - start));
    if (pmci_table_width(sink) >= FACTS_WIDTH + LEAST_MEANING_WIDTH) {
        pmci_put(sink, text_of(" %-7s %-9s ", native, simulator));
        pmci_wrap_line(sink, FACTS_WIDTH, PMCI_FOR_TERMINAL);
        pmci_put_text(sink, meaning, PMCI_FOR_TERMINAL);
        pmci_put(sink, "\n");
    } else {
        pmci_put(sink, text_of(" %-7s %.3s\n", native, simulator));
        if (listing->shown > 0)
            put_paragraph(listing, text_of("%*s", INDENT, ""), meaning);
    }
}

/* `description` stands in for a meaning that pmc does not know; it may be NULL. */
static void show_event(struct listing *listing, const struct pmci_event *event,
                       const char *description)
{
    bool is_simulated = listing->has_simulator && pmci_event_simulated_as(event) != PMCI_SIM_NONE;
    char meaning[PMCI_DESCRIPTION_SIZE];
    char encoding[PMCI_DESCRIPTION_SIZE] = "";
    char native[16] = "yes";

    pmci_event_meaning(event, meaning);
    if (event->error && is_simulated)
        snprintf(meaning, sizeof meaning, "simulated: %s", pmci_simulated_meanings[event->role]);
    else if (!meaning[0] || (description && event->traits & PMCI_LABELLED))
        snprintf(meaning, sizeof meaning, "%s", description ? description : "a code of your own");
    if (listing->glob || !event->error)
        pmci_event_encoding(event, encoding);
    if (event->error)
        snprintf(native, sizeof native, "no [%u]", footnote_of(listing, event->reason));
    if (listing->shown == 0)
        put_row(listing, "event", "native", "simulator", "meaning");
    listing->shown++;
    put_row(listing, event->name, native, is_simulated ? "yes" : "no",
            encoding[0] && !(event->error && is_simulated) ? text_of("%s (%s)", meaning, encoding)
                                                           : meaning);
}

/* A name may come up twice: libpfm lists it for each kind of core that has it. */
static void show_if_matched(struct listing *listing, const char *name, const char *description)
{
    static struct pmci_event events[PMC_MAX_EVENTS];
    static struct pmci_reasons words;
    char *key = folded(name);
    unsigned count;

    if ((listing->glob && fnmatch(listing->glob, key, 0) != 0) ||
        texts_hold(&listing->names, key)) {
        free(key);
        return;
    }
    texts_add(&listing->names, key);
    pmci_events_take(name, PMCI_KEEP_REPEATS, events, &count, &words);
    probe_events(events, count);
    show_event(listing, &events[0], description);
}

static int show_aliases_of(const struct pmci_pmu_id *pmu, void *listing)
{
    char path[PMCI_SYSFS_PATH_SIZE];
    struct pmci_folder folder;

    pmci_pmu_path(path, pmu->name, "events", "");
    pmci_folder_open(&folder, path);
    for (const char *alias; (alias = pmci_folder_next(&folder));) {
        if (!strchr(alias, '.'))
            show_if_matched(listing, text_of("%s/%s/", pmu->name, alias), "one of the PMU's own");
    }
    pmci_folder_close(&folder);
    return 0;
}

static void show_vendor_event(struct listing *listing, int index)
{
    pfm_event_info_t event = {.size = sizeof event};
    bool has_masks = false;

    if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};

        if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK) {
            show_if_matched(listing, text_of("%s:%s", event.name, mask.name), mask.desc);
            has_masks = true;
        }
    }
    if (!has_masks)
        show_if_matched(listing, event.name, event.desc);
}

/* Those of pmc's own list that libpfm lacks. */
static void show_intel_events(struct listing *listing)
{
    struct pmci_cores cores;
    unsigned present = 0;

    pmci_cores_find(&cores);
    for (unsigned kind = 0; kind < pmci_max(cores.count, 1); kind++)
        present |= pmci_core_of(&cores, kind);
    for (size_t i = 0; i < PMCI_LENGTH(pmci_intel_names); i++) {
        if (pmci_intel_names[i].cores & present && pfm_find_event(pmci_intel_names[i].name) < 0)
            show_if_matched(listing, pmci_intel_names[i].name, NULL);
    }
}

static void show_vendor_events(struct listing *listing)
{
    int pmu = 0;
    int index = -1;

    pfm_initialize();
    while (pmci_vendor_next(&pmu, &index))
        show_vendor_event(listing, index);
    show_intel_events(listing);
}

static void show_catalogue(struct listing *listing)
{
    char name[PMCI_NAME_SIZE];
    struct pmci_pmu_id pmu;

    for (size_t i = 0; i < PMCI_LENGTH(pmci_names); i++)
        show_if_matched(listing, pmci_names[i].name, pmci_names[i].meaning);
    for (unsigned i = 0; i < PMCI_CACHE_NAMES; i++) {
        pmci_cache_name(i, name);
        show_if_matched(listing, name, NULL);
    }
    pmci_pmus_search(show_aliases_of, listing, &pmu);
    if (listing->glob)
        show_vendor_events(listing);
}

static void show_given_events(struct listing *listing, const char *list)
{
    static struct plan plan;

    if (strpbrk(list, "*?["))
        die("no event matches \"%s\"; `pmc list '*'` shows them all", list);
    plan_take_events(&plan, list);
    plan_check_events(&plan);
    for (unsigned i = 0; i < plan.event_count; i++)
        show_event(listing, &plan.events[i], NULL);
}

static void show_notes(struct listing *listing, const char *why_no_simulator)
{
    pmci_put(&listing->sink, listing->reason_count ? "\n" : "");
    for (unsigned i = 0; i < listing->reason_count; i++)
        put_paragraph(listing, text_of("[%u] ", i + 1), listing->reasons[i]);
    if (why_no_simulator) {
        pmci_put(&listing->sink, "\n");
        put_paragraph(listing, "", text_of("Nothing is simulated: %s", why_no_simulator));
    }
    if (!listing->glob) {
        pmci_put(&listing->sink, "\n");
        put_paragraph(listing, "",
                      "`pmc list '*'` adds the CPU vendor's own names, where libpfm has them.");
    }
}

int list_verb(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    const char *missing = simulator_missing();
    struct listing listing = {.has_simulator = !missing};

    next_option(argc, argv, ":h", options, help);
    if (argc - optind > 1)
        die("list takes one GLOB; put it in quotes, to keep it from the shell");
    listing.glob = optind < argc ? folded(argv[optind]) : NULL;
    pmci_sink_init(&listing.sink, stdout, -1);
    show_catalogue(&listing);
    if (listing.shown == 0)
        show_given_events(&listing, argv[optind]);
    show_notes(&listing, missing);
    return pmci_sink_flush(&listing.sink) == 0 && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
