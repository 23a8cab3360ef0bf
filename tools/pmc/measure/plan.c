/* From the options that the measuring verbs share to a plan: which events, on which PMU. */
#include "internal.h"

#include <pmc_impl/events/check_list.h>
#include <pmc_impl/events/explain.h>

bool take_plan_option(struct plan_options *options, int option)
{
    static const char *const pmus[] = {"auto", "hardware", "sim", NULL};

    switch (option) {
    case 'e':
        options->events = text_of("%s,%s", options->events ? options->events : "", optarg);
        return true;
    case OPTION_PMU:
        options->pmu = (enum pmu_choice)word_option("--pmu", optarg, pmus);
        return true;
    case 'r':
        options->runs = number_option("--repeat", optarg, 1, MOST_RUNS);
        return true;
    case 'j':
        options->jobs = number_option("--jobs", optarg, 1, MOST_JOBS);
        return true;
    case OPTION_PIN:
        options->pin = optarg;
        return true;
    case OPTION_CACHE:
        options->cache = optarg;
        return true;
    case OPTION_PASSES:
        options->passes = true;
        return true;
    case OPTION_FUNCTIONS:
        options->functions =
            options->functions ? text_of("%s,%s", options->functions, optarg) : optarg;
        return true;
    case OPTION_MAX_FUNCTIONS:
        options->most_functions = number_option("--max-functions", optarg, 1, MOST_FUNCTIONS);
        return true;
    case OPTION_DRY_RUN:
        options->is_dry_run = true;
        return true;
    case OPTION_BENCHMARKS:
        options->reads_suite = true;
        return true;
    case OPTION_VALGRIND_LOG:
        options->shows_valgrind_log = true;
        return true;
    case 'p':
        options->attachment.process = (pid_t)number_option("--pid", optarg, 1, INT32_MAX);
        return true;
    case OPTION_DURATION:
        options->attachment.duration = seconds_option("--duration", optarg);
        return true;
    default:
        return false;
    }
}

void plan_take_events(struct plan *plan, const char *list)
{
    struct pmci_list_check check = pmci_events_take(
        list, PMCI_DROP_REPEATS, plan->events, &plan->event_count, NEW(struct pmci_reasons, 0));

    if (check.error)
        die("%s", check.message);
    /* A precise event does not open for counting. Sampling finds its own level. */
    for (unsigned i = 0; plan->records && i < plan->event_count; i++)
        plan->events[i].flags &= ~PMCI_ATTR_PRECISION(3);
}

/* An older pmc counted topdown on P-cores only, and the kernel's cache event on a CPU that it did
 * not know. */
static void keep_old_code(struct pmci_event *event, const struct pmci_report_event *old)
{
    const char *digits = pmci_after_name(old->encoding, "cache/config=0x");
    struct pmci_code code = {.type = PMCI_TYPE_CACHE, .meaning = old->meaning};

    if (event->traits & PMCI_TOPDOWN && event->kinds != 1 && !strchr(old->encoding, '+')) {
        event->kinds = 1;
        event->traits |= PMCI_LABELLED | PMCI_ON_SOME_KINDS;
    } else if (digits && event->kinds == 1 && event->codes[0].type == PMCI_TYPE_RAW &&
               pmci_take_number(&digits, 16, &code.config[0])) {
        event->codes[0] = code;
        event->traits |= PMCI_LABELLED;
    }
}

static void keep_baselines_codes(struct plan *plan, const struct pmci_report *baseline)
{
    for (unsigned i = 0; i < plan->event_count; i++) {
        int old = pmci_report_event_named(baseline, plan->events[i].name);

        if (old >= 0 && baseline->events[old].encoding)
            keep_old_code(&plan->events[i], &baseline->events[old]);
    }
}

struct sampling_plan plan_sampling(const struct plan *plan)
{
    return (struct sampling_plan){plan->events, plan->event_count, plan->detail,
                                  plan->period, plan->frequency,   plan->attachment.all_cpus};
}

