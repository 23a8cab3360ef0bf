/* pmc gate --against-rev */
#include "../revisions/revisions.h"
#include "gate.h"

/* The present state, and the revision that it is held against. */
struct change {
    struct gate *gate;
    char **command;
    const struct repository *repository;
    const struct commit *base;
    const char *base_name; /* for messages */
    struct trailers trailers;
    struct texts notes;
};

/* The gate may give up while it is in the private tree. */
static void anchor_outputs(struct texts *outputs)
{
    for (size_t i = 0; i < outputs->count; i++) {
        if (outputs->list[i][0] != '/')
            outputs->list[i] = path_in(getenv("PWD"), outputs->list[i]);
    }
}

static void find_base(struct change *change)
{
    const char *name = change->gate->subject;

    change->base = find_commit(change->repository, name);
    if (!change->base)
        give_up(text_of("git knows no commit \"%s\"; %s", name,
                        is_shallow(change->repository)
                            ? "this clone is shallow, so run `git fetch --unshallow`"
                            : "check the name, or fetch it"),
                &change->gate->judging);
    change->base_name = pmci_after_name(name, change->base->short_id)
                            ? change->base->short_id
                            : text_of("%s (%s)", name, change->base->short_id);
}

/* Where a shallow clone cuts the history, the range may hold commits that are the base's too. Their
 * trailers were for earlier changes. */
static void read_trailers(struct change *change)
{
    struct commits commits = commits_in(change->repository, text_of("%s..HEAD", change->base->id));
    bool is_cut = false;

    for (size_t i = 0; i < commits.count; i++)
        is_cut |= !commits.list[i].parent && is_shallow(change->repository);
    if (is_cut) {
        commits = (struct commits){&commits.list[commits.count - 1], 1};
        texts_add(&change->notes,
                  "this clone is too shallow to show which commits are the "
                  "change's, so only HEAD's trailers count; `git fetch --unshallow` "
                  "gets the rest");
    }
    change->trailers = trailers_of(commits);
}

static void build_present_state(const struct change *change)
{
    const char *why;

    if (change->gate->build)
        say("building the present state");
    why = build_in_place(change->repository, change->gate->build);
    if (why)
        give_up(text_of("the present state does not build: %s", why), &change->gate->judging);
}

/* Only a trailer can tell a program that is new from a base that is broken. Budgets still apply. */
static struct verdict judge_alone(struct change *change, const char *lack)
{
    struct gate *gate = change->gate;
    struct trailer *trailer = declared_new(change->command, &change->trailers);
    struct results *results;
    struct verdict verdict;

    if (!trailer) {
        verdict = (struct verdict){0};
        verdict_add_obstacle(&verdict,
                             text_of("%s %s; if the program is new with this change, add the line "
                                     "`Pmc-New: %s` to a commit message",
                                     change->base_name, lack, basename(change->command[0])));
        return verdict;
    }
    trailer->is_used = true;
    results = measure_steadily(gate, change->command, NULL);
    verdict = judge(results, results, &gate->judging.rules);
    texts_add(&verdict.cautions, text_of("nothing was compared, by %s; %s %s", trailer->source,
                                         change->base_name, lack));
    return verdict;
}

static void note_what_is_shared(struct change *change, const struct work_tree *tree,
                                struct texts lent, enum program_state state)
{
    for (size_t i = 0; i < lent.count; i++)
        texts_add(&change->notes, text_of("%s lacks %s, so it got a copy of the present one",
                                          change->base_name, lent.list[i]));
    if (state == PROGRAM_INSTALLED)
        texts_add(&change->notes, text_of("%s is not in the repository, so both sides ran that one",
                                          change->command[0]));
    if (strlen(tree->top) != strlen(change->repository->top))
        texts_add(&change->notes, "the two trees' paths differ in length, which can move counts a "
                                  "little; let /tmp be written, or set TMPDIR to a shorter path");
}

static struct verdict judge_both(struct change *change, struct setting setting)
{
    struct side old = measure_old_side(change->gate, setting);
    bool has_run = remark_on_runs(&(struct verdict){0}, old.results, old.results);
    bool is_empty = has_nothing_to_gate(old.results, &change->gate->judging.rules);
    struct verdict verdict;

    if ((!has_run || is_empty) && declared_new(change->command, &change->trailers))
        return judge_alone(change, has_run ? "has no regions" : "cannot run the command");
    if (!has_run)
        texts_add(&change->notes,
                  "the old side has only the files that git tracks, the build makes or the "
                  "arguments name; the build can copy others from $PMC_REPOSITORY");
    old.results->is_of_revision = true;
    rename_regions(old.results, &change->trailers);
    verdict = judge_against(change->gate, old, change->command);
    accept_findings(&verdict, &change->trailers);
    return verdict;
}

static struct verdict judge_built_tree(struct change *change, const struct work_tree *tree)
{
    struct gate *gate = change->gate;
    const char *program = former_program(change->command[0], &change->trailers);
    char **command =
        portable_command(change->repository, old_command(gate, program, change->command));
    struct setting setting = setting_in_tree(tree, command);
    enum program_state state = program_state(tree, setting, program);

    if (state == PROGRAM_MISSING)
        return judge_alone(change, text_of("has no %s%s", program,
                                           gate->build ? "" : ", and no --build was given"));
    if (state == PROGRAM_OVERWRITTEN)
        give_up(why_overwritten(program), &gate->judging);
    for (size_t i = 0; i < gate->old_variables.count; i++)
        gate->old_variables.list[i] = variable_in_tree(tree, gate->old_variables.list[i]);
    note_what_is_shared(change, tree, lend_inputs(tree, command), state);
    return judge_both(change, setting);
}

static struct verdict judge_change(struct change *change)
{
    struct work_tree *tree = work_tree_new(change->repository);
    const char *why;

    build_present_state(change);
    gate_prepare(change->gate, NULL, change->command);
    say("%s %s", change->gate->build ? "building" : "checking out", change->base_name);
    why = check_out(tree, change->base);
    if (why)
        give_up(text_of("cannot check out %s: %s", change->base_name, why), &change->gate->judging);
    why = build_in_tree(tree, change->gate->build);
    if (why)
        return judge_alone(change, text_of("does not build: %s", why));
    return judge_built_tree(change, tree);
}

int gate_against_revision(struct gate *gate, char **command)
{
    struct change change = {.gate = gate, .repository = repository_open()};
    struct verdict verdict;

    change.command = portable_command(change.repository, command);
    gate->judging.rules.take_lone_process = true;
    anchor_outputs(&gate->judging.outputs);
    find_base(&change);
    read_trailers(&change);
    verdict = judge_change(&change);
    remark_on_trailers(&verdict, &change.trailers);
    for (size_t i = 0; i < change.notes.count; i++)
        texts_add(&verdict.notes, change.notes.list[i]);
    return deliver(&verdict, &gate->judging);
}
