/* The regions that --regions selects. */
#include "results.h"

void selection_init(struct pmci_globs *globs, const char *list)
{
    if (pmci_globs_parse(globs, list ? list : "") < 0)
        die("--regions takes at most %d globs in %d bytes", PMCI_MAX_GLOBS, PMCI_MAX_GLOB_TEXT);
}

bool selection_takes(struct pmci_globs *globs, const struct region *region)
{
    bool is_matched = globs->size == 0;

    for (unsigned i = 0; i < globs->size; i++) {
        if (region_matches(region, globs->list[i])) {
            globs->matched[i] = true;
            is_matched = true;
        }
    }
    return is_matched;
}

void selection_check(const struct pmci_globs *globs)
{
    for (unsigned i = 0; i < globs->size; i++) {
        if (!globs->matched[i])
            die("\"%s\" matches no region; a glob with a / is matched against the whole path, and "
                "one without against the name",
                globs->list[i]);
    }
}
