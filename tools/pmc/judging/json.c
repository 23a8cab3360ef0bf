/* Writes JSON. A long document goes out piece by piece, so that it is never in memory whole. */
#include "json.h"

/* Frees the value. Its lines after the first get `indent`. */
static void put_value(struct pmci_sink *sink, json_t *value, size_t indent)
{
    char *text =
        checked(json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(12) | JSON_ENCODE_ANY));

    for (const char *c = text; *c; c++) {
        pmci_put_char(sink, *c);
        if (*c == '\n')
            pmci_put_spaces(sink, indent);
    }
    free(text);
    json_decref(value);
}

void put_json(struct pmci_sink *sink, json_t *document)
{
    put_value(sink, document, 0);
    pmci_put(sink, "\n");
}

static void put_key(struct pmci_sink *sink, const char *key)
{
    pmci_put(sink, ",\n  \"");
    pmci_put(sink, key);
    pmci_put(sink, "\": ");
}

void put_json_member(struct pmci_sink *sink, const char *key, json_t *value)
{
    put_key(sink, key);
    put_value(sink, value, 2);
}

void put_json_list(struct pmci_sink *sink, const char *key, json_maker *item, const void *content,
                   size_t count)
{
    put_key(sink, key);
    pmci_put(sink, "[");
    for (size_t i = 0; i < count; i++) {
        pmci_put(sink, i ? ",\n    " : "\n    ");
        put_value(sink, item(content, i), 4);
    }
    pmci_put(sink, count ? "\n  ]" : "]");
}
