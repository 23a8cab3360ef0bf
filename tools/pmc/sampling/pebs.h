/* Which of Intel's events are precise. The kernel opens nearly any with PEBS, but the record of
 * another event names whichever instruction happened to retire next. */
#ifndef PEBS_H
#define PEBS_H

#include "sampling.h"

/* Gives the event a precise code, with its meaning, on each of its kinds of core. Returns false if
 * some kind has none, and may then have changed the others. */
bool pebs_choose_codes(struct pmci_event *event);

#endif
