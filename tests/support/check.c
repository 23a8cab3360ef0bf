#define _GNU_SOURCE
#include "check.h"

#include <ftw.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static char *latest_text;
static json_t *latest_json;
static char scratch_folder[] = "/tmp/pmc-test-XXXXXX";

__attribute__((constructor)) static void use_the_usual_table(void)
{
    unsetenv("PMC_DETAILS");
    unsetenv("COLUMNS");
}

void use_details(void)
{
    setenv("PMC_DETAILS", "1", 1);
}

void configure(struct pmc_config config)
{
    unsetenv("PMC_EVENTS");
    unsetenv("PMC_REGIONS");
    unsetenv("PMC_THREADS");
    config.quiet = 1;
    config.output = "/dev/null";
    cr_assert_eq(pmc_configure(&config), 0);
}

void use_events(const char *events)
{
    configure((struct pmc_config){.events = events});
}

struct pmc_stats stats_of(const char *region, const char *event)
{
    struct pmc_stats stats;
    int error = pmc_region_stats(region, event, &stats);

    cr_assert_eq(error, 0, "%s of %s: %s", event, region, strerror(-error));
    return stats;
}

bool region_exists(const char *region, const char *event)
{
    struct pmc_stats stats;

    return pmc_region_stats(region, event, &stats) != -ENOENT;
}

struct pmc_delta delta_of(const struct pmc_counters *set, const struct pmc_reading *before,
                          const struct pmc_reading *after)
{
    struct pmc_delta delta;

    cr_assert_eq(pmc_counters_delta(set, before, after, &delta), 0);
    return delta;
}

const char *report_text(enum pmc_format format)
{
    size_t size;
    FILE *stream;

    free(latest_text);
    stream = open_memstream(&latest_text, &size);
    cr_assert_eq(pmc_report_print(stream, format), 0);
    fclose(stream);
    return latest_text;
}

json_t *parse_report(const char *text)
{
    json_error_t error;

    json_decref(latest_json);
    latest_json = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    cr_assert_not_null(latest_json, "%s, at line %d of:\n%.2000s", error.text, error.line, text);
    return latest_json;
}

json_t *report_json(void)
{
    return parse_report(report_text(PMC_JSON));
}

const char *file_text(const char *path)
{
    FILE *file = fopen(path, "r");
    size_t size = 0;

    cr_assert_not_null(file, "%s: %s", path, strerror(errno));
    free(latest_text);
    latest_text = NULL;
    if (getdelim(&latest_text, &size, '\0', file) < 0)
        latest_text[0] = '\0';
    fclose(file);
    return latest_text;
}

json_t *find_region(json_t *holder, const char *path)
{
    json_t *region;
    size_t i;

    json_array_foreach(json_object_get(holder, "regions"), i, region) {
        char joined[512] = "";
        json_t *name;
        size_t depth;

        json_array_foreach(json_object_get(region, "path"), depth, name)
            snprintf(joined + strlen(joined), sizeof joined - strlen(joined), "%s%s",
                     depth ? "/" : "", json_string_value(name));
        if (strcmp(joined, path) == 0)
            return region;
    }
    return NULL;
}

json_t *value_of(json_t *holder, const char *path, const char *event)
{
    json_t *value = json_object_get(json_object_get(find_region(holder, path), "events"), event);

    cr_assert_not_null(value, "the report has no %s of %s", event, path);
    return value;
}

const char *text_at(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "(no text)";
}

uint64_t number_at(json_t *object, const char *key)
{
    cr_assert(json_is_integer(json_object_get(object, key)), "%s is no integer", key);
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

uint64_t problem_count(json_t *report, const char *kind, const char *part)
{
    uint64_t count = 0;
    json_t *problem;
    size_t i;

    json_array_foreach(json_object_get(report, "problems"), i, problem) {
        if (strcmp(text_at(problem, "kind"), kind) == 0 &&
            strstr(text_at(problem, "message"), part))
            count += number_at(problem, "count");
    }
    return count;
}

void enter_scratch_folder(void)
{
    unsetenv("PMC_OUTPUT");
    cr_assert_not_null(mkdtemp(scratch_folder));
    cr_assert_eq(chdir(scratch_folder), 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

void leave_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int run(const char *command)
{
    char line[2048];
    int status;

    snprintf(line, sizeof line, "{ %s; } >out 2>err", command);
    status = system(line);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void expect_success(const char *command)
{
    int status = run(command);

    cr_expect_eq(status, 0, "%s gave %d and said: %s", command, status, file_text("err"));
}

int perf_mappings(void)
{
    int count = 0;

    for (const char *at = file_text("/proc/self/maps"); (at = strstr(at, "[perf_event]")); at++)
        count++;
    return count;
}

void on_threads(int count, void *(*work)(void *), void *argument)
{
    pthread_t threads[64];

    cr_assert_leq((size_t)count, LENGTH(threads));
    for (int i = 0; i < count; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, work, argument), 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

bool in_child(bool (*work)(void))
{
    int status = -1;
    pid_t child = fork();

    if (child == 0)
        _exit(work() ? 0 : 1);
    waitpid(child, &status, 0);
    return status == 0;
}

uint64_t next_random(void)
{
    static uint64_t state = 20240229;

    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}
