/* The marks and short headings that tables use, each explained once below them. */
#ifndef PMCI_FORMAT_LEGEND_H
#define PMCI_FORMAT_LEGEND_H

#include "cells.h"

enum pmci_term_kind {
    PMCI_TERM_SIMULATED,
    PMCI_TERM_MPKI,
    PMCI_TERM_UNEVEN,
    PMCI_TERM_INEXACT,
    PMCI_TERM_SHORT,
    PMCI_TERM_EXCLUDED,
    PMCI_TERM_INCLUDED,
    PMCI_LEGEND_TERMS
};

static const struct {
    const char *text, *meaning;
} pmci_legend_terms[PMCI_LEGEND_TERMS] = {
    {"*", "simulated"},
    {"MPKI", "misses per 1,000 instructions"},
    {"uneven", "the greatest total among the threads, over their mean"},
    {"~", "not exact"},
    {"!", "too short to judge, beside pmc's own overhead or the clock's step"},
    {"^", "other threads " PMCI_THREADS_EXCLUDED},
    {"&", "other threads " PMCI_THREADS_INCLUDED},
};

struct pmci_legend {
    unsigned terms; /* a bit for each that has been written */
};

static void pmci_put_legend(struct pmci_sink *sink, const struct pmci_legend *legend,
                            enum pmci_escape escape)
{
    pmci_put(sink, legend->terms ? "\n" : "");
    for (unsigned i = 0; i < PMCI_LEGEND_TERMS; i++) {
        if (!(legend->terms >> i & 1))
            continue;
        pmci_put(sink, escape == PMCI_FOR_MARKDOWN ? "- " : "");
        pmci_put_text(sink, pmci_legend_terms[i].text, escape);
        pmci_put(sink, " = ");
        pmci_wrap_line(sink, strlen(pmci_legend_terms[i].text) + strlen(" = "), escape);
        pmci_put(sink, pmci_legend_terms[i].meaning);
        pmci_put(sink, "\n");
    }
}

#endif
