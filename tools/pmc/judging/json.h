/* The parts of a verdict's JSON, from verdict_data.c, that a history's and a diff's have too. */
#ifndef JUDGING_JSON_H
#define JUDGING_JSON_H

#include "internal.h"

#include <jansson.h>

json_t *text_json(const char *text);
json_t *number_json(double value); /* null unless it is finite */
json_t *path_json(const struct region *region);
json_t *texts_json(const struct texts *texts);
json_t *figure_json(const struct figure *figure);
json_t *finding_json(const struct finding *finding);

/* ---- json.c; these free the values that they write ---- */

void put_json(struct pmci_sink *sink, json_t *document);

/* A further member of a document's top object. The items of a list are made one at a time. */
typedef json_t *json_maker(const void *content, size_t index);
void put_json_member(struct pmci_sink *sink, const char *key, json_t *value);
void put_json_list(struct pmci_sink *sink, const char *key, json_maker *item, const void *content,
                   size_t count);

#endif