static void check_sampling(struct plan *plan)
{
    const struct sampling_plan sampling = plan_sampling(plan);

    sampling_check_plan(&sampling);
    for (unsigned i = 0; i < plan->event_count; i++)
        sampling_check_event(&sampling, &plan->events[i]);
}

void plan_check_events(struct plan *plan)
{
    if (!plan->simulates) {
        plan->groups = probe_events(plan->events, plan->event_count);
        if (plan->records)
            check_sampling(plan);
        return;
    }
    plan->groups = 1;
    for (unsigned i = 0; i < plan->event_count; i++) {
        if (pmci_event_simulated_as(&plan->events[i]) == PMCI_SIM_NONE) {
            plan->events[i].error = -ENOENT;
            plan->events[i].reason = PMCI_WHY_NOT_SIMULATED;
        }
    }
}

/* The program may have no libpfm, so what a name does not give is spelt out. An event that opens
 * but is not to be counted keeps only its name. */
static char *event_text(const struct pmci_event *event)
{
    const struct pmci_code *code = &event->codes[pmci_first_kind(event->kinds)];
    char configs[PMCI_DESCRIPTION_SIZE] = "";
    char modifiers[PMCI_MODIFIERS_SIZE];

    if (event->error == -ENOSPC || event->error == -ENODATA ||
        (event->traits & PMCI_LABELLED && code->type == PMCI_TYPE_NONE))
        return text_of("none/name='%s'/", event->name);
    if (pmci_role_is_only_simulated(event->role) && pmci_event_is_user_only(event))
        return text_of(PMCI_SIMULATORS_NAME "/name='%s'/", event->name);
    if (!(event->traits & PMCI_LABELLED))
        return text_of("%s", event->name);
    pmci_append_configs(configs, "config", code->config);
    pmci_modifiers_spell(event->flags, modifiers);
    return text_of("%u/%s,name='%s'/%s", code->type, configs, event->name, modifiers);
}

char *plan_event_list(const struct plan *plan)
{
    const struct pmci_event *events = plan->events;
    char *list = text_of("%s", "");

    for (unsigned i = 0; i < plan->event_count; i++) {
        bool follows = i > 0 && events[i - 1].bundle == events[i].bundle;
        bool is_followed = i + 1 < plan->event_count && events[i + 1].bundle == events[i].bundle;

        list = text_of("%s%s%s%s%s", list, i ? "," : "", is_followed && !follows ? "{" : "",
                       event_text(&events[i]), follows && !is_followed ? "}" : "");
    }
    return list;
}

const char *take_native_events(const char **list)
{
    struct plan *all = NEW(struct plan, 0);
    struct plan *parts = NEW(struct plan, 2); /* the simulated one, and the native one */
    struct plan *tried = NEW(struct plan, 0);

    plan_take_events(all, *list);
    for (unsigned i = 0; i < all->event_count; i++) {
        struct plan *part = parts;

        tried->events[0] = all->events[i];
        if (pmci_event_simulated_as(&all->events[i]) == PMCI_SIM_NONE) {
            probe_events(tried->events, 1);
            part += !tried->events[0].error || tried->events[0].source != PMCI_HARDWARE;
        }
        part->events[part->event_count++] = all->events[i];
    }
    if (parts[0].event_count == 0 || parts[1].event_count == 0)
        return NULL;
    *list = plan_event_list(&parts[0]);
    return plan_event_list(&parts[1]);
}

static unsigned simulated_events(const struct plan *plan)
{
    unsigned count = 0;

    for (unsigned i = 0; i < plan->event_count; i++)
        count += pmci_event_simulated_as(&plan->events[i]) != PMCI_SIM_NONE;
    return count;
}

/* NULL if hardware will do, or if the simulator would not do better. */
static const char *why_simulate(const struct plan *plan, bool is_users_list)
{
    struct plan *native = checked(memcpy(NEW(struct plan, 0), plan, sizeof *plan));
    const char *lacking = NULL;
    unsigned simulated = simulated_events(plan);

    if (simulated > 0 && probe_counters().reason)
        return "no hardware counter works here (see `pmc doctor`)";
    if (!is_users_list || simulated < plan->event_count)
        return NULL;
    plan_check_events(native);
    for (unsigned i = 0; !lacking && i < plan->event_count; i++)
        lacking = native->events[i].error ? plan->events[i].name : NULL;
    return lacking ? text_of("this CPU cannot count %s", lacking) : NULL;
}

