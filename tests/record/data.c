/* `pmc record --data`, against programs whose misses are known. */
#include "record.h"

#define DATA RECORD "--data "

enum {
    LINES = 32768
};

TestSuite(data, .init = require_simulator, .fini = leave_scratch_folder);

struct figures {
    uint64_t count, fetched, used, blocks, bytes;
};

static uint64_t number_or_zero(json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static void add_places(struct figures *figures, json_t *region, const char *id, const char *event)
{
    json_t *place;
    size_t i;

    json_array_foreach(json_object_get(region, "places"), i, place) {
        const char *data = json_string_value(json_object_get(place, "data"));

        if (!data || strcmp(data, id) != 0)
            continue;
        figures->count += number_or_zero(json_object_get(place, "counts"), event);
        figures->fetched += number_or_zero(place, "fetched_bytes");
        figures->used += number_or_zero(place, "used_bytes");
    }
}

/* In one region, of the data of a kind whose ids hold the line with that comment, or are `text`. */
static struct figures figures_in(const char *path, const char *event, const char *kind,
                                 const char *text)
{
    const char *part = strcmp(kind, "stack") == 0 ? text : line_with("touching.c", text);
    json_t *report = saved();
    struct figures figures = {0};
    json_t *datum;
    size_t i;

    json_array_foreach(json_object_get(report, "data"), i, datum) {
        if (strcmp(text_at(datum, "kind"), kind) != 0 || !strstr(text_at(datum, "id"), part))
            continue;
        figures.blocks += number_or_zero(datum, "blocks");
        figures.bytes += number_or_zero(datum, "bytes");
        add_places(&figures, find_region(report, path), text_at(datum, "id"), event);
    }
    return figures;
}

static void expect_skimmed(const char *kind, const char *text, uint64_t misses, uint64_t used)
{
    struct figures figures = figures_in("(process)", "l2-misses", kind, text);

    expect_between(figures.count, misses - 2, misses + misses / 100);
    expect_equal(figures.fetched, 64 * figures.count);
    expect_between(2 * figures.used, (2 * used - 1) * figures.count,
                   (2 * used + 1) * figures.count - 1);
}

Test(data, of_each_kind_get_their_misses_and_their_use_of_lines)
{
    char skimming[32];

    snprintf(skimming, sizeof skimming, " %.24s ", line_with("touching.c", "skims"));
    expect_success(DATA TOUCHING "kinds");
    expect_skimmed("global", "is the global", 2UL * LINES, 8);
    expect_skimmed("heap", "is the block", LINES, 64);
    expect_skimmed("mapped", "is mapped", LINES, 32);
    expect_skimmed("heap", "is aligned", LINES, 48);
    expect_skimmed("stack", "stacks", 2UL * LINES, 16);
    expect_contains(file_text("err"), "13%  global table, 2.0 MiB\n");
    expect_contains(file_text("err"), "100%  heap, 2.0 MiB in 1 block, from use_each_kind\n");
    expect_contains(file_text("err"), skimming);
    expect_between(widest_line(file_text("err")), 80, 100);
}

Test(data, leave_the_counts_as_they_are)
{
    static const char *const events[] = {"l1d-misses", "l2-misses", "loads", "dtlb-misses"};
    uint64_t plain[LENGTH(events)];

    for (size_t count = 2; count <= LENGTH(events); count += 2) {
        cr_assert(
            setenv("LIST",
                   count == 2 ? "l1d-misses,l2-misses" : "l1d-misses,l2-misses,loads,dtlb-misses",
                   1) == 0);
        expect_success(RECORD "--pmu sim -e $LIST" TOUCHING "nodes");
        for (size_t i = 0; i < count; i++)
            plain[i] = total_of("visit", events[i]);
        expect_success(DATA "-e $LIST" TOUCHING "nodes");
        for (size_t i = 0; i < count; i++)
            expect_within(total_of("visit", events[i]), plain[i], 20);
    }
}

Test(data, from_one_wrapper_go_by_its_callers_and_reused_memory_by_its_new_owner)
{
    static const char *const lists[] = {"starts the first", "starts the second",
                                        "starts the third"};

    expect_success(DATA "-r 2" TOUCHING "nodes");
    for (size_t i = 0; i < LENGTH(lists); i++) {
        struct figures figures = figures_in("visit", "l2-misses", "heap", lists[i]);

        expect_equal(figures.count, (i + 1) * LINES);
        expect_equal(figures.blocks, LINES);
        expect_equal(figures.bytes, 64UL * LINES);
    }
    expect_contains(file_text("err"), "called from touching.c:");
}

Test(data, in_a_large_block_that_was_freed_go_by_its_new_owner)
{
    expect_success(DATA "-e stores" TOUCHING "reuse");
    expect_between(figures_in("(process)", "stores", "heap", "takes it over").count, 1000, 1010);
}

Test(data, an_access_across_two_lines_misses_both_and_is_one_load)
{
    expect_success(DATA TOUCHING "straddle");
    expect_skimmed("global", "is the global", LINES, 4);
    expect_success(DATA "-e loads" TOUCHING "straddle");
    expect_equal(figures_in("(process)", "loads", "global", "is the global").count, LINES / 2);
    cr_expect_null(strstr(file_text("err"), "used"));
}

Test(data, that_a_child_inherits_are_allocated_once)
{
    expect_success(DATA TOUCHING "fork");
    expect_skimmed("heap", "is inherited", 2UL * LINES, 8);
    expect_equal(figures_in("(process)", "l2-misses", "heap", "is inherited").blocks, 1);
}

/* The first datum of the default output, up to the second. */
static void expect_orders_are_guilty(const char *compiler)
{
    cr_assert(setenv("CXX", compiler, 1) == 0);
    expect_success(
        "$CXX -g" SOURCE("examples/lookups.cpp") "&&" DATA "./a.out 2>shown &&"
                                                 "sed -n '/^ *share/,+3p' shown | tr -s ' ' >top");
    expect_success("sed -n 2p top | grep -E '^9[0-9].* heap, .* in 100,0.. blocks, from main$'");
    expect_success("sed -n 3p top | grep -F 'allocated at lookups.cpp:14 orders[id] = id % 200;'");
    expect_success("sed -n 4p top | grep -E '^[78].* lookups.cpp:17 long country = orders.at'");
}

Test(data, name_the_map_that_misses_and_the_line)
{
    expect_orders_are_guilty("g++ -O2");
    expect_success(PMC "report r.json >again && grep -v -e using -e saved shown | cmp - again");
    expect_orders_are_guilty("clang++ -O2");
}

Test(data, from_one_line_are_told_apart_by_their_columns)
{
    expect_success("printf '#include <stdlib.h>\\n#include <string.h>\\nint main(void) {\\n"
                   "\\tchar *a = malloc(9000), *b = malloc(9000000);\\n"
                   "memset(a, 1, 9000); memset(b, 1, 9000000); }' >two.c && cc -g two.c &&" DATA
                   "./a.out 2>&1 | grep -A1 -m1 'allocated at' | cut -c 25-");
    expect_contains(file_text("out"),
                    "allocated at two.c:4:31  char *a = malloc(9000), *b = malloc");
    expect_contains(file_text("out"), "                                                      ^\n");
}

Test(data, say_what_they_need)
{
    expect_equal(run(DATA "--pmu hardware true"), 125);
    expect_contains(file_text("err"), "--data needs the simulator");
    expect_equal(run(DATA "-e branch-misses true"), 125);
    expect_contains(file_text("err"), "--data needs an event of data");
    expect_success(RECORD "--pmu sim true");
    expect_equal(run(PMC "report --by data r.json"), 2);
    expect_contains(file_text("err"), "pmc record --data");
}
