/* The data that a profile's places touched. */
#include "results.h"

#include <search.h>

const char *const datum_kinds[DATUM_KINDS] = {"heap", "mapped", "global", "stack", "other"};

static int by_id(const void *a, const void *b)
{
    return strcmp(((const struct datum *)a)->id, ((const struct datum *)b)->id);
}

struct datum *results_datum(struct results *results, struct datum like)
{
    struct datum **found = tfind(&like, &results->data_by_id, by_id);
    struct datum *datum;

    if (found)
        return *found;
    like.blocks = like.bytes = 0;
    datum = kept_like(&like, sizeof like, &results->data_by_id, by_id);
    *APPEND(results->data, results->datum_count) = datum;
    return datum;
}

const struct datum *datum_of(const struct results *results, const struct place *place)
{
    struct datum **found =
        place->data ? tfind(&(struct datum){.id = place->data}, &results->data_by_id, by_id) : NULL;

    return found ? *found : NULL;
}

/* A global is there once, however many processes have it. */
void datum_add_size(struct datum *datum, uint64_t blocks, uint64_t bytes)
{
    datum->blocks += blocks;
    datum->bytes = datum->kind == DATUM_GLOBAL ? bytes : datum->bytes + bytes;
}

void results_free_data(struct results *results)
{
    tdestroy(results->data_by_id, free);
    free(results->data);
}