/* Under the simulator, the kernel would sample Valgrind. */
static void refuse_both_kinds(const struct plan *plan)
{
    const char *kernels = NULL;
    const char *simulators = NULL;

    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->events[i].source == PMCI_SOFTWARE)
            kernels = plan->events[i].name;
        else if (pmci_event_simulated_as(&plan->events[i]) != PMCI_SIM_NONE)
            simulators = plan->events[i].name;
    }
    if (kernels && simulators)
        die("one run cannot give both %s, which comes from the simulator here, and %s, for which "
            "the kernel would sample the simulator; record them one after the other",
            simulators, kernels);
}

static bool has_simulated_event(const char *list)
{
    struct plan *plan = NEW(struct plan, 0);
    bool has_one;

    plan_take_events(plan, list);
    has_one = simulated_events(plan) > 0;
    free(plan);
    return has_one;
}

static bool simulates_functions(const struct plan_options *options, const char *program)
{
    const struct results *baseline = options->baseline;

    if (!options->functions || !program || options->pmu == PMU_HARDWARE || simulator_missing())
        return false;
    if (options->pmu == PMU_AUTO && options->events && !has_simulated_event(options->events))
        return false;
    if (baseline && baseline->conditions[FUNCTION_GLOBS])
        return baseline->conditions[FUNCTIONS_BY] != NULL;
    return !hooks_suffice(program, options->functions);
}

const char *why_only_simulator(const struct plan_options *options, const char *program)
{
    if (options->reads_suite)
        return "only it can read a suite of benchmarks";
    return simulates_functions(options, program) ? "those functions have no hooks" : NULL;
}

/* A suite of benchmarks chooses its work by the clock, so its time would be that of other work. */
static bool may_run_natively(const struct plan *plan, const struct plan_options *options)
{
    return plan->simulates && options->offers_native_pass && !options->reads_suite;
}

static bool needs_native_run(const struct pmci_event *event)
{
    return event->source == PMCI_CLOCK || event->source == PMCI_SOFTWARE;
}

/* Under the simulator, the clock and the kernel would measure Valgrind. */
static void add_native_pass(struct plan *plan)
{
    for (unsigned i = 0; i < plan->event_count; i++) {
        struct pmci_event *event = &plan->events[i];

        if (!needs_native_run(event))
            continue;
        event->error = 0;
        event->reason = NULL;
        probe_events(event, 1);
        event->group = event->error ? 0 : NATIVE_GROUP;
        plan->has_native_pass |= !event->error;
    }
    plan->groups += plan->has_native_pass;
}

static void choose_pmu(struct plan *plan, const struct plan_options *options)
{
    bool may_simulate = options->pmu == PMU_AUTO && !is_attached(&plan->attachment);
    const char *why = may_simulate ? why_only_simulator(options, plan->command[0]) : NULL;
    const char *missing = simulator_missing();
    bool runs_twice;

    why = may_simulate && !why ? why_simulate(plan, options->events) : why;
    if ((options->pmu == PMU_SIMULATOR || options->reads_suite) && missing)
        die("%s", missing);
    plan->simulates = options->pmu == PMU_SIMULATOR || (why && !missing);
    if (plan->simulates && plan->records)
        refuse_both_kinds(plan);
    runs_twice = plan->passes && may_run_natively(plan, options);
    if (plan->simulates && !options->events)
        plan_take_events(plan, runs_twice ? "time," SIMULATED_EVENTS : SIMULATED_EVENTS);
    plan_check_events(plan);
    if (runs_twice && simulated_events(plan) > 0)
        add_native_pass(plan);
    if (why && missing)
        say("%s, and %s", why, missing);
    if (plan->simulates)
        say("using the simulated PMU%s%s", why ? ", as " : "", why ? why : "");
    else if (options->cache)
        die("--cache sets the simulator's caches; %s", missing ? missing : "add --pmu sim");
    else if (options->reads_suite)
        die("--benchmarks needs the simulator; give a command, and --pmu sim");
    else if (options->shows_valgrind_log)
        die("--valgrind-log is about the simulator; %s", missing ? missing : "add --pmu sim");
}

