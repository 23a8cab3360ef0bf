/* The parts of a verdict's JSON, from verdict_data.c, that a history's has too. */
#ifndef JUDGING_JSON_H
#define JUDGING_JSON_H

#include "internal.h"

#include <jansson.h>

json_t *text_json(const char *text);
json_t *texts_json(const struct texts *texts);
json_t *figure_json(const struct figure *figure);
json_t *finding_json(const struct finding *finding);

/* Frees the document. */
void put_json(struct pmci_sink *sink, json_t *document);

#endif
