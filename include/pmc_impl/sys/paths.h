/* The paths of files, built in buffers of the caller's. */
#ifndef PMCI_SYS_PATHS_H
#define PMCI_SYS_PATHS_H

#include "syscalls.h"

enum {
    PMCI_PATH_SIZE = 4096
};

/* Makes FOLDER/NAME, or NAME alone if the folder is "". `folder` may be `path` itself. Returns
 * -ENAMETOOLONG if it does not fit. */
static PMCI_NOINLINE int pmci_path_join(char *path, size_t size, const char *folder,
                                        const char *name)
{
    size_t length = (size_t)pmci_min(strlen(folder), size - 1);

    memmove(path, folder, length);
    path[length] = '\0';
    if (length > 0 && path[length - 1] != '/')
        pmci_append(path, size, "/");
    pmci_append(path, size, name);
    return strlen(path) < size - 1 ? 0 : -ENAMETOOLONG;
}

static inline int pmci_path_append(char path[PMCI_PATH_SIZE], const char *text)
{
    pmci_append(path, PMCI_PATH_SIZE, text);
    return strlen(path) < PMCI_PATH_SIZE - 1 ? 0 : -ENAMETOOLONG;
}

/* What follows the last slash. */
static inline char *pmci_path_name(char *path)
{
    char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* Replaces that with `name`. */
static inline int pmci_path_rename(char path[PMCI_PATH_SIZE], const char *name)
{
    *pmci_path_name(path) = '\0';
    return pmci_path_join(path, PMCI_PATH_SIZE, path, name);
}

#endif
