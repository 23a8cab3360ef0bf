/* What the tests of `pmc record` share. */
#ifndef RECORD_H
#define RECORD_H

#include "command/command.h"

#define RECORD PMC "record -o r.json "
#define TOUCHING " '" BUILD_FOLDER "/tests/touching' "

/* FILE:NUMBER of the line with that comment, in this folder. It lasts until the next call. */
static inline const char *line_with(const char *file, const char *comment)
{
    static char text[4096];
    const char *source;
    const char *end;
    int number = 1;

    snprintf(text, sizeof text, "%s/tests/record/%s", SOURCE_FOLDER, file);
    source = file_text(text);
    end = strstr(source, comment);
    cr_assert(end, "no \"%s\" in %s", comment, file);
    for (; source < end; source++)
        number += *source == '\n';
    snprintf(text, sizeof text, "%s:%d", file, number);
    return text;
}

static inline size_t widest_line(const char *text)
{
    size_t widest = 0;

    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        widest = length > widest ? length : widest;
    }
    return widest;
}

#endif
