/* What the command tells the simulator about a file whose code is about to run. The simulator
 * reads no debug information and demangles no name, so it asks.
 *
 * A question is "NAME PATH" and a zero byte, written to a named pipe in the run's folder. The
 * answer appears there under that name. This file needs no libc, as the simulator has none. */
#ifndef ANSWER_H
#define ANSWER_H

#define QUESTIONS_PIPE "questions"
#define ANSWER_FILE "answer.%llx.%llx" /* the file's inode, and the time of its last change */

enum entry_kind {
    ENTRY_FUNCTION, /* it is to be a region */
    ENTRY_PART,     /* the same, but the compiler split it off a function of that name */
    /* Those of Google Benchmark: */
    ENTRY_NAME, /* gives a benchmark's full name, as a string of libstdc++ */
    ENTRY_LIBCXX_NAME,
    ENTRY_STATE, /* the constructor, up to version 1.7 */
    ENTRY_NAMED_STATE,
    ENTRY_START,
    ENTRY_FINISH,
    ENTRY_PAUSE,
    ENTRY_RESUME,
    ENTRY_SET_TIME,
    ENTRY_SKIP
};

/* The kinds of data in the simulator's profile. */
enum memory_kind {
    MEMORY_HEAP,
    MEMORY_MAPPED,
    MEMORY_GLOBAL,
    MEMORY_STACK,
    MEMORY_OF_FILE, /* and of no symbol in it */
    MEMORY_UNKNOWN
};

struct answer_item {
    unsigned long long start, end; /* offsets in the file */
    unsigned kind, name;           /* of an entry; its name is an offset in the texts */
};

/* The items are the ranges of the program's own code, in order and apart, and then the entries.
 * Texts follow them. */
struct answer {
    unsigned long long range_count, entry_count;
    struct answer_item items[];
};

#endif
