/* Answers the simulator's questions about files while a command runs; see answer.h. */
#include "internal.h"

#include <limits.h>
#include <poll.h>
#include <sys/stat.h>

struct answering {
    const struct plan *plan;
    const char *folder;
    struct pmci_globs *globs; /* NULL unless the simulator makes regions of functions */
    int pipe;
    char questions[2 * PATH_MAX];
    size_t size;
};

struct entries {
    struct entry {
        struct symbol symbol; /* with its readable name */
        enum entry_kind kind;
    } * list;
    size_t count;
};

/* Of several at one address the first is kept: the suite's, or else the plainest name. */
static int entry_order(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    int order = ORDER(a->symbol.start, b->symbol.start);

    order = order ? order : ORDER(b->kind > ENTRY_PART, a->kind > ENTRY_PART);
    order = order ? order : ORDER(strlen(a->symbol.name), strlen(b->symbol.name));
    return order ? order : strcmp(a->symbol.name, b->symbol.name);
}

static void add_if_wanted(struct entries *entries, const struct answering *answering,
                          struct symbol symbol, bool is_runtimes)
{
    enum entry_kind kind = answering->plan->reads_suite ? suite_entry(symbol.name) : ENTRY_FUNCTION;
    const char *name = "";

    if (kind == ENTRY_FUNCTION) {
        kind = strstr(symbol.name, ".part.") ? ENTRY_PART : ENTRY_FUNCTION;
        name = answering->globs ? name_if_traced(answering->globs, symbol, is_runtimes) : NULL;
    }
    symbol.name = name;
    if (name)
        *APPEND(entries->list, entries->count) = (struct entry){symbol, kind};
}

static struct entries entries_of(const struct answering *answering, const struct object *object,
                                 bool is_runtimes)
{
    struct symbols symbols = object_symbols(object);
    struct entries entries = {0};
    size_t kept = 0;

    for (size_t i = 0; i < symbols.count; i++) {
        if (symbols.list[i].kind == DEFINED)
            add_if_wanted(&entries, answering, symbols.list[i], is_runtimes);
    }
    free(symbols.list);
    if (entries.count > 1)
        qsort(entries.list, entries.count, sizeof *entries.list, entry_order);
    for (size_t i = 0; i < entries.count; i++) {
        if (kept == 0 || entries.list[i].symbol.start != entries.list[kept - 1].symbol.start)
            entries.list[kept++] = entries.list[i];
    }
    return (struct entries){entries.list, kept};
}

static void write_answer(FILE *file, struct ranges own, struct entries entries)
{
    const struct entry *end = entries.list + entries.count;
    unsigned name = 0;

    fwrite(&(struct answer){own.count, entries.count}, sizeof(struct answer), 1, file);
    for (const struct range *range = own.list; range < own.list + own.count; range++)
        fwrite(&(struct answer_item){.start = range->start, .end = range->end},
               sizeof(struct answer_item), 1, file);
    for (const struct entry *entry = entries.list; entry < end; entry++) {
        struct answer_item item = {entry->symbol.start, entry->symbol.end, entry->kind, name};

        fwrite(&item, sizeof item, 1, file);
        name += (unsigned)strlen(entry->symbol.name) + 1;
    }
    for (const struct entry *entry = entries.list; entry < end; entry++)
        fwrite(entry->symbol.name, strlen(entry->symbol.name) + 1, 1, file);
}

/* It must appear whole. */
static void answer(const struct answering *answering, const char *name, const char *path)
{
    const struct plan *plan = answering->plan;
    struct object *object = object_of(path, plan->detail);
    struct ranges own = (plan->blames && plan->profiled) || plan->records ? object_own_code(object)
                                                                          : (struct ranges){0};
    struct entries entries = entries_of(answering, object, is_runtime_library(path));
    const char *draft = path_in(answering->folder, "draft");
    FILE *file = fopen(draft, "we");

    if (file)
        write_answer(file, own, entries);
    if (!file || ferror(file) || fclose(file) != 0 ||
        rename(draft, path_in(answering->folder, name)) != 0)
        die("cannot write %s: %s; set TMPDIR to a folder with room", draft, strerror(errno));
    free(own.list);
    free(entries.list);
}

static void take_questions(struct answering *answering)
{
    char *questions = answering->questions;
    ssize_t size = read(answering->pipe, questions + answering->size,
                        sizeof answering->questions - answering->size);

    answering->size += size > 0 ? (size_t)size : 0;
    for (char *end; (end = memchr(questions, '\0', answering->size));) {
        char *path = questions;
        const char *name = strsep(&path, " ");

        if (path && !strchr(name, '/'))
            answer(answering, name, path);
        answering->size -= (size_t)(end + 1 - questions);
        memmove(questions, end + 1, answering->size);
    }
}

static void serve(void *context, int others)
{
    struct answering *answering = context;
    struct pollfd watched[] = {{answering->pipe, POLLIN, 0}, {others, POLLIN, 0}};

    poll(watched, PMCI_LENGTH(watched), -1);
    if (watched[0].revents)
        take_questions(answering);
}

struct watcher answers_watcher(const struct plan *plan, const char *folder)
{
    struct answering *answering = NEW(struct answering, 0);
    const char *path = path_in(folder, QUESTIONS_PIPE);

    answering->plan = plan;
    answering->folder = folder;
    answering->globs = plan->simulates_functions ? function_globs(plan->functions) : NULL;
    answering->pipe = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    if (answering->pipe < 0)
        die("cannot make the pipe %s: %s; set TMPDIR to a local folder", path, strerror(errno));
    return (struct watcher){.wait = serve, .context = answering};
}

int answers_descriptor(struct watcher watcher)
{
    return ((const struct answering *)watcher.context)->pipe;
}

void answers_give(struct watcher watcher)
{
    take_questions(watcher.context);
}

void answers_end(struct watcher watcher)
{
    struct answering *answering = watcher.context;

    close(answering->pipe);
    free(answering->globs);
    free(answering);
}
