/* The writers that only the command has. layout.c calls them, once it has laid the results out. */
#ifndef RESULTS_WRITERS_H
#define RESULTS_WRITERS_H

#include "results.h"

/* ---- store.c ---- */

/* The JSON keys that only the command writes. */
void put_own_keys(struct pmci_sink *sink, const struct pmci_report *report,
                  const struct pmci_row *row);
void write_places_as_csv(struct pmci_sink *sink, const struct pmci_report *report);

/* ---- folded.c and profile_text.c ---- */

void write_folded(struct pmci_sink *sink, const struct results *results, int event);

/* What the top regions leave of the whole process. */
uint64_t rest_of_process(const struct region *root, int event);

void write_hotspots(struct pmci_sink *sink, const struct results *results,
                    struct view_options options, enum pmci_escape escape);

/* ---- frames.c ---- */

struct frames {
    struct frame {
        const char *function;
        const char *line; /* may be NULL */
    } * list;             /* outermost first; the caller frees it */
    size_t count;
};

/* Its callers, and then its function. With no callers, the program's own function stands in. */
struct frames frames_of(const struct place *place);
void frames_add_chain(struct frames *frames, const char *functions, const char *lines);

/* Texts in the order of their first use. They are not copied. */
struct numbering {
    struct texts texts;
    size_t bytes;
    void *tree; /* for tsearch() */
};

size_t number_of_text(struct numbering *numbering, const char *text); /* NULL is like "" */

/* ---- pprof.c and html.c ---- */

void write_pprof(struct pmci_sink *sink, const struct results *results,
                 struct view_options options);
void write_report_page(struct pmci_sink *sink, const struct results *results,
                       struct view_options options);

/* ---- digest.c and excerpts.c; these write JSON, whose types are in page/documents.d.ts ---- */

void put_digest(struct pmci_sink *sink, const struct results *results);

/* Of `lines`, which may be NULL, the first have the first claim on the room. */
void put_excerpts(struct pmci_sink *sink, const struct results *results, const struct texts *lines);

/* It ends in an ellipsis after about so many bytes. */
void put_cut_string(struct pmci_sink *sink, const char *text, size_t longest);

#endif
