/* Writes a report to a stream, or in the place of a file. */
#ifndef PMCI_FORMAT_OUTPUT_H
#define PMCI_FORMAT_OUTPUT_H

#include "destination.h"
#include "write_csv.h"
#include "write_json.h"
#include "write_table.h"

enum {
    PMCI_MOST_LINKS = 40
};

PMCI_STATIC_ASSERT(PMC_TABLE == 0 && PMC_JSON == 1 && PMC_CSV == 2 && PMC_MARKDOWN == 3,
                   "the lists of words for --format are in this order");

typedef void pmci_writer(struct pmci_sink *sink, const void *content);

static PMCI_COLD void pmci_write_report(struct pmci_sink *sink, const struct pmci_report *report,
                                        enum pmc_format format)
{
    if (format == PMC_JSON)
        pmci_write_json(sink, report);
    else if (format == PMC_CSV)
        pmci_write_csv(sink, report);
    else
        pmci_write_table(sink, report,
                         format == PMC_MARKDOWN ? PMCI_FOR_MARKDOWN : PMCI_FOR_TERMINAL);
}

static int pmci_output(pmci_writer *write_content, const void *content, FILE *stream,
                       int descriptor)
{
    struct pmci_sink sink;

    pmci_sink_init(&sink, stream, descriptor);
    write_content(&sink, content);
    return pmci_sink_flush(&sink);
}

static enum pmc_format pmci_format_of(const char *path)
{
    const char *extension = strrchr(path, '.');

    if (extension && pmci_equal_ignoring_case(extension, ".json"))
        return PMC_JSON;
    if (extension && pmci_equal_ignoring_case(extension, ".csv"))
        return PMC_CSV;
    return extension && pmci_equal_ignoring_case(extension, ".md") ? PMC_MARKDOWN : PMC_TABLE;
}

/* Writes the content, and closes the file. */
static int pmci_output_to_file(pmci_writer *write_content, const void *content, int file)
{
    int error = pmci_output(write_content, content, NULL, file);
    int closing_error = pmci_sys_close(file);

    return error ? error : closing_error;
}

/* The program's own descriptors are used as they are, to keep their place in a redirected file. */
static int pmci_output_to_stream(pmci_writer *write_content, const void *content, const char *path)
{
    int file;

    if (strcmp(path, "/dev/stderr") == 0)
        return pmci_output(write_content, content, NULL, STDERR_FILENO);
    if (strcmp(path, "/dev/stdout") == 0) {
        (void)fflush(stdout);
        return pmci_output(write_content, content, NULL, STDOUT_FILENO);
    }
    file = pmci_sys_open(path, O_WRONLY | O_APPEND | O_NOCTTY);
    return file < 0 ? file : pmci_output_to_file(write_content, content, file);
}

/* A link stays, and the file that it leads to is replaced. */
static int pmci_path_follow_links(char path[PMCI_PATH_SIZE])
{
    char target[PMCI_PATH_SIZE];

    for (int links = 0; pmci_sys_read_link(path, target) == 0; links++) {
        if (target[0] == '/')
            path[0] = '\0';
        if (links == PMCI_MOST_LINKS || pmci_path_rename(path, target) < 0)
            return -ELOOP;
    }
    return 0;
}

/* Creates a new file beside `path`. */
static int pmci_create_temporary(char temporary[PMCI_PATH_SIZE], const char *path)
{
    int file = -EEXIST;

    for (unsigned attempt = 0; file == -EEXIST; attempt++) {
        char name[48];

        (void)snprintf(name, sizeof name, ".pmc-%ld-%u.tmp", pmci_sys_thread_id(), attempt);
        memcpy(temporary, path, PMCI_PATH_SIZE);
        file = pmci_path_rename(temporary, name);
        if (file == 0)
            file = pmci_sys_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    }
    return file;
}

/* A reader sees the old file or the new one, whole. On failure the old one stays. */
static int pmci_output_to_path(pmci_writer *write_content, const void *content,
                               char path[PMCI_PATH_SIZE])
{
    mode_t old_mode = pmci_sys_file_mode(path);
    char temporary[PMCI_PATH_SIZE];
    int error;
    int file;

    if (pmci_path_is_stream(path))
        return pmci_output_to_stream(write_content, content, path);
    error = pmci_path_follow_links(path);
    file = error ? error : pmci_create_temporary(temporary, path);
    if (file < 0)
        return file;
    if (old_mode)
        pmci_sys_set_mode(file, old_mode);
    error = pmci_output_to_file(write_content, content, file);
    if (!error)
        error = pmci_sys_rename(temporary, path);
    if (error)
        pmci_sys_remove(temporary);
    return error;
}

#endif
