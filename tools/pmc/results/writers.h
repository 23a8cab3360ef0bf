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
void write_hotspots(struct pmci_sink *sink, const struct results *results,
                    struct view_options options, enum pmci_escape escape);

#endif