/* Of a default list, only `instructions` has to stay. */
static uint32_t needed_events(const struct plan *plan, const struct plan_options *options)
{
    return options->is_gates_list ? options->region_needs : first_meters(plan);
}

/* Returns how many runs there may be, besides one for each group. */
static unsigned share_counters(struct plan *plan, const struct plan_options *options)
{
    if (plan->simulates || plan->records)
        return 0;
    if (!plan->passes && !plan->is_users_list) {
        plan->passes =
            !fit_default_events(plan, needed_events(plan, options)) && options->is_gates_list;
        for (unsigned i = 0; i < plan->event_count; i++)
            plan->events[i].traits &= ~(unsigned)PMCI_TAKES_TURNS;
        plan_check_events(plan);
    }
    return plan->passes ? fit_passes(plan) : 0;
}

#define BY_PASSES "with a second, native run, which repeats the command's effects"

/* One notice for each reason. */
static void announce_failures(const struct plan *plan, const struct plan_options *options)
{
    bool offers_passes =
        may_run_natively(plan, options) && !plan->passes && simulated_events(plan) > 0;
    const char *reasons[PMC_MAX_EVENTS];

    for (unsigned i = 0; i < plan->event_count; i++) {
        reasons[i] = plan->events[i].error ? plan->events[i].reason : NULL;
        if (offers_passes && needs_native_run(&plan->events[i]))
            reasons[i] =
                "the simulator has no real time or software events; --passes adds them " BY_PASSES;
    }
    for (unsigned i = 0; i < plan->event_count; i++) {
        char subject[PMCI_SUBJECT_SIZE];
        const char *reason;

        if (!reasons[i])
            continue;
        reason = pmci_name_events_alike(plan->events, plan->event_count, reasons, i, subject);
        say("%s: %s", subject, reason);
    }
    if (offers_passes && !options->events && options->pmu == PMU_AUTO)
        say("time is unavailable; --passes adds it " BY_PASSES);
}

static void announce_native_pass(const struct plan *plan, unsigned long runs)
{
    const char *names = "";

    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->events[i].group == NATIVE_GROUP)
            names = text_of("%s%s%s", names, names[0] ? ", " : "", plan->events[i].name);
    }
    say("the command runs twice%s: simulated, and then natively for %s%s",
        runs > 1 ? " in each repeat" : "", names,
        plan->simulates_functions ? "; of that run there is only " PROCESS_REGION
                                    ", as the functions have no hooks"
                                  : "");
}

static void announce_runs(const struct plan *plan, unsigned more_runs)
{
    if (more_runs > 0)
        say("the command runs up to %u times: once for each group of events, and again where the "
            "regions leave no counter for " PROCESS_REGION,
            plan->groups + more_runs);
    else if (plan->groups > 1 && plan->passes)
        say("the command runs %u times, once for each group of events", plan->groups);
    else if (plan->groups > 1)
        say("the events form %u groups, which may take turns; --passes gives exact counts",
            plan->groups);
}

/* With --pmu hardware, a run in which no hardware event counts would be a waste. */
static void announce_events(const struct plan *plan, const struct plan_options *options)
{
    unsigned counted = 0;
    unsigned hardware = 0;
    unsigned hardware_counted = 0;

    for (const struct pmci_event *event = plan->events; event < plan->events + plan->event_count;
         event++) {
        counted += !event->error;
        hardware += event->source == PMCI_HARDWARE;
        hardware_counted += event->source == PMCI_HARDWARE && !event->error;
    }
    announce_failures(plan, options);
    if (!options->tolerates_no_events &&
        (counted == 0 || (options->pmu == PMU_HARDWARE && hardware > 0 && hardware_counted == 0)))
        die("there is nothing to count %s, so the command was not run%s",
            plan->simulates ? "in the simulator" : "on hardware",
            plan->records && !plan->simulates ? "; task-clock can be sampled with no PMU" : "");
    if (options->follows_simulator)
        say("the command also runs natively, for %s", options->events);
    else if (!plan->simulates)
        say("%s", hardware_counted ? "using the hardware counters"
                  : hardware
                      ? "no hardware event can be counted here, so only the others are measured"
                      : "none of these events needs a hardware counter");
}

