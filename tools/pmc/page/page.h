/* One HTML file that shows a JSON document, with the script and the style of this folder in it. */
#ifndef PAGE_H
#define PAGE_H

#include "../cli.h"

#include <pmc_impl/format/output.h>

/* Both write JSON of the content. The script goes by the document's "format". `write_extras` gives
 * an object with what only the page needs; documents.d.ts has the types of both. */
void write_page(struct pmci_sink *sink, pmci_writer *write_document, pmci_writer *write_extras,
                const void *content);

/* Extras for a document that does not say where it comes from: pmc's own command line, the host and
 * the date. It takes no content. */
void write_own_origin(struct pmci_sink *sink, const void *content);
void put_own_origin(struct pmci_sink *sink); /* its keys alone */

/* ---- made by Embed.cmake; a hash is SHA-256 in base 64 ---- */

extern const unsigned char page_script[], page_style[];
extern const char page_script_hash[], page_style_hash[];

#endif
