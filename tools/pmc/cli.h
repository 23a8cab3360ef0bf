/* What every folder shares: messages, memory and options. */
#ifndef CLI_H
#define CLI_H

#include <getopt.h>
#include <pmc.h>
#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

enum {
    EXIT_USAGE = 2,
    EXIT_RUN_FAILED = 125,
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127
};

/* What die() exits with. `run` sets it apart from any status of its command. */
extern int failure_status;
extern time_t start_time; /* pmc's own */

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* A line on stderr. Whatever is filled in is shown as text, even if it holds control characters. */
PRINTF_LIKE void say(const char *format, ...);
PRINTF_LIKE _Noreturn void die(const char *format, ...);

/* These die if memory runs out. The command is short-lived, and frees only what grows. */
void *checked(void *memory);
PRINTF_LIKE char *text_of(const char *format, ...);
#define NEW(type, count) ((type *)checked(calloc((count) + 1, sizeof(type))))

/* With no spare one at the end, for short lists of which there are many. */
#define NEW_EXACTLY(type, count) ((type *)checked(calloc((count) ? (count) : 1, sizeof(type))))

/* FOLDER/NAME. */
char *path_in(const char *folder, const char *name);

/* One lasting copy of each text, however often it comes up. Frees `text`. */
const char *interned(char *text);
const char *interned_copy(const char *text); /* the same, but it leaves `text` */

/* Makes room for one more in an array whose capacity is the next power of two. */
void *grown(void *array, size_t count, size_t size);
#define APPEND(array, count) ((array) = grown(array, count, sizeof *(array)), &(array)[(count)++])

/* For the result of a comparison function. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

int time_order(struct timespec a, struct timespec b);

/* What a tsearch() tree holds that is like `key`. If it has none, it gets a copy of that. */
void *kept_like(const void *key, size_t size, void **tree,
                int (*order)(const void *, const void *));

/* A hash table of pointers, for where there are millions and a tsearch() tree is too large. */
struct set {
    void **slots;
    size_t count, capacity;
};

struct set_kind {
    uint64_t (*hash)(const void *item);
    int (*order)(const void *a, const void *b); /* only whether it is 0 matters */
};

/* The slot of the item that is like `key`. If that is empty, the caller must put one there. */
void **set_slot(struct set *set, const struct set_kind *kind, const void *key);
void set_clear(struct set *set);

/* For a set of items that each start with a 64-bit key. Returns that key's item. If there is none,
 * it is made with zeros after the key, and `*is_new` is set. */
void *item_with_key(struct set *set, uint64_t key, size_t size, bool *is_new);

/* For a tsearch() tree that does not own its items, or that only tells them apart. */
void keep_item(void *item);
int address_order(const void *a, const void *b);

/* How many items start at or below `address`. They are sorted by that, their first field. */
size_t count_up_to(const void *items, size_t count, size_t size, uint64_t address);

struct texts {
    const char **list;
    size_t count;
};

/* Unless it is the same as the last. */
void texts_add(struct texts *texts, const char *text);
bool texts_hold(const struct texts *texts, const char *text);

/* Of a list that ends with NULL. */
size_t word_count(char *const *words);

/* Of processes or threads. */
struct ids {
    pid_t *list;
    size_t count;
};

/* The names in a folder of /proc that are numbers. */
struct ids ids_in(const char *folder);
bool ids_hold(const struct ids *ids, pid_t id);

bool wants_colour(FILE *stream);
bool wants_details(void); /* by PMC_DETAILS */

/* getopt_long() with pmc's messages. On 'h' it prints the help, and exits. */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
                const char *help);
unsigned long number_option(const char *option, const char *text, unsigned long least,
                            unsigned long most);

double seconds_option(const char *option, const char *text);

/* The index of `text` among the words, which end with NULL. */
int word_option(const char *option, const char *text, const char *const *words);

#endif
