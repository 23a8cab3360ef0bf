/* What the writers of stacks share: a place's frames, and a number for each text. */
#include "writers.h"

/* Takes the first of texts that each end with a newline. NULL if it is empty, or there is none. */
static const char *take_link(const char **chain)
{
    const char *start = *chain;
    size_t length = start ? strcspn(start, "\n") : 0;

    if (start && start[length])
        *chain += length + 1;
    return length ? interned(checked(strndup(start, length))) : NULL;
}

void frames_add_chain(struct frames *frames, const char *functions, const char *lines)
{
    while (functions && *functions) {
        const char *function = take_link(&functions);

        *APPEND(frames->list, frames->count) =
            (struct frame){function ? function : "", take_link(&lines)};
    }
}

struct frames frames_of(const struct place *place)
{
    struct frames frames = {0};

    if (place->own_function && !place->callers)
        *APPEND(frames.list, frames.count) = (struct frame){place->own_function, place->own_line};
    frames_add_chain(&frames, place->callers, place->caller_lines);
    *APPEND(frames.list, frames.count) = (struct frame){place->function, place->line};
    return frames;
}

struct numbered {
    const char *text;
    size_t number;
};

static int by_text(const void *a, const void *b)
{
    return text_order(((const struct numbered *)a)->text, ((const struct numbered *)b)->text);
}

size_t number_of_text(struct numbering *numbering, const char *text)
{
    struct numbered key = {text ? text : "", numbering->texts.count};
    const struct numbered *kept = kept_like(&key, sizeof key, &numbering->tree, by_text);

    if (kept->number == numbering->texts.count) {
        *APPEND(numbering->texts.list, numbering->texts.count) = key.text;
        numbering->bytes += strlen(key.text);
    }
    return kept->number;
}