static void take_functions(struct plan *plan, const struct plan_options *options)
{
    plan->functions = options->functions;
    plan->simulates_functions = simulates_functions(options, plan->command[0]);
    plan->most_functions = options->most_functions ? options->most_functions : USUAL_FUNCTIONS;
    if (!options->functions && (options->is_dry_run || options->most_functions))
        die("--dry-run and --max-functions go with --functions GLOBS");
    if (options->is_dry_run) {
        functions_print(plan);
        exit(EXIT_SUCCESS);
    }
    if (options->functions && !options->follows_simulator)
        functions_announce(plan);
}

/* The simulator's counts do not depend on what else the machine does. All others do. */
static void take_jobs(struct plan *plan, unsigned long jobs)
{
    bool is_native = !plan->simulates || plan->has_native_pass;

    plan->jobs = jobs > 1 && !is_native ? jobs : 1;
    if (jobs > 1 && is_native)
        say("%s one at a time despite --jobs, as they would disturb each other's time and counts",
            plan->simulates ? "with a native pass, all runs go" : "native runs go");
    if (plan->jobs > 1 && plan->interval > 0)
        die("--interval shows one run as it goes, so it cannot be used with --jobs");
}

static unsigned model_of(const struct results *baseline)
{
    const char *text = baseline->conditions[MODEL];
    unsigned long model = text ? strtoul(text, NULL, 10) : 1;

    if (model < 1 || model > LATEST_MODEL)
        die("the baseline was measured with model %s of the simulator, and this pmc has 1 to %d; "
            "upgrade pmc",
            text, LATEST_MODEL);
    return (unsigned)model;
}

int plan_make(struct plan *plan, const struct plan_options *options, char **command)
{
    unsigned more_runs;
    int status;

    plan->is_users_list = options->events && !options->is_gates_list;
    plan->process_needs = options->process_needs;
    plan->command = command;
    plan->passes = options->passes;
    plan->shows_valgrind_log = options->shows_valgrind_log;
    plan->regions = options->baseline ? options->baseline->conditions[REGION_GLOBS]
                                      : pmci_sys_variable("PMC_REGIONS");
    plan->inherit = options->baseline ? options->baseline->conditions[INHERIT]
                                      : pmci_sys_variable("PMC_INHERIT");
    /* A baseline from before figures were shared lacks the processes that did not report. */
    plan->shares_figures = !options->baseline || options->baseline->conditions[SHARED_FIGURES] ||
                           !options->baseline->conditions[STRING_ROUTINES];
    plan->model = options->baseline ? model_of(options->baseline) : LATEST_MODEL;
    plan->attachment = options->attachment;
    plan->caches = cache_model_parse(options->cache ? options->cache : "");
    plan_take_events(plan, options->events ? options->events : PMCI_DEFAULT_EVENTS);
    if (options->baseline)
        keep_baselines_codes(plan, &options->baseline->report);
    status = command[0] ? check_command(command[0]) : 0;
    if (status != 0)
        return status;
    take_functions(plan, options);
    if (options->pin)
        pin_to(options->pin);
    choose_pmu(plan, options);
    more_runs = share_counters(plan, options);
    announce_events(plan, options);
    if (plan->has_native_pass)
        announce_native_pass(plan, options->runs);
    else
        announce_runs(plan, more_runs);
    take_jobs(plan, options->jobs);
    plan->reads_suite = options->reads_suite;
    if (plan->reads_suite)
        suite_announce(plan);
    return 0;
}
